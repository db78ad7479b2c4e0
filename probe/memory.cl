// Microbenchmarks of global memory. Each stores something that depends on all of its work, and that the host can predict.

#define UNROLL _Pragma("unroll")
#define SPREAD 2654435761u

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

// Every word counts the launches that have covered it.
kernel void update4(global uint4* data) { data[get_global_id(0)] += 1; }
kernel void update16(global uint16* data) { data[get_global_id(0)] += 1; }

// A work-group sums `items` words for each of its members, from a span of its own. `mask` wraps the spans around, which
// sets the working set apart from the amount read.
#define READ(name, Type, Sum, words, as_sum)                                                      \
  kernel void read_##name(global const Type* data, global uint* sums, uint items, uint mask) {    \
    const uint width = get_local_size(0), first = (uint)get_group_id(0) * items;                  \
    Sum part[4] = {0, 0, 0, 0};                                                                   \
    for (uint i = 0; i < items; i += 4) {                                                         \
      global const Type* four = data + ((first + i) * width & mask) + get_local_id(0);            \
      UNROLL for (int j = 0; j < 4; ++j) {                                                        \
        const Type x = four[j * width];                                                           \
        part[j] += as_sum;                                                                        \
      }                                                                                           \
    }                                                                                             \
    const union { Sum all; uint word[words]; } sum = {(part[0] + part[1]) + (part[2] + part[3])}; \
    uint total = 0;                                                                               \
    UNROLL for (int j = 0; j < words; ++j) total += sum.word[j];                                  \
    sums[get_global_id(0)] = total;                                                               \
  }

READ(uint4, uint4, uint4, 4, x)
#ifdef HAS_INT64
READ(long, ulong, uint2, 2, as_uint2(x))
READ(long2, ulong2, uint4, 4, as_uint4(x))
READ(long4, ulong4, uint8, 8, as_uint8(x))
READ(long8, ulong8, uint16, 16, as_uint16(x))
READ(long16, ulong16, uint16, 16, as_uint16(x.lo) + as_uint16(x.hi))
#endif

// Fills each line of 32 words with the place of the line that follows it in a ring.
kernel void link_lines(global uint4* data, global const uint* next) { data[get_global_id(0)] = 32 * next[get_global_id(0) / 8]; }

// One work-item walks on along the ring. Each load needs the one before it, so the time is their latency. It first touches
// `warmed` lines in their order, whose places have their lowest bit clear.
kernel void chase(global const uint* data, global uint* place, uint turns, uint warmed) {
  uint at = *place;
  for (uint line = 0; line < warmed; ++line) at |= data[32 * line] & 1;
  for (uint turn = 0; turn < turns; ++turn) at = data[data[data[data[data[data[data[data[at]]]]]]]];
  *place = at;
}

// Makes a buffer resident, and costs nothing by its size.
kernel void copy_word(global const uint* in, global uint* out, uint from, uint to) { out[to] = in[from]; }

kernel void complement(global const uint* in, global uint* out) { out[get_global_id(0)] = ~in[get_global_id(0)]; }
