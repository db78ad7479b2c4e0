/* Tuned settings for an OpenCL device, from an hnstune database or from exported files.
 * Every function is thread-safe, and none prints or exits. */
#ifndef HNSTUNE_HNSTUNE_H
#define HNSTUNE_HNSTUNE_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HNSTUNE_API __attribute__((visibility("default")))

/* NOLINTBEGIN(modernize-use-using,readability-identifier-naming): this header is C */
typedef struct hnstune_store hnstune_store;

typedef enum {
  HNSTUNE_OK = 0,
  HNSTUNE_FAILED = 1,
  HNSTUNE_BAD_INPUT = 2,
  HNSTUNE_NO_DEVICE = 3,
  HNSTUNE_NOT_FOUND = 4
} hnstune_status;
typedef enum { HNSTUNE_RESIDENT = 0, HNSTUNE_ROUNDTRIP = 1 } hnstune_scenario;
typedef enum {
  HNSTUNE_MATCH_EXACT = 0,
  HNSTUNE_MATCH_NEAREST_SIZE = 1,
  HNSTUNE_MATCH_OTHER_DRIVER = 2,
  HNSTUNE_MATCH_SIMILAR_DEVICE = 3,
  HNSTUNE_MATCH_DEFAULT = 4
} hnstune_match;

/* Only the library makes these, so later versions may add members at the end. */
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
} hnstune_settings;
/* NOLINTEND(modernize-use-using,readability-identifier-naming) */

/* Reads a database, an exported .json file or a folder of them into memory. Later changes need a new store. */
HNSTUNE_API hnstune_status hnstune_open(const char* path, hnstune_store** store);
HNSTUNE_API void hnstune_close(hnstune_store* store);

/* `size` is "4096" or "n=500,k=32"; NULL is the size that was tuned. The settings outlive the store. */
HNSTUNE_API hnstune_status hnstune_lookup(const hnstune_store* store, cl_device_id device, const char* kernel,
                                          const char* size, hnstune_scenario scenario,
                                          const hnstune_settings** settings);
/* The value of a tuned parameter as text, or NULL. */
HNSTUNE_API const char* hnstune_parameter(const hnstune_settings* settings, const char* name);
HNSTUNE_API void hnstune_free(const hnstune_settings* settings);

/* Why this thread's last call failed. */
HNSTUNE_API const char* hnstune_error(void);

#ifdef __cplusplus
}
#endif

#endif
