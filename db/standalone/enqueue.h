/* Takes the application's buffers and scalars, and enqueues a run's commands. */
#pragma once

#include "build.h"

static inline size_t hnstune_tuned_bytes_of(cl_mem memory) {
  size_t bytes = 0;
  clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  return bytes;
}

static inline hnstune_tuned_status hnstune_tuned_check_image(cl_mem image, const hnstune_tuned_buffer* planned) {
  cl_image_format format = {0, 0};
  for (cl_uint axis = 0; axis < planned->image_dimensions; ++axis) {
    size_t pixels = 0;
    const int counts_layers = hnstune_tuned_is_array(planned->image_type) && axis + 1 == planned->image_dimensions;
    clGetImageInfo(image, counts_layers ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_WIDTH + axis, sizeof pixels, &pixels, NULL);
    if (pixels == planned->image_size[axis]) continue;
    return HNSTUNE_TUNED_REFUSE(
        "The image '%s' has %zu pixels along %c, but the settings are for %zu; look them up for its size.",
        planned->name, pixels, (int)('X' + axis), planned->image_size[axis]);
  }
  clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
  if (memcmp(&format, &planned->image_format, sizeof format) == 0) return HNSTUNE_TUNED_OK;
  return HNSTUNE_TUNED_REFUSE("The image '%s' has another format than was tuned; take that of the settings' memory.",
                              planned->name);
}

