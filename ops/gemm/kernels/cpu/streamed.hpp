// Multiplies a few rows of f32 by a B in place, with the sums in the first-level cache. Hardware
// fetches B far faster in runs that never jump than in a tile's strips, so K is cut into a few
// parts, and each is read straight through.
#pragma once

#include "job.hpp"
#include "operand.hpp"

// Adds `Streams` parts of K, each `depth` long, to the sums.
template <int Streams, int Rows>
INLINED void add_streams(Sums (*sums)[Rows], Operand a, Operand b, long columns, long depth) {
  const auto last = static_cast<long>((columns - 1UL) / lanes);
  const Part part((columns - last * lanes) * word_bytes);
  for (long step = 0; step < depth; ++step) {
    Sums factors[Streams][Rows];
    const Byte* rows_of_b[Streams];
    UNROLLED for (int stream = 0; stream < Streams; ++stream) {
      const long at = stream * depth + step;
      rows_of_b[stream] = b.from(0, at).start;
      UNROLLED for (int y = 0; y < Rows; ++y) {
        factors[stream][y] = Sums(broadcast(load<Word>(a.from(y, at).start)));
      }
    }
    const auto add = [&](long x, const auto& read) INLINED_LAMBDA {
      Sums values[Streams];
      UNROLLED for (int stream = 0; stream < Streams; ++stream) {
        values[stream] = in_register(Sums(read(rows_of_b[stream] + x * vector_bytes)));
      }
      UNROLLED for (int y = 0; y < Rows; ++y) {
        Sums sum = sums[x][y];
        UNROLLED for (int stream = 0; stream < Streams; ++stream) {
          sum += factors[stream][y] * values[stream];
        }
        sums[x][y] = sum;
      }
    };
    for (long x = 0; x < last; ++x) add(x, load<Sums>);
    add(last, [&](const Byte* from) INLINED_LAMBDA { return part.read(from); });
  }
}

// Both operands start at the first step of K, and `a` at `row`.
template <int Rows>
[[gnu::noinline]] void stream_rows(const Output& out, const Operand& a, const Operand& b, long row,
                                   const Region& region, long depth) {
  constexpr long width = 6144 / Rows;  // Their sums leave room for B in the cache.
  constexpr int streams = 4;
  Sums sums[width / lanes][Rows];
  const long even = depth / streams * streams;
  for (long left = region.left; left < region.right; left += width) {
    const long columns = lesser(width, region.right - left);
    for (long x = 0; x * lanes < columns; ++x) {
      UNROLLED for (Sums& sum : sums[x]) sum = Sums{};
    }
    add_streams<streams>(sums, a, b.from(left, 0), columns, even / streams);
    add_streams<1>(sums, a.from(0, even), b.from(left, even), columns, depth - even);
    const auto write = [&](long x, long count) INLINED_LAMBDA {
      Sums tile[Rows][1];
      UNROLLED for (int y = 0; y < Rows; ++y) tile[y][0] = sums[x][y];
      write_tile(tile, out, row, left + x * lanes, Part(count * word_bytes));
    };
    for (long x = 0; x < columns / lanes; ++x) write(x, lanes);
    if (columns % lanes != 0) write(columns / lanes, columns % lanes);
  }
}

// With `slice`, the sums go there as they are. Otherwise they become C.
[[gnu::noinline]] inline void multiply_streamed(const Job& job, const Region& region, Sum* slice) {
  const long start = region.first_block * job.plan.block_depth;
  const long depth = lesser(region.last_block * job.plan.block_depth, job.p.k) - start;
  const Operand a = operand_a(job.a, job.p, region.item).from(0, start);
  const Operand b = operand_b(job.b, job.p, region.item).from(0, start);
  Output out;
  slice != nullptr ? out.aim_at(slice, job.p.n, false) : job.aim(out, region.item, 0, true, true);
  constexpr decltype(&stream_rows<1>) of_height[] = {stream_rows<1>, stream_rows<2>,
                                                     stream_rows<3>};
  for (long row = region.top; row < region.bottom; row += 3) {
    of_height[lesser(3, region.bottom - row) - 1](out, a.from(row, 0), b, row, region, depth);
  }
}
