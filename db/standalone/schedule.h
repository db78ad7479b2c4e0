/* A plan, worked out for one size: numbers in place of rules, and loops unrolled. The functions here give false where
 * a rule has no value, or one that its place cannot take. */
#pragma once

#include "rules.h"

enum {
  HNSTUNE_TUNED_MOST_STEPS = 1 << 16, /* of one run, the turns of its loops counted */
  HNSTUNE_TUNED_STEPS_LOOKED_AT = 128 /* enough where one launch takes the whole problem */
};

typedef struct {
  size_t memory;        /* the position of a buffer, or the plan's memory_count for a name that it lacks */
  size_t bytes;         /* of a scalar, of local memory or of a slice */
  size_t offset;        /* of a slice */
  unsigned char* value; /* of a scalar; NULL until the application gives one that has no rule */
  cl_sampler sampler;
  cl_mem slice; /* while its launch is being enqueued */
} hnstune_tuned_operand;

/* The bytes that a fill or a copy takes. */
typedef struct {
  size_t bytes;      /* 0 for the whole of its first buffer */
  size_t offsets[2]; /* into that buffer, and into a copy's target */
} hnstune_tuned_extent;

/* A launch, a fill or a copy. */
typedef struct hnstune_tuned_command {
  const hnstune_tuned_step* step;
  size_t global[3], local[3], offset[3];
  hnstune_tuned_extent extent;
  hnstune_tuned_operand* operands;
  cl_kernel kernel;
  struct hnstune_tuned_command* next;
} hnstune_tuned_command;

typedef struct {
  const hnstune_tuned_plan* plan;
  hnstune_tuned_scope scope;
  hnstune_tuned_command *first, *last;
  size_t steps_taken, most_steps;
} hnstune_tuned_schedule;

/* Forgets all that was worked out, and starts on a plan at some sizes. */
static inline int hnstune_tuned_begin(hnstune_tuned_schedule* schedule, const hnstune_tuned_plan* plan,
                                      const hnstune_tuned_family* family, const int64_t* sizes) {
  hnstune_tuned_drain(&schedule->scope.pool, NULL);
  memset(schedule, 0, sizeof *schedule);
  schedule->plan = plan;
  for (size_t axis = 0; axis < family->axis_count; ++axis) {
    if (!hnstune_tuned_assign(&schedule->scope, family->axes[axis].name, hnstune_tuned_whole(sizes[axis]))) return 0;
  }
  return 1;
}

static inline int hnstune_tuned_set_variables(hnstune_tuned_schedule* schedule) {
  for (size_t i = 0; i < schedule->plan->variable_count; ++i) {
    const hnstune_tuned_pair* variable = &schedule->plan->variables[i];
    const hnstune_tuned_value value = hnstune_tuned_evaluate(&schedule->scope, variable->value);
    if (!hnstune_tuned_assign(&schedule->scope, variable->name, value)) return 0;
  }
  return 1;
}

static inline const char* hnstune_tuned_define_text(hnstune_tuned_block** pool, hnstune_tuned_value value) {
  /* Division gives a float in Python, where C would keep the integer. */
  if (hnstune_tuned_integer(value).kind)
    return hnstune_tuned_print(pool, "%lld", (long long)hnstune_tuned_integer(value).whole);
  char* text = NULL;
  if (value.kind == HNSTUNE_TUNED_TEXT) {
    text = hnstune_tuned_print(pool, "%.*s", (int)value.whole, (const char*)value.data);
    for (const char* c = text; c && *c; ++c) {
      if ((unsigned char)*c < ' ' || strchr("\"'\\", *c)) return NULL;
    }
    return text && strchr(text, ' ') ? hnstune_tuned_print(pool, "\"%s\"", text) : text;
  }
  for (int digits = 1; value.kind == HNSTUNE_TUNED_REAL && digits <= 17; ++digits) {
    text = hnstune_tuned_print(pool, "%.*g", digits, value.real);
    if (!text || strtod(text, NULL) == value.real) break;
  }
  if (text && strchr(text, ',')) *strchr(text, ',') = '.'; /* The application's locale may have a decimal comma. */
  return text;
}

