// The micro-kernel: a tile of sums in registers, `Rows` high and `Vectors` wide.
//
// A vector usually holds neighbouring columns of C, and each word of A is broadcast. In a tile of
// dot products it holds neighbours along K for one column, and its lanes are added at the end.
#pragma once

#include "output.hpp"
#include "shuffles.hpp"

constexpr int panel_vectors = lesser(VECTORS, (registers - 1) / (ROWS + 1));
constexpr long panel_width = panel_vectors * lanes;

constexpr bool reads_panels_in_place = element_bytes == word_bytes;

// Where tiles find B. Distances are in bytes.
struct Panels {
  const Byte* start;
  long step;    // Along K.
  long column;  // To the next, where a panel starts or in dot products.

  INLINED void set(const Byte* first, long step_bytes, long column_bytes) {
    start = first;
    step = step_bytes;
    column = column_bytes;
  }
};

// Where tiles find A. Rows are evenly spaced, unless there is a table of them.
struct RowStarts {
  const Byte* first;
  long pitch;
  const Byte* const* table;  // For each tap in turn.
  long rows, taps;
};

// A rectangle of tiles of one size. They are taken row by row.
struct Tiles {
  RowStarts a;
  long a_step;
  long steps, tail_bytes;  // Of each tap. The tail is less than a step.
  Panels b;
  Byte* copy;  // If this is not null, B is packed there as it is read.
  // What to prefetch meanwhile, and how much further on that is for each row of C.
  Panels ahead;
  long ahead_per_row;
  bool is_busy;  // With copying, prefetching or a ragged B.
  long top, bottom, left, right;
  long last_bytes;  // Of the last vector in a tile's row.
  Output out;

  // For f32 rows that are used as they are, with nothing to copy or prefetch.
  INLINED void read_in_place(const Byte* first, long pitch, long step, long depth) {
    a.first = first;
    a.pitch = pitch;
    a.table = nullptr;
    a_step = step;
    steps = depth;
    ahead.start = copy = nullptr;
  }
};

// A brief tile has so few steps that it takes them one by one, with one set of sums.
template <int Rows, int Vectors, bool IsDot, bool IsEmulated, bool IsBrief = false>
class Tile {
 public:
  static void multiply_all(const Tiles& tiles) {
    const Part last(tiles.last_bytes);
    long row = tiles.top;
    do {
      long column = tiles.left;
      const Byte* b = tiles.b.start;
      do {
        if (is_widest && tiles.out.is_far) {
          prefetch_tile<Rows, Vectors>(tiles.out, row + Rows, column);
        }
        Tile tile(b);
        tile.multiply(tiles, row, column, last);
        tile.write(tiles.out, row, column, last);
        b += width * tiles.b.column;
      } while ((column += width) < tiles.right);
    } while ((row += Rows) < tiles.bottom);
  }

  // For brief.hpp. `tiles` starts at this tile's own rows of A and columns of B.
  INLINED static void multiply_one(const Tiles& tiles, const Output& out, long row, long column,
                                   Part last) {
    if (tiles.steps < 1) __builtin_unreachable();
    Tile tile(tiles.b.start);
    tile.take_taps<Step::usual>(tiles, 0, last);
    tile.write(out, row, column, last);
  }

 private:
  static constexpr long width = IsDot ? Vectors : Vectors * lanes;
  // A small tile alternates between sets of sums, since each step waits for the one before.
  static constexpr int chains = IsBrief                           ? 1
                                : Rows * Vectors <= 2             ? 4
                                : Rows * Vectors <= registers / 5 ? 2
                                                                  : 1;
  static constexpr bool is_widest = !IsDot && Vectors == panel_vectors;

  // Only the widest tiles have busy steps, since the others are few.
  enum class Step : char { usual, busy, tail };

  INLINED explicit Tile(const Byte* b) : b_(b) {
    UNROLLED for (auto& sums : sums_) { FOR_EACH_SUM sums[y][x] = Sums{}; }
  }

