#include "sub/gain.h"
#define STEP 3 /* a remark */
#define TWICE_STEP (2 * STEP)
#ifndef UNROLL
#define UNROLL 2
#endif
typedef float real;
typedef struct { char shift; float factor; int taps[2]; } Rule;
typedef struct __attribute__((packed)) { char low; short high; } Packed;

kernel void scalars(global real* out, global const real* in, Rule rule, Packed packed, float3 axis, float step, ulong mask, local int* tile) {
  const int i = get_global_id(0);
  tile[get_local_id(0)] = rule.taps[i % 2] + packed.low + packed.high + (mask >> 60);
  out[i] += fmin(in[i] * rule.factor + rule.shift + axis.z, step) * GAIN + tile[get_local_id(0)] + TWICE_STEP + BIAS;
}

kernel void add(global int* out, global const int* a, global const int* b) {
  const int i = get_global_id(0);
  out[i] = a[i] + (b ? b[i] : 100);
}

kernel void relay(global int* first, global const int* second, global int* out) {
  local int turned[8];
  const int i = get_global_id(0);
  turned[get_local_id(0)] = second[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  first[i + 256] = 7 * i;
  out[i] = turned[get_local_id(0) ^ 1];
}

kernel void sample(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, read_imagef(from, how, (float2)(at.x / 8.0f + 0.01f, at.y / 8.0f + 0.01f)) * (float4)(1, 0.5f, 0, 1));
}

kernel void layers(read_only image2d_array_t stack, read_only image1d_array_t rows, read_only image1d_buffer_t line,
                   global uint* out) {
  const int i = get_global_id(0);
  out[i] = read_imageui(stack, (int4)(i % 4, i / 4 % 2, i / 8, 0)).x + read_imageui(rows, (int2)(i % 8, i / 8)).y +
           read_imageui(line, i).z;
}

kernel void spin(global uint* out, uint turns) {
  uint x = out[get_global_id(0)];
#pragma unroll UNROLL
  for (uint turn = 0; turn < turns; ++turn) x = x * x + turn + 1;
  out[get_global_id(0)] = x;
}