/* The build options, or NULL. */
static inline const char* hnstune_tuned_options(hnstune_tuned_schedule* schedule, size_t position) {
  if (position >= schedule->plan->program_count) return NULL;
  const hnstune_tuned_program* program = &schedule->plan->programs[position];
  hnstune_tuned_block** pool = &schedule->scope.pool;
  const char* options = program->options;
  for (size_t i = 0; options && i < program->define_count; ++i) {
    const hnstune_tuned_pair* define = &program->defines[i];
    const char* value = hnstune_tuned_define_text(pool, hnstune_tuned_evaluate(&schedule->scope, define->value));
    options =
        value ? hnstune_tuned_print(pool, "%s%s-D%s=%s", options, *options ? " " : "", define->name, value) : NULL;
  }
  return options;
}

/* The plan's buffers and images, or NULL. */
static inline hnstune_tuned_buffer* hnstune_tuned_allocations(hnstune_tuned_schedule* schedule) {
  hnstune_tuned_scope* scope = &schedule->scope;
  hnstune_tuned_buffer* all = HNSTUNE_TUNED_NEW(&scope->pool, hnstune_tuned_buffer, schedule->plan->memory_count);
  for (size_t i = 0; all && i < schedule->plan->memory_count; ++i) {
    const hnstune_tuned_memory* planned = &schedule->plan->memory[i];
    hnstune_tuned_buffer* buffer = &all[i];
    buffer->name = planned->name;
    buffer->access = planned->access;
    buffer->image_dimensions = (cl_uint)planned->image_dimensions;
    buffer->image_format = planned->image_format;
    buffer->image_type = planned->image_type;
    if (!hnstune_tuned_amount(scope, planned->bytes, INT64_MIN, &buffer->bytes)) return NULL;
    if (buffer->bytes == 0 && (planned->image_dimensions > 0 || planned->access == HNSTUNE_TUNED_SCRATCH)) return NULL;
    for (size_t axis = 0; axis < planned->image_dimensions; ++axis) {
      if (!hnstune_tuned_amount(scope, planned->image_size[axis], 1, &buffer->image_size[axis])) return NULL;
    }
    if (!planned->initial) continue;
    const hnstune_tuned_value word = hnstune_tuned_integer(hnstune_tuned_evaluate(scope, planned->initial));
    if (!word.kind) return NULL;
    buffer->has_initial = 1;
    buffer->initial = (cl_uint)word.whole;
  }
  return all;
}

static inline size_t hnstune_tuned_memory_named(const hnstune_tuned_plan* plan, hnstune_tuned_word name) {
  size_t at = 0;
  while (at < plan->memory_count && !hnstune_tuned_is(name, plan->memory[at].name)) ++at;
  return at;
}

/* An integer must keep its fraction and its high bits. Unsigned ones take negative numbers, as -1 for all ones. */
static inline int hnstune_tuned_encode(const hnstune_tuned_member* member, hnstune_tuned_value value,
                                       unsigned char* scalar) {
  uint64_t bits = hnstune_tuned_bits(value.real);
  if (!hnstune_tuned_is_number(value)) return 0;
  if (member->bytes == 0) return 1;
  if (member->type != 'f') {
    value = hnstune_tuned_integer(value);
    const int64_t half = member->bytes < 8 ? (int64_t)1 << (8 * member->bytes - 1) : 0;
    if (!value.kind || (half > 0 && (value.whole < -half || value.whole >= (member->type == 'i' ? half : 2 * half))))
      return 0;
    bits = (uint64_t)value.whole;
  } else if (member->bytes == 4) {
    const float narrow = (float)value.real;
    memcpy(&bits, &narrow, sizeof narrow);
  } else if (member->bytes == 2) {
    bits = hnstune_tuned_half(value.real);
  }
  for (size_t lane = 0; lane < member->lanes; ++lane)
    memcpy(scalar + member->offset + lane * member->bytes, &bits, member->bytes);
  return 1;
}

