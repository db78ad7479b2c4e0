/* Uses the C API from several threads, and prints what it got: api_client STORE KERNEL SIZE [LOOKUPS] */
#define CL_TARGET_OPENCL_VERSION 120
#include <hnstune/hnstune.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { threads = 4 };

static int lookups = 2;
static hnstune_store* store;
static cl_device_id device;
static char** arguments;
static const hnstune_settings* first;

/* Returns non-null if any lookup differs from the first. */
static void* look_up_again(void* unused) {
  for (int i = 0; i < lookups; ++i) {
    const hnstune_settings* settings = NULL;
    if (hnstune_lookup(store, device, arguments[2], arguments[3], HNSTUNE_RESIDENT, &settings) != HNSTUNE_OK)
      return store;
    const int differs = strcmp(settings->options, first->options);
    hnstune_free(settings);
    if (differs != 0) return store;
  }
  return unused;
}

int main(int argc, char** argv) {
  cl_platform_id platform = NULL;
  arguments = argv;
  if (argc == 5) lookups = atoi(argv[4]);
  if (argc < 4 || clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
    return 3;
  hnstune_status status = hnstune_open(argv[1], &store);
  if (status == HNSTUNE_OK) status = hnstune_lookup(store, device, argv[2], argv[3], HNSTUNE_RESIDENT, &first);
  if (status != HNSTUNE_OK) {
    puts(hnstune_error());
    hnstune_close(store);
    return (int)status;
  }
  int failed = 0;
  pthread_t running[threads];
  for (int i = 0; i < threads; ++i) pthread_create(&running[i], NULL, look_up_again, NULL);
  for (int i = 0; i < threads; ++i) {
    void* result = NULL;
    pthread_join(running[i], &result);
    failed |= result != NULL;
  }
  hnstune_close(store);
  const char* group = hnstune_parameter(first, "work_group");
  printf(
      "{\"match\": \"%s\", \"options\": \"%s\", \"global\": %zu, \"local\": %zu, \"work_group\": %s, \"has_source\": "
      "%d}\n",
      first->match_name, first->options, first->global[0], first->local ? first->local[0] : 0, group ? group : "null",
      first->source != NULL);
  hnstune_free(first);
  return failed;
}
