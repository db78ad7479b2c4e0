// Counts the codewords of each weight in cosets of a binary code, walking XOR combinations of its rows in Gray order.
//
//   table row    0      1 .. PACK_BITS   then step_bits rows   then seed_rows rows          then a zero row
//                bias   between fields   the Gray walk         picked by a walk's index
//
//   one row      | class 0: WORDS scalars | class 1 | ... | class 2^FOLD - 1 |
//
// Folding: FOLD further rows sort the columns into classes, by their bits in those rows. With p[x] the popcount of
// class x, adding combination u of those rows gives a word of
//
//   2 * weight(u) = n + sum over x of (-1)^(u.x) * (2 * p[x] - size[x])
//
// which for all u at once is a Walsh-Hadamard transform. The bias row holds -size[x], plus n for x = 0.
//
// SCALAR, VECTOR, LANES  the word. Unfolded, a vector spans the row; folded, its lanes are independent walks
// WORDS      words in a class, or in the whole row where FOLD is 0
// PACK_BITS  2^PACK_BITS neighbouring steps of the walk share one transform, as 16-bit fields of the word
// HISTOGRAM  IN_PRIVATE, IN_LOCAL or IN_GLOBAL, with COPIES copies
// ROWS       IN_GLOBAL, IN_CONSTANT or IN_LOCAL
// LENGTH     n
//
// All codewords of one launch have weights of the same `parity`, so a bin is half a weight: the bins in use then fall
// into different banks of local memory. A work-group may count up to 2^31 codewords. `totals` are n + 1 64-bit counts.

#define IN_PRIVATE 1
#define IN_LOCAL 2
#define IN_GLOBAL 3
#define IN_CONSTANT 4

#define CLASSES (1 << FOLD)
#define FIELDS (1 << PACK_BITS)
#define BINS (LENGTH / 2 + 2)  // One to spare: a loop over a single bin crashes PoCL 3.1's compiler.
#define STATE (CLASSES * WORDS)
#define ROW_SCALARS (FOLD ? STATE : WORDS * LANES)
#define WALK_LANES (FOLD ? LANES : 1)
#define INLINE static inline __attribute__((always_inline))

#if STATE <= 128
#define EACH UNROLL for
#else
#define EACH for
#endif

#if ROWS == IN_CONSTANT
#define TABLE_SPACE constant
#else
#define TABLE_SPACE global const
#endif
#if ROWS == IN_LOCAL
#define WALK_SPACE local const
#else
#define WALK_SPACE TABLE_SPACE
#endif

#if FOLD || LANES == 1
#define WORD_AT(row, i) (VECTOR)((row)[i])
#else
#define WORD_AT(row, i) JOIN(vload, LANES)(i, row)
#endif

// The rows of the walk are read at every step, so 32-bit words come four to a load.
#if LANES == 1 && STATE % 4 == 0 && STATE <= 128
#define STEP_WORD_AT(row, i) (sizeof(SCALAR) == 4 ? component(((WALK_SPACE uint4*)(row))[(i) / 4], (i) % 4) : (row)[i])
#else
#define STEP_WORD_AT WORD_AT
#endif

INLINE uint component(uint4 v, int i) { return i == 0 ? v.s0 : i == 1 ? v.s1 : i == 2 ? v.s2 : v.s3; }

typedef union {
  VECTOR all;
  SCALAR lane[LANES];
} Lanes;

#if HISTOGRAM == IN_GLOBAL
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define COUNT(offset, copy) atom_inc((global ulong*)totals + (offset) / 2 + parity)
#elif HISTOGRAM == IN_LOCAL
#define COUNT(offset, copy) atomic_inc((local uint*)((local char*)bins + (offset)))
#else
#define COUNT(offset, copy) ++((uint*)((char*)bins + (offset)))[(copy) % COPIES]
#endif

// CPU runtimes take a vector apart for `popcount`. On 16-bit lanes, adding neighbouring bits in place is far cheaper.
INLINE VECTOR ones_in(VECTOR x) {
  if (sizeof(SCALAR) > 2) return popcount(x);
  x -= x >> 1 & (SCALAR)0x5555;
  x = (x & (SCALAR)0x3333) + (x >> 2 & (SCALAR)0x3333);
  return ((x + (x >> 4)) & (SCALAR)0x0f0f) * (SCALAR)0x0101 >> 8;
}

INLINE void transform(VECTOR* v) {
  UNROLL for (int span = 1; span < CLASSES; span *= 2) {
    UNROLL for (int x = 0; x < CLASSES; ++x) {
      if (x & span) continue;
      const VECTOR a = v[x], b = v[x + span];
      v[x] = a + b;
      v[x + span] = a - b;
    }
  }
}

