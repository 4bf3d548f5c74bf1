// The entries of all the CPU's kernels, which differ only in their plans.
#include "threads.hpp"

namespace {

// The nest's bookkeeping would take longer than the least products do. This serves one block of f32
// that is read in place.
[[maybe_unused]] INLINED void multiply_one_piece(const Job& job) {
  const Problem& p = job.p;
  const Operand a = operand_a(job.a, p, 0);
  Tiles tiles;
  tiles.read_in_place(a.start, a.line, a.step, p.k);
  job.aim(tiles.out, 0, 0, true, true);
  const bool is_packed = job.weights != nullptr;
  const Byte* b = is_packed ? job.weights : static_cast<const Byte*>(job.b);
  tiles.b.column = is_packed ? p.k * word_bytes : word_bytes;
  for (tiles.left = 0; tiles.left < p.n; tiles.left = tiles.right) {
    const long vectors =
        take_columns<false>(tiles, p.n, is_packed ? panel_width : tile_width(job.plan.flatness));
    tiles.b.start = b + tiles.left * tiles.b.column;
    tiles.b.step = is_packed ? vectors * vector_bytes : p.b.row * word_bytes;
    multiply_rows(tiles, p.m, family_of<false>(vectors));
  }
}

}  // namespace

void pack_weights(Byte* packed, const void* weights, Problem p, Division division, Method method) {
  const Plan plan{division, method, {}};
  const long blocks = long{p.b.batch == 0 ? 1 : p.batch} * plan.blocks;
#pragma omp parallel for if (double(blocks) * plan.block_depth * p.n > 1e6)
  for (long task = 0; task < blocks; ++task) {
    const long item = task / plan.blocks;
    const long index = task % plan.blocks;
    packed_weights(packed, p, plan, item, index, block_at(index, p, plan))
        .pack(operand_b(weights, p, item), p.k, 0, p.n, is_integer);
  }
}

void multiply_in_tiles(void* c, void* c_added, const void* a, const void* b, const Byte* packed,
                       const void* bias, const float* scales, const int* offsets, Byte* rooms,
                       Problem p, Scalars with, Division division, Method method, Room room) {
  const auto job_with = [&](const Plan& plan) INLINED_LAMBDA {
    return Job{.c = c_added != nullptr ? c_added : c,
               .adds_c = c_added != nullptr,
               .a = a,
               .b = b,
               .weights = b == nullptr && p.k > 0 ? packed : nullptr,
               .bias = static_cast<const Sum*>(bias),
               .scales = scales,
               .offsets = offsets,
               .p = p,
               .with = with,
               .plan = plan};
  };
  if constexpr (reads_panels_in_place) {  // Each path copies only as much of the plan as it reads.
    if (method.takes_one_piece() && method.takes_brief_tiles()) {
      Output out;
      job_with({}).aim(out, 0, 0, true, true);
      return multiply_brief_piece(out, p, static_cast<const Byte*>(a),
                                  b == nullptr ? packed : static_cast<const Byte*>(b),
                                  b == nullptr);
    }
    if (method.takes_one_piece()) return multiply_one_piece(job_with({{}, method, {}}));
  }
  multiply_in_blocks(job_with({division, method, room}), rooms);
}
