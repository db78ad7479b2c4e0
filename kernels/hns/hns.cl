// Exact arithmetic on HNS numbers: four float digits in base 1000, lowest first, of which the top one is signed.
//
//   in memory     | d0 d1 d2 d3 | d0 d1 d2 d3 | ...    one load takes LANES numbers
//   in registers  d[0] = the d0 of each lane, d[1] = ...  as integers
//
// OPERATION  ADD, SUB, MUL, SCALE, NORMALIZE or SUM
// LOAD       the type of one load: ulong2 to ulong16, or uint4 to uint16
// LANES      the numbers in one load
// CARRY      how a column is divided by 1000: BY_FLOOR, BY_SELECT or BY_DIVIDE
//
// Any global and local size is right. first_bad[0] starts as UINT_MAX, and ends as the lowest index whose input is not
// a number or whose result does not fit. `out` may be `a`.

#define ADD 1
#define SUB 2
#define MUL 3
#define SCALE 4
#define NORMALIZE 5
#define SUM 6
#define BY_FLOOR 1
#define BY_SELECT 2
#define BY_DIVIDE 3

#if LANES == 1
#define WIDE(type) type
#else
#define WIDE(type) JOIN(type, LANES)
#endif
typedef WIDE(float) Floats;
typedef WIDE(int) Ints;
typedef WIDE(uint) Uints;
#define to_floats WIDE(convert_float)
#define to_ints WIDE(convert_int)
#define as_uints WIDE(as_uint)
#define as_ints WIDE(as_int)
#define INLINE static inline __attribute__((always_inline))

#define TOP_LIMIT 16777216

typedef union {
  LOAD whole;
  float4 number[LANES];
#if LANES == 2
  float8 pair;
#elif LANES >= 4
  float16 quad[LANES / 4];
#endif
} Chunk;

typedef union {
  Ints all;
  int lane[LANES];
} Lanes;

// With eight lanes, even numbers go to the low half and odd ones to the high half: CPUs shuffle fastest within halves.
#define NUMBER_IN_LANE(lane) (LANES == 8 ? (lane) % 4 * 2 + (lane) / 4 : (lane))

INLINE void to_digits(Chunk c, Floats* d) {
#if LANES == 1
  d[0] = c.number[0].s0, d[1] = c.number[0].s1, d[2] = c.number[0].s2, d[3] = c.number[0].s3;
#elif LANES == 2
  d[0] = c.pair.s04, d[1] = c.pair.s15, d[2] = c.pair.s26, d[3] = c.pair.s37;
#elif LANES == 4
  d[0] = c.quad[0].s048c, d[1] = c.quad[0].s159d, d[2] = c.quad[0].s26ae, d[3] = c.quad[0].s37bf;
#else
  const float16 p = c.quad[0], q = c.quad[1];
  d[0] = (float8)(p.s08, q.s08, p.s4c, q.s4c);
  d[1] = (float8)(p.s19, q.s19, p.s5d, q.s5d);
  d[2] = (float8)(p.s2a, q.s2a, p.s6e, q.s6e);
  d[3] = (float8)(p.s3b, q.s3b, p.s7f, q.s7f);
#endif
}

INLINE Chunk from_digits(Floats a, Floats b, Floats c, Floats d) {
  Chunk chunk;
#define NUMBER(s) a.s, b.s, c.s, d.s
#if LANES == 1
  chunk.number[0] = (float4)(a, b, c, d);
#elif LANES == 2
  chunk.pair = (float8)(NUMBER(s0), NUMBER(s1));
#elif LANES == 4
  chunk.quad[0] = (float16)(NUMBER(s0), NUMBER(s1), NUMBER(s2), NUMBER(s3));
#else
  chunk.quad[0] = (float16)(NUMBER(s0), NUMBER(s4), NUMBER(s1), NUMBER(s5));
  chunk.quad[1] = (float16)(NUMBER(s2), NUMBER(s6), NUMBER(s3), NUMBER(s7));
#endif
  return chunk;
}

