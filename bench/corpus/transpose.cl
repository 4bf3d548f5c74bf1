// A transpose through a square tile in local memory, so that reads and writes both coalesce. PAD
// moves the tile's rows to different banks. The grid has one axis, as only x is unbounded in CUDA.
__kernel void transpose(__global float* restrict out, __global const float* restrict in, long rows,
                        long columns) {
  __local float tile[TILE][TILE + PAD];
  const int tx = get_local_id(0);
  const int ty = get_local_id(1);
  const long across = (columns + TILE - 1) / TILE;
  const long left = get_group_id(0) % across * TILE;
  const long top = get_group_id(0) / across * TILE;

  for (int j = ty; j < TILE; j += BLOCK_Y) {
    if (top + j < rows && left + tx < columns) tile[j][tx] = in[(top + j) * columns + left + tx];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = ty; j < TILE; j += BLOCK_Y) {
    if (left + j < columns && top + tx < rows) out[(left + j) * rows + top + tx] = tile[tx][j];
  }
}
