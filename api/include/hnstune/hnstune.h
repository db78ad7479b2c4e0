/* Tunes kernels for an OpenCL device, looks their settings up in an hnstune database or in exported files, and runs
 * them. Every function is thread-safe, and none prints, exits or installs a signal handler. */
#ifndef HNSTUNE_HNSTUNE_H
#define HNSTUNE_HNSTUNE_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HNSTUNE_API __attribute__((visibility("default")))

/* NOLINTBEGIN(modernize-use-using,readability-identifier-naming): this header is C */
typedef struct hnstune_store hnstune_store;
typedef struct hnstune_run hnstune_run;

typedef enum {
  HNSTUNE_OK = 0,
  HNSTUNE_FAILED = 1,
  HNSTUNE_BAD_INPUT = 2,
  HNSTUNE_NO_DEVICE = 3,
  HNSTUNE_NOT_FOUND = 4,
  HNSTUNE_CANCELLED = 5,
  HNSTUNE_OTHER_SOURCE = 6
} hnstune_status;
typedef enum { HNSTUNE_RESIDENT = 0, HNSTUNE_ROUNDTRIP = 1 } hnstune_scenario;
typedef enum {
  HNSTUNE_MATCH_EXACT = 0,
  HNSTUNE_MATCH_NEAREST_SIZE = 1,
  HNSTUNE_MATCH_OTHER_DRIVER = 2,
  HNSTUNE_MATCH_SIMILAR_DEVICE = 3,
  HNSTUNE_MATCH_DEFAULT = 4
} hnstune_match;

typedef enum {
  HNSTUNE_READ_ONLY = 0,
  HNSTUNE_WRITE_ONLY = 1,
  HNSTUNE_READ_WRITE = 2,
  HNSTUNE_SCRATCH = 3
} hnstune_access;
typedef enum { HNSTUNE_BUFFER = 0, HNSTUNE_SCALAR = 1, HNSTUNE_LOCAL = 2, HNSTUNE_SAMPLER = 3 } hnstune_argument_kind;
/* A fill has a buffer and a scalar as its arguments, and a copy its source and its target. */
typedef enum { HNSTUNE_LAUNCH = 0, HNSTUNE_FILL = 1, HNSTUNE_COPY = 2 } hnstune_step_kind;

/* Only the library makes the next five structs, so later versions may add members at their ends. */
typedef struct {
  const char* name;
  hnstune_access access;
  size_t bytes;           /* 0 where only your data tells */
  const cl_uint* initial; /* the word to fill it with before a run; NULL for your data, or for none */

  cl_uint image_dimensions; /* 1 to 3 for an image; 0 for a buffer */
  const size_t* image_size; /* in pixels */
  cl_image_format image_format;
  cl_mem_object_type image_type; /* The last size of an array counts its layers. */
} hnstune_buffer;

typedef struct {
  hnstune_argument_kind kind;
  const char* name;
  size_t buffer;     /* of a buffer or an image: its position in `memory` */
  size_t bytes;      /* of a scalar or of local memory, for clSetKernelArg; or of a slice */
  const void* value; /* of a scalar; NULL where you give it */

  /* Of a sampler, for clCreateSampler. */
  cl_bool normalized_coords;
  cl_addressing_mode addressing_mode;
  cl_filter_mode filter_mode;

  size_t offset; /* A buffer with `bytes` is a slice: pass a sub-buffer that starts here. */
} hnstune_argument;

typedef struct {
  hnstune_step_kind kind;
  size_t program; /* a position in `programs` */
  const char* entry;
  cl_uint dimensions;
  const size_t* global;
  const size_t* local; /* NULL for the driver's choice */
  size_t argument_count;
  const hnstune_argument* const* arguments;
  size_t bytes;                /* of a fill or a copy; 0 for the whole of its first buffer */
  size_t offsets[2];           /* in bytes: into that buffer, and into a copy's target */
  const size_t* global_offset; /* NULL for none */
} hnstune_step;

typedef struct {
  hnstune_match match;
  const char* match_name;
  const char* source; /* of a built-in kernel; NULL for your own */
  const char* entry;
  const char* options; /* for clBuildProgram */
  cl_uint dimensions;
  const size_t* global;
  const size_t* local; /* NULL for the driver's choice */
  size_t local_bytes;
  const char* buffers;       /* plain, copy_host_ptr, alloc_host_ptr, use_host_ptr, pinned or registered */
  cl_mem_flags buffer_flags; /* the host-pointer flag of that strategy; for the last two, of the buffer that pins */
  int in_place;              /* one READ_WRITE buffer, not READ_ONLY and WRITE_ONLY ones */
  int weak_check;            /* compared only with the default configuration's output */

  /* The whole run that was checked and timed, for your size. There are no steps for a run of over 65,536, or for your
   * own kernel if hnstune 1.0.0 stored it. */
  size_t program_count;
  const char* const* programs; /* build options */
  size_t memory_count;
  const hnstune_buffer* const* memory;
  size_t step_count;
  const hnstune_step* const* steps;

  size_t checked_size_count;
  const char* const* checked_sizes; /* at which these settings were found right, such as "n=4096" */

  const char* const* files;    /* of each program, as its spec names it; "" where the store does not tell */
  const size_t* global_offset; /* beside `global` and `local`; NULL for none */
} hnstune_settings;

