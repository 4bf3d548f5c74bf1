// Keeps the rows of pixels that a band of outputs needs, while it moves down a region.
#pragma once

#include "rows.hpp"
#include "tiles.hpp"

// Hands out a thread's part of the scratch buffer. The recipe says how large that must be.
class Arena {
 public:
  explicit Arena(float* start) : next_(start) {}

  // An odd number of lines, so that rows fall in different sets of the cache.
  static int pitch_for(int width) { return (ceil_div(width, line_floats) | 1) * line_floats; }

  float* take(int rows, int width) {
    float* taken = next_;
    next_ += rows * pitch_for(width);
    return taken;
  }

  // The weights as a correlation takes them.
  const float* in_order(const float* weights, int count, int is_flipped) {
    if (is_flipped == 0) return weights;
    float* ordered = take(1, count);
    for (int i = 0; i < count; ++i) ordered[i] = weight_at(weights, count, i, is_flipped);
    return ordered;
  }

 private:
  float* next_;
};

// The latest rows, oldest first, and room for those that are not read where they lie.
class Ring {
 public:
  void reserve(Arena& arena, int depth, int width) {
    room_ = arena.take(depth, width);
    pitch_ = Arena::pitch_for(width);
    depth_ = depth;
    slot_ = end_ = 0;
  }

  // The oldest row's room.
  float* recycle() {
    slot_ = slot_ + 1 < depth_ ? slot_ + 1 : 0;
    return room_ + slot_ * pitch_;
  }

  void push(const float* row) {
    rows_[end_] = rows_[end_ + depth_] = row;  // Twice, so that the latest are always in one run.
    end_ = end_ + 1 < depth_ ? end_ + 1 : 0;
  }

  [[nodiscard]] const float* const* rows() const { return rows_ + end_; }

 private:
  float* room_;
  int pitch_, depth_, slot_, end_;
  const float* rows_[2 * (longest_side + 2 * band_rows)];  // A depth is rounded up to whole bands.
};

// A region's pixels. The ends that hold a border are apart, so that the rest is read in place.
class Source {
 public:
  Source(const Images& images, const Region& region, int depth, bool is_prefetched, Arena& arena)
      : images_(images),
        is_prefetched_(is_prefetched),
        plane_(region.plane),
        x_(region.x - images.left),
        y_(region.y - images.top) {
    last_y_ = y_ + region.height + images.filter_height - 2;
    // How many outputs at each end have a border in their windows.
    const int left = -x_;
    const int right = region.width + images.filter_width - 1 - left - images.image_width;
    const int start = round_up(greater(left, 0), line_floats);
    const int end = region.width - round_up(greater(right, 0), line_floats);
    const auto add_part = [&](int from, int to) {
      if (from == to) return;
      Part& part = parts_[part_count_++];
      part.x = from;
      part.width = to - from;
      part.reader.aim(images, region.x + from, part.width);
      part.ring.reserve(arena, depth, greater(part.width, lanes) + images.filter_width - 1);
    };
    if (images.reads_bytes != 0 || end - start < least_in_place) {
      add_part(0, region.width);
    } else {
      add_part(0, start);
      add_part(start, end);
      add_part(end, region.width);
    }
  }

  // Takes in the next rows. Those that no output of the region needs repeat the last that one does.
  void advance(int rows) {
    for (const int end = y_ + rows; y_ < end; ++y_) {
      const long row = images_.image_row(plane_, lesser(y_, last_y_));
      for (int index = 0; index < part_count_; ++index) {
        Part& part = parts_[index];
        const float* pixels = part.width < lanes ? nullptr : part.reader.in_place(row);
        if (pixels == nullptr) {
          float* room = part.ring.recycle();
          part.reader.read(room, row);
          pixels = room;
        }
        part.ring.push(pixels);
      }
    }
  }

  // Filters the latest rows into a band whose rows have room for a vector at least.
  void filter_into(float* const* band, const Filter& filter, bool is_streamed) const {
    const Upcoming upcoming = is_prefetched_ ? images_.pixels_from(plane_, y_, x_) : Upcoming{};
    for (int index = 0; index < part_count_; ++index) {
      const Part& part = parts_[index];
      float* to[band_rows];
      for (int y = 0; y < band_rows; ++y) to[y] = band[y] + part.x;
      filter_band(
          {part.ring.rows(), to, greater(part.width, lanes), is_streamed, upcoming.from(0, part.x)},
          filter);
    }
  }

 private:
  // Fewer columns are quicker to copy than to cut.
  static constexpr int least_in_place = 8 * lanes;

  struct Part {
    int x, width;
    RowReader reader;
    Ring ring;
  };

  const Images& images_;
  bool is_prefetched_;
  int plane_, x_, y_, last_y_;
  int part_count_ = 0;
  Part parts_[3];
};
