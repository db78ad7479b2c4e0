/* The form of the stored winners. Each list follows its length. A rule is NULL where there is none. */
#pragma once

#include "support.h"

/* An expression in prefix form, with the configuration folded in, such as "(// (+ n 63) 64)". */
typedef const char* hnstune_tuned_rule;

typedef struct {
  const char* name;
  const char* value; /* a text or a rule */
} hnstune_tuned_pair;

typedef struct {
  const char* options;
  size_t define_count;
  const hnstune_tuned_pair* defines; /* that depend on the size */
  const char* file;
  uint64_t digest; /* of the file; 0 if it was not recorded */
} hnstune_tuned_program;

typedef struct {
  const char* name;
  hnstune_tuned_access access;
  hnstune_tuned_rule bytes, initial;
  size_t image_dimensions;
  const hnstune_tuned_rule* image_size;
  cl_image_format image_format;
  cl_mem_object_type image_type;
} hnstune_tuned_memory;

/* A number within a scalar or a struct, repeated over some lanes. */
typedef struct {
  size_t offset, lanes;
  char type; /* i, u or f */
  size_t bytes;
  hnstune_tuned_rule value;
} hnstune_tuned_member;

typedef enum {
  HNSTUNE_TUNED_BUFFER,
  HNSTUNE_TUNED_SCALAR,
  HNSTUNE_TUNED_LOCAL,
  HNSTUNE_TUNED_SAMPLER
} hnstune_tuned_argument_kind;

typedef struct {
  hnstune_tuned_argument_kind kind;
  const char* name;
  hnstune_tuned_rule value; /* the name of a buffer that is chosen, or the bytes of local memory */
  size_t bytes;             /* of a scalar; 0 if its type was not recorded */
  size_t member_count;      /* 0 for a scalar that the application gives */
  const hnstune_tuned_member* members;
  cl_bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
  hnstune_tuned_rule slice_offset, slice_bytes; /* of a buffer that the kernel gets a part of */
} hnstune_tuned_argument;

typedef enum {
  HNSTUNE_TUNED_LAUNCH,
  HNSTUNE_TUNED_FILL,
  HNSTUNE_TUNED_COPY,
  HNSTUNE_TUNED_SET,
  HNSTUNE_TUNED_WHILE,
  HNSTUNE_TUNED_EACH
} hnstune_tuned_step_kind;

/* Where a fill or a copy of a part starts in one of its buffers. */
typedef struct {
  hnstune_tuned_rule offset; /* in elements */
  size_t element_bytes;
} hnstune_tuned_start;

typedef struct hnstune_tuned_step {
  hnstune_tuned_step_kind kind;
  const char* name; /* of the kernel function, or of the variable */
  size_t program;
  hnstune_tuned_rule when;
  hnstune_tuned_rule value; /* of the variable; the list to loop over; the elements of a fill or a copy */
  size_t start_count;
  const hnstune_tuned_start* starts;
  size_t global_count;
  const hnstune_tuned_rule* global;
  size_t local_count;
  const hnstune_tuned_rule* local;
  size_t offset_count;
  const hnstune_tuned_rule* offset;
  size_t argument_count;
  const hnstune_tuned_argument* arguments;
  size_t step_count;
  const struct hnstune_tuned_step* steps;
} hnstune_tuned_step;

typedef struct {
  const char* name;
  size_t bytes; /* 0 if kernels take it as different types */
} hnstune_tuned_scalar;

/* A configuration's whole work, for any size. */
typedef struct {
  size_t parameter_count;
  const hnstune_tuned_pair* parameters;
  size_t program_count;
  const hnstune_tuned_program* programs;
  size_t memory_count;
  const hnstune_tuned_memory* memory;
  size_t scalar_count;
  const hnstune_tuned_scalar* scalars;
  size_t variable_count;
  const hnstune_tuned_pair* variables;
  size_t step_count;
  const hnstune_tuned_step* steps;
  hnstune_tuned_step whole; /* the one launch that takes the whole problem, if it has sizes */
  hnstune_tuned_rule local_bytes, constant_bytes;
  size_t extension_count;
  const char* const* extensions;
  int needs_int64;
  const char* buffers;
  cl_mem_flags buffer_flags;
  int in_place;
} hnstune_tuned_plan;

/* A plan, with the sizes at which it is safe. */
typedef struct hnstune_tuned_offer {
  const hnstune_tuned_plan* plan; /* NULL for one that is safe nowhere */
  hnstune_tuned_rule condition;
  const char* checked_sizes;
  const struct hnstune_tuned_offer* fallback;
} hnstune_tuned_offer;

typedef struct {
  const char* title;
  const char* model;   /* platform, vendor, name and board, a line each */
  const char* lineage; /* their words without version numbers */
  const char* platform;
  const char* vendor;
  cl_device_type type; /* 0 for any but a GPU, a CPU or an accelerator */
  uint64_t warp, compute_units;
  const char* driver;
  const char* units; /* the special ones that work with that driver, as words */
} hnstune_tuned_device;

typedef struct {
  int weak_check;
  hnstune_tuned_offer best;
  const hnstune_tuned_offer* untuned; /* NULL where the default configuration failed */
} hnstune_tuned_winner;

typedef struct {
  int64_t amount;
  double logarithm;
} hnstune_tuned_size;

typedef struct {
  uint32_t winner; /* a position in the family */
  uint32_t age;    /* 0 for the newest */
  uint32_t axis;
} hnstune_tuned_node;

/* Winners that differ only in their sizes, as a k-d tree: of a stretch of nodes, the middle one parts the lower sizes
 * along its axis from the higher. */
typedef struct {
  size_t device;
  const char* driver;
  hnstune_tuned_scenario scenario;
  double distance;                            /* that is due to tuned sizes which the family lacks */
  const hnstune_tuned_size *lowest, *highest; /* along each axis */
  size_t node_count;
  const hnstune_tuned_node* nodes;
} hnstune_tuned_series;

typedef struct {
  const char* name;
  int64_t most;
} hnstune_tuned_axis;

/* A kernel's winners for one set of size names, by device. */
typedef struct {
  size_t axis_count;
  const hnstune_tuned_axis* axes;
  size_t winner_count;
  const hnstune_tuned_winner* winners;
  const hnstune_tuned_size* sizes; /* one for each axis of each winner */
  size_t series_count;
  const hnstune_tuned_series* series;
} hnstune_tuned_family;

/* One version of a kernel. */
typedef struct {
  const char* name;
  const char* hash;
  int latest; /* it is a version of the device that was tuned last, and so answers for devices without one */
  size_t device_count;
  const size_t* devices;
  size_t line_count; /* of a built-in kernel's source */
  const char* const* lines;
  size_t family_count;
  const hnstune_tuned_family* families;
} hnstune_tuned_kernel;

typedef struct {
  size_t device_count;
  const hnstune_tuned_device* devices;
  size_t kernel_count;
  const hnstune_tuned_kernel* kernels;
} hnstune_tuned_catalog;

/* It follows the tables, at the end of the header. */
static inline const hnstune_tuned_catalog* hnstune_tuned_stored(void);