// Reads chunk i as integer digits, and returns non-zero in each lane that holds no valid input. Numbers past n are 0.
INLINE Ints read_chunk(global const LOAD* from, uint i, uint n, Ints* d) {
  Chunk chunk;
  if (LANES == 1 || i < n / LANES) {
    FETCH_AHEAD(from + i, 16 * LANES);
    chunk.whole = from[i];
  } else {
    UNROLL for (int k = 0; k < LANES; ++k) {
      chunk.number[k] = k < n % LANES ? ((global const float4*)from)[i * LANES + k] : (float4)0;
    }
  }
  Floats raw[4];
  to_digits(chunk, raw);
  Ints bad = 0;
  UNROLL for (int k = 0; k < 4; ++k) {
    // NaN and large values become 0, which keeps the conversion defined and fails the comparison after it.
    d[k] = to_ints(fabs(raw[k]) < (float)TOP_LIMIT ? raw[k] : (Floats)0);
    bad |= to_floats(d[k]) != raw[k];
    if (OPERATION != NORMALIZE && k < 3) bad |= as_uints(d[k]) > 999u;
  }
  return bad;
}

INLINE void report(Ints bad, uint i, global uint* first_bad) {
  const Lanes lanes = {bad};
  int any_bad = 0;
  UNROLL for (int k = 0; k < LANES; ++k) any_bad |= lanes.lane[k];
  if (!any_bad) return;
  uint first = LANES;
  UNROLL for (uint k = 0; k < LANES; ++k) {
    if (lanes.lane[k] && NUMBER_IN_LANE(k) < first) first = NUMBER_IN_LANE(k);
  }
  atomic_min(first_bad, i * LANES + first);
}

// Leaves column mod 1000 in place and returns floor(column / 1000), for columns below 2^26 in size.
INLINE Ints carry(Ints* column) {
  const int lift = 1 << 17;  // Lifting by this many thousands makes truncation round down.
#if CARRY == BY_DIVIDE
  Ints quotient = as_ints(as_uints(*column + 1000 * lift) / 1000u) - lift;
  *column -= 1000 * quotient;
#else
#if CARRY == BY_FLOOR
  Ints quotient = to_ints(floor(to_floats(*column) * 0.001f));
#elif OPERATION == ADD || OPERATION == SUB
  Ints quotient = 0;
#else
  Ints quotient = to_ints(to_floats(*column) * 0.001f + (float)lift) - lift;
#endif
  // The estimate may be one off either way, as floor(x * 0.001f) is at 10,773,999 and at -3000.
  const Ints rest = *column - 1000 * quotient;
  quotient += rest > 999 ? (Ints)1 : rest < 0 ? (Ints)-1 : (Ints)0;
  *column = rest > 999 ? rest - 1000 : rest < 0 ? rest + 1000 : rest;
#endif
  return quotient;
}

// Good to a millionth: Horner's rule is exact for as long as the digits of a negative number cancel.
INLINE Floats approximate(const Ints* d) {
  return ((to_floats(d[3]) * 1000 + to_floats(d[2])) * 1000 + to_floats(d[1])) * 1000 + to_floats(d[0]);
}

// Products compute their top digit modulo 2^32. That is the digit itself unless the product is above this.
#define WRAPS(product) (fabs(product) > 1e18f)

INLINE Ints multiply(const Ints* a, const Ints* b, Ints* r) {
  r[0] = a[0] * b[0];
  r[1] = a[0] * b[1] + a[1] * b[0] + carry(&r[0]);
  r[2] = a[0] * b[2] + a[1] * b[1] + a[2] * b[0] + carry(&r[1]);
  const Ints from_low_digits = a[1] * b[2] + a[2] * (b[1] + 1000 * b[2]) + carry(&r[2]);
  const Uints a_low = as_uints((a[2] * 1000 + a[1]) * 1000 + a[0]);
  const Uints b_all = as_uints((b[2] * 1000 + b[1]) * 1000 + b[0]) + as_uints(b[3]) * 1000000000u;
  r[3] = as_ints(as_uints(from_low_digits) + as_uints(a[3]) * b_all + as_uints(b[3]) * a_low);
  return WRAPS(approximate(a) * approximate(b));
}