  INLINED void multiply(const Tiles& tiles, long row, long column, Part last) {
    if (is_widest && tiles.is_busy) [[unlikely]] {
      ahead_ = tiles.ahead.start;
      if (ahead_ != nullptr) {
        ahead_ += (column - tiles.left) * tiles.ahead.column + row * tiles.ahead_per_row;
      }
      copy_ = tiles.copy;
      if (copy_ != nullptr) copy_ += (column - tiles.left) * tiles.steps * word_bytes;
      return take_taps<Step::busy>(tiles, row, last);
    }
    take_taps<Step::usual>(tiles, row, last);
  }

  template <Step Kind>
  INLINED void take_taps(const Tiles& tiles, long row, Part last) {
    constexpr int together = greater(chains, Kind == Step::usual && !IsBrief ? UNROLL : 1);
    const RowStarts& a = tiles.a;
    do {
      if (a.table == nullptr) [[likely]] {
        const Byte* start = a.first + row * a.pitch;
        UNROLLED for (int y = 0; y < Rows; ++y, start += a.pitch) rows_[y] = start;
      } else {
        UNROLLED for (int y = 0; y < Rows; ++y) rows_[y] = a.table[row + y];
      }
      at_ = 0;
      long left = tiles.steps;
      for (; left >= together; left -= together) {
        UNROLLED for (int turn = 0; turn < together; ++turn) take_step<Kind>(tiles, turn, last);
      }
      for (; together > 1 && left > 0; --left) take_step<Kind>(tiles, 0, last);
      if ((IsDot || (word_depth > 1 && Part::splits_words)) && tiles.tail_bytes != 0) {
        take_step<Step::tail>(tiles, chains - 1, Part(tiles.tail_bytes));
      }
    } while (__builtin_expect(a.table != nullptr, 0) && (row += a.rows) < a.rows * a.taps);
  }

  // `part` is what a tail may read of A, or another step of the last vector of a B in place.
  template <Step Kind>
  INLINED void take_step(const Tiles& tiles, int turn, Part part) {
    constexpr bool may_be_ragged =
        reads_panels_in_place && (IsBrief || Vectors < panel_vectors || Kind == Step::busy);
    Sums b[Vectors];
    UNROLLED for (int x = 0; x < Vectors; ++x) {
      const Byte* from = IsDot ? b_ + x * tiles.b.column
                               : b_ + x / panel_vectors * panel_width * tiles.b.column +
                                     x % panel_vectors * vector_bytes;
      const bool is_part = IsDot ? Kind == Step::tail : may_be_ragged && x + 1 == Vectors;
      b[x] = is_part ? Sums(part.read(from)) : load<Sums>(from);
      if (Rows > 1) b[x] = in_register(b[x]);
    }
    if constexpr (Kind == Step::busy) {
      if (reads_panels_in_place && copy_ != nullptr) {
        UNROLLED for (int x = 0; x < Vectors; ++x) store(copy_ + x * vector_bytes, b[x]);
        copy_ += Vectors * vector_bytes;
      }
      if (ahead_ != nullptr) {
        __builtin_prefetch(ahead_, 0, 2);
        if (Vectors * vector_bytes > line_bytes) __builtin_prefetch(ahead_ + line_bytes, 0, 2);
        ahead_ += tiles.ahead.step;
      }
    }
    UNROLLED for (int y = 0; y < Rows; ++y) {
      Sums a;
      if constexpr (Kind == Step::tail) {
        a = Sums(part.read(rows_[y] + at_));
        if (!IsDot) a = Sums(broadcast(VectorOf<Word>(a)[0]));
      } else {
        a = IsDot ? load<Sums>(rows_[y] + at_) : Sums(broadcast(load<Word>(rows_[y] + at_)));
      }
      if (Vectors > 1) a = in_register(a);
      Sums(&sums)[Vectors] = sums_[turn % chains][y];
      UNROLLED for (int x = 0; x < Vectors; ++x) {
        sums[x] = multiply_add<IsEmulated, (Vectors > 1)>(sums[x], a, b[x]);
      }
    }
    at_ += IsDot ? vector_bytes : tiles.a_step;
    b_ += IsDot ? vector_bytes : tiles.b.step;
  }

  INLINED void write(const Output& out, long row, long column, Part last) {
    UNROLLED for (int chain = 1; chain < chains; ++chain) {
      FOR_EACH_SUM sums_[0][y][x] += sums_[chain][y][x];
    }
    if constexpr (IsDot) {
      Sums totals[Rows][1];
      add_lanes(totals, sums_[0]);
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
