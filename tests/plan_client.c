/* Runs a tuned plan on the first device, through the library or, with -DSTANDALONE, through hnstune_tuned.h:
 *
 *   plan_client STORE KERNEL SIZE FOLDER SOURCE...
 *
 * FOLDER/NAME.in fills the buffer or image of that name, or else sets a scalar. Each written one goes to
 * FOLDER/NAME.out. It prints the settings, or else the error, and exits with the status. With "-" for SIZE it only
 * looks up each line of its input. The header needs no STORE.
 *
 * PLAN_OUT_OF_ORDER  if set, the queue is out of order
 * PLAN_RUNS          how often to enqueue the plan
 * PLAN_LEAVE_UNSET   the name of a buffer not to pass
 * PLAN_OPTIONS       more build options
 * PLAN_ROUNDTRIP     if set, that scenario is looked up */
#define CL_TARGET_OPENCL_VERSION 120
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef STANDALONE
#include "hnstune_tuned.h"
#define API(name) hnstune_tuned_##name
#define CONSTANT(name) HNSTUNE_TUNED_##name
#define MEMORY(settings, i) (&(settings)->memory[i])
#define LOOK_UP hnstune_tuned_lookup
#else
#include <hnstune/hnstune.h>
#define API(name) hnstune_##name
#define CONSTANT(name) HNSTUNE_##name
#define MEMORY(settings, i) ((settings)->memory[i])
#define LOOK_UP(...) hnstune_lookup(store, __VA_ARGS__)
static hnstune_store* store;
#endif

enum { most_files = 32, longest_path = 4096, client_failed = 99 };

/* Static, so that an exit leaks nothing. */
static const API(settings) * settings;
static API(run) * run;
static char* sources[most_files];
static char* contents[most_files];
static size_t lengths[most_files];
static cl_mem memory[most_files];
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "plan_client: could not %s\n", what);
  exit(client_failed);
}

static void check(API(status) status) {
  if (status == CONSTANT(OK)) return;
  puts(API(error)());
  exit((int)status);
}

static const char* path_of(const char* folder, const char* name, const char* extension) {
  static char path[longest_path];
  require(snprintf(path, sizeof path, "%s/%s%s", folder, name, extension) < longest_path, "hold so long a path");
  return path;
}

/* With a zero after it; NULL if there is no such file. */
static char* read_file(const char* path, size_t* bytes) {
  FILE* file = fopen(path, "rb");
  if (!file) return NULL;
  fseek(file, 0, SEEK_END);
  *bytes = (size_t)ftell(file);
  char* data = (char*)calloc(*bytes + 1, 1);
  require(data && fseek(file, 0, SEEK_SET) == 0 && fread(data, 1, *bytes, file) == *bytes, "read a file");
  fclose(file);
  return data;
}

static API(status) look_up(const char* kernel, const char* size) {
  return LOOK_UP(device, kernel, size, getenv("PLAN_ROUNDTRIP") ? CONSTANT(ROUNDTRIP) : CONSTANT(RESIDENT), &settings);
}

/* Match, entry, options, global size, local size and memory, with tabs between. */
static void print_settings(void) {
  printf("%s\t%s\t%s\t", settings->match_name, settings->entry, settings->options);
  for (cl_uint axis = 0; axis < settings->dimensions; ++axis) printf("%zu ", settings->global[axis]);
  printf("\t");
  for (cl_uint axis = 0; settings->local && axis < settings->dimensions; ++axis) printf("%zu ", settings->local[axis]);
  printf("\t");
  for (size_t i = 0; i < settings->memory_count; ++i)
    printf("%s=%zu ", MEMORY(settings, i)->name, MEMORY(settings, i)->bytes);
  printf("\n");
}

static void look_up_each_line(const char* kernel) {
  char size[longest_path];
  while (fgets(size, sizeof size, stdin)) {
    size[strcspn(size, "\n")] = 0;
    const API(status) status = look_up(kernel, size);
    if (status == CONSTANT(OK)) print_settings();
    if (status != CONSTANT(OK)) printf("status %d\n", (int)status);
    API(free)(settings);
  }
}

static void build(size_t count, char** files) {
  const cl_command_queue_properties order = getenv("PLAN_OUT_OF_ORDER") ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, order, NULL);
  require(queue != NULL, "make a queue");
  require(count <= most_files && settings->memory_count <= most_files, "hold so many files");
  for (size_t i = 0, bytes = 0; i < count; ++i) {
    require((sources[i] = read_file(files[i], &bytes)) != NULL, "find a source");
    printf("tuned for %s: %d\n", files[i], hnstune_tuned_for(settings, sources[i]));
  }
#ifndef STANDALONE
  for (size_t i = 0; i < settings->step_count; ++i) {
    const hnstune_step* step = settings->steps[i];
    if (step->bytes > 0) printf("%zu bytes at %zu and %zu\n", step->bytes, step->offsets[0], step->offsets[1]);
  }
#endif
  check(API(build)(settings, queue, count, (const char* const*)sources, getenv("PLAN_OPTIONS"), &run));
}

