/* The identity and the limits of the asking device, and whether a plan keeps within them. */
#pragma once

#include "schedule.h"

typedef struct {
  hnstune_tuned_device identity;
  size_t position; /* in the catalog, or its device_count */
  const char* driver;
  const char* extensions;
  int int64, images;
  uint64_t max_work_group, local_bytes, constant_bytes;
  size_t max_work_items[3];
  uint64_t max_image[2][3]; /* along each axis, of 1D and 2D images and then of 3D ones */
} hnstune_tuned_host_device;

/* Of the platform, if one is given. Trimmed, and "" where the driver does not tell. */
static inline const char* hnstune_tuned_ask_text(hnstune_tuned_block** pool, cl_platform_id platform,
                                                 cl_device_id device, cl_uint query) {
  size_t bytes = 0;
  cl_int code =
      platform ? clGetPlatformInfo(platform, query, 0, NULL, &bytes) : clGetDeviceInfo(device, query, 0, NULL, &bytes);
  char* text = code == CL_SUCCESS ? HNSTUNE_TUNED_NEW(pool, char, bytes + 1) : NULL;
  if (!text) return "";
  code = platform ? clGetPlatformInfo(platform, query, bytes, text, NULL)
                  : clGetDeviceInfo(device, query, bytes, text, NULL);
  if (code != CL_SUCCESS) return "";
  const hnstune_tuned_word trimmed = hnstune_tuned_trim(hnstune_tuned_word_of(text, strlen(text)));
  text[(size_t)(trimmed.start - text) + trimmed.length] = 0;
  return trimmed.start;
}

/* Of any width, and 0 where the driver does not tell. */
static inline uint64_t hnstune_tuned_ask(cl_device_id device, cl_device_info query) {
  uint64_t number = 0;
  return clGetDeviceInfo(device, query, sizeof number, &number, NULL) == CL_SUCCESS ? number : 0;
}

static inline int hnstune_tuned_has_word(const char* words, hnstune_tuned_word wanted) {
  while (*words) {
    if (hnstune_tuned_same(hnstune_tuned_next_word(&words, " \t"), wanted)) return 1;
  }
  return 0;
}

static inline int hnstune_tuned_has(const hnstune_tuned_host_device* host, const char* extension) {
  const hnstune_tuned_word word = hnstune_tuned_word_of(extension, strlen(extension));
  return hnstune_tuned_has_word(host->extensions, word) || hnstune_tuned_has_word(host->identity.units, word);
}

/* Takes over what trials found of the same model and driver. Virtual machines give unlike CPUs one name. */
static inline void hnstune_tuned_adopt_units(hnstune_tuned_host_device* host, const hnstune_tuned_device* tried) {
#if defined(__x86_64__) && defined(__GNUC__)
  const int has_vpopcnt = __builtin_cpu_supports("avx512vpopcntdq");
#else
  const int has_vpopcnt = 0;
#endif
  if (strcmp(tried->driver, host->driver) == 0 && (has_vpopcnt || !strstr(tried->units, "vpopcnt")))
    host->identity.units = tried->units;
}

/* A name without a model number whose version string repeats one of its words has the model there. */
static inline const char* hnstune_tuned_model_in_version(const char* name, const char* version) {
  if (strpbrk(name, "0123456789")) return "";
  for (int position = 0; *version; ++position) {
    const hnstune_tuned_word word = hnstune_tuned_next_word(&version, " \t");
    if (position >= 2 && hnstune_tuned_has_word(name, word)) return word.start;
  }
  return "";
}

/* "15.0.6", "v2.1" or "6.1.0-13-amd64", but no clock rate such as "2.40GHz". */
static inline int hnstune_tuned_is_version(hnstune_tuned_word word) {
  const char* digits = word.start + (hnstune_tuned_lower(word.start[0]) == 'v');
  const char* mark = digits + strspn(digits, "0123456789");
  if (mark == digits || *mark != '.' || !hnstune_tuned_is_digit(mark[1])) return 0;
  const int before_last = hnstune_tuned_lower(word.start[word.length - 2]);
  const int last = hnstune_tuned_lower(word.start[word.length - 1]);
  return !(before_last == 'h' && last == 'z') && !(before_last == 'g' && last == 'b');
}

/* Adds a line with the words of a text that are no version numbers. */
static inline void hnstune_tuned_add_lineage(char* lineage, const char* text) {
  while (*text) {
    const hnstune_tuned_word word = hnstune_tuned_next_word(&text, " ,;()[]");
    if (word.length == 0 || hnstune_tuned_is_version(word)) continue;
    lineage = strchr(lineage, 0);
    memcpy(lineage, word.start, word.length);
    lineage[word.length] = ' ';
  }
  *strchr(lineage, 0) = '\n';
}