static inline hnstune_tuned_status hnstune_tuned_set_memory(hnstune_tuned_run* run, size_t at, size_t bytes,
                                                            const void* value) {
  const hnstune_tuned_buffer* planned = &run->planned[at];
  cl_mem given = NULL;
  cl_context context = NULL;
  cl_mem_object_type type = 0;
  if (bytes == sizeof(cl_mem)) memcpy(&given, value, sizeof(cl_mem));
  if (!given)
    return HNSTUNE_TUNED_REFUSE("'%s' takes a cl_mem that is not null, and was given %zu bytes.", planned->name, bytes);
  clGetMemObjectInfo(given, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
  clGetMemObjectInfo(given, CL_MEM_TYPE, sizeof type, &type, NULL);
  if (context != run->context)
    return HNSTUNE_TUNED_REFUSE("'%s' belongs to another context than the queue.", planned->name);
  if (type != (planned->image_dimensions > 0 ? planned->image_type : CL_MEM_OBJECT_BUFFER)) {
    return planned->image_dimensions == 0
               ? HNSTUNE_TUNED_REFUSE("'%s' must be a buffer, not an image.", planned->name)
               : HNSTUNE_TUNED_REFUSE("'%s' must be a %uD image, of the settings' image_type.", planned->name,
                                      planned->image_dimensions);
  }
  if (planned->image_dimensions > 0) {
    HNSTUNE_TUNED_TRY(hnstune_tuned_check_image(given, planned));
  } else if (hnstune_tuned_bytes_of(given) < planned->bytes) {
    return HNSTUNE_TUNED_REFUSE(
        "The buffer '%s' has %zu bytes, but the settings are for %zu; look them up for its size.", planned->name,
        hnstune_tuned_bytes_of(given), planned->bytes);
  }
  clRetainMemObject(given);
  if (run->memory[at]) clReleaseMemObject(run->memory[at]);
  run->memory[at] = given;
  return HNSTUNE_TUNED_OK;
}

static inline hnstune_tuned_status hnstune_tuned_set_scalar(hnstune_tuned_run* run, const hnstune_tuned_scalar* scalar,
                                                            size_t bytes, const void* value) {
  if (scalar->bytes == 0)
    return HNSTUNE_TUNED_REFUSE("'%s' cannot be set, since its kernels take it as different types.", scalar->name);
  if (scalar->bytes != bytes)
    return HNSTUNE_TUNED_REFUSE("The scalar '%s' takes %zu bytes, not %zu.", scalar->name, scalar->bytes, bytes);
  for (hnstune_tuned_command* command = run->schedule.first; command; command = command->next) {
    for (size_t i = 0; i < command->step->argument_count; ++i) {
      const hnstune_tuned_argument* argument = &command->step->arguments[i];
      hnstune_tuned_operand* operand = &command->operands[i];
      if (argument->kind != HNSTUNE_TUNED_SCALAR || strcmp(argument->name, scalar->name) != 0) continue;
      if (!operand->value) operand->value = HNSTUNE_TUNED_NEW(&run->schedule.scope.pool, unsigned char, bytes);
      if (!operand->value) return hnstune_tuned_no_memory();
      memcpy(operand->value, value, bytes);
    }
  }
  return HNSTUNE_TUNED_OK;
}

static inline hnstune_tuned_status hnstune_tuned_set(hnstune_tuned_run* run, const char* name, size_t bytes,
                                                     const void* value) {
  if (!run || !name || !value) return HNSTUNE_TUNED_REFUSE("hnstune_tuned_set was given a null pointer.");
  const hnstune_tuned_plan* plan = run->schedule.plan;
  const size_t at = hnstune_tuned_memory_named(plan, hnstune_tuned_word_of(name, strlen(name)));
  if (at < plan->memory_count) return hnstune_tuned_set_memory(run, at, bytes, value);
  for (size_t i = 0; i < plan->scalar_count; ++i) {
    if (strcmp(plan->scalars[i].name, name) == 0) return hnstune_tuned_set_scalar(run, &plan->scalars[i], bytes, value);
  }
  return HNSTUNE_TUNED_REFUSE("There is no buffer, image or scalar '%s'; use the names of the spec's Arguments.", name);
}

/* So that a run is enqueued whole or not at all. */
static inline hnstune_tuned_status hnstune_tuned_require_all_set(const hnstune_tuned_run* run) {
  for (const hnstune_tuned_command* command = run->schedule.first; command; command = command->next) {
    for (size_t i = 0; i < command->step->argument_count; ++i) {
      const hnstune_tuned_argument* argument = &command->step->arguments[i];
      const hnstune_tuned_operand* operand = &command->operands[i];
      const int is_buffer = argument->kind == HNSTUNE_TUNED_BUFFER;
      if (is_buffer ? run->memory[operand->memory] != NULL : argument->kind != HNSTUNE_TUNED_SCALAR || operand->value)
        continue;
      return HNSTUNE_TUNED_REFUSE("'%s' was never set; pass it to hnstune_tuned_set.",
                                  is_buffer ? run->planned[operand->memory].name : argument->name);
    }
  }
  return HNSTUNE_TUNED_OK;
}

/* What the next command waits for, and where its event goes: NULL if nothing needs one. */
typedef struct {
  hnstune_tuned_run* run;
  cl_uint count;
  const cl_event* after;
  cl_event* event;
} hnstune_tuned_chain;

/* Follows each command. */
static inline hnstune_tuned_status hnstune_tuned_link(hnstune_tuned_chain* chain, cl_int code, const char* doing,
                                                      const char* name) {
  hnstune_tuned_run* run = chain->run;
  HNSTUNE_TUNED_TRY(hnstune_tuned_check(code, doing, name));
  if (run->last) clReleaseEvent(run->last);
  run->last = chain->event ? *chain->event : NULL;
  chain->count = run->out_of_order ? 1 : 0;
  chain->after = run->out_of_order ? &run->last : NULL;
  return HNSTUNE_TUNED_OK;
}

static inline hnstune_tuned_status hnstune_tuned_fill(hnstune_tuned_chain* chain, cl_mem buffer, const char* name,
                                                      const void* pattern, size_t pattern_bytes,
                                                      hnstune_tuned_extent extent) {
  const cl_int code = clEnqueueFillBuffer(chain->run->queue, buffer, pattern, pattern_bytes, extent.offsets[0],
                                          extent.bytes > 0 ? extent.bytes : hnstune_tuned_bytes_of(buffer),
                                          chain->count, chain->after, chain->event);
  return hnstune_tuned_link(chain, code, "filling", name);
}

/* `image` is what was planned for the source, and NULL unless that is an image. */
static inline hnstune_tuned_status hnstune_tuned_copy(hnstune_tuned_chain* chain, cl_mem from,
                                                      const hnstune_tuned_buffer* image, size_t target,
                                                      hnstune_tuned_extent extent) {
  const hnstune_tuned_buffer* planned = &chain->run->planned[target];
  const size_t origin[3] = {0, 0, 0};
  size_t region[3] = {1, 1, 1};
  cl_command_queue queue = chain->run->queue;
  cl_mem to = chain->run->memory[target];
  cl_int code = CL_SUCCESS;
  const hnstune_tuned_buffer* shaped = image ? image : planned;
  memcpy(region, shaped->image_size, shaped->image_dimensions * sizeof *region);
  if (image && planned->image_dimensions > 0) {
    code = clEnqueueCopyImage(queue, from, to, origin, origin, region, chain->count, chain->after, chain->event);
  } else if (image) {
    code = clEnqueueCopyImageToBuffer(queue, from, to, origin, region, 0, chain->count, chain->after, chain->event);
  } else if (planned->image_dimensions > 0) {
    code = clEnqueueCopyBufferToImage(queue, from, to, 0, origin, region, chain->count, chain->after, chain->event);
  } else {
    code = clEnqueueCopyBuffer(queue, from, to, extent.offsets[0], extent.offsets[1],
                               extent.bytes > 0 ? extent.bytes : hnstune_tuned_bytes_of(from), chain->count,
                               chain->after, chain->event);
  }
  return hnstune_tuned_link(chain, code, "copying to", planned->name);
}

static inline hnstune_tuned_status hnstune_tuned_initialize(hnstune_tuned_chain* chain, size_t at) {
  const hnstune_tuned_buffer* planned = &chain->run->planned[at];
  const size_t word = sizeof planned->initial;
  const size_t bytes = planned->bytes > 0 ? planned->bytes : hnstune_tuned_bytes_of(chain->run->memory[at]);
  const hnstune_tuned_extent extent = {bytes, {0, 0}};
  const hnstune_tuned_extent whole = {0, {0, 0}};
  if (planned->image_dimensions == 0 && bytes % word == 0)
    return hnstune_tuned_fill(chain, chain->run->memory[at], planned->name, &planned->initial, word, extent);
  /* Only a buffer can be filled with words, and only with whole ones. */
  cl_int code = CL_SUCCESS;
  cl_mem words = clCreateBuffer(chain->run->context, CL_MEM_READ_WRITE, (bytes / word + 1) * word, NULL, &code);
  HNSTUNE_TUNED_TRY(hnstune_tuned_check(code, "filling", planned->name));
  hnstune_tuned_status status = hnstune_tuned_fill(chain, words, planned->name, &planned->initial, word, whole);
  if (status == HNSTUNE_TUNED_OK) status = hnstune_tuned_copy(chain, words, NULL, at, extent);
  clReleaseMemObject(words);
  return status;
}

/* The buffer may itself be a sub-buffer, which can have none of its own. */
static inline cl_int hnstune_tuned_slice(cl_mem buffer, hnstune_tuned_operand* operand) {
  const size_t room = hnstune_tuned_bytes_of(buffer);
  cl_buffer_region region = {0, operand->bytes};
  cl_mem parent = NULL;
  cl_int code = CL_SUCCESS;
  if (operand->bytes > room || operand->offset > room - operand->bytes) return CL_INVALID_BUFFER_SIZE;
  if (operand->bytes == room) return clRetainMemObject(operand->slice = buffer);
  clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL);
  clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof region.origin, &region.origin, NULL);
  region.origin += operand->offset;
  operand->slice = clCreateSubBuffer(parent ? parent : buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
  return code;
}

