// All pairs: the distances between vectors that a team of work-items holds in registers and others that pass by.
// Searches, weight counts and the probe's trial of a unit all run on it.
//
//                   step: STEP other vectors
//                  +---------+---------+--
//   held vectors:  | column 0| column 1|       A work-item gets ROWS x 2 results a step, each with LANES lanes.
//   HELD of them   |  row 0  |         |       `held_place` and `column_place` tell which vectors they are of.
//
// UNIT        MMA: a team is a warp, which multiplies matrices of bits. Otherwise it is one work-item, with a held vector
//             in each lane, and counts bits by VPOPCNT, or for LANEWISE with what any device has
// LANES       1, 8 or 16 lanes of 32 bits
// TILE        matrices of 16 vectors, or rows of LANES vectors, that a team holds
// UINTS       32-bit words in a vector: an even number
// CARRY_SAVE  1 to add words bit by bit first, and count only the carries
// SHARED      1 to score the ones that two vectors share, in place of their distance

#define LANEWISE 1
#define VPOPCNT 2
#define MMA 3

#define INLINE static inline __attribute__((always_inline))
#define EACH UNROLL for

#if UNIT == MMA
#if defined(__x86_64__) || defined(__aarch64__)
#error "MMA is a GPU's instruction"  // PoCL would abort, or leave a dump in the user's folder.
#endif
#define TEAM 32
#define SHARERS 4  // These work-items each have a piece of the same vectors.
#define ROWS (2 * TILE)
#define PIECE ((UINTS + 7) / 8 * 2)
#define OTHERS 1  // A work-item has pieces of this many vectors of a step.
#else
#define TEAM 1
#define SHARERS 1
#define ROWS TILE
#define PIECE UINTS
#define OTHERS 2
#endif
#define STEP (2 * SHARERS)
#define HELD (ROWS * LANES * TEAM / SHARERS)

#if PIECE <= 64
#define EACH_WORD EACH
#else
#define EACH_WORD _Pragma("unroll 1") for
#endif

// A kernel does its work in a function of this kind. Runtimes compile for an older CPU than they run on, and only a
// function that stays apart from their work-item loops keeps a target of its own.
#if UNIT == VPOPCNT
#ifndef __x86_64__
#error "VPOPCNT is an x86 instruction"
#endif
#define WORKER __attribute__((target("avx512vpopcntdq"), min_vector_width(512), noinline)) static
#else
#define WORKER INLINE
#endif

#if LANES == 1
typedef uint Words;
typedef int Ints;
#define as_ints as_int
#else
typedef JOIN(uint, LANES) Words;
typedef JOIN(int, LANES) Ints;
#define as_ints JOIN(as_int, LANES)
#endif

typedef union {
  Ints all;
  int lane[LANES];
} Lanes;

typedef struct {
  union {
    Words all;
    uint lane[LANES];
  } word[ROWS][PIECE];
  Ints ones[ROWS];    // set by `weigh`
  int bias[ROWS][2];  // what a score of MMA starts from
} Held;

typedef struct {
  uint word[OTHERS][PIECE];
} Others;

// Unless SHARED, DISTANCE turns a score into one. MMA scores the shared ones, less half of the held vector's.
typedef struct {
  Ints score[ROWS][2];
  int ones[2];  // of the other vectors, where DISTANCE needs them
} Meeting;

INLINE uint held_place(uint member, int row, int lane) { return (row * LANES + lane) * (TEAM / SHARERS) + member / SHARERS; }
INLINE uint other_place(uint member, int other) { return member / SHARERS + other; }
INLINE uint column_place(uint member, int column) { return member % SHARERS * 2 + column; }

