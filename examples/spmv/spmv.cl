// y = A * x for a matrix in compressed rows: row r has the entries from starts[r] up to starts[r + 1].
//
// GROUP  work-items in a group
// LANES  work-items that share a row, a power of two

kernel void spmv(uint rows, global const uint* starts, global const uint* columns, global const float* values,
                 global const float* x, global float* y) {
  const uint row = get_global_id(0) / LANES, lane = get_global_id(0) % LANES;
  float sum = 0;
  if (row < rows) {
    const uint end = starts[row + 1];
    for (uint i = starts[row] + lane; i < end; i += LANES) sum += values[i] * x[columns[i]];
  }
#if LANES > 1
  local float sums[GROUP];
  const uint id = get_local_id(0);
  for (uint apart = LANES / 2; apart > 0; apart /= 2) {
    if (lane < 2 * apart) sums[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < apart) sum += sums[id + apart];
  }
#endif
  if (row < rows && lane == 0) y[row] = sum;
}
