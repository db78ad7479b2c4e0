// The search for near pairs on the all-pairs design of pairs.cl, with the arguments of `near_pairs` in hamming.cl.
//
//   dimension 0   vectors: a team holds HELD neighbouring ones
//   dimension 1   queries: a team takes an equal share, in steps
//
// BITS      the length of a vector
// SHARED    1 for Tanimoto's distance, where a distance or a limit is a fraction, (whole << 16) + part: for a pair, the
//           differing bits among those that either has set, or 1 / 1 if there are none. BITS is at most 16,384
// MUTUAL    1 where the vectors have limits too, after those of the queries. A pair is a hit if it is below either
// GROUP     the work-group of `tighten`
//
// `found` passes `capacity` if there are more hits than that. The run is then void.

#define BINS (SHARED ? 1025 : BITS + 1)
// The cores of a CPU would queue for `found`, so each brings many hits at once.
#define WAITING (LANES > 1 ? 128 : 1)

typedef struct {
  global uint *tally, *found, *hits;
  uint capacity, count;
  bool is_full;
  uint waiting[WAITING][3];
} List;

// Negative if the pair is nearer than the limit. An empty other vector counts as having one bit of its own.
INLINE Ints margin(Ints score, Ints ones, Ints other_ones, Ints limit) {
#if SHARED
  const Ints whole = limit >> 16, alike = whole - (limit & 0xffff);
  return ones * alike + (other_ones == 0 ? alike : other_ones * alike) - score * (whole + alike);
#else
  return score - limit;
#endif
}

// Negative for a hit.
INLINE Ints margins(Ints score, Ints ones, Ints other_ones, Ints query_limit, Ints own_limit) {
  if (!SHARED) score = DISTANCE(score, ones, other_ones);
  return margin(score, ones, other_ones, query_limit) | (MUTUAL ? margin(score, other_ones, ones, own_limit) : 0);
}

INLINE void hand_in(List* list) {
  const uint first = atomic_add(list->found, WAITING == 1 ? 1 : list->count);
  list->is_full = first + list->count > list->capacity;
  if (list->is_full) atomic_min(list->found, list->capacity + 1);  // So that it cannot wrap.
  for (uint i = 0; i < WAITING && i < list->count && !list->is_full; ++i) {
    EACH (int j = 0; j < 3; ++j) list->hits[3 * (first + i) + j] = list->waiting[i][j];
  }
  list->count = 0;
}

INLINE void record(List* list, uint query, uint index, int score, int ones, int other_ones) {
  const uint whole = max(ones + other_ones - score, 1), part = SHARED ? whole - score : DISTANCE(score, ones, other_ones);
  atomic_inc(list->tally + query * BINS + (SHARED ? (part * (BINS - 1) + whole - 1) / whole : part));
  uint* hit = list->waiting[list->count++ % WAITING];
  hit[0] = query, hit[1] = index, hit[2] = SHARED ? (whole << 16) + part : part;
  if (list->count == WAITING) hand_in(list);
}

