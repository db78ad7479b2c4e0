/* Makes a run: its programs, kernels, samplers and scratch memory. */
#pragma once

#include "recent.h"

/* clCreateSampler is deprecated after OpenCL 1.2, and every driver still has it. */
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif

/* A kernel or a sampler that commands share. */
typedef struct hnstune_tuned_shared {
  const hnstune_tuned_step* step;
  cl_kernel kernel;
  const hnstune_tuned_argument* argument;
  cl_sampler sampler;
  struct hnstune_tuned_shared* older;
} hnstune_tuned_shared;

struct hnstune_tuned_run {
  hnstune_tuned_schedule schedule;
  cl_command_queue queue;
  cl_context context;
  cl_device_id device;
  int out_of_order;
  const hnstune_tuned_buffer* planned;
  cl_mem* memory;       /* one for each that is planned */
  cl_program* programs; /* one for each of the plan's */
  hnstune_tuned_shared* shared;
  cl_event last; /* of the newest command, where one was asked for */
};

/* What the application builds from. */
typedef struct {
  const hnstune_tuned_kernel* kernel;
  size_t count;
  const char* const* texts;
  const char* more_options;
} hnstune_tuned_sources;

/* Not every compiler takes one. */
static inline const char* hnstune_tuned_after_byte_order_mark(const char* text) {
  return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

static inline uint64_t hnstune_tuned_digest(const char* text) {
  return hnstune_tuned_hash(hnstune_tuned_after_byte_order_mark(text));
}

static inline int hnstune_tuned_for_source(const hnstune_tuned_settings* settings, const char* source) {
  int verdict = -1;
  if (!settings || !source) return verdict;
  const hnstune_tuned_plan* plan = hnstune_tuned_answer_of(settings)->schedule.plan;
  const uint64_t digest = hnstune_tuned_digest(source);
  for (size_t i = 0; i < plan->program_count && verdict != 1; ++i) {
    if (plan->programs[i].digest != 0) verdict = plan->programs[i].digest == digest;
  }
  return verdict;
}

static inline hnstune_tuned_status hnstune_tuned_pick_source(const hnstune_tuned_sources* sources,
                                                             const hnstune_tuned_program* program, const char* entry,
                                                             const char** text) {
  if (sources->count == 0)
    return HNSTUNE_TUNED_REFUSE("The kernel %s is not built in; pass the text of its file.", entry);
  if (program->digest == 0 && sources->count > 1)
    return HNSTUNE_TUNED_REFUSE("The source that %s was tuned for was not recorded; pass exactly one.", entry);
  for (size_t i = 0; i < sources->count; ++i) {
    *text = hnstune_tuned_after_byte_order_mark(sources->texts[i]);
    if (program->digest == 0 || program->digest == hnstune_tuned_digest(sources->texts[i])) return HNSTUNE_TUNED_OK;
  }
  return hnstune_tuned_fail(HNSTUNE_TUNED_OTHER_SOURCE,
                            "The winner was tuned for a text of %s that is not among the sources given; tune and "
                            "export again.",
                            *program->file ? program->file : entry);
}

static inline hnstune_tuned_status hnstune_tuned_report_build(hnstune_tuned_run* run, cl_program program,
                                                              const char* entry) {
  size_t bytes = 0;
  clGetProgramBuildInfo(program, run->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
  char* log = HNSTUNE_TUNED_NEW(&run->schedule.scope.pool, char, bytes + 1);
  if (!log) return hnstune_tuned_no_memory();
  clGetProgramBuildInfo(program, run->device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
  return hnstune_tuned_fail(HNSTUNE_TUNED_FAILED,
                            "The source of %s does not build; if it includes headers, pass their folders with -I.\n%s",
                            entry, log);
}

static inline hnstune_tuned_status hnstune_tuned_make_program(hnstune_tuned_run* run,
                                                              const hnstune_tuned_sources* sources,
                                                              const hnstune_tuned_step* step, const char* options) {
  const hnstune_tuned_kernel* kernel = sources->kernel;
  cl_program* program = &run->programs[step->program];
  const char* text = NULL;
  cl_int code = CL_SUCCESS;
  if (kernel->line_count > 0) {
    *program =
        clCreateProgramWithSource(run->context, (cl_uint)kernel->line_count, (const char**)kernel->lines, NULL, &code);
  } else {
    HNSTUNE_TUNED_TRY(
        hnstune_tuned_pick_source(sources, &run->schedule.plan->programs[step->program], step->name, &text));
    *program = clCreateProgramWithSource(run->context, 1, &text, NULL, &code);
  }
  HNSTUNE_TUNED_TRY(hnstune_tuned_check(code, "making the program of", step->name));
  options = hnstune_tuned_print(&run->schedule.scope.pool, "%s %s", options, sources->more_options);
  if (!options) return hnstune_tuned_no_memory();
  code = clBuildProgram(*program, 1, &run->device, options, NULL, NULL);
  if (code == CL_BUILD_PROGRAM_FAILURE) return hnstune_tuned_report_build(run, *program, step->name);
  return hnstune_tuned_check(code, "building", step->name);
}

static inline hnstune_tuned_shared* hnstune_tuned_share(hnstune_tuned_run* run) {
  hnstune_tuned_shared* shared = HNSTUNE_TUNED_NEW(&run->schedule.scope.pool, hnstune_tuned_shared, 1);
  if (!shared) return NULL;
  shared->older = run->shared;
  return run->shared = shared;
}

static inline hnstune_tuned_status hnstune_tuned_make_kernel(hnstune_tuned_run* run, hnstune_tuned_command* command) {
  const hnstune_tuned_step* step = command->step;
  hnstune_tuned_shared* shared = run->shared;
  cl_int code = CL_SUCCESS;
  while (shared && !(shared->step && shared->step->program == step->program && !strcmp(shared->step->name, step->name)))
    shared = shared->older;
  if (!shared) {
    if (!(shared = hnstune_tuned_share(run))) return hnstune_tuned_no_memory();
    shared->step = step;
    shared->kernel = clCreateKernel(run->programs[step->program], step->name, &code);
  }
  command->kernel = shared->kernel;
  return hnstune_tuned_check(code, "making the kernel", step->name);
}

static inline hnstune_tuned_status hnstune_tuned_make_sampler(hnstune_tuned_run* run,
                                                              const hnstune_tuned_argument* argument,
                                                              cl_sampler* sampler) {
  hnstune_tuned_shared* shared = run->shared;
  cl_int code = CL_SUCCESS;
  while (shared && shared->argument != argument) shared = shared->older;
  if (!shared) {
    if (!(shared = hnstune_tuned_share(run))) return hnstune_tuned_no_memory();
    shared->argument = argument;
    shared->sampler =
        clCreateSampler(run->context, argument->normalized, argument->addressing, argument->filter, &code);
  }
  *sampler = shared->sampler;
  return hnstune_tuned_check(code, "making the sampler", argument->name);
}

/* Unless it is the application's to set. */
static inline hnstune_tuned_status hnstune_tuned_make_memory(hnstune_tuned_run* run, size_t at) {
  const hnstune_tuned_buffer* planned = &run->planned[at];
  const int is_ours = planned->access == HNSTUNE_TUNED_SCRATCH || (planned->has_initial && planned->bytes > 0);
  cl_int code = CL_SUCCESS;
  if (!is_ours || run->memory[at]) return HNSTUNE_TUNED_OK;
  if (planned->image_dimensions == 0) {
    run->memory[at] = clCreateBuffer(run->context, CL_MEM_READ_WRITE, planned->bytes, NULL, &code);
  } else {
    cl_image_desc shape;
    memset(&shape, 0, sizeof shape);
    size_t* axes[3] = {&shape.image_width, &shape.image_height, &shape.image_depth};
    shape.image_type = planned->image_type;
    if (hnstune_tuned_is_array(planned->image_type)) axes[planned->image_dimensions - 1] = &shape.image_array_size;
    for (cl_uint axis = 0; axis < planned->image_dimensions; ++axis) *axes[axis] = planned->image_size[axis];
    if (planned->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
      shape.buffer = clCreateBuffer(run->context, CL_MEM_READ_WRITE, planned->bytes, NULL, NULL);
    run->memory[at] = clCreateImage(run->context, CL_MEM_READ_WRITE, &planned->image_format, &shape, NULL, &code);
    if (shape.buffer) clReleaseMemObject(shape.buffer);
  }
  return hnstune_tuned_check(code, "allocating", planned->name);
}

static inline hnstune_tuned_status hnstune_tuned_make_operands(hnstune_tuned_run* run, hnstune_tuned_command* command) {
  for (size_t i = 0; i < command->step->argument_count; ++i) {
    const hnstune_tuned_argument* argument = &command->step->arguments[i];
    hnstune_tuned_operand* operand = &command->operands[i];
    const int is_buffer = argument->kind == HNSTUNE_TUNED_BUFFER;
    if (is_buffer ? operand->memory == run->schedule.plan->memory_count
                  : argument->kind == HNSTUNE_TUNED_SCALAR && argument->bytes == 0)
      return HNSTUNE_TUNED_REFUSE("The type of '%s' was not recorded; tune and export again.", argument->name);
    if (is_buffer) HNSTUNE_TUNED_TRY(hnstune_tuned_make_memory(run, operand->memory));
    if (argument->kind == HNSTUNE_TUNED_SAMPLER)
      HNSTUNE_TUNED_TRY(hnstune_tuned_make_sampler(run, argument, &operand->sampler));
  }
  return HNSTUNE_TUNED_OK;
}

/* Past this limit some runtimes abort, and only the built kernel tells how much it takes. */
static inline hnstune_tuned_status hnstune_tuned_check_local_memory(const hnstune_tuned_run* run,
                                                                    const hnstune_tuned_command* command,
                                                                    uint64_t most) {
  const hnstune_tuned_step* step = command->step;
  cl_ulong taken = 0;
  for (cl_uint i = 0; i < step->argument_count; ++i) {
    if (step->arguments[i].kind == HNSTUNE_TUNED_LOCAL)
      clSetKernelArg(command->kernel, i, command->operands[i].bytes, NULL);
  }
  clGetKernelWorkGroupInfo(command->kernel, run->device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof taken, &taken, NULL);
  if (taken <= most) return HNSTUNE_TUNED_OK;
  return hnstune_tuned_fail(HNSTUNE_TUNED_FAILED, "%s takes %llu bytes of local memory, and the device has %llu.",
                            step->name, (unsigned long long)taken, (unsigned long long)most);
}

static inline hnstune_tuned_status hnstune_tuned_take_queue(hnstune_tuned_run* run, cl_command_queue queue) {
  cl_command_queue_properties properties = 0;
  if (clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &run->context, NULL) != CL_SUCCESS ||
      clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &run->device, NULL) != CL_SUCCESS ||
      clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL) != CL_SUCCESS ||
      clRetainCommandQueue(queue) != CL_SUCCESS)
    return HNSTUNE_TUNED_REFUSE("The driver does not know that queue.");
  run->queue = queue;
  run->out_of_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  return HNSTUNE_TUNED_OK;
}

static inline hnstune_tuned_status hnstune_tuned_prepare(hnstune_tuned_run* run, const hnstune_tuned_answer* answer,
                                                         const hnstune_tuned_sources* sources) {
  hnstune_tuned_schedule* schedule = &run->schedule;
  hnstune_tuned_block** pool = &schedule->scope.pool;
  const hnstune_tuned_plan* plan = answer->schedule.plan;
  const char* name = answer->kernel->name;
  const hnstune_tuned_host_device* host = NULL;
  if (plan->step_count == 0)
    return HNSTUNE_TUNED_REFUSE("The winner of %s has no steps, as hnstune 1.0.0 stored it; tune again.", name);
  int sound = hnstune_tuned_begin(schedule, plan, answer->family, answer->sizes) &&
              hnstune_tuned_set_variables(schedule) && (run->planned = hnstune_tuned_allocations(schedule)) != NULL;
  HNSTUNE_TUNED_TRY(hnstune_tuned_host_of(run->device, &host));
  if (strcmp(host->identity.model, answer->host->identity.model) != 0)
    return HNSTUNE_TUNED_REFUSE("The settings are not for the queue's device, %s; look them up for it.",
                                host->identity.title);
  const char** options = HNSTUNE_TUNED_NEW(pool, const char*, plan->program_count);
  run->programs = HNSTUNE_TUNED_NEW(pool, cl_program, plan->program_count);
  run->memory = HNSTUNE_TUNED_NEW(pool, cl_mem, plan->memory_count);
  if (!options || !run->programs || !run->memory) return hnstune_tuned_no_memory();
  for (size_t i = 0; sound && i < plan->program_count; ++i)
    sound = (options[i] = hnstune_tuned_options(schedule, i)) != NULL;
  schedule->most_steps = HNSTUNE_TUNED_MOST_STEPS;
  if (!sound || !hnstune_tuned_unroll(schedule, plan->step_count, plan->steps))
    return HNSTUNE_TUNED_REFUSE("A rule of %s has no value that fits at this size; choose another.", name);
  if (schedule->steps_taken > schedule->most_steps)
    return HNSTUNE_TUNED_REFUSE("At this size, one run of %s takes over %d steps.", name, HNSTUNE_TUNED_MOST_STEPS);

  for (hnstune_tuned_command* command = schedule->first; command; command = command->next) {
    const hnstune_tuned_step* step = command->step;
    if (step->kind == HNSTUNE_TUNED_LAUNCH) {
      if (step->program >= plan->program_count || !hnstune_tuned_command_fits(command, host))
        return HNSTUNE_TUNED_REFUSE("At this size, a launch of %s is beyond the device's limits.", step->name);
      if (!run->programs[step->program])
        HNSTUNE_TUNED_TRY(hnstune_tuned_make_program(run, sources, step, options[step->program]));
      HNSTUNE_TUNED_TRY(hnstune_tuned_make_kernel(run, command));
      HNSTUNE_TUNED_TRY(hnstune_tuned_check_local_memory(run, command, host->local_bytes));
    }
    HNSTUNE_TUNED_TRY(hnstune_tuned_make_operands(run, command));
  }
  return HNSTUNE_TUNED_OK;
}

static inline hnstune_tuned_status hnstune_tuned_build(const hnstune_tuned_settings* settings, cl_command_queue queue,
                                                       size_t source_count, const char* const* sources,
                                                       const char* more_options, hnstune_tuned_run** run) {
  int complete = settings && queue && run;
  for (size_t i = 0; i < source_count; ++i) complete = complete && sources && sources[i];
  if (run) *run = NULL;
  if (!complete) return HNSTUNE_TUNED_REFUSE("hnstune_tuned_build was given a null pointer.");
  const hnstune_tuned_answer* answer = hnstune_tuned_answer_of(settings);
  const hnstune_tuned_sources given = {answer->kernel, source_count, sources, more_options ? more_options : ""};
  hnstune_tuned_run* made = (hnstune_tuned_run*)calloc(1, sizeof *made);
  if (!made) return hnstune_tuned_no_memory();
  hnstune_tuned_status status = hnstune_tuned_take_queue(made, queue);
  if (status == HNSTUNE_TUNED_OK) status = hnstune_tuned_prepare(made, answer, &given);
  if (status == HNSTUNE_TUNED_OK) {
    *run = made;
  } else {
    hnstune_tuned_release(made);
  }
  return status;
}

static inline void hnstune_tuned_release(hnstune_tuned_run* run) {
  if (!run) return;
  for (const hnstune_tuned_shared* shared = run->shared; shared; shared = shared->older) {
    if (shared->kernel) clReleaseKernel(shared->kernel);
    if (shared->sampler) clReleaseSampler(shared->sampler);
  }
  for (size_t i = 0; run->programs && i < run->schedule.plan->program_count; ++i) {
    if (run->programs[i]) clReleaseProgram(run->programs[i]);
  }
  for (size_t i = 0; run->memory && i < run->schedule.plan->memory_count; ++i) {
    if (run->memory[i]) clReleaseMemObject(run->memory[i]);
  }
  if (run->last) clReleaseEvent(run->last);
  if (run->queue) clReleaseCommandQueue(run->queue);
  hnstune_tuned_drain(&run->schedule.scope.pool, NULL);
  free(run);
}

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
