// Finds the light ones among sums of three vectors, on the all-pairs design of pairs.cl. A block has one middle vector,
// and its sums are those of that with each of a run of held vectors and each of a run of others.
//
//              0          UINTS        weighed     + labels       stride
//   vector     | the sieve | the rest   | labels     | padding     |       in 32-bit words
//
//   vectors    the runs, and 16 spare vectors after the last
//   blocks     four numbers each: the first held vector, how many, the first other vector, how many
//   middles    a vector for each block
//   tally      the sums examined, in two words. Then for each weight below `limit`, how many sums have it, and the last
//              block that has one
//
// Nearly every sum reaches the limit within its sieve, and only the others are weighed in full. If there are labels, a sum
// counts only where one of them is not zero. `span` is the longest run of held vectors.

typedef struct {
  global const uint *held, *others, *middle;
  uint held_count, other_count, stride, weighed, labels, limit, block;
  global uint* tally;
} Share;

INLINE void weigh_in_full(const Share* share, uint held, uint other) {
  global const uint *a = share->held + held * share->stride, *b = share->others + other * share->stride;
  uint weight = 0, label = share->labels == 0, w = 0;
  for (; w < share->weighed && weight < share->limit; ++w) weight += popcount(a[w] ^ b[w] ^ share->middle[w]);
  if (weight >= share->limit) return;
  for (; w < share->weighed + share->labels; ++w) label |= a[w] ^ b[w] ^ share->middle[w];
  if (label == 0) return;
  atomic_inc(share->tally + 2 + 2 * weight);
  atomic_max(share->tally + 3 + 2 * weight, share->block);
}

// Returns how many others it has met, by its loop's own count: some runtimes cut long loops short.
WORKER uint sift(const Share* share, uint member) {
  const uint stride = share->stride, count = share->other_count;
  const int limit = share->limit;
  Held held;
  uint middle[PIECE];
  load_piece(middle, share->middle, member);
  EACH (int row = 0; row < ROWS; ++row) {
    for (int lane = 0; lane < LANES; ++lane) {
      uint piece[PIECE];
      load_piece(piece, share->held + min(held_place(member, row, lane), share->held_count - 1) * stride, member);
      EACH_WORD (int w = 0; w < PIECE; ++w) piece[w] ^= middle[w];
      hold(&held, row, lane, piece);
    }
  }
  weigh(&held);

  global const uint* at = share->others + other_place(member, 0) * stride;
  Others others;
  if (TEAM > 1) load_piece(others.word[0], at, member);
  uint step = 0;
#if UNIT == MMA && PIECE <= 4
  _Pragma("unroll 2")
#else
  _Pragma("unroll 1")
#endif
  for (; step < count; step += STEP) {
    EACH (int i = 0; i < OTHERS && TEAM == 1; ++i) load_piece(others.word[i], at + i * stride, member);
    const Others present = others;
    at += STEP * stride;
    if (TEAM > 1) load_piece(others.word[0], at, member);  // Too few warps run for them to hide each other's waits.
    Meeting meeting;
    meet(&held, &present, &meeting);
    const Ints left = least_distance(&meeting, 0), right = least_distance(&meeting, 1);
    if (!any_negative((left < right ? left : right) - limit)) continue;

    _Pragma("unroll 1") for (uint i = 0; i < 2 * ROWS * LANES; ++i) {
      const uint own = held_place(member, i / 2 / LANES, i / 2 % LANES), other = step + column_place(member, i % 2);
      if (own < share->held_count && other < count) weigh_in_full(share, own, other);
    }
  }
  return min(step, count);
}

kernel void light_sums(global const uint* vectors, global const uint* blocks, global const uint* middles, global uint* tally,
                       uint block_count, uint span, uint stride, uint weighed, uint labels, uint limit) {
  const uint team = (uint)get_global_id(0) / TEAM, member = (uint)get_global_id(0) % TEAM, teams = (span + HELD - 1) / HELD;
  const uint index = team / teams, first = team % teams * HELD;
  if (index >= block_count) return;
  const uint4 block = vload4(index, blocks);
  if (first >= block.s1) return;
  const Share share = {vectors + (size_t)(block.s0 + first) * stride, vectors + (size_t)block.s2 * stride,
                       middles + (size_t)index * stride, min(block.s1 - first, (uint)HELD), block.s3,
                       stride, weighed, labels, limit, index, tally};
  const uint met = sift(&share, member);
  if (member == 0) add_to_total(tally, share.held_count * met);
}