kernel void weights(TABLE_SPACE VECTOR* aligned_table, global uint* totals, uint step_bits, uint seed_rows, uint first_low,
                    uint first_high, uint items, uint parity) {
  TABLE_SPACE SCALAR* const table = (TABLE_SPACE SCALAR*)aligned_table;
  const uint member = get_local_id(0), members = get_local_size(0);
#if HISTOGRAM == IN_LOCAL
  local uint bins[BINS * COPIES];
  for (uint i = member; i < BINS * COPIES; i += members) bins[i] = 0;
  const uint own_copy = 4 * (member % COPIES);
#else
  const uint own_copy = 0;
#endif
#if ROWS == IN_LOCAL
  local SCALAR walk[(PACK_BITS + 15) * ROW_SCALARS] __attribute__((aligned(16)));
  for (uint i = member; i < (PACK_BITS + step_bits + 1) * ROW_SCALARS; i += members) walk[i] = table[ROW_SCALARS + i];
#else
  TABLE_SPACE SCALAR* const walk = table + ROW_SCALARS;
#endif
#if HISTOGRAM == IN_LOCAL || ROWS == IN_LOCAL
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  if (get_global_id(0) < items) {
#if HISTOGRAM == IN_PRIVATE
    uint bins[BINS * COPIES];
    for (uint i = 0; i < BINS * COPIES; ++i) bins[i] = 0;
#endif
    // The first codeword of each walk. The lowest seed rows tell lanes apart, and the others work-items.
    VECTOR word[STATE];
    EACH (int i = 0; i < STATE; ++i) word[i] = 0;
    TABLE_SPACE SCALAR* seed = table + (1 + PACK_BITS + step_bits) * ROW_SCALARS;
    uint seeds_left = seed_rows;
    UNROLL for (int bit = 1; bit < WALK_LANES; bit *= 2, seed += ROW_SCALARS, --seeds_left) {
      Lanes mask;
      UNROLL for (int lane = 0; lane < LANES; ++lane) mask.lane[lane] = lane & bit ? ~(SCALAR)0 : 0;
      EACH (int i = 0; i < STATE; ++i) word[i] ^= WORD_AT(seed, i) & mask.all;
    }
    const uint low = first_low + get_global_id(0), high = first_high + (low < first_low);
    for (uint bit = 0; bit < seeds_left; ++bit, seed += ROW_SCALARS) {
      if (((bit < 32 ? low : high) >> (bit % 32)) & 1) {
        EACH (int i = 0; i < STATE; ++i) word[i] ^= WORD_AT(seed, i);
      }
    }

#if FOLD
    // Scaled and shifted so that the transform gives, in each field, the byte offset of a bin.
    const SCALAR each_field = (SCALAR)-1 / 0xffff >> (8 * sizeof(SCALAR) - 16 * FIELDS);
    SCALAR bias[CLASSES];
    UNROLL for (int x = 0; x < CLASSES; ++x) bias[x] = table[x] * COPIES * each_field;
    bias[0] += ((SCALAR)own_copy - 2 * parity * COPIES) * each_field;
#endif

    for (uint step = 1; step <= 1u << step_bits; ++step) {
      WALK_SPACE SCALAR* const next = walk + (PACK_BITS + 31 - clz(step & -step)) * ROW_SCALARS;
#if FOLD
      union {
        VECTOR sum[CLASSES];
        ushort field[CLASSES * sizeof(VECTOR) / 2];
        SCALAR lane[CLASSES * LANES];
      } v;
      UNROLL for (int x = 0; x < CLASSES; ++x) {
        VECTOR sum = bias[x];
        EACH (int i = x * WORDS; i < (x + 1) * WORDS; ++i) {
          VECTOR bits = word[i];
          UNROLL for (int field = 0; field < FIELDS; ++field) {
            if (field > 0) bits ^= STEP_WORD_AT(walk + (field == 2) * ROW_SCALARS, i);
            sum += ones_in(bits) * (SCALAR)((SCALAR)(2 * COPIES) << 16 * field);
          }
          word[i] = bits ^ STEP_WORD_AT(next, i);
        }
        v.sum[x] = sum;
      }
      transform(v.sum);
#if LANES == 1
      UNROLL for (int u = 0; u < CLASSES; ++u) {
        UNROLL for (int field = 0; field < FIELDS; ++field) {
          const uint offset = v.sum[u] >> 16 * field;
          COUNT(field == FIELDS - 1 ? offset : offset & 0xffff, u * FIELDS + field);
        }
      }
#else
      // Left as a loop, so that the offsets are read back from memory and not picked out of vector registers.
      _Pragma("unroll 1") for (int at = 0; at < CLASSES * LANES; at += CLASSES * LANES < 16 ? CLASSES * LANES : 16) {
        UNROLL for (int j = 0; j < (CLASSES * LANES < 16 ? CLASSES * LANES : 16) * FIELDS; ++j) {
          COUNT(FIELDS == 1 ? v.lane[at + j] : v.field[(at + j / FIELDS) * (sizeof(SCALAR) / 2) + j % FIELDS], j);
        }
      }
#endif
#else
      Lanes ones = {(VECTOR)0};
      EACH (int i = 0; i < WORDS; ++i) {
        ones.all += popcount(word[i]);
        word[i] ^= STEP_WORD_AT(next, i);
      }
      SCALAR weight = 0;
      UNROLL for (int lane = 0; lane < LANES; ++lane) weight += ones.lane[lane];
      COUNT((uint)weight / 2 * 4 * COPIES + own_copy, step);
#endif
    }

#if HISTOGRAM == IN_PRIVATE
    for (uint bin = 0; bin < BINS; ++bin) {
      uint count = 0;
      UNROLL for (int copy = 0; copy < COPIES; ++copy) count += bins[bin * COPIES + copy];
      if (count) add_to_total(totals + 2 * (2 * bin + parity), count);
    }
#endif
  }

#if HISTOGRAM == IN_LOCAL
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = member; bin < BINS; bin += members) {
    uint count = 0;
    UNROLL for (int copy = 0; copy < COPIES; ++copy) count += bins[bin * COPIES + (bin + copy) % COPIES];
    if (count) add_to_total(totals + 2 * (2 * bin + parity), count);
  }
#endif
}
