// Says where rows are, to fetch them while there is arithmetic to do.
#pragma once

#include "vectors.hpp"

// All zeros stands for none.
struct Upcoming {
  unsigned long start;  // Not a pointer, since it may be past a buffer's end.
  unsigned long pitch, pixel_bytes;

  static Upcoming in(const void* buffer, long pitch, int is_byte) {
    const unsigned long size = is_byte != 0 ? 1 : sizeof(float);
    return {reinterpret_cast<unsigned long>(buffer), pitch * size, size};
  }

  [[nodiscard]] Upcoming from(long y, long x) const {
    return {start + y * pitch + x * pixel_bytes, pitch, pixel_bytes};
  }

  // As far as the second-level cache: the first is busy.
  INLINED void fetch(long bytes_on = 0) const {
    __builtin_prefetch(__builtin_bit_cast(const void*, start + bytes_on), 0, 2);
  }
};

// A rectangle, to fetch a few rows at a time.
struct UpcomingArea {
  Upcoming next;
  int width, rows_left;

  void fetch_rows(int count) {
    const long bytes = long(width * next.pixel_bytes);
    for (; count > 0 && rows_left > 0; --count, --rows_left, next = next.from(1, 0)) {
      for (long at = 0; at < bytes; at += line_bytes) next.fetch(at);
      next.fetch(bytes - 1);
    }
  }
};
