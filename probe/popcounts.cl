// XOR-popcounts for each word type. Four independent chains hide latency. The words come from memory and the mask changes
// each turn, so nothing folds.

#define UNROLL _Pragma("unroll")
#define SPREAD 2654435761u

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

COUNT(uint, uint, uint, 1)
COUNT(short16, ushort16, ushort, 16)
#ifdef HAS_INT64
COUNT(long, ulong, ulong, 1)
COUNT(long2, ulong2, ulong, 2)
COUNT(long4, ulong4, ulong, 4)
COUNT(long8, ulong8, ulong, 8)
COUNT(long16, ulong16, ulong, 16)
#endif
