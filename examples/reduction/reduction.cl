// Sums n integers in two launches: each work-group leaves one partial sum, and one more group adds those.
//
// GROUP       work-items in a group, a power of two
// WIDTH       integers in one load
// UNROLL      loads that a work-item has under way at once
// CONTIGUOUS  1: each work-item reads a stretch of its own, as a CPU likes. 0: neighbours read neighbours

#define JOIN(a, b) a##b
#define VECTOR(width) JOIN(int, width)

typedef union {
  VECTOR(WIDTH) whole;
  int lanes[WIDTH];
} Vector;

// Work-item 0 gets the sum of all.
int group_sum(int own, local int* sums) {
  const uint id = get_local_id(0);
  sums[id] = own;
  for (uint apart = GROUP / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < apart) sums[id] += sums[id + apart];
  }
  return sums[id];
}

kernel void partial_sums(uint n, global const int* numbers, global int* partial) {
  global const VECTOR(WIDTH)* vectors = (global const VECTOR(WIDTH)*)numbers;
  const uint id = get_global_id(0), items = get_global_size(0), count = n / WIDTH;
  const uint stretch = (count + items - 1) / items;
  const uint step = CONTIGUOUS ? 1 : items;
  const uint end = CONTIGUOUS ? min(count, (id + 1) * stretch) : count;

  Vector sum = {0};
  uint i = CONTIGUOUS ? id * stretch : id;
  for (; i + (UNROLL - 1) * step < end; i += UNROLL * step) {
#pragma unroll
    for (uint k = 0; k < UNROLL; ++k) sum.whole += vectors[i + k * step];
  }
  for (; i < end; i += step) sum.whole += vectors[i];

  int own = 0;
  for (uint lane = 0; lane < WIDTH; ++lane) own += sum.lanes[lane];
  for (i = count * WIDTH + id; i < n; i += items) own += numbers[i];

  local int sums[GROUP];
  own = group_sum(own, sums);
  if (get_local_id(0) == 0) partial[get_group_id(0)] = own;
}

kernel void final_sum(uint count, global const int* partial, global int* total) {
  int own = 0;
  for (uint i = get_local_id(0); i < count; i += GROUP) own += partial[i];
  local int sums[GROUP];
  own = group_sum(own, sums);
  if (get_local_id(0) == 0) *total = own;
}