/* A buffer is as long as its file. Without one it has the planned length, and bytes that no result is made of. */
static void set_memory(const char* folder, size_t i) {
  const API(buffer)* planned = MEMORY(settings, i);
  const char* unset = getenv("PLAN_LEAVE_UNSET");
  if (planned->access == CONSTANT(SCRATCH) || (unset && strcmp(unset, planned->name) == 0)) return;
  if (!(contents[i] = read_file(path_of(folder, planned->name, ".in"), &lengths[i]))) {
    lengths[i] = planned->bytes;
    require(lengths[i] > 0 && (contents[i] = (char*)malloc(lengths[i])), "tell the length of a buffer");
    memset(contents[i], 0xa5, lengths[i]);
  }
  if (planned->image_dimensions == 0) {
    memory[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, lengths[i], contents[i], NULL);
  } else {
    cl_image_desc shape;
    memset(&shape, 0, sizeof shape);
    shape.image_type = planned->image_type;
    /* A file of half the length makes an image of half the width. */
    shape.image_width = planned->image_size[0] * lengths[i] / planned->bytes;
    shape.image_height = planned->image_dimensions > 1 ? planned->image_size[1] : 0;
    if (planned->image_type == CL_MEM_OBJECT_IMAGE3D) shape.image_depth = planned->image_size[2];
    if (planned->image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY) shape.image_array_size = planned->image_size[2];
    memory[i] = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &planned->image_format, &shape, contents[i], NULL);
  }
  require(memory[i] != NULL, "make a buffer or an image");
  check(API(set)(run, planned->name, sizeof(cl_mem), &memory[i]));
}

static void set_scalars(const char* folder) {
  static DIR* listing;
  static char* value;
  require((listing = opendir(folder)) != NULL, "open the folder");
  for (struct dirent* file = readdir(listing); file; file = readdir(listing)) {
    char* extension = strrchr(file->d_name, '.');
    if (!extension || strcmp(extension, ".in") != 0) continue;
    *extension = 0;
    size_t i = 0;
    size_t bytes = 0;
    while (i < settings->memory_count && strcmp(MEMORY(settings, i)->name, file->d_name) != 0) ++i;
    if (i < settings->memory_count) continue;
    value = read_file(path_of(folder, file->d_name, ".in"), &bytes);
    check(API(set)(run, file->d_name, bytes, value));
    free(value);
  }
  closedir(listing);
}

/* Nothing starts before all is enqueued, so that a step which does not wait for the one before it can overtake it. */
static cl_event enqueue(long times) {
  cl_event start = clCreateUserEvent(context, NULL);
  cl_event done = NULL;
  for (long turn = 1; turn <= times; ++turn)
    check(API(enqueue)(run, turn == 1 ? 1 : 0, &start, turn == times ? &done : NULL));
  API(release)(run);
  clSetUserEventStatus(start, CL_COMPLETE);
  clReleaseEvent(start);
  return done;
}

static void write_result(const char* folder, size_t i, cl_event done) {
  const API(buffer)* planned = MEMORY(settings, i);
  const size_t origin[3] = {0, 0, 0};
  size_t region[3] = {1, 1, 1};
  if (!memory[i] || planned->access == CONSTANT(READ_ONLY)) return;
  for (cl_uint axis = 0; axis < planned->image_dimensions; ++axis) region[axis] = planned->image_size[axis];
  const cl_int code =
      planned->image_dimensions > 0
          ? clEnqueueReadImage(queue, memory[i], CL_TRUE, origin, region, 0, 0, contents[i], 1, &done, NULL)
          : clEnqueueReadBuffer(queue, memory[i], CL_TRUE, 0, lengths[i], contents[i], 1, &done, NULL);
  require(code == CL_SUCCESS, "read a result");
  FILE* file = fopen(path_of(folder, planned->name, ".out"), "wb");
  require(file && fwrite(contents[i], 1, lengths[i], file) == lengths[i] && fclose(file) == 0, "write a result");
}

static void run_plan(const char* folder) {
  const char* times = getenv("PLAN_RUNS");
  for (size_t i = 0; i < settings->memory_count; ++i) set_memory(folder, i);
  set_scalars(folder);
  cl_event done = enqueue(times ? strtol(times, NULL, 10) : 1);
  for (size_t i = 0; i < settings->memory_count; ++i) write_result(folder, i, done);
  clFinish(queue);
  for (size_t i = 0; i < settings->memory_count; ++i) {
    if (memory[i]) clReleaseMemObject(memory[i]);
  }
  clReleaseEvent(done);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

int main(int argc, char** argv) {
  cl_platform_id platform = NULL;
  require(argc >= 5, "find STORE KERNEL SIZE FOLDER among the arguments");
  require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
              clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS,
          "find a device");
#ifndef STANDALONE
  check(hnstune_open(argv[1], &store));
#endif
  if (strcmp(argv[3], "-") == 0) {
    look_up_each_line(argv[2]);
  } else {
    check(look_up(argv[2], argv[3]));
    print_settings();
    build((size_t)argc - 5, argv + 5);
    run_plan(argv[4]);
    API(free)(settings);
  }
#ifndef STANDALONE
  hnstune_close(store);
#endif
  return 0;
}
