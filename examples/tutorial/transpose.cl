// Transposes a matrix through a tile in local memory, so that both reads and writes go along rows.
#ifndef TILE
#define TILE 8
#endif
#ifndef PAD
#define PAD 0
#endif

kernel void transpose(int rows, int columns, global const float* matrix, global float* turned) {
  local float tile[TILE][TILE + PAD];
  const int x = get_global_id(0), y = get_global_id(1), u = get_local_id(0), v = get_local_id(1);
  if (x < columns && y < rows) tile[v][u] = matrix[y * columns + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  const int column = x - u + v, row = y - v + u;
  if (column < columns && row < rows) turned[column * rows + row] = tile[u][v];
}