typedef struct {
  double done;         /* from 0 to 1 */
  cl_long trials;      /* finished by this call */
  const char* message; /* a warning or a notice; else NULL */
} hnstune_progress;

/* Start from all zeros, which mean the usual, and set `struct_size` and either `kernel` or `spec`. */
typedef struct {
  size_t struct_size;   /* sizeof(hnstune_tune_options) */
  const char* database; /* made if need be; NULL for the command's own */
  const char* kernel;   /* a built-in kernel's name */
  const char* spec;     /* a T1 file */
  const char* size;
  double budget_seconds;
  cl_long max_trials;
  cl_ulong seed;
  int force; /* search afresh, whatever is stored */
  /* Called on your thread after each trial, and about ten times a second between. Return non-zero to cancel. */
  int (*progress)(const hnstune_progress* progress, void* user);
  void* user;
} hnstune_tune_options;
/* NOLINTEND(modernize-use-using,readability-identifier-naming) */

/* Does what 'hnstune tune' does, in worker processes, so that no candidate can crash yours. Where a current winner is
 * stored, it searches no more. HNSTUNE_NOT_FOUND means that no candidate was valid. */
HNSTUNE_API hnstune_status hnstune_tune(cl_device_id device, const hnstune_tune_options* options);

/* Reads a database, an exported .json file or a folder of them into memory; for NULL, the command's own database.
 * Later changes need a new store. */
HNSTUNE_API hnstune_status hnstune_open(const char* path, hnstune_store** store);
HNSTUNE_API void hnstune_close(hnstune_store* store);

/* `size` is "4096" or "n=500,k=32"; NULL is the size that was tuned. The settings outlive the store. */
HNSTUNE_API hnstune_status hnstune_lookup(const hnstune_store* store, cl_device_id device, const char* kernel,
                                          const char* size, hnstune_scenario scenario,
                                          const hnstune_settings** settings);
/* The value of a tuned parameter as text, or NULL. */
HNSTUNE_API const char* hnstune_parameter(const hnstune_settings* settings, const char* name);
/* All of them as a JSON object, which lasts until this thread calls again; NULL on a failure. */
HNSTUNE_API const char* hnstune_config(const hnstune_settings* settings);
HNSTUNE_API void hnstune_free(const hnstune_settings* settings);

/* 1 if the text is one of the kernel files that were tuned, 0 if it is not, and -1 if the store does not tell. Line
 * ends and a byte order mark make no difference, and included headers are not compared. */
HNSTUNE_API int hnstune_tuned_for(const hnstune_settings* settings, const char* source);

/* Builds the programs of all steps for your queue, and makes the scratch memory, the samplers and the buffers that have
 * an `initial` word. `sources` are the texts of your kernel files, in any order; a built-in kernel needs none.
 * `more_options`, such as your -I folders, may be NULL. HNSTUNE_OTHER_SOURCE means that the winner was tuned for a text
 * that is not among them. The run outlives the settings. */
HNSTUNE_API hnstune_status hnstune_build(const hnstune_settings* settings, cl_command_queue queue, size_t source_count,
                                         const char* const* sources, const char* more_options, hnstune_run** run);
/* As clSetKernelArg, but by the spec's name and for every step: a cl_mem, which is retained, or a scalar, which takes
 * the place of the plan's value. Launch sizes stay those of the size that was looked up. */
HNSTUNE_API hnstune_status hnstune_set(hnstune_run* run, const char* name, size_t bytes, const void* value);
/* Enqueues the `initial` fills and then the steps, and does not wait. Also on an out-of-order queue they keep their
 * order, and follow this run's previous ones. `done` may be NULL; else it gets an event for you to release. */
HNSTUNE_API hnstune_status hnstune_enqueue(hnstune_run* run, cl_uint wait_count, const cl_event* wait_list,
                                           cl_event* done);
/* What is enqueued already still runs. */
HNSTUNE_API void hnstune_release(hnstune_run* run);

/* Why this thread's last call failed. */
HNSTUNE_API const char* hnstune_error(void);

#ifdef __cplusplus
}
#endif

#endif
