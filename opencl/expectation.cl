// Counts the numbers that meet an expectation. It counts the right ones and not the wrong ones, so that a device which
// skips some of this work fails the test.
//
// FLOAT_BYTES  4 or 8 for floats with a tolerance; 0 for 32-bit words that must be equal

#if FLOAT_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef ulong Bits;
typedef double Real;
#define AS_REAL as_double
#else
typedef uint Bits;
typedef float Real;
#define AS_REAL as_float
#endif

kernel void count_right(global const Bits* got, global const Bits* expected, uint count, uint free_from, uint free_to,
                        Real absolute, Real relative, Real least_size, global uint* total) {
  uint right = 0;
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
    const Bits a = got[i], b = expected[i];
#if FLOAT_BYTES == 0
    const bool near = a == b;
#else
    // Equal bits and a strict bound, because a device may take tiny numbers for zero.
    const Real x = AS_REAL(a), y = AS_REAL(b);
    const bool near = (a == b && !isnan(y)) || fabs(x - y) < absolute + relative * fmax(fabs(y), least_size);
#endif
    right += near || (i >= free_from && i < free_to);
  }
  atomic_add(total, right);
}
