// Hamming distances between a set of bit vectors and a batch of queries.
//
//   dimension 0   vectors: a work-item holds TILE of them, a global size apart
//   dimension 1   queries: a work-item takes an equal share, one after another
//
// SCALAR, VECTOR, LANES  the word
// WORDS       words in one vector or query, which are padded with zeros
// TILE        vectors that one work-item compares with each query
// CARRY_SAVE  1 to add three words into two before counting, which nearly halves the popcounts
// BITS        the largest distance
// ONE_QUERY   1 where there is only one, which spares a CPU the division and the loop for each vector

#define INLINE static inline __attribute__((always_inline))

#if WORDS * LANES * TILE <= 128
#define HELD 1
#define EACH UNROLL for
#define HELD_SPACE private
#else
#define HELD 0
#define EACH for
#define HELD_SPACE global
#endif

typedef union {
  VECTOR all;
  SCALAR lane[LANES];
} Lanes;

INLINE uint distance_between(HELD_SPACE const VECTOR* vector, global const VECTOR* query) {
#if CARRY_SAVE
  // A full adder takes the running `ones` and two more words; only its carries, worth two each, are counted.
  SCALAR ones = 0, waiting = 0;
  uint twos = 0;
  EACH (int w = 0; w < WORDS; ++w) {
    const Lanes differing = {vector[w] ^ query[w]};
    UNROLL for (int lane = 0; lane < LANES; ++lane) {
      const int at = w * LANES + lane;
      const SCALAR x = differing.lane[lane];
      if (at == 0) {
        ones = x;
      } else if (at % 2 == 1) {
        waiting = x;
      } else {
        twos += popcount((ones & waiting) | ((ones | waiting) & x));
        ones ^= waiting ^ x;
      }
    }
  }
  return 2 * twos + popcount(ones) + (WORDS * LANES % 2 == 0 ? popcount(waiting) : 0);
#else
  Lanes ones = {(VECTOR)0};
  EACH (int w = 0; w < WORDS; ++w) ones.all += popcount(vector[w] ^ query[w]);
  SCALAR sum = 0;
  UNROLL for (int lane = 0; lane < LANES; ++lane) sum += ones.lane[lane];
  return sum;
#endif
}

// With `limits`, `out` takes the (query, index, distance) of each pair nearer than its query's limit; else all distances.
INLINE void scan(global const VECTOR* vectors, global const VECTOR* queries, uint first, uint end, uint query_count,
                 global uint* out, const bool filter, global const uint* limits, global uint* tally, global uint* found,
                 uint capacity) {
  const uint own = first + get_global_id(0), apart = get_global_size(0);
  if (own >= end) return;
  HELD_SPACE const VECTOR* vector[TILE];
#if HELD
  VECTOR held[TILE][WORDS];
#endif
  UNROLL for (int t = 0; t < TILE; ++t) {
    global const VECTOR* source = vectors + (size_t)min(own + t * apart, end - 1) * WORDS;
#if HELD
    FETCH_AHEAD(source, WORDS * (int)sizeof(VECTOR));
    UNROLL for (int w = 0; w < WORDS; ++w) held[t][w] = source[w];
    vector[t] = held[t];
#else
    vector[t] = source;
#endif
  }
  const uint share = (query_count + (uint)get_global_size(1) - 1) / (uint)get_global_size(1);
  const uint first_query = ONE_QUERY ? 0 : get_global_id(1) * share;
  const uint last_query = ONE_QUERY ? 1 : min(first_query + share, query_count);
  for (uint q = first_query; q < last_query; ++q) {
    uint distances[TILE], least = UINT_MAX;
    UNROLL for (int t = 0; t < TILE; ++t) {
      distances[t] = distance_between(vector[t], queries + (size_t)q * WORDS);
      least = min(least, distances[t]);
    }
    if (filter && least >= limits[q]) continue;
    UNROLL for (int t = 0; t < TILE; ++t) {
      const uint index = own + t * apart;
      if (index >= end) continue;
      if (!filter) {
        out[(size_t)q * end + index] = distances[t];
      } else if (distances[t] < limits[q]) {
        atomic_inc(tally + q * (BITS + 1) + distances[t]);
        const uint slot = atomic_inc(found);
        if (slot < capacity) vstore3((uint3)(q, index, distances[t]), slot, out);
      }
    }
  }
}

// distances[query * n + index]
kernel void all_distances(global const VECTOR* vectors, global const VECTOR* queries, uint n, uint query_count,
                          global uint* distances) {
  scan(vectors, queries, 0, n, query_count, distances, false, 0, 0, 0, 0);
}

// Appends the hits among the vectors from `first` to `end`. `found` counts them all, even past `capacity`, and
// tally[query * (BITS + 1) + distance] counts them by distance.
kernel void near_pairs(global const VECTOR* vectors, global const VECTOR* queries, uint first, uint end, uint query_count,
                       global const uint* limits, global uint* tally, global uint* found, global uint* hits, uint capacity) {
  scan(vectors, queries, first, end, query_count, hits, true, limits, tally, found, capacity);
}

// Lowers each limit to the top-th smallest distance so far. Later vectors have higher indices, and so lose ties.
kernel void tighten(global uint* limits, global const uint* tally, uint query_count, uint top) {
  const uint q = get_global_id(0);
  if (q >= query_count) return;
  tally += q * (BITS + 1);
  uint limit = limits[q], nearer = 0;
  for (uint d = 0; d < limit; ++d) nearer += tally[d];
  while (nearer >= top) nearer -= tally[--limit];
  limits[q] = limit;
}
