// C = A * B for row-major float matrices, A being M x K and B being K x N.
//
//                  GROUP_X * COLUMNS * VECTOR
//                 +--------------------------+
//   GROUP_Y * ROWS | one work-group's tile of C |   A work-item keeps ROWS x COLUMNS vectors of it in registers.
//                 +--------------------------+
//
// GROUP_X, GROUP_Y  the work-group
// ROWS, COLUMNS     rows, and vectors in a row, for each work-item
// VECTOR            floats in a vector
// DEPTH             steps along K between two loads of the tiles
// STAGE             1 to pass the tiles of A and B through local memory

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#if VECTOR == 1
typedef float Floats;
#else
typedef JOIN(float, VECTOR) Floats;
#endif
#define TILE_ROWS (GROUP_Y * ROWS)
#define TILE_VECTORS (GROUP_X * COLUMNS)
#define UNROLL _Pragma("unroll")

kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void gemm(int m, int n, int k, global const float* a,
                                                                            global const Floats* b, global Floats* c) {
  const int x = get_local_id(0), y = get_local_id(1), width = n / VECTOR;
  a += get_group_id(1) * TILE_ROWS * k;
  b += get_group_id(0) * TILE_VECTORS;
  c += get_group_id(1) * TILE_ROWS * width + get_group_id(0) * TILE_VECTORS;
  Floats sums[ROWS][COLUMNS];
  UNROLL for (int r = 0; r < ROWS; ++r) {
    UNROLL for (int v = 0; v < COLUMNS; ++v) sums[r][v] = 0;
  }
#if STAGE
  local float a_tile[TILE_ROWS][DEPTH] __attribute__((aligned(16)));
  local Floats b_tile[DEPTH][TILE_VECTORS];
#endif

  for (int start = 0; start < k; start += DEPTH) {
#if STAGE
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = y * GROUP_X + x; i < TILE_ROWS * DEPTH; i += GROUP_X * GROUP_Y) {
      a_tile[i / DEPTH][i % DEPTH] = a[i / DEPTH * k + start + i % DEPTH];
    }
    for (uint i = y * GROUP_X + x; i < DEPTH * TILE_VECTORS; i += GROUP_X * GROUP_Y) {
      b_tile[i / TILE_VECTORS][i % TILE_VECTORS] = b[(start + i / TILE_VECTORS) * width + i % TILE_VECTORS];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#define A_AT(row, step) a_tile[row][step]
#define B_AT(step, vector) b_tile[step][vector]
#else
#define A_AT(row, step) a[(row) * k + start + (step)]
#define B_AT(step, vector) b[(start + (step)) * width + (vector)]
#endif
    _Pragma("unroll 4") for (int step = 0; step < DEPTH; ++step) {
      UNROLL for (int v = 0; v < COLUMNS; ++v) {
        const Floats from_b = B_AT(step, x + v * GROUP_X);
        UNROLL for (int r = 0; r < ROWS; ++r) sums[r][v] += A_AT(y + r * GROUP_Y, step) * from_b;
      }
    }
  }
  UNROLL for (int r = 0; r < ROWS; ++r) {
    UNROLL for (int v = 0; v < COLUMNS; ++v) c[(y + r * GROUP_Y) * width + x + v * GROUP_X] = sums[r][v];
  }
}