// Sharers take turns at the widest load that the vectors' length keeps aligned.
INLINE void load_piece(uint* piece, global const uint* vector, uint member) {
#if UINTS % (4 * SHARERS) == 0
  EACH_WORD (int w = 0; w < PIECE; w += 4) {
    const uint4 v = ((global const uint4*)vector)[w / 4 * SHARERS + member % SHARERS];
    piece[w] = v.s0, piece[w + 1] = v.s1, piece[w + 2] = v.s2, piece[w + 3] = v.s3;
  }
#else
  EACH_WORD (int w = 0; w < PIECE; w += 2) {
    const uint at = w / 2 * SHARERS + member % SHARERS;
    const uint2 v = UINTS % (2 * SHARERS) == 0 || at < UINTS / 2 ? ((global const uint2*)vector)[at] : (uint2)0;
    piece[w] = v.s0, piece[w + 1] = v.s1;
  }
#endif
}

INLINE void hold(Held* held, int row, int lane, const uint* piece) {
  EACH_WORD (int w = 0; w < PIECE; ++w) held->word[row][w].lane[lane] = piece[w];
}

INLINE bool any_negative(Ints x) {
#if LANES > 1 && defined(__x86_64__) && __clang_major__ >= 14
  return __builtin_reduce_or(__builtin_convertvector(x < 0, JOIN(char, LANES))) != 0;
#else
  const Lanes lanes = {x};
  int all = 0;
  EACH (int lane = 0; lane < LANES; ++lane) all |= lanes.lane[lane];
  return all < 0;
#endif
}

#if UNIT == MMA