static inline hnstune_tuned_status hnstune_tuned_pass_arguments(const hnstune_tuned_run* run,
                                                                const hnstune_tuned_command* command) {
  const hnstune_tuned_step* step = command->step;
  for (cl_uint i = 0; i < step->argument_count; ++i) {
    hnstune_tuned_operand* operand = &command->operands[i];
    const hnstune_tuned_argument_kind kind = step->arguments[i].kind;
    cl_int code = CL_SUCCESS;
    if (step->arguments[i].slice_bytes) {
      code = hnstune_tuned_slice(run->memory[operand->memory], operand);
      if (code == CL_SUCCESS) code = clSetKernelArg(command->kernel, i, sizeof(cl_mem), &operand->slice);
    } else if (kind == HNSTUNE_TUNED_BUFFER) {
      code = clSetKernelArg(command->kernel, i, sizeof(cl_mem), &run->memory[operand->memory]);
    } else if (kind == HNSTUNE_TUNED_SAMPLER) {
      code = clSetKernelArg(command->kernel, i, sizeof(cl_sampler), &operand->sampler);
    } else {
      code = clSetKernelArg(command->kernel, i, operand->bytes, operand->value);
    }
    HNSTUNE_TUNED_TRY(hnstune_tuned_check(code, "passing", step->arguments[i].name));
  }
  return HNSTUNE_TUNED_OK;
}

