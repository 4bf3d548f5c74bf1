// The register-tiled product, in plain f32.
#include "finish.cuh"
#include "register_tile.cuh"

__global__ void __launch_bounds__(THREADS, BLOCKS)
    multiply(Division division, const float* a, const float* b, const float* weights, float* c,
             float* c_added, const float* bias, float* partials, Scalars with) {
  using Tile = RegisterTile<TILE_X, TILE_Y, SPAN_X, SPAN_Y, DEPTH, STAGES, THREADS>;
  float* memory = dynamic_shared_memory();
  if (is_spare_block()) return;
  const Task task = task_of_block(a, b != nullptr ? b : weights, division);
  const Output output{c, c_added, bias, partials, with};
  Tile tile(task, memory);
  // A large tile has no registers to spare.
  constexpr bool is_large = SPAN_X * SPAN_Y > 32;
  if (is_large) tile.multiply();
  const Finisher<THREADS, Tile::pitch, 1, Tile::size, Tile::slices> finisher(task, division,
                                                                             output);
  if (!is_large) tile.multiply();
  finisher.finish(memory, output);
}