static inline uint64_t hnstune_tuned_warp(cl_device_id device, const hnstune_tuned_host_device* host, int is_cpu,
                                          const char* version) {
  enum { warp_size_nv = 0x4003, wavefront_width_amd = 0x4043, sub_group_sizes_intel = 0x4108, multiple = 0x1067 };
  const uint64_t lanes = hnstune_tuned_ask(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  if (is_cpu && lanes > 1) return lanes;
  uint64_t warp = 0;
  size_t sub_groups[16];
  size_t bytes = 0;
  if (hnstune_tuned_has(host, "cl_nv_device_attribute_query")) warp = hnstune_tuned_ask(device, warp_size_nv);
  if (!warp && hnstune_tuned_has(host, "cl_amd_device_attribute_query"))
    warp = hnstune_tuned_ask(device, wavefront_width_amd);
  if (!warp && hnstune_tuned_has(host, "cl_intel_required_subgroup_size") &&
      clGetDeviceInfo(device, sub_group_sizes_intel, sizeof sub_groups, sub_groups, &bytes) == CL_SUCCESS &&
      bytes >= sizeof *sub_groups)
    warp = sub_groups[bytes / sizeof *sub_groups - 1];
  return !warp && version[strcspn(version, "0123456789")] >= '3' ? hnstune_tuned_ask(device, multiple) : warp;
}

static inline void hnstune_tuned_ask_limits(cl_device_id device, hnstune_tuned_host_device* host) {
  size_t items[16] = {1, 1, 1};
  clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof items, items, NULL);
  memcpy(host->max_work_items, items, sizeof host->max_work_items);
  host->max_work_group = hnstune_tuned_ask(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  host->local_bytes = hnstune_tuned_ask(device, CL_DEVICE_LOCAL_MEM_SIZE);
  host->constant_bytes = hnstune_tuned_ask(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  host->images = hnstune_tuned_ask(device, CL_DEVICE_IMAGE_SUPPORT) != 0;
  for (cl_uint axis = 0; axis < 3; ++axis) {
    if (axis < 2) host->max_image[0][axis] = hnstune_tuned_ask(device, CL_DEVICE_IMAGE2D_MAX_WIDTH + axis);
    host->max_image[1][axis] = hnstune_tuned_ask(device, CL_DEVICE_IMAGE3D_MAX_WIDTH + axis);
  }
}

static inline hnstune_tuned_status hnstune_tuned_describe(hnstune_tuned_block** pool, cl_device_id device,
                                                          hnstune_tuned_host_device* host) {
  enum { board_name_amd = 0x4038 };
  hnstune_tuned_device* identity = &host->identity;
  cl_platform_id platform = NULL;
  memset(host, 0, sizeof *host);
  identity->units = "";
  if (clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL) != CL_SUCCESS)
    return hnstune_tuned_fail(HNSTUNE_TUNED_NO_DEVICE, "The driver does not know that device.");
  host->driver = hnstune_tuned_ask_text(pool, NULL, device, CL_DRIVER_VERSION);
  host->extensions = hnstune_tuned_ask_text(pool, NULL, device, CL_DEVICE_EXTENSIONS);
  host->int64 = strcmp(hnstune_tuned_ask_text(pool, NULL, device, CL_DEVICE_PROFILE), "EMBEDDED_PROFILE") != 0 ||
                hnstune_tuned_has(host, "cles_khr_int64");
  hnstune_tuned_ask_limits(device, host);

  const char* version = hnstune_tuned_ask_text(pool, NULL, device, CL_DEVICE_VERSION);
  const char* board = "";
  identity->title = hnstune_tuned_ask_text(pool, NULL, device, CL_DEVICE_NAME);
  identity->vendor = hnstune_tuned_ask_text(pool, NULL, device, CL_DEVICE_VENDOR);
  identity->platform = hnstune_tuned_ask_text(pool, platform, device, CL_PLATFORM_NAME);
  if (hnstune_tuned_has(host, "cl_amd_device_attribute_query"))
    board = hnstune_tuned_ask_text(pool, NULL, device, board_name_amd);
  if (!*board) board = hnstune_tuned_model_in_version(identity->title, version);
  identity->model =
      hnstune_tuned_print(pool, "%s\n%s\n%s\n%s", identity->platform, identity->vendor, identity->title, board);
  const char* const parts[] = {identity->platform, identity->vendor, identity->title, board};
  char* lineage = identity->model ? HNSTUNE_TUNED_NEW(pool, char, strlen(identity->model) + 6) : NULL;
  if (!(identity->lineage = lineage)) return hnstune_tuned_no_memory();
  for (size_t i = 0; i < 4; ++i) hnstune_tuned_add_lineage(lineage, parts[i]);

  /* Simulators claim every type at once. */
  const cl_device_type type = hnstune_tuned_ask(device, CL_DEVICE_TYPE) & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT;
  if (type == CL_DEVICE_TYPE_GPU || type == CL_DEVICE_TYPE_CPU || type == CL_DEVICE_TYPE_ACCELERATOR)
    identity->type = type;
  identity->warp = hnstune_tuned_warp(device, host, type == CL_DEVICE_TYPE_CPU, version);
  identity->compute_units = hnstune_tuned_ask(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  if (identity->compute_units == 0) identity->compute_units = 1;
  const hnstune_tuned_catalog* catalog = hnstune_tuned_stored();
  while (host->position < catalog->device_count && strcmp(catalog->devices[host->position].model, identity->model) != 0)
    ++host->position;
  if (host->position < catalog->device_count) hnstune_tuned_adopt_units(host, &catalog->devices[host->position]);
  return HNSTUNE_TUNED_OK;
}

static inline int hnstune_tuned_command_fits(const hnstune_tuned_command* command,
                                             const hnstune_tuned_host_device* host) {
  const hnstune_tuned_step* step = command->step;
  uint64_t group = 1;
  uint64_t local_bytes = 0;
  for (size_t axis = 0; step->local_count > 0 && axis < step->global_count; ++axis) {
    group *= command->local[axis];
    if (command->local[axis] > host->max_work_items[axis] || group > host->max_work_group) return 0;
  }
  for (size_t i = 0; i < step->argument_count; ++i) {
    if (step->arguments[i].kind == HNSTUNE_TUNED_LOCAL) local_bytes += command->operands[i].bytes;
    if (local_bytes > host->local_bytes) return 0;
  }
  return 1;
}

static inline int hnstune_tuned_is_array(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

static inline int hnstune_tuned_images_fit(hnstune_tuned_schedule* schedule, const hnstune_tuned_host_device* host) {
  const hnstune_tuned_plan* plan = schedule->plan;
  for (size_t i = 0; i < plan->memory_count; ++i) {
    const hnstune_tuned_memory* image = &plan->memory[i];
    const int is_usual =
        image->image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER && !hnstune_tuned_is_array(image->image_type);
    for (size_t axis = 0; axis < image->image_dimensions; ++axis) {
      size_t pixels = 0;
      if (!host->images || !hnstune_tuned_amount(&schedule->scope, image->image_size[axis], 1, &pixels)) return 0;
      if (is_usual && pixels > host->max_image[image->image_dimensions == 3][axis]) return 0;
    }
  }
  return 1;
}

/* Whether a schedule that has just begun can be worked out, as far as it is looked at, and keeps within the limits of
 * the device, if one is given. Puts its main launch into the settings. */
static inline int hnstune_tuned_fits(hnstune_tuned_schedule* schedule, const hnstune_tuned_host_device* host,
                                     hnstune_tuned_settings* settings) {
  const hnstune_tuned_plan* plan = schedule->plan;
  const hnstune_tuned_command* launch = NULL;
  size_t constant_bytes = 0;
  if (host && plan->needs_int64 && !host->int64) return 0;
  for (size_t i = 0; host && i < plan->extension_count; ++i) {
    if (!hnstune_tuned_has(host, plan->extensions[i])) return 0;
  }
  if (!hnstune_tuned_amount(&schedule->scope, plan->local_bytes, INT64_MIN, &settings->local_bytes) ||
      !hnstune_tuned_amount(&schedule->scope, plan->constant_bytes, INT64_MIN, &constant_bytes))
    return 0;
  if (host && (settings->local_bytes > host->local_bytes || constant_bytes > host->constant_bytes)) return 0;
  if (plan->whole.global_count > 0) {
    launch = hnstune_tuned_command_of(schedule, &plan->whole);
    if (!launch || (host && !hnstune_tuned_command_fits(launch, host))) return 0;
  }
  if (!hnstune_tuned_set_variables(schedule) || (host && !hnstune_tuned_images_fit(schedule, host))) return 0;
  settings->memory = hnstune_tuned_allocations(schedule);
  settings->memory_count = settings->memory ? plan->memory_count : 0;

  schedule->most_steps = launch ? HNSTUNE_TUNED_STEPS_LOOKED_AT : HNSTUNE_TUNED_MOST_STEPS;
  if (!hnstune_tuned_unroll(schedule, plan->step_count, plan->steps)) return 0;
  for (const hnstune_tuned_command* command = schedule->first; command; command = command->next) {
    if (host && !hnstune_tuned_command_fits(command, host)) return 0;
    if (!launch && command->step->kind == HNSTUNE_TUNED_LAUNCH) launch = command;
  }
  const hnstune_tuned_step* step = launch ? launch->step : &plan->whole;
  settings->entry = step->name;
  settings->options = hnstune_tuned_options(schedule, step->program);
  settings->dimensions = (cl_uint)step->global_count;
  settings->global = launch ? launch->global : NULL;
  settings->local = launch && step->local_count > 0 ? launch->local : NULL;
  settings->global_offset = launch && step->offset_count > 0 ? launch->offset : NULL;
  return settings->options != NULL;
}
