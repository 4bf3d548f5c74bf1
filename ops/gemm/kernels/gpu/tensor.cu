// f32 on Hopper's tensor cores, from products of bf16 pieces.
//
// One warpgroup cuts y into shared memory. Each of the others cuts 64 lines of x in its registers,
// and multiplies. A tile with a value that pieces cannot serve, such as an infinity, is done again
// in plain f32.
#include "finish.cuh"
#include "register_tile.cuh"
#include "tensor/cutters.cuh"

using PlainTile =
    RegisterTile<TILE_X, TILE_Y, TILE_Y == 32 ? 4 : 8, TILE_Y == 128 ? 8 : 4, 16, 3, multipliers>;
static_assert(SHARED_BYTES >= sizeof(float) * PlainTile::size && PlainTile::slices == 1);

// A thread has the lines `line` and `line + 8`, and from each eight of k the pair at `pair`.
template <class L>
void read_x(L /*lie*/, const float* stage, int line, int pair, float2 (&pairs)[8]) {
  stage += L::is_k_major ? line * x_line_pitch + pair : pair * FeedX::pitch + line;
#pragma unroll
  for (int at = 0; at < 8; ++at) {
    const int x = at % 2 * 8;
    const int k = at / 2 * 8;
    if constexpr (L::is_k_major) {
      pairs[at] = *reinterpret_cast<const float2*>(stage + x * x_line_pitch + k);
    } else {
      pairs[at] = {stage[k * FeedX::pitch + x], stage[(k + 1) * FeedX::pitch + x]};
    }
  }
}

// Leaves the sums where PlainTile would, unless it returns false.
inline bool multiply_cut(const Task& task, int steps, Workspace& space) {
  const int group = in_register(threadIdx.x / 128);
  const int line = threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4;
  const int pair = threadIdx.x % 4 * 2;
  Operand own = task.x;
  own.corner += product(64 * group, own.line_stride);
  own.lines -= 64 * group;
  FeedX feed(own, task.depth, threadIdx.x % 128);

  PieceSums<TILE_Y> sums;
  Knife knife;
  feed.with_lie([&](auto lie) {
    prime(feed, lie, space.x[group], steps);
    int spent = STAGES - 1;
    float2 pairs[8];
    // The barrier that waits for y also shows each thread the others' copies of x.
    const auto read_step = [&](int step, int slot) {
      if (step == steps) return;
      wait_for_copies<STAGES - 2>();
      wait_at(filled_barrier(slot, group), cutters + 128);
      read_x(lie, space.x[group][next_of<STAGES>(spent)], line, pair, pairs);
      feed.fetch(lie, space.x[group][spent]);
      close_batch_of_copies();
      spent = next_of<STAGES>(spent);
    };
    read_step(0, 0);
#pragma unroll 1
    for (int step = 0, slot = 0; step < steps; ++step, slot = next_of<slots>(slot)) {
      CutX x;
#pragma unroll
      for (int at = 0; at < 8; ++at) knife.cut(pairs[at], x[at / 4], at % 4);
      sums.add_step(x, descriptor_of<TILE_Y>(space.cut_y[slot][0][0]),
                    [&] { read_step(step + 1, next_of<slots>(slot)); });
      if (step + slots < steps) arrive_at(emptied_barrier(slot), multipliers + cutters);
      if (step % 64 == 63) sums.take_small();
    }
  });
  sums.take_small();
  wait_for_copies<0>();

  unsigned is_spoiled = knife.has_lost_bits() || !sums.are_sound();
  asm volatile(
      "{.reg .pred any; setp.ne.u32 any, %0, 0; bar.red.or.pred any, 0, %1, any;"
      "selp.u32 %0, 1, 0, any;}"
      : "+r"(is_spoiled)
      : "n"(multipliers)
      : "memory");
  if (is_spoiled != 0) return false;
  float* corner = reinterpret_cast<float*>(&space) + (64 * group + line) * PlainTile::pitch + pair;
#pragma unroll
  for (int at = 0; at < TILE_Y / 4; ++at) {
    *reinterpret_cast<float2*>(corner + at % 2 * 8 * PlainTile::pitch + at / 2 * 8) = {
        sums.totals[2 * at], sums.totals[2 * at + 1]};
  }
  return true;
}

__global__ void __launch_bounds__(multipliers + cutters, BLOCKS)
    multiply(Division division, const float* a, const float* b, const float* weights, float* c,
             float* c_added, const float* bias, float* partials, Scalars with) {
  // The largest tile's sums need more than an even share of the registers.
  constexpr bool trades_registers = TILE_X == 128 && TILE_Y == 128;
  float* memory = dynamic_shared_memory();
  auto& space = *reinterpret_cast<Workspace*>(memory);
  const Task task = task_of_block(a, b != nullptr ? b : weights, division);
  const Output output{c, c_added, bias, partials, with};
  const int steps = (task.depth + depth - 1) / depth;
  if (threadIdx.x >= multipliers) {
    if constexpr (trades_registers) asm volatile("setmaxnreg.dec.sync.aligned.u32 72;");
    cut_y(task, steps, space);
  } else {
    if constexpr (trades_registers) asm volatile("setmaxnreg.inc.sync.aligned.u32 216;");
    if (!multiply_cut(task, steps, space)) PlainTile(task, memory).multiply();
    Finisher<multipliers, PlainTile::pitch, 1, PlainTile::size, 1>(task, division, output)
        .finish(memory, output);
  }
}