// Adds the ones that each of 16 vectors shares with each of 8, over 256 bits. Newer GPUs have no XOR form of it.
INLINE void multiply(int* upper, int* lower, uint a0, uint a1, uint a2, uint a3, uint b0, uint b1) {
  __asm__ volatile(
      "mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(upper[0]), "+r"(upper[1]), "+r"(lower[0]), "+r"(lower[1])
      : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
}

INLINE void multiply_held(int* upper, int* lower, const Held* held, int row, int w, uint b0, uint b1) {
  multiply(upper, lower, held->word[row][w].all, held->word[row + 1][w].all, held->word[row][w + 1].all,
           held->word[row + 1][w + 1].all, b0, b1);
}

// A product with all ones counts a vector's bits, and leaves the count with the work-items that need it.
INLINE void weigh(Held* held) {
  EACH (int row = 0; row < ROWS; row += 2) {
    int upper[2] = {0, 0}, lower[2] = {0, 0};
    EACH_WORD (int w = 0; w < PIECE; w += 2) multiply_held(upper, lower, held, row, w, ~0u, ~0u);
    held->ones[row] = upper[0], held->ones[row + 1] = lower[0];
    // Both columns are alike. A compiler that knew it would save their registers, and fill them again at each step.
    EACH (int column = 0; column < 2; ++column)
      held->bias[row][column] = (1 - upper[column]) >> 1, held->bias[row + 1][column] = (1 - lower[column]) >> 1;
  }
}

INLINE void meet(const Held* held, const Others* others, Meeting* meeting) {
  int unused[2] = {0, 0};
  EACH (int column = 0; column < 2; ++column) {
    meeting->ones[column] = 0;
    EACH (int row = 0; row < ROWS; ++row) meeting->score[row][column] = SHARED ? 0 : held->bias[row][column];
  }
  EACH_WORD (int w = 0; w < PIECE; w += 2) {
    const uint b0 = others->word[0][w], b1 = others->word[0][w + 1];
    if (!SHARED) multiply(meeting->ones, unused, ~0u, ~0u, ~0u, ~0u, b0, b1);
    EACH (int row = 0; row < ROWS; row += 2) multiply_held(meeting->score[row], meeting->score[row + 1], held, row, w, b0, b1);
  }
}

#define DISTANCE(score, ones, other_ones) ((other_ones) - 2 * (score) + ((ones) & 1))
#define NEARER max

#else

// `count` gives partial counts, which may be added until one reaches 255, and `total` finishes them.
#if UNIT == VPOPCNT
// PoCL 7 inlines even a WORKER, so that only assembly reaches the instruction. That aborts PoCL 5 on LLVM 16.
#if __clang_major__ > 16
#define count(x) ({ Words counted, bits = x; __asm__("vpopcntd %1, %0" : "=v"(counted) : "v"(bits)); counted; })
#elif defined(__AVX512F__)
Words count(Words) __asm__("llvm.ctpop.v16i32");
#else
#error "VPOPCNT needs a runtime that compiles for AVX-512"
#endif
#define total(counts) (counts)
#define LEVELS CARRY_SAVE
#elif LANES == 1
#define count popcount
#define total(counts) (counts)
#define LEVELS CARRY_SAVE
#else
// CPU runtimes take a vector apart for `popcount`. This counts each byte in place: on x86 by looking up its halves.
// An intrinsic that is called by name aborts the compiler unless its argument fits in a register.
#if LANES == 8 ? defined(__AVX__) : defined(__AVX512F__)
typedef uchar Bytes __attribute__((vector_size(4 * LANES)));
#if LANES == 8
Bytes count_bytes(Bytes) __asm__("llvm.ctpop.v32i8");
#else
Bytes count_bytes(Bytes) __asm__("llvm.ctpop.v64i8");
#endif
#define count(x) __builtin_astype(count_bytes(__builtin_astype(x, Bytes)), Words)
#else
INLINE Words count(Words x) {
  x -= x >> 1 & 0x55555555u;
  x = (x & 0x33333333u) + (x >> 2 & 0x33333333u);
  return (x + (x >> 4)) & 0x0f0f0f0fu;
}
#endif

INLINE Words total(Words counts) {
  counts = (counts & 0x00ff00ffu) + (counts >> 8 & 0x00ff00ffu);
  return (counts + (counts >> 16)) & 0xffffu;
}
#define LEVELS (3 * CARRY_SAVE)
#endif

// Words enter a binary counter in each bit's place. Level l has the digit of 2^l, and a word that waits for a partner.
INLINE Ints score_of(const Held* held, int row, const uint* other) {
  Words digit[LEVELS + 1], waiting[LEVELS + 1], sum = 0;
  EACH (int level = 0; level < LEVELS; ++level) digit[level] = waiting[level] = 0;
  EACH_WORD (int first = 0; first < UINTS; first += 16) {
    Words counts = 0;
    EACH (int w = 0; w < 16; ++w) {
      if (first + w >= UINTS) continue;
      Words x = held->word[row][first + w].all;
      x = SHARED ? x & other[first + w] : x ^ other[first + w];
      EACH (int level = 0; level < LEVELS; ++level) {
        if ((w + 1) % (1 << level) != 0) continue;
        if ((w >> level & 1) == 0) {
          waiting[level] = x;
        } else {
          const Words odd = digit[level] ^ waiting[level], carry = (digit[level] & waiting[level]) | (odd & x);
          digit[level] = odd ^ x;
          x = carry;
        }
      }
      if ((w + 1) % (1 << LEVELS) == 0) counts += count(x);
    }
    sum += total(counts);
  }
  Words rest = 0;
  EACH (int level = 0; level < LEVELS; ++level) {
    rest += count(digit[level]) << level;
    if (UINTS >> level & 1) rest += count(waiting[level]) << level;
  }
  return as_ints((sum << LEVELS) + total(rest));
}

INLINE void weigh(Held* held) {
  EACH (int row = 0; row < ROWS; ++row) {
    Words ones = 0;
    EACH_WORD (int w = 0; w < UINTS; ++w) ones += total(count(held->word[row][w].all));
    held->ones[row] = as_ints(ones);
  }
}

INLINE void meet(const Held* held, const Others* others, Meeting* meeting) {
  EACH (int column = 0; column < 2; ++column) {
    meeting->ones[column] = 0;
    EACH (int row = 0; row < ROWS; ++row) meeting->score[row][column] = score_of(held, row, others->word[column]);
  }
}

#define DISTANCE(score, ones, other_ones) (score)
#define NEARER(a, b) ((a) < (b) ? (a) : (b))

#endif

// No row's distance is less, and one is at most 1 more.
INLINE Ints least_distance(const Meeting* meeting, int column) {
  Ints nearest = meeting->score[0][column];
  EACH (int row = 1; row < ROWS; ++row) nearest = NEARER(nearest, meeting->score[row][column]);
  return DISTANCE(nearest, 0, meeting->ones[column]);
}
