// Moves parts of rows between the caller's buffers, of either type, and floats.
#pragma once

#include "../problem.h"
#include "prefetch.hpp"

constexpr int longest_side = 256;  // Of a filter.

// Some rows of some columns of an output plane.
struct Region {
  int plane, x, y, width, height;
};

// What a launch reads and writes.
struct Images : Problem {
  void* out;
  const void* image;
  float fill;
  bool is_streamed = false;  // Whether floats are written past the caches.

  // Where a row starts, in elements, or -1 for a row of the border's constant.
  [[nodiscard]] long image_row(int plane, int y) const {
    const int row = index_within(y, image_height, border);
    return row < 0 ? -1 : plane * image_plane + row * image_pitch;
  }
  [[nodiscard]] long out_row(int plane, int y) const { return plane * out_plane + y * out_pitch; }

  [[nodiscard]] Upcoming pixels_from(int plane, int y, int x) const {
    return Upcoming::in(image, image_pitch, reads_bytes).from(y, plane * image_plane + x);
  }
  [[nodiscard]] Upcoming outputs_from(const Region& region) const {
    return Upcoming::in(out, out_pitch, writes_bytes)
        .from(0, out_row(region.plane, region.y) + region.x);
  }
  // Those within the image that a region's windows hold.
  [[nodiscard]] UpcomingArea pixels_under(const Region& region) const {
    const int x = greater(region.x - left, 0);
    const int y = greater(region.y - top, 0);
    return {pixels_from(region.plane, y, x),
            lesser(region.x + region.width + filter_width - 1 - left, image_width) - x,
            lesser(region.y + region.height + filter_height - 1 - top, image_height) - y};
  }
};

template <class To, class From>
[[gnu::noinline]] void convert_few(To* to, const From* from, int count) {
#ifdef __AVX512F__
  if constexpr (sizeof(To) == sizeof(From)) {
    const auto wanted = __mmask16((1U << count) - 1);
    return _mm512_mask_storeu_ps(to, wanted, _mm512_maskz_loadu_ps(wanted, from));
  }
#endif
  for (int x = 0; x < count; ++x) {
    To converted[lanes];
    store(converted, broadcast(from[x]));
    to[x] = converted[0];
  }
}

template <class To, class From>
INLINED void convert(To* to, const From* from, int count) {
  if (count < lanes) return convert_few(to, from, count);
  for (int x = 0; x < count - lanes; x += lanes) store(to + x, load(from + x));
  store(to + count - lanes, load(from + count - lanes));  // It may overlap the one before.
}

// Writes `count` outputs, from the element `offset` on.
inline void write_outputs(const Images& images, long offset, const float* from, int count) {
  if (images.writes_bytes != 0) {
    return convert(static_cast<Byte*>(images.out) + offset, from, count);
  }
  float* to = static_cast<float*>(images.out) + offset;
  if (!images.is_streamed || count < 4 * line_floats) return convert(to, from, count);
  const int start = floats_before_line(to);
  const int end = count - (count - start) % line_floats;
  convert(to, from, start);
  for (int x = start; x < end; x += lanes) stream(to + x, load(from + x));
  convert(to + end, from + end, count - end);
}

// Reads the columns that a run of outputs needs, borders included, from any row.
class RowReader {
 public:
  void aim(const Images& images, int first_output, int outputs) {
    images_ = &images;
    first_ = first_output - images.left;
    count_ = outputs + images.filter_width - 1;
    before_ = greater(-first_, 0);
    inside_ = lesser(first_ + count_, images.image_width) - first_ - before_;
    for (int index = 0; index < count_ - inside_; ++index) {
      outside_[index] = index_within(first_ + place_of(index), images.image_width, images.border);
    }
  }

  [[nodiscard]] int count() const { return count_; }

  // `row` is as `image_row` gives it.
  void read(float* to, long row) const {
    if (row < 0) {
      const float fill = images_->fill;
      for (int x = 0; x < count_; ++x) to[x] = fill;
    } else if (images_->reads_bytes != 0) {
      read_from(to, static_cast<const Byte*>(images_->image) + row);
    } else {
      read_from(to, static_cast<const float*>(images_->image) + row);
    }
  }

  // The row where it lies, if it needs no conversion and no border. Otherwise null.
  [[nodiscard]] const float* in_place(long row) const {
    if (row < 0 || images_->reads_bytes != 0 || inside_ < count_) return nullptr;
    return static_cast<const float*>(images_->image) + row + first_;
  }

 private:
  [[nodiscard]] int place_of(int outside) const {
    return outside < before_ ? outside : outside + inside_;
  }

  template <class Pixel>
  INLINED void read_from(float* to, const Pixel* row) const {
    const float fill = images_->fill;
    convert(to + before_, row + first_ + before_, inside_);
    for (int index = 0; index < count_ - inside_; ++index) {
      to[place_of(index)] = outside_[index] < 0 ? fill : row[outside_[index]];
    }
  }

  const Images* images_;
  int first_, count_;
  int before_, inside_;        // How many columns are left of the image, and in it.
  int outside_[longest_side];  // What each of those that are not in it stands for.
};
