// One step of 5-point diffusion with clamped borders. A work-group stages its tile and a halo of
// one cell in local memory. The grid has one axis, since in CUDA only x may pass 65,535 blocks.
__kernel void diffuse(__global float* restrict next, __global const float* restrict state,
                      float rate, long width, long height) {
  __local float tile[TILE_Y + 2][TILE_X + 2];
  const int tx = get_local_id(0);
  const int ty = get_local_id(1);
  const long across = (width + TILE_X - 1) / TILE_X;
  const long left = get_group_id(0) % across * TILE_X;
  const long top = get_group_id(0) / across * TILE_Y;

  for (int j = ty; j < TILE_Y + 2; j += TILE_Y) {
    const long row = clamp(top + j - 1, 0L, height - 1);
    for (int i = tx; i < TILE_X + 2; i += TILE_X) {
      tile[j][i] = state[row * width + clamp(left + i - 1, 0L, width - 1)];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const long x = left + tx;
  const long y = top + ty;
  if (x < width && y < height) {
    const float centre = tile[ty + 1][tx + 1];
    const float around =
        tile[ty + 1][tx] + tile[ty + 1][tx + 2] + tile[ty][tx + 1] + tile[ty + 2][tx + 1];
    next[y * width + x] = centre + rate * (around - 4 * centre);
  }
}
