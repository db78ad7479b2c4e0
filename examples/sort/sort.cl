// One pass of a stable radix sort of 32-bit keys, in three launches. Each work-group owns a stretch of whole tiles.
//
//   count_digits   counts[digit][group]: the keys with that digit in the group's stretch
//   scan_counts    turns each digit's row into the number of such keys before that group, and notes the row's total
//   scatter_keys   sorts a tile by the digit in local memory, and writes each digit's keys out side by side
//
// BITS   of a digit
// GROUP  work-items in a group, at least 2^BITS
// ITEMS  keys of a tile for each work-item. Odd, so that work-items fall on different banks of local memory

#define DIGITS (1 << BITS)
#define TILE (GROUP * ITEMS)
#define DIGIT(key) ((key) >> shift & (DIGITS - 1))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

// The sum of what the work-items before this one give. `sums` needs 2 * GROUP words, and the last gets the total.
uint sum_before(uint own, local uint* sums) {
  local uint* mine = sums + GROUP + get_local_id(0);
  SYNC();
  mine[-GROUP] = 0;
  uint sum = *mine = own;
#pragma unroll
  for (int apart = 1; apart < GROUP; apart *= 2) {
    SYNC();
    sum += mine[-apart];
    SYNC();
    *mine = sum;
  }
  SYNC();
  return sum - own;
}

kernel void count_digits(uint n, uint stretch, uint shift, global const uint* keys, global uint* counts) {
  const uint id = get_local_id(0), first = get_group_id(0) * stretch, end = min(n, first + stretch);
  local uint seen[DIGITS];
  if (id < DIGITS) seen[id] = 0;
  SYNC();
#pragma unroll 8
  for (uint i = first + id; i < end; i += GROUP) atomic_inc(&seen[DIGIT(keys[i])]);
  SYNC();
  if (id < DIGITS) counts[id * get_num_groups(0) + get_group_id(0)] = seen[id];
}

kernel void scan_counts(uint groups, global uint* counts, global uint* totals) {
  global uint* row = counts + get_group_id(0) * groups;
  const uint share = (groups + GROUP - 1) / GROUP, first = get_local_id(0) * share, end = min(groups, first + share);
  uint own = 0;
  for (uint i = first; i < end; ++i) own += row[i];
  local uint sums[2 * GROUP];
  uint before = sum_before(own, sums);
  for (uint i = first; i < end; ++i) {
    const uint count = row[i];
    row[i] = before;
    before += count;
  }
  if (get_local_id(0) == GROUP - 1) totals[get_group_id(0)] = before;
}

// A tally is a work-item's count of a digit. Word `pair * GROUP + id` holds two: digit `pair` in its low half, and
// digit `pair + PAIRS` in its high half. One scan of the words then gives each tally its first place in the tile.
#define PAIRS (DIGITS / 2)
#define PADDED(word) ((word) + (word) / 32)
#define TALLY(digit, id) tallies[PADDED((digit) % PAIRS * GROUP + (id))]
#define HALF(digit) ((digit) / PAIRS * 16)
#define PLACE(digit, id) (TALLY(digit, id) >> HALF(digit) & 0xffff)

kernel void scatter_keys(uint n, uint stretch, uint shift, global const uint* keys, global const uint* counts,
                         global const uint* totals, global uint* sorted) {
  const uint id = get_local_id(0), first = get_group_id(0) * stretch, end = min(n, first + stretch);
  local uint tile[TILE], tallies[PADDED(PAIRS * GROUP)], sums[2 * GROUP], offsets[DIGITS];

  // Work-item d knows where the group's next key of digit d goes.
  uint next = sum_before(id < DIGITS ? totals[id] : 0, sums);
  if (id < DIGITS) next += counts[id * get_num_groups(0) + get_group_id(0)];

  for (uint start = first; start < end; start += TILE) {
    // The highest key stands in beyond the end, and stays last.
    for (uint k = 0, i = id; k < ITEMS; ++k, i += GROUP) tile[i] = start + i < end ? keys[start + i] : UINT_MAX;
    for (uint pair = 0; pair < PAIRS; ++pair) TALLY(pair, id) = 0;
    SYNC();

    uint own[ITEMS], ranks[ITEMS];
    for (uint k = 0; k < ITEMS; ++k) {
      own[k] = tile[id * ITEMS + k];
      ranks[k] = PLACE(DIGIT(own[k]), id);
      TALLY(DIGIT(own[k]), id) += 1 << HALF(DIGIT(own[k]));
    }
    SYNC();

    uint sum = 0;
    for (uint k = 0; k < PAIRS; ++k) sum += tallies[PADDED(id * PAIRS + k)];
    sum = sum_before(sum, sums);
    sum += sums[2 * GROUP - 1] << 16;
    for (uint k = 0; k < PAIRS; ++k) {
      const uint tally = tallies[PADDED(id * PAIRS + k)];
      tallies[PADDED(id * PAIRS + k)] = sum;
      sum += tally;
    }
    SYNC();

    for (uint k = 0; k < ITEMS; ++k) tile[PLACE(DIGIT(own[k]), id) + ranks[k]] = own[k];
    if (id < DIGITS) {
      offsets[id] = next - PLACE(id, 0);
      next = offsets[id] + (id + 1 < DIGITS ? PLACE(id + 1, 0) : TILE);
    }
    SYNC();

    for (uint k = 0, i = id; k < ITEMS; ++k, i += GROUP) {
      if (start + i < end) sorted[offsets[DIGIT(tile[i])] + i] = tile[i];
    }
    SYNC();
  }
}
