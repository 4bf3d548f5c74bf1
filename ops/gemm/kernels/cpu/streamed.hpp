// Multiplies a row of f32 by a B in place, with the sums in the first-level cache. Hardware fetches
// B far faster in a few runs that never jump than in a tile's strips, so K is cut into a few parts,
// and each is read straight through.
#pragma once

#include "job.hpp"
#include "operand.hpp"

// Adds `Streams` parts of K, each `depth` long, to the sums.
template <int Streams>
INLINED void add_streams(Sums* sums, Operand a, Operand b, long columns, long depth) {
  const long last = (columns - 1UL) / lanes;
  const Part part((columns - last * lanes) * word_bytes);
  for (long step = 0; step < depth; ++step) {
    Sums factors[Streams];
    const Byte* rows[Streams];
    UNROLLED for (int y = 0; y < Streams; ++y) {
      factors[y] = Sums(broadcast(load<Word>(a.from(0, y * depth + step).start)));
      rows[y] = b.from(0, y * depth + step).start;
    }
    const auto add = [&](long x, const auto& read) INLINED_LAMBDA {
      Sums sum = sums[x];
      UNROLLED for (int y = 0; y < Streams; ++y) {
        sum += factors[y] * Sums(read(rows[y] + x * vector_bytes));
      }
      sums[x] = sum;
    };
    for (long x = 0; x < last; ++x) add(x, load<Sums>);
    add(last, [&](const Byte* from) INLINED_LAMBDA { return part.read(from); });
  }
}

// With `slice`, the sums go there as they are. Otherwise they become C.
[[gnu::noinline]] inline void multiply_streamed(const Job& job, const Region& region, Sum* slice) {
  constexpr long width = 4096;
  constexpr int streams = 4;
  Sums sums[width / lanes];
  const long start = region.first_block * job.plan.block_depth;
  const long depth = lesser(region.last_block * job.plan.block_depth, job.p.k) - start;
  const long even = depth / streams * streams;
  const Operand b = operand_b(job.b, job.p, region.item);
  Output out;
  slice != nullptr ? out.aim_at(slice, job.p.n, false) : job.aim(out, region.item, 0, true, true);
  for (long row = region.top; row < region.bottom; ++row) {
    const Operand a = operand_a(job.a, job.p, region.item).from(row, start);
    for (long left = region.left; left < region.right; left += width) {
      const long columns = lesser(width, region.right - left);
      for (long x = 0; x * lanes < columns; ++x) sums[x] = Sums{};
      add_streams<streams>(sums, a, b.from(left, start), columns, depth / streams);
      add_streams<1>(sums, a.from(0, even), b.from(left, start + even), columns, depth - even);
      for (long column = 0; column < columns; column += lanes) {
        Sums tile[1][1] = {{sums[column / lanes]}};
        write_tile(tile, out, row, left + column,
                   Part(lesser(lanes, columns - column) * word_bytes));
      }
    }
  }
}