static inline hnstune_tuned_status hnstune_tuned_launch(hnstune_tuned_chain* chain,
                                                        const hnstune_tuned_command* command) {
  const hnstune_tuned_step* step = command->step;
  hnstune_tuned_status status = hnstune_tuned_pass_arguments(chain->run, command);
  if (status == HNSTUNE_TUNED_OK) {
    const cl_int code =
        clEnqueueNDRangeKernel(chain->run->queue, command->kernel, (cl_uint)step->global_count,
                               step->offset_count > 0 ? command->offset : NULL, command->global,
                               step->local_count > 0 ? command->local : NULL, chain->count, chain->after, chain->event);
    status = hnstune_tuned_link(chain, code, "launching", step->name);
  }
  for (size_t i = 0; i < step->argument_count; ++i) {
    if (command->operands[i].slice) clReleaseMemObject(command->operands[i].slice);
    command->operands[i].slice = NULL;
  }
  return status;
}

static inline hnstune_tuned_status hnstune_tuned_issue(hnstune_tuned_chain* chain,
                                                       const hnstune_tuned_command* command) {
  if (command->step->kind == HNSTUNE_TUNED_LAUNCH) return hnstune_tuned_launch(chain, command);
  const hnstune_tuned_buffer* first = &chain->run->planned[command->operands[0].memory];
  const hnstune_tuned_operand* second = &command->operands[1];
  cl_mem memory = chain->run->memory[command->operands[0].memory];
  hnstune_tuned_extent extent = command->extent;
  /* The application's buffer may be longer than the plan's, and the rest of it is not ours. */
  if (extent.bytes == 0) extent.bytes = first->bytes;
  if (command->step->kind == HNSTUNE_TUNED_FILL)
    return hnstune_tuned_fill(chain, memory, first->name, second->value, second->bytes, extent);
  return hnstune_tuned_copy(chain, memory, first->image_dimensions > 0 ? first : NULL, second->memory, extent);
}

static inline hnstune_tuned_status hnstune_tuned_issue_all(hnstune_tuned_chain* chain) {
  const hnstune_tuned_run* run = chain->run;
  for (size_t at = 0; at < run->schedule.plan->memory_count; ++at) {
    if (run->planned[at].has_initial && run->memory[at]) HNSTUNE_TUNED_TRY(hnstune_tuned_initialize(chain, at));
  }
  for (const hnstune_tuned_command* command = run->schedule.first; command; command = command->next)
    HNSTUNE_TUNED_TRY(hnstune_tuned_issue(chain, command));
  if (run->schedule.first) return HNSTUNE_TUNED_OK;
  const cl_int code = clEnqueueMarkerWithWaitList(run->queue, chain->count, chain->after, chain->event);
  return hnstune_tuned_link(chain, code, "marking the end of", run->schedule.plan->whole.name);
}

static inline hnstune_tuned_status hnstune_tuned_enqueue(hnstune_tuned_run* run, cl_uint wait_count,
                                                         const cl_event* wait_list, cl_event* done) {
  if (done) *done = NULL;
  if (!run || (wait_count > 0 && !wait_list))
    return HNSTUNE_TUNED_REFUSE("hnstune_tuned_enqueue was given a null pointer.");
  HNSTUNE_TUNED_TRY(hnstune_tuned_require_all_set(run));
  cl_event* after = (cl_event*)calloc((size_t)wait_count + 1, sizeof(cl_event));
  if (!after) return hnstune_tuned_no_memory();
  for (cl_uint i = 0; i < wait_count; ++i) after[i] = wait_list[i];
  /* The previous commands use the same scratch memory. Ones that failed would fail these too. */
  cl_int previous = CL_COMPLETE;
  if (run->out_of_order && run->last)
    clGetEventInfo(run->last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof previous, &previous, NULL);
  if (previous > CL_COMPLETE) after[wait_count++] = run->last;

  cl_event event = NULL;
  hnstune_tuned_chain chain = {run, wait_count, wait_count > 0 ? after : NULL,
                               done || run->out_of_order ? &event : NULL};
  const hnstune_tuned_status status = hnstune_tuned_issue_all(&chain);
  free(after);
  if (status == HNSTUNE_TUNED_OK && done) clRetainEvent(*done = run->last);
  return status;
}
