// Microbenchmarks. Each stores something that depends on all of its work, and that the host can predict.

#define UNROLL _Pragma("unroll")
#define SPREAD 2654435761u

kernel void complement(global const uint* in, global uint* out) { out[get_global_id(0)] = ~in[get_global_id(0)]; }

// Words that look random to a memory bus, yet whose sum has a closed form.
kernel void fill(global uint* data) { data[get_global_id(0)] = (uint)get_global_id(0) * SPREAD; }

// Whole numbers that add exactly, with varied mantissas.
kernel void fill_floats(global float* data, uint seed) {
  data[get_global_id(0)] = ((uint)get_global_id(0) + seed) * SPREAD >> 9;
}

kernel void stream(global const float4* a, global const float4* b, global float4* o) {
  const size_t i = get_global_id(0);
  o[i] = a[i] + b[i];
}

// A work-group sums `items` words for each of its members, from a span of its own. `mask` wraps the spans around, which
// sets the working set apart from the amount read.
#define READ(name, Type, Sum, words, as_sum)                                                      \
  kernel void read_##name(global const Type* data, global uint* sums, uint items, uint mask) {    \
    const uint width = get_local_size(0);                                                         \
    data += ((uint)get_group_id(0) * items * width & mask) + get_local_id(0);                     \
    union { Sum all; uint word[words]; } sum = {(Sum)0};                                          \
    for (uint i = 0; i < items; i += 4, data += 4 * width) {                                      \
      UNROLL for (int j = 0; j < 4; ++j) {                                                        \
        const Type x = data[j * width];                                                           \
        sum.all += as_sum;                                                                        \
      }                                                                                           \
    }                                                                                             \
    uint total = 0;                                                                               \
    UNROLL for (int j = 0; j < words; ++j) total += sum.word[j];                                  \
    sums[get_global_id(0)] = total;                                                               \
  }

// Four independent chains hide latency. The words come from memory and the mask changes each turn, so nothing folds.
#define COUNT(name, Type, Scalar, lanes)                                                          \
  kernel void count_##name(global const Type* words, global uint* sums, uint turns) {             \
    Type x[4];                                                                                    \
    union { Type all; Scalar lane[lanes]; } sum = {(Type)0};                                      \
    UNROLL for (int j = 0; j < 4; ++j) x[j] = words[get_global_id(0) % 16 * 4 + j];               \
    Scalar mask = 0;                                                                              \
    for (uint turn = 0; turn < turns; ++turn, mask += (Scalar)SPREAD) {                           \
      sum.all += (popcount(x[0] ^ mask) + popcount(x[1] ^ mask)) + (popcount(x[2] ^ mask) + popcount(x[3] ^ mask)); \
    }                                                                                             \
    uint total = 0;                                                                               \
    UNROLL for (int j = 0; j < lanes; ++j) total += sum.lane[j];                                  \
    sums[get_global_id(0)] = total;                                                               \
  }

READ(uint4, uint4, uint4, 4, x)
COUNT(uint, uint, uint, 1)
COUNT(short16, ushort16, ushort, 16)
#ifdef HAS_INT64
READ(long, ulong, uint2, 2, as_uint2(x))
READ(long2, ulong2, uint4, 4, as_uint4(x))
READ(long4, ulong4, uint8, 8, as_uint8(x))
READ(long8, ulong8, uint16, 16, as_uint16(x))
READ(long16, ulong16, uint16, 16, as_uint16(x.lo) + as_uint16(x.hi))
COUNT(long, ulong, ulong, 1)
COUNT(long2, ulong2, ulong, 2)
COUNT(long4, ulong4, ulong, 4)
COUNT(long8, ulong8, ulong, 8)
COUNT(long16, ulong16, ulong, 16)
#endif

// Neighbouring work-items hit neighbouring counters, so this is the rate without conflicts.
kernel void local_atomics(global uint* counters, uint turns) {
  local uint bins[256];
  const uint member = get_local_id(0), members = get_local_size(0);
  for (uint i = member; i < 256; i += members) bins[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint turn = 0; turn < turns; turn += 4) {
    UNROLL for (int j = 0; j < 4; ++j) atomic_inc(bins + (member + turn) % 64 + 64 * j);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = member; i < 256; i += members) atomic_add(counters + i, bins[i]);
}

kernel void global_atomics(global uint* counters, uint turns) {
  for (uint turn = 0; turn < turns; ++turn) atomic_inc(counters + ((uint)get_global_id(0) + 4099 * turn) % 65536);
}

// Makes a buffer resident, and costs nothing by its size.
kernel void copy_word(global const uint* in, global uint* out, uint from, uint to) { out[to] = in[from]; }
