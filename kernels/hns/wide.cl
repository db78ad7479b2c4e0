// The element-wise operations of hns.cl for CPUs: 16 numbers in a step, computed in floats that hold whole numbers.
//
//   in memory     | 0 1 2 3 | 4 5 6 7 | 8 9 10 11 | 12 13 14 15 |    four rows of four numbers, each d0 d1 d2 d3
//   in registers  d[k] = digit k of the numbers 0 4 8 12  1 5 9 13  2 6 10 14  3 7 11 15
//
// OPERATION  ADD, SUB, MUL, SCALE or NORMALIZE
// STREAM     1 writes past the cache on x86, which saves reading `out` first; 0 writes as usual
//
// The arguments are those of hns.cl, and any global and local size is right. A work-item takes consecutive steps.

#define ADD 1
#define SUB 2
#define MUL 3
#define SCALE 4
#define NORMALIZE 5
#define INLINE static inline __attribute__((always_inline))

#define TOP_LIMIT 16777216
#define NUMBER_IN_LANE (uint16)(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15)

// Without AVX-512, every call that passes a vector of 16 would print a warning.
#ifdef __x86_64__
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wpsabi"
#endif

// One instruction. Written as a list of components, it becomes about eight.
#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(p, q, ...) shuffle2(p, q, (uint16)(__VA_ARGS__))
#endif

#if STREAM && defined(__clang__) && defined(__x86_64__)
#define STORE(row, to) __builtin_nontemporal_store(row, to)
#define FINISH_STORES() __builtin_ia32_sfence()
#else
#define STORE(row, to) *(to) = row
#define FINISH_STORES()
#endif

// The last step, where n is no multiple of 16. Loops over it take all 16 turns, or they would become calls of memcpy.
typedef union {
  float16 row[4];
  float4 number[16];
} Tail;

// Turns rows into digits, and back. No value leaves its quarter of a vector: CPUs shuffle fastest within those.
INLINE void transpose(float16* v) {
#define LOW(p, q) SHUFFLE(p, q, 0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28, 13, 29)
#define HIGH(p, q) SHUFFLE(p, q, 2, 18, 3, 19, 6, 22, 7, 23, 10, 26, 11, 27, 14, 30, 15, 31)
  const float16 a = LOW(v[0], v[2]), b = LOW(v[1], v[3]), c = HIGH(v[0], v[2]), d = HIGH(v[1], v[3]);
  v[0] = LOW(a, b), v[1] = HIGH(a, b), v[2] = LOW(c, d), v[3] = HIGH(c, d);
}

INLINE uint16 to_uints(float16 x) { return as_uint16(convert_int16(x)); }

// Reads step i as valid digits, and returns non-zero in each lane where the input differs. Numbers past n are 0.
INLINE int16 read_step(global const float16* from, size_t i, uint n, float16* d) {
  float16 raw[4];
  if (i < n / 16) {
    FETCH_AHEAD(from + 4 * i, 256);
    UNROLL for (int k = 0; k < 4; ++k) raw[k] = from[4 * i + k];
  } else {
    Tail tail;
    for (uint k = 0; k < 16; ++k) tail.number[k] = k < n % 16 ? ((global const float4*)from)[16 * i + k] : (float4)0;
    UNROLL for (int k = 0; k < 4; ++k) raw[k] = tail.row[k];
  }
  transpose(raw);
  int16 bad = 0;
  UNROLL for (int k = 0; k < 4; ++k) {
    const bool is_signed = OPERATION == NORMALIZE || k == 3;
    const float16 least = is_signed ? 1 - TOP_LIMIT : 0, most = is_signed ? TOP_LIMIT - 1 : 999;
    const float16 raised = raw[k] > least ? raw[k] : least;  // NaN too.
    d[k] = convert_float16(convert_int16(raised < most ? raised : most));
    bad |= as_int16(d[k] - raw[k]);  // On AVX2 this is cheaper than a comparison.
  }
  return bad;
}

INLINE void write_step(global float16* to, size_t i, uint n, float16* d) {
  transpose(d);
  if (i < n / 16) {
    UNROLL for (int k = 0; k < 4; ++k) STORE(d[k], to + 4 * i + k);
  } else {
    Tail tail;
    UNROLL for (int k = 0; k < 4; ++k) tail.row[k] = d[k];
    for (uint k = 0; k < 16; ++k) {
      if (k < n % 16) ((global float4*)to)[16 * i + k] = tail.number[k];
    }
  }
}

// A float near 1.5 * 2^23 has no room for a fraction, so adding that rounds.
INLINE float16 nearest_thousands(float16 x) { return x * 0.001f + 0x1.8p23f - 0x1.8p23f; }

// Takes thousands out of a column below 2^24 in size, until it is at most 501 in size, and returns how many.
INLINE float16 rough_carry(float16* column) {
  const float16 thousands = nearest_thousands(*column);
  *column -= 1000 * thousands;
  return thousands;
}

