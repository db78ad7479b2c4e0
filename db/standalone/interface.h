/* What an application calls. Everything is static, so any number of files may include this, and only -lOpenCL is
 * needed. Nothing prints or exits. Any thread may call, but one run is for one thread at a time. */
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

typedef struct hnstune_tuned_run hnstune_tuned_run;

typedef enum {
  HNSTUNE_TUNED_OK = 0,
  HNSTUNE_TUNED_FAILED = 1,
  HNSTUNE_TUNED_BAD_INPUT = 2,
  HNSTUNE_TUNED_NO_DEVICE = 3,
  HNSTUNE_TUNED_NOT_FOUND = 4,
  HNSTUNE_TUNED_OTHER_SOURCE = 6
} hnstune_tuned_status;

typedef enum { HNSTUNE_TUNED_RESIDENT, HNSTUNE_TUNED_ROUNDTRIP } hnstune_tuned_scenario;

/* Best first. Only the first was checked on this device at this size. */
typedef enum {
  HNSTUNE_TUNED_MATCH_EXACT,
  HNSTUNE_TUNED_MATCH_NEAREST_SIZE,
  HNSTUNE_TUNED_MATCH_OTHER_DRIVER,
  HNSTUNE_TUNED_MATCH_SIMILAR_DEVICE,
  HNSTUNE_TUNED_MATCH_DEFAULT
} hnstune_tuned_match;

typedef enum {
  HNSTUNE_TUNED_READ_ONLY,
  HNSTUNE_TUNED_WRITE_ONLY,
  HNSTUNE_TUNED_READ_WRITE,
  HNSTUNE_TUNED_SCRATCH
} hnstune_tuned_access;

/* A buffer or an image, at your size. */
typedef struct {
  const char* name;
  hnstune_tuned_access access;
  size_t bytes; /* 0 where only your data tells */
  int has_initial;
  cl_uint initial;          /* the word that fills it before each run */
  cl_uint image_dimensions; /* 0 for a buffer */
  size_t image_size[3];     /* in pixels */
  cl_image_format image_format;
  cl_mem_object_type image_type; /* The last size of an array counts its layers. */
} hnstune_tuned_buffer;

typedef struct {
  hnstune_tuned_match match;
  const char* match_name;
  const char* tuned_on;      /* the device's name; "" for the default */
  const char* checked_sizes; /* at which these settings were found right, such as "k=8,n=64 k=8,n=1009" */
  int weak_check;            /* compared only with the default configuration's output */

  /* The one launch that takes the whole problem, or else the first. */
  const char* entry;
  const char* options; /* for clBuildProgram */
  cl_uint dimensions;
  const size_t* global;
  const size_t* local;         /* NULL for the driver's choice */
  const size_t* global_offset; /* NULL for none */
  size_t local_bytes;

  const char* buffers;       /* plain, copy_host_ptr, alloc_host_ptr, use_host_ptr, pinned or registered */
  cl_mem_flags buffer_flags; /* the host-pointer flag of that strategy; for the last two, of the buffer that pins */
  int in_place;              /* one READ_WRITE buffer, not READ_ONLY and WRITE_ONLY ones */
  size_t memory_count;
  const hnstune_tuned_buffer* memory;
} hnstune_tuned_settings;

/* `size` is "4096" or "n=500,k=32"; sizes that you leave out are the winner's. Free the settings afterwards. */
static inline hnstune_tuned_status hnstune_tuned_lookup(cl_device_id device, const char* kernel, const char* size,
                                                        hnstune_tuned_scenario scenario,
                                                        const hnstune_tuned_settings** settings);
/* The value of a tuned parameter as text, or NULL. */
static inline const char* hnstune_tuned_parameter(const hnstune_tuned_settings* settings, const char* name);
static inline void hnstune_tuned_free(const hnstune_tuned_settings* settings);

/* 1 if the text is one of the kernel files that were tuned, 0 if it is not, and -1 if that was not recorded. Line ends
 * and a byte order mark make no difference, and included headers are not compared. <hnstune/hnstune.h> has a function
 * of this name for its own settings, so beside that header, included first, use the longer name. */
static inline int hnstune_tuned_for_source(const hnstune_tuned_settings* settings, const char* source);
#ifndef HNSTUNE_HNSTUNE_H
#define hnstune_tuned_for(settings, source) hnstune_tuned_for_source(settings, source)
#endif

/* Builds the programs of all steps for your queue, and makes the scratch memory, the samplers and the buffers that have
 * an initial word. `sources` are the texts of your kernel files, in any order; a built-in kernel needs none.
 * `more_options`, such as your -I folders, may be NULL. HNSTUNE_TUNED_OTHER_SOURCE means that the winner was tuned for
 * a text that is not among them. The run outlives the settings. */
static inline hnstune_tuned_status hnstune_tuned_build(const hnstune_tuned_settings* settings, cl_command_queue queue,
                                                       size_t source_count, const char* const* sources,
                                                       const char* more_options, hnstune_tuned_run** run);
/* As clSetKernelArg, but by the spec's name and for every step: a cl_mem, which is retained, or a scalar, which takes
 * the place of the plan's value. Launch sizes stay those of the size that was looked up. */
static inline hnstune_tuned_status hnstune_tuned_set(hnstune_tuned_run* run, const char* name, size_t bytes,
                                                     const void* value);
/* Enqueues the initial fills and then the steps, and does not wait. Also on an out-of-order queue they keep their
 * order, and follow this run's previous ones. `done` may be NULL; else it gets an event for you to release. */
static inline hnstune_tuned_status hnstune_tuned_enqueue(hnstune_tuned_run* run, cl_uint wait_count,
                                                         const cl_event* wait_list, cl_event* done);
/* What is enqueued already still runs. */
static inline void hnstune_tuned_release(hnstune_tuned_run* run);

/* Why the last call that this thread made from this file failed. */
static inline const char* hnstune_tuned_error(void);
