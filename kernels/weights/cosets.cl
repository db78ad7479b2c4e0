// Counts weights on the all-pairs design of pairs.cl, with the arguments and the unfolded table of `weights` in weights.cl.
// The distance between two combinations of rows is the weight of their sum, so each of the `items` is a team's coset:
//
//   table row    0        then log2(STEP)       then step_bits    then log2(HELD)       the other seed_rows    a zero row
//                unused   within a step         the Gray walk     among the held ones   picked by the item
//
// The first three groups have even weights. A bin is half a weight, and a work-group may count up to 2^31 codewords.
//
// LENGTH     n
// COPIES     of the bins, where a work-item is a team and has its own

#define BINS (LENGTH / 2 + 2)

#if TEAM > 1
#define BIN_SPACE local
#else
#define BIN_SPACE private
#endif

// Adds those of the rows that the bits of `picks` name.
INLINE void add_rows(uint* piece, global const uint* rows, uint picks, uint member) {
  for (; picks; picks &= picks - 1) {
    uint row[PIECE];
    load_piece(row, rows + (31 - clz(picks & -picks)) * UINTS, member);
    EACH_WORD (int w = 0; w < PIECE; ++w) piece[w] ^= row[w];
  }
}

WORKER void count_coset(global const uint* table, BIN_SPACE uint* bins, uint step_bits, uint low, uint high, uint member) {
  global const uint* const walk = table + (1 + popcount((uint)STEP - 1)) * UINTS;
  global const uint* const among_held = walk + step_bits * UINTS;
  global const uint* const seeds = among_held + popcount((uint)HELD - 1) * UINTS;
  uint piece[PIECE];
  EACH_WORD (int w = 0; w < PIECE; ++w) piece[w] = 0;
  add_rows(piece, seeds, low, member);
  add_rows(piece, seeds + 32 * UINTS, high, member);
  Held held;
  uint place = 0;
  EACH (int row = 0; row < ROWS; ++row) {
    for (int lane = 0; lane < LANES; ++lane) {
      add_rows(piece, among_held, place ^ held_place(member, row, lane), member);
      place = held_place(member, row, lane);
      hold(&held, row, lane, piece);
    }
  }
  weigh(&held);

  Others others;
  EACH (int i = 0; i < OTHERS; ++i) {
    EACH_WORD (int w = 0; w < PIECE; ++w) others.word[i][w] = 0;
    add_rows(others.word[i], table + UINTS, other_place(member, i), member);
  }
  for (uint step = 1; step <= 1u << step_bits; ++step) {
    load_piece(piece, walk + (31 - clz(step & -step)) * UINTS, member);
    Meeting meeting;
    meet(&held, &others, &meeting);
    EACH (int i = 0; i < OTHERS; ++i) {
      EACH_WORD (int w = 0; w < PIECE; ++w) others.word[i][w] ^= piece[w];
    }
#if UNIT == MMA
    EACH (int i = 0; i < 2 * ROWS; ++i)
      atomic_inc((local uint*)((local char*)bins + 2 * meeting.ones[i % 2]) - meeting.score[i / 2][i % 2]);
#else
    Lanes halves[2 * ROWS];
    EACH (int i = 0; i < 2 * ROWS; ++i) halves[i].all = meeting.score[i / 2][i % 2] >> 1;
    // Left as a loop, so that they are read back from memory and not picked out of vector registers.
    _Pragma("unroll 1") for (int i = 0; i < 2 * ROWS; ++i) {
      EACH (int lane = 0; lane < LANES; ++lane) ++bins[lane % COPIES * BINS + halves[i].lane[lane]];
    }
#endif
  }
}

kernel void weights(global const uint* table, global uint* totals, uint step_bits, uint seed_rows, uint first_low,
                    uint first_high, uint items, uint parity) {
  const uint item = get_global_id(0) / TEAM, low = first_low + item;
  const uint member = TEAM > 1 ? get_local_id(0) : 0, members = TEAM > 1 ? get_local_size(0) : 1;
  BIN_SPACE uint bins[COPIES * BINS];
  for (uint i = member; i < COPIES * BINS; i += members) bins[i] = 0;
  if (TEAM > 1) barrier(CLK_LOCAL_MEM_FENCE);
  if (item < items) count_coset(table, bins, step_bits, low, first_high + (low < first_low), member % TEAM);
  if (TEAM > 1) barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = member; bin < BINS; bin += members) {
    uint sum = 0;
    EACH (int copy = 0; copy < COPIES; ++copy) sum += bins[copy * BINS + bin];
    if (sum) add_to_total(totals + 2 * (2 * bin + parity), sum);
  }
}