// With F the factor in millionths: f[0..4] are its five lowest digits, f[5 + i] is floor(F / 1000^(5 - i)) modulo 2^32,
// and f[10] holds the bits of the factor as a float. The two lowest columns of the product are the fraction.
INLINE Ints scale(const Ints* a, global const int* f, Ints* r) {
  Ints x[5] = {a[0], a[1], a[2], a[3], 0};
  x[4] = carry(&x[3]);
  Ints carried = 0;
  Uints top = 0;
  UNROLL for (int k = 0; k < 5; ++k) {
    Ints column = carried;
    UNROLL for (int i = 0; i <= k; ++i) column += x[i] * f[k - i];
    carried = carry(&column);
    if (k >= 2) r[k - 2] = column;
    top += as_uints(x[k]) * as_uint(f[5 + k]);
  }
  r[3] = as_ints(top + as_uints(carried));
  return WRAPS(approximate(a) * as_float(f[10]));
}

#if OPERATION != SUM

// `b` is the second operand, the factor for SCALE, and unused for NORMALIZE.
kernel void hns(global const LOAD* a, global const LOAD* b, global LOAD* out, global uint* first_bad, uint n) {
  for (uint i = get_global_id(0); i < (n + LANES - 1) / LANES; i += get_global_size(0)) {
    Ints x[4], y[4], r[4];
    Ints bad = read_chunk(a, i, n, x);
    if (OPERATION <= MUL) bad |= read_chunk(b, i, n, y);
#if OPERATION == MUL
    bad |= multiply(x, y, r);
#elif OPERATION == SCALE
    bad |= scale(x, (global const int*)b, r);
#else
    UNROLL for (int k = 0; k < 4; ++k) {
      r[k] = OPERATION == ADD ? x[k] + y[k] : OPERATION == SUB ? x[k] - y[k] : x[k];
      if (k > 0) r[k] += carry(&r[k - 1]);
    }
#endif
    bad |= (r[3] >= TOP_LIMIT) | (r[3] <= -TOP_LIMIT);
    const Chunk chunk = from_digits(to_floats(r[0]), to_floats(r[1]), to_floats(r[2]), to_floats(r[3]));
    if (LANES == 1 || i < n / LANES) {
      out[i] = chunk.whole;
    } else {
      UNROLL for (int k = 0; k < LANES; ++k) {
        if (k < n % LANES) ((global float4*)out)[i * LANES + k] = chunk.number[k];
      }
    }
    report(bad, i, first_bad);
  }
}

#else

// `totals` are five 64-bit sums: the three low digits, then the low 12 bits and the rest of (top digit + 2^24), where
// the zeros that fill the last chunk count too. A work-group may take up to 2^19 numbers.
kernel void hns(global const LOAD* a, global const LOAD* unused, global uint* totals, global uint* first_bad, uint n) {
  local uint group_sums[5];
  const uint lane = get_local_id(0), width = get_local_size(0);
  for (uint k = lane; k < 5; k += width) group_sums[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint chunks = (n + LANES - 1) / LANES, all = get_global_size(0);
  const uint span = (chunks + all - 1) / all * width, start = get_group_id(0) * span;
  const uint end = min(start + span, chunks);
  Uints sums[5] = {0, 0, 0, 0, 0};
  Ints any_bad = 0, d[4];
  // Nothing is stored in this loop, so that a compiler may keep many of its loads in flight.
  for (uint i = start + lane; i < end; i += width) {
    any_bad |= read_chunk(a, i, n, d);
    UNROLL for (int k = 0; k < 3; ++k) sums[k] += as_uints(d[k]);
    sums[3] += as_uints(d[3] & 4095);
    sums[4] += as_uints((d[3] + TOP_LIMIT) >> 12);
  }
  const Lanes faults = {any_bad};
  int faulty = 0;
  UNROLL for (int j = 0; j < LANES; ++j) faulty |= faults.lane[j];
  for (uint i = start + lane; faulty && i < end; i += width) report(read_chunk(a, i, n, d), i, first_bad);

  UNROLL for (int k = 0; k < 5; ++k) {
    const Lanes lanes = {as_ints(sums[k])};
    uint sum = 0;
    UNROLL for (int j = 0; j < LANES; ++j) sum += lanes.lane[j];
    atomic_add(group_sums + k, sum);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint k = lane; k < 5; k += width) add_to_total(totals + 2 * k, group_sums[k]);
}

#endif