// Leaves column mod 1000 in place and returns floor(column / 1000), for columns below 2^22 in size. That holds whether
// or not the compiler fuses multiplications and additions.
INLINE float16 carry(float16* column) {
  const float16 thousands = nearest_thousands(*column - 499.5f);
  *column -= 1000 * thousands;
  return thousands;
}

// Good to a millionth: it is exact for as long as the digits of a negative number cancel.
INLINE float16 approximate(const float16* d) { return (d[3] * 1000 + d[2]) * 1e6f + (d[1] * 1000 + d[0]); }

// Products compute their top digit modulo 2^32. That is the digit itself unless the product is above 10^18.
INLINE float16 top_digit(uint16 wrapped, float16 product) {
  return fabs(product) > 1e18f ? (float16)TOP_LIMIT : convert_float16(as_int16(wrapped));
}

INLINE uint16 low_digits(const float16* d) { return to_uints(d[2]) * 1000000u + to_uints(d[1] * 1000 + d[0]); }

INLINE void multiply(const float16* a, const float16* b, float16* r) {
  r[0] = a[0] * b[0];
  r[1] = a[0] * b[1] + a[1] * b[0] + carry(&r[0]);
  r[2] = a[0] * b[2] + a[1] * b[1] + a[2] * b[0] + carry(&r[1]);
  uint16 top = to_uints(a[1] * b[2] + a[2] * b[1] + carry(&r[2])) + 1000u * to_uints(a[2] * b[2]);
  top += to_uints(a[3]) * (to_uints(b[3]) * 1000000000u + low_digits(b)) + to_uints(b[3]) * low_digits(a);
  r[3] = top_digit(top, approximate(a) * approximate(b));
}

// `f` is the factor as `scale` in hns.cl describes it. The two lowest columns of the product are the fraction.
INLINE void scale(const float16* a, const int* f, float16* r) {
  // The top digit is split in three, so that no column passes 2^22. What that puts above column 4 is at most
  // (16,777 + 17) * 999, just below 2^24.
  float16 x[5] = {a[0], a[1], a[2], a[3], 0};
  x[4] = rough_carry(&x[3]);
  float16 above = x[4] * (float)f[1];
  above += rough_carry(&x[4]) * (float)f[0];
  float16 carried = 0;
  UNROLL for (int k = 0; k < 5; ++k) {
    float16 column = x[0] * (float)f[k];
    UNROLL for (int i = 1; i <= k; ++i) column += x[i] * (float)f[k - i];
    if (k > 0) column += carried;
    carried = carry(&column);
    if (k >= 2) r[k - 2] = column;
  }
  uint16 top = to_uints(above) + to_uints(carried);
  UNROLL for (int k = 0; k < 4; ++k) top += to_uints(a[k]) * as_uint(f[5 + k]);
  r[3] = top_digit(top, approximate(a) * as_float(f[10]));
}

// Here and below, only the last addition to the top digit can round, and only if the result does not fit.
INLINE void add(const float16* a, const float16* b, float16* r) {
  float16 carried = 0;
  UNROLL for (int k = 0; k < 4; ++k) {
    r[k] = a[k] + (OPERATION == ADD ? carried + b[k] : carried - b[k]);
    if (k < 3) carried = carry(&r[k]);
  }
}

INLINE void normalize_digits(const float16* a, float16* r) {
  float16 carried = 0;
  UNROLL for (int k = 0; k < 3; ++k) {
    r[k] = a[k];
    const float16 own = rough_carry(&r[k]);
    r[k] += carried;
    carried = own + carry(&r[k]);
  }
  r[3] = a[3] + carried;
}

// `b` is the second operand, the factor for SCALE, and unused for NORMALIZE.
kernel void hns(global const float16* a, global const float16* b, global float16* out, global uint* first_bad, uint n) {
#if OPERATION == SCALE
  int factor[11];
  UNROLL for (int k = 0; k < 11; ++k) factor[k] = ((global const int*)b)[k];
#endif
  const size_t steps = (n + 15) / 16, span = (steps + get_global_size(0) - 1) / get_global_size(0);
  const size_t start = get_global_id(0) * span, end = start + span < steps ? start + span : steps;
  uint16 first = UINT_MAX;
  for (size_t i = start; i < end; ++i) {
    float16 x[4], y[4], r[4];
    int16 bad = read_step(a, i, n, x);
    if (OPERATION <= MUL) bad |= read_step(b, i, n, y);
#if OPERATION == MUL
    multiply(x, y, r);
#elif OPERATION == SCALE
    scale(x, factor, r);
#elif OPERATION == NORMALIZE
    normalize_digits(x, r);
#else
    add(x, y, r);
#endif
    bad = fabs(r[3]) < (float)TOP_LIMIT ? bad : (int16)1;
    first = bad != 0 ? min(first, 16 * (uint)i + NUMBER_IN_LANE) : first;
    write_step(out, i, n, r);
  }
  FINISH_STORES();
  const uint8 of_eight = min(first.lo, first.hi);
  const uint4 of_four = min(of_eight.lo, of_eight.hi);
  const uint lowest = min(min(of_four.x, of_four.y), min(of_four.z, of_four.w));
  if (lowest != UINT_MAX) atomic_min(first_bad, lowest);
}
