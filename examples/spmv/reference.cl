// One work-item for each row.
kernel void plain_spmv(uint rows, global const uint* starts, global const uint* columns, global const float* values,
                       global const float* x, global float* y) {
  const uint row = get_global_id(0);
  y[row] = 0;
  for (uint i = starts[row]; i < starts[row + 1]; ++i) y[row] += values[i] * x[columns[i]];
}
