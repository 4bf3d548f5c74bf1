// The micro-kernel: a tile of sums in registers, `Rows` high and `Vectors` wide.
//
// A vector usually holds neighbouring columns of C, and each word of A is broadcast. In a tile of
// dot products it holds neighbours along K for one column, and its lanes are added at the end.
#pragma once

#include "output.hpp"
#include "shuffles.hpp"

constexpr int panel_vectors = lesser(VECTORS, (registers - 1) / (ROWS + 1));
constexpr long panel_width = panel_vectors * lanes;

// Where tiles find B. Distances are in bytes.
struct Panels {
  const Byte* start;
  long step;    // Along K.
  long column;  // To the next, where a panel starts or in dot products.
};

// A rectangle of tiles of one size. They are taken row by row.
struct Tiles {
  const Byte* const* rows;  // Of A, for each tap in turn.
  long rows_per_tap, taps, a_step;
  long steps, tail_bytes;  // Of each tap. The tail is less than a step.
  Panels b;
  Panels copy;  // If it has a start, B is packed there as it is read.
  // What to prefetch meanwhile, and how much further on for each row of tiles.
  Panels ahead;
  long ahead_per_tile;
  long top, bottom, left, right;
  long last_bytes;  // Of the last vector in a tile's row.
  Output out;
};

template <int Rows, int Vectors, bool IsDot, bool IsEmulated>
class Tile {
 public:
  static void multiply_all(const Tiles& tiles) {
    const Part last(tiles.last_bytes);
    const Byte* ahead = tiles.ahead.start;
    for (long row = tiles.top; row < tiles.bottom; row += Rows, ahead += tiles.ahead_per_tile) {
      for (long column = tiles.left; column < tiles.right; column += width) {
        Tile tile;
        tile.multiply(tiles, row, column - tiles.left, ahead, last);
        tile.write(tiles.out, row, column, last);
      }
    }
  }

 private:
  static constexpr long width = IsDot ? Vectors : Vectors * lanes;
  // A small tile alternates between sets of sums, since each step waits for the one before.
  static constexpr int chains = Rows * Vectors <= 2 ? 4 : Rows * Vectors <= registers / 5 ? 2 : 1;
  static constexpr bool prefetches = !IsDot && Vectors == panel_vectors;
  static constexpr bool may_read_in_place = !IsDot && element_bytes == word_bytes;
  enum class Step : char { whole, careful, tail };

  INLINED void multiply(const Tiles& tiles, long row, long column, const Byte* ahead, Part last) {
    UNROLLED for (int chain = 0; chain < chains; ++chain) {
      UNROLLED for (int y = 0; y < Rows; ++y) {
        UNROLLED for (int x = 0; x < Vectors; ++x) sums_[chain][y][x] = Sums{};
      }
    }
    b_ = tiles.b.start + column * tiles.b.column;
    ahead_ = ahead + column * tiles.ahead.column;
    copy_ = const_cast<Byte*>(tiles.copy.start);
    const bool is_careful = copy_ != nullptr || tiles.last_bytes != vector_bytes;
    if (copy_ != nullptr) copy_ += column * tiles.copy.column;
    const Byte* const* rows = tiles.rows + row;
    long taps = tiles.taps;
    do {
      UNROLLED for (int y = 0; y < Rows; ++y) rows_[y] = rows[y];
      at_ = 0;
      if (may_read_in_place && is_careful) {
        take_steps<Step::careful>(tiles, last);
      } else {
        take_steps<Step::whole>(tiles, last);
      }
      if ((IsDot || (word_depth > 1 && Part::splits_words)) && tiles.tail_bytes != 0) {
        take_step<Step::tail>(tiles, 0, Part(tiles.tail_bytes));
      }
      rows += tiles.rows_per_tap;
    } while (--taps != 0);
  }

  template <Step Kind>
  INLINED void take_steps(const Tiles& tiles, Part last) {
    constexpr int together = greater(chains, Kind == Step::whole ? UNROLL : 1);
    long left = tiles.steps;
    for (; left >= together; left -= together) {
      UNROLLED for (int turn = 0; turn < together; ++turn) take_step<Kind>(tiles, turn, last);
    }
    if constexpr (together > 1) {
#pragma GCC unroll 1
      for (; left > 0; --left) take_step<Kind>(tiles, 0, last);
    }
  }

  // A tail reads only `part` of A, and a careful step only `part` of B's last vector.
  template <Step Kind>
  INLINED void take_step(const Tiles& tiles, int turn, Part part) {
    Sums b[Vectors];
    UNROLLED for (int x = 0; x < Vectors; ++x) {
      const Byte* from = b_ + x * (IsDot ? tiles.b.column : vector_bytes);
      const bool is_part = IsDot ? Kind == Step::tail : Kind == Step::careful && x + 1 == Vectors;
      b[x] = in_register(is_part ? Sums(part.read(from)) : load<Sums>(from));
    }
    if (Kind == Step::careful && copy_ != nullptr) {
      UNROLLED for (int x = 0; x < Vectors; ++x) store(copy_ + x * vector_bytes, b[x]);
      copy_ += Vectors * vector_bytes;
    }
    if constexpr (prefetches) {
      __builtin_prefetch(ahead_, 0, 2);
      if (Vectors * vector_bytes > line_bytes) __builtin_prefetch(ahead_ + line_bytes, 0, 2);
      ahead_ += tiles.ahead.step;
    }
    UNROLLED for (int y = 0; y < Rows; ++y) {
      Sums a;
      if constexpr (Kind == Step::tail) {
        a = Sums(part.read(rows_[y] + at_));
        if (!IsDot) a = broadcast(a[0]);
      } else {
        a = IsDot ? load<Sums>(rows_[y] + at_) : broadcast(load<Sum>(rows_[y] + at_));
      }
      if (Vectors > 1) a = in_register(a);
      Sums(&sums)[Vectors] = sums_[turn % chains][y];
      UNROLLED for (int x = 0; x < Vectors; ++x) {
        sums[x] = multiply_add<IsEmulated>(sums[x], a, b[x]);
      }
    }
    at_ += IsDot ? vector_bytes : tiles.a_step;
    b_ += IsDot ? vector_bytes : tiles.b.step;
  }

  INLINED void write(const Output& out, long row, long column, Part last) {
    UNROLLED for (int chain = 1; chain < chains; ++chain) {
      UNROLLED for (int y = 0; y < Rows; ++y) {
        UNROLLED for (int x = 0; x < Vectors; ++x) sums_[0][y][x] += sums_[chain][y][x];
      }
    }
    if constexpr (IsDot) {
      Sums totals[Rows][1];
      UNROLLED for (int y = 0; y < Rows; ++y) totals[y][0] = totals_of(sums_[0][y]);
      write_tile(totals, out, row, column, last);
    } else {
      write_tile(sums_[0], out, row, column, last);
    }
  }

  Sums sums_[chains][Rows][Vectors];
  const Byte* rows_[Rows];
  long at_;
  const Byte* b_;
  const Byte* ahead_;
  Byte* copy_;
};
