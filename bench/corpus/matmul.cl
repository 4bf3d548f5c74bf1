// C = A B, row-major, through square tiles in local memory that are padded with zeros at the edges.
// A work-item sums ROWS elements of a column. The grid has one axis: only x is unbounded in CUDA.
#define BLOCK_Y (TILE / ROWS)

__kernel void matmul(__global float* restrict c, __global const float* restrict a,
                     __global const float* restrict b, long m, long n, long k) {
  __local float a_tile[TILE][TILE];
  __local float b_tile[TILE][TILE];
  const int tx = get_local_id(0);
  const int ty = get_local_id(1);
  const long across = (n + TILE - 1) / TILE;
  const long column = get_group_id(0) % across * TILE + tx;
  const long top = get_group_id(0) / across * TILE;

  float sums[ROWS] = {0};
  for (long depth = 0; depth < k; depth += TILE) {
    for (int j = ty; j < TILE; j += BLOCK_Y) {
      a_tile[j][tx] = top + j < m && depth + tx < k ? a[(top + j) * k + depth + tx] : 0;
      b_tile[j][tx] = depth + j < k && column < n ? b[(depth + j) * n + column] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int p = 0; p < TILE; ++p) {
      const float factor = b_tile[p][tx];
      for (int r = 0; r < ROWS; ++r) sums[r] += a_tile[ty + r * BLOCK_Y][p] * factor;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int r = 0; r < ROWS; ++r) {
    const long row = top + ty + r * BLOCK_Y;
    if (row < m && column < n) c[row * n + column] = sums[r];
  }
}