WORKER void search(global const uint* vectors, global const uint* queries, uint first, uint end, uint first_query, uint end_query,
                   global const uint* limits, global const uint* vector_limits, global const uint* query_ones, List* list, uint member) {
  Held held;
  Lanes ones[ROWS], own_limits[ROWS];
  EACH (int row = 0; row < ROWS; ++row) {
    for (int lane = 0; lane < LANES; ++lane) {
      const uint index = min(first + held_place(member, row, lane), end - 1);
      uint piece[PIECE];
      load_piece(piece, vectors + (size_t)index * UINTS, member);
      hold(&held, row, lane, piece);
      own_limits[row].lane[lane] = MUTUAL ? vector_limits[index] : 0;
    }
  }
  weigh(&held);
  // Only hits index `ones` and `own_limits` by a variable, which keeps those out of registers.
  Ints held_limits[ROWS];
  EACH (int row = 0; row < ROWS; ++row) ones[row].all = held.ones[row], held_limits[row] = own_limits[row].all;

#if UNIT == MMA && PIECE <= 4
  _Pragma("unroll 2")  // Short steps leave time between their products.
#else
  _Pragma("unroll 1")
#endif
  for (uint step = first_query; step < end_query; step += STEP) {
    Others others;
    EACH (int i = 0; i < OTHERS; ++i)
      load_piece(others.word[i], queries + (size_t)min(step + other_place(member, i), end_query - 1) * UINTS, member);
    int limit[2], other_ones[2];
    EACH (int column = 0; column < 2; ++column) {
      const uint query = min(step + column_place(member, column), end_query - 1);
      limit[column] = limits[query];
      if (SHARED) other_ones[column] = query_ones[query];
    }
    Meeting meeting;
    meet(&held, &others, &meeting);
    if (!SHARED) other_ones[0] = meeting.ones[0], other_ones[1] = meeting.ones[1];

    // Negative for each pair that may be a hit. For a plain distance, the nearest row speaks for all.
    Ints suspect[2 * ROWS], signs = 0;
    EACH (int i = 0; i < 2 * ROWS; ++i) {
      const int row = i / 2, column = i % 2;
      suspect[i] = margins(meeting.score[row][column], SHARED ? held.ones[row] : 0, other_ones[column], limit[column],
                           held_limits[row]);
      signs |= SHARED | MUTUAL ? suspect[i] : row == 0 ? least_distance(&meeting, column) - limit[column] : 0;
    }
    if (!any_negative(signs)) continue;

    Lanes scores[2 * ROWS];
    uint suspects = 0;
    EACH (int i = 0; i < 2 * ROWS; ++i) {
      scores[i].all = meeting.score[i / 2][i % 2];
      suspects |= (uint)any_negative(suspect[i]) << i;
    }
    for (; suspects && !list->is_full; suspects &= suspects - 1) {
      const uint i = 31 - clz(suspects & -suspects), row = i / 2, query = step + column_place(member, i % 2);
      const int its_ones = i % 2 ? other_ones[1] : other_ones[0];
      const Lanes near = {margins(scores[i].all, ones[row].all, its_ones, i % 2 ? limit[1] : limit[0], own_limits[row].all)};
      for (int lane = 0; lane < LANES; ++lane) {
        const uint index = first + held_place(member, row, lane);
        if (near.lane[lane] < 0 && index < end && query < end_query)
          record(list, query, index, scores[i].lane[lane], ones[row].lane[lane], its_ones);
      }
    }
    if (TEAM == 1 && list->is_full) return;  // A warp must stay together.
  }
}

kernel void near_pairs(global const uint* vectors, global const uint* queries, uint first, uint end, uint query_count,
                       global const uint* limits, global uint* tally, global uint* found, global uint* hits, uint capacity
#if SHARED
                       , global const uint* query_ones) {
#else
) {
  global const uint* const query_ones = 0;
#endif
  const uint own = first + (uint)get_global_id(0) / TEAM * HELD, shares = get_global_size(1);
  const uint share = (query_count + shares * STEP - 1) / (shares * STEP) * STEP, first_query = get_global_id(1) * share;
  // On a CPU the rest of a void run would take long. Any value that `found` has had will do.
  if (own >= end || (LANES > 1 && *(volatile global uint*)found > capacity)) return;
  List list;
  list.tally = tally, list.found = found, list.hits = hits, list.capacity = capacity, list.count = 0, list.is_full = false;
  search(vectors, queries, own, end, first_query, min(first_query + share, query_count), limits, limits + query_count, query_ones,
         &list, get_global_id(0) % TEAM);
  if (list.count > 0) hand_in(&list);
}

#if SHARED
kernel void weigh_queries(global const uint* queries, uint query_count, global uint* query_ones) {
  const uint query = get_global_id(0);
  if (query >= query_count) return;
  uint ones = 0;
  for (uint w = 0; w < UINTS; ++w) ones += popcount(queries[query * UINTS + w]);
  query_ones[query] = ones;
}
#endif

// Lowers each limit to the largest distance of the bin in which `top` hits are reached. Later vectors have higher indices,
// and so lose ties. A work-group takes one query, and each member a run of bins.
kernel void tighten(global uint* limits, global const uint* tally, uint query_count, uint top) {
  local uint sums[GROUP];
  const uint member = get_local_id(0), query = get_group_id(0), run = (BINS + GROUP - 1) / GROUP;
  const uint first = min(member * run, (uint)BINS), end = min(first + run, (uint)BINS);
  tally += query * BINS;
  uint own = 0, nearer = 0;
  for (uint bin = first; bin < end; ++bin) own += tally[bin];
  sums[member] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint other = 0; other < member; ++other) nearer += sums[other];
  if (nearer >= top || nearer + own < top) return;
  uint bin = first;
  while ((nearer += tally[bin]) < top) ++bin;
  const uint limit = limits[query];
#if SHARED
  if (bin * (limit >> 16) < (limit & 0xffff) * (BINS - 1)) limits[query] = ((BINS - 1) << 16) + bin;
#else
  limits[query] = min(limit, bin);
#endif
}
