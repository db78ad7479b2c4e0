/* Transposes a matrix with the tuned settings. Run it beside transpose.cl. */
#include <stdio.h>

#include "hnstune_tuned.h"

enum { rows = 1000, columns = 700 };

static cl_device_id first_device(cl_device_type type) {
  cl_platform_id platforms[8] = {NULL};
  cl_device_id device = NULL;
  clGetPlatformIDs(8, platforms, NULL);
  for (int i = 0; i < 8 && platforms[i] && !device; ++i) clGetDeviceIDs(platforms[i], type, 1, &device, NULL);
  return device;
}

int main(void) {
  static char source[4096];
  static float matrix[rows][columns], turned[columns][rows];
  FILE* file = fopen("transpose.cl", "rb");
  if (!file || !fread(source, 1, sizeof source - 1, file) || fclose(file)) return perror("transpose.cl"), 1;
  for (int i = 0; i < rows * columns; ++i) matrix[i / columns][i % columns] = (float)i;

  cl_device_id device = first_device(CL_DEVICE_TYPE_GPU);
  if (!device) device = first_device(CL_DEVICE_TYPE_ALL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof matrix, matrix, NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof turned, NULL, NULL);

  const hnstune_tuned_settings* tuned = NULL;
  hnstune_tuned_run* run = NULL;
  const char* sources[] = {source};
  if (hnstune_tuned_lookup(device, "transpose", "rows=1000,columns=700", HNSTUNE_TUNED_RESIDENT, &tuned) ||
      hnstune_tuned_build(tuned, queue, 1, sources, NULL, &run) ||
      hnstune_tuned_set(run, "matrix", sizeof(cl_mem), &in) || hnstune_tuned_set(run, "turned", sizeof(cl_mem), &out) ||
      hnstune_tuned_enqueue(run, 0, NULL, NULL))
    return puts(hnstune_tuned_error()), 1;

  clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof turned, turned, 0, NULL, NULL);
  int wrong = 0;
  for (int i = 0; i < rows * columns; ++i) wrong += turned[i % columns][i / columns] != (float)i;
  printf("%d wrong with %s (match: %s)\n", wrong, tuned->options, tuned->match_name);
  hnstune_tuned_release(run);
  hnstune_tuned_free(tuned);
  return wrong > 0;
}