static inline int hnstune_tuned_work_out(hnstune_tuned_schedule* schedule, const hnstune_tuned_argument* argument,
                                         hnstune_tuned_operand* operand) {
  hnstune_tuned_scope* scope = &schedule->scope;
  if (argument->kind == HNSTUNE_TUNED_LOCAL) return hnstune_tuned_amount(scope, argument->value, 1, &operand->bytes);
  if (argument->kind == HNSTUNE_TUNED_BUFFER) {
    hnstune_tuned_word name = hnstune_tuned_word_of(argument->name, strlen(argument->name));
    if (argument->value) {
      const hnstune_tuned_value chosen = hnstune_tuned_evaluate(scope, argument->value);
      if (chosen.kind != HNSTUNE_TUNED_TEXT) return 0;
      name = hnstune_tuned_word_of((const char*)chosen.data, (size_t)chosen.whole);
    }
    operand->memory = hnstune_tuned_memory_named(schedule->plan, name);
  }
  if (argument->slice_bytes) {
    return hnstune_tuned_amount(scope, argument->slice_offset, 0, &operand->offset) &&
           hnstune_tuned_amount(scope, argument->slice_bytes, 1, &operand->bytes);
  }
  operand->bytes = argument->bytes;
  if (argument->member_count == 0) return 1;
  if (!(operand->value = HNSTUNE_TUNED_NEW(&scope->pool, unsigned char, argument->bytes))) return 0;
  for (size_t i = 0; i < argument->member_count; ++i) {
    const hnstune_tuned_member* member = &argument->members[i];
    if (!hnstune_tuned_encode(member, hnstune_tuned_evaluate(scope, member->value), operand->value)) return 0;
  }
  return 1;
}

/* Of the elements that a rule counts. */
static inline int hnstune_tuned_bytes_in(hnstune_tuned_scope* scope, hnstune_tuned_rule rule, int64_t least,
                                         size_t element_bytes, size_t* bytes) {
  if (!hnstune_tuned_amount(scope, rule, least, bytes)) return 0;
  if ((uint64_t)*bytes > (uint64_t)1 << 45 || *bytes > SIZE_MAX / element_bytes) return 0;
  *bytes *= element_bytes;
  return 1;
}

/* A fill or a copy must stay within its buffers, and a copy must not overlap itself. */
static inline int hnstune_tuned_size_transfer(hnstune_tuned_schedule* schedule, hnstune_tuned_command* command) {
  const hnstune_tuned_step* step = command->step;
  hnstune_tuned_scope* scope = &schedule->scope;
  size_t* bytes = &command->extent.bytes;
  size_t* offsets = command->extent.offsets;
  if (!step->value && step->kind == HNSTUNE_TUNED_FILL) return 1;
  for (size_t i = 0; i < step->start_count; ++i) {
    const hnstune_tuned_start* start = &step->starts[i];
    if (i == 0 && !hnstune_tuned_bytes_in(scope, step->value, 1, start->element_bytes, bytes)) return 0;
    if (!hnstune_tuned_bytes_in(scope, start->offset, 0, start->element_bytes, &offsets[i])) return 0;
  }
  for (size_t i = 0; i < 2; ++i) {
    const size_t at = command->operands[i].memory;
    size_t room = 0;
    if (step->arguments[i].kind != HNSTUNE_TUNED_BUFFER || at == schedule->plan->memory_count) continue;
    if (!schedule->plan->memory[at].bytes) continue;
    if (!hnstune_tuned_amount(scope, schedule->plan->memory[at].bytes, 0, &room)) return 0;
    if (*bytes == 0 && i == 0) *bytes = room;
    if (*bytes > room || offsets[i] > room - *bytes) return 0;
  }
  if (step->kind == HNSTUNE_TUNED_FILL || command->operands[0].memory != command->operands[1].memory) return 1;
  const size_t apart = offsets[0] > offsets[1] ? offsets[0] - offsets[1] : offsets[1] - offsets[0];
  return apart > 0 && apart >= *bytes;
}

