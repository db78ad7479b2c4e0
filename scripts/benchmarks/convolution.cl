// out[y][x] = the sum of in[y + j][x + i] * filter[j][i] over a square of TAPS x TAPS. `in` has TAPS - 1 more rows and
// columns than `out`.
//
// GROUP_X, GROUP_Y  the work-group
// COLUMNS, ROWS     outputs for each work-item; its rows are adjacent, so that they share their loads
// ADJACENT          1 if its columns are adjacent too, and 0 if they are a work-group apart
// STAGE             1 to pass the input through local memory
// PAD               further columns there, against bank conflicts

#define TAPS 9
#define WIDE (GROUP_X * COLUMNS)
#define HIGH (GROUP_Y * ROWS)
#define UNROLL _Pragma("unroll")

kernel void convolve(int n, global const float* restrict in, constant float* filter, global float* restrict out) {
  const int left = get_group_id(0) * WIDE, top = get_group_id(1) * HIGH, stride = n + TAPS - 1;
  const int x = get_local_id(0) * (ADJACENT ? COLUMNS : 1), step = ADJACENT ? 1 : GROUP_X, y = get_local_id(1) * ROWS;
#define INPUT(row, column) in[min(top + (row), stride - 1) * stride + min(left + (column), stride - 1)]
#if STAGE
  local float tile[HIGH + TAPS - 1][WIDE + TAPS - 1 + PAD];
  for (int row = get_local_id(1); row < HIGH + TAPS - 1; row += GROUP_Y) {
    for (int column = get_local_id(0); column < WIDE + TAPS - 1; column += GROUP_X) {
      tile[row][column] = INPUT(row, column);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#define AT(row, column) tile[row][column]
#else
#define AT INPUT
#endif
  float sums[ROWS][COLUMNS] = {0};
  for (int i = 0; i < TAPS; ++i) {
    UNROLL for (int j = 0; j < TAPS; ++j) {
      UNROLL for (int r = 0; r < ROWS; ++r) {
        UNROLL for (int c = 0; c < COLUMNS; ++c) sums[r][c] += AT(y + r + j, x + c * step + i) * filter[j * TAPS + i];
      }
    }
  }
  UNROLL for (int r = 0; r < ROWS; ++r) {
    UNROLL for (int c = 0; c < COLUMNS; ++c) {
      const int row = top + y + r, column = left + x + c * step;
      if (row < n && column < n) out[row * n + column] = sums[r][c];
    }
  }
}

kernel void plain_convolve(int n, global const float* in, constant float* filter, global float* out) {
  const int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int j = 0; j < TAPS; ++j) {
    for (int i = 0; i < TAPS; ++i) sum += in[(y + j) * (n + TAPS - 1) + x + i] * filter[j * TAPS + i];
  }
  out[y * n + x] = sum;
}