/* The command, or NULL. */
static inline hnstune_tuned_command* hnstune_tuned_command_of(hnstune_tuned_schedule* schedule,
                                                              const hnstune_tuned_step* step) {
  hnstune_tuned_scope* scope = &schedule->scope;
  hnstune_tuned_command* command = HNSTUNE_TUNED_NEW(&scope->pool, hnstune_tuned_command, 1);
  if (!command || step->global_count > 3) return NULL;
  command->step = step;
  for (size_t axis = 0; axis < step->global_count; ++axis) {
    size_t group = 1;
    size_t items = 0;
    if (axis < step->local_count && !hnstune_tuned_amount(scope, step->local[axis], 1, &group)) return NULL;
    if (!hnstune_tuned_amount(scope, step->global[axis], 1, &items)) return NULL;
    if ((uint64_t)(items > group ? items : group) > (uint64_t)1 << 48) return NULL;
    if (axis < step->offset_count && !hnstune_tuned_bytes_in(scope, step->offset[axis], 0, 1, &command->offset[axis]))
      return NULL;
    command->local[axis] = group;
    command->global[axis] = (items + group - 1) / group * group;
  }
  if (!(command->operands = HNSTUNE_TUNED_NEW(&scope->pool, hnstune_tuned_operand, step->argument_count))) return NULL;
  for (size_t i = 0; i < step->argument_count; ++i) {
    if (!hnstune_tuned_work_out(schedule, &step->arguments[i], &command->operands[i])) return NULL;
  }
  return step->kind == HNSTUNE_TUNED_LAUNCH || hnstune_tuned_size_transfer(schedule, command) ? command : NULL;
}

static inline int hnstune_tuned_unroll(hnstune_tuned_schedule* schedule, size_t count, const hnstune_tuned_step* steps);

static inline int hnstune_tuned_take_step(hnstune_tuned_schedule* schedule, const hnstune_tuned_step* step) {
  hnstune_tuned_scope* scope = &schedule->scope;
  if (step->kind == HNSTUNE_TUNED_WHILE) return hnstune_tuned_unroll(schedule, step->step_count, step->steps);
  if (step->kind == HNSTUNE_TUNED_SET || step->kind == HNSTUNE_TUNED_EACH) {
    const hnstune_tuned_value value = step->value ? hnstune_tuned_evaluate(scope, step->value) : hnstune_tuned_no_value;
    if (step->kind == HNSTUNE_TUNED_SET) return hnstune_tuned_assign(scope, step->name, value);
    if (value.kind != HNSTUNE_TUNED_LIST || value.whole > HNSTUNE_TUNED_MOST_STEPS) return 0;
    for (int64_t i = 0; i < value.whole && ++schedule->steps_taken <= schedule->most_steps; ++i) {
      if (!hnstune_tuned_assign(scope, step->name, hnstune_tuned_item(value, i))) return 0;
      if (!hnstune_tuned_unroll(schedule, step->step_count, step->steps)) return 0;
    }
    return 1;
  }
  hnstune_tuned_command* command = hnstune_tuned_command_of(schedule, step);
  if (!command) return 0;
  *(schedule->last ? &schedule->last->next : &schedule->first) = command;
  schedule->last = command;
  return 1;
}

/* Adds the commands of some steps. Past `most_steps` it only counts. */
static inline int hnstune_tuned_unroll(hnstune_tuned_schedule* schedule, size_t count,
                                       const hnstune_tuned_step* steps) {
  for (size_t i = 0; i < count; ++i) {
    const hnstune_tuned_step* step = &steps[i];
    while (++schedule->steps_taken <= schedule->most_steps) {
      const hnstune_tuned_value when =
          step->when ? hnstune_tuned_evaluate(&schedule->scope, step->when) : hnstune_tuned_whole(1);
      if (!when.kind) return 0;
      if (!hnstune_tuned_is_true(when)) break;
      if (!hnstune_tuned_take_step(schedule, step)) return 0;
      if (step->kind != HNSTUNE_TUNED_WHILE) break;
    }
  }
  return 1;
}
