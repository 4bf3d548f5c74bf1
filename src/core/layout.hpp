// Where an array's elements lie in memory. Shapes, strides and offsets count elements.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace burnish {

// `rows` runs of `length` adjacent elements, `pitch` apart.
struct Rows {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::size_t rows = 1;
  std::size_t pitch = 0;
};

struct Layout {
  std::vector<std::size_t> shape;
  std::vector<std::size_t> strides;

  static Layout row_major(std::vector<std::size_t> shape);

  std::size_t count() const;
  std::size_t extent() const;  // From the first element to the last, with the gaps between rows.
  bool may_overlap() const;
  bool has_gaps() const { return may_overlap() ? extent() > 1 : extent() > count(); }

  std::size_t offset_of(std::size_t row_major_index) const;
  std::string format_position(std::size_t offset) const;  // "[3, 17]"
  std::string format_shape() const;

  // The same elements with the axes sorted by stride, which makes the longest runs.
  Layout in_memory_order() const;

  // Both visit every element once, in row-major order.
  void for_each_rows(const std::function<void(const Rows&)>& visit) const;
  void for_each_run(const std::function<void(std::size_t offset, std::size_t length)>& visit) const;

  bool operator==(const Layout&) const = default;
};

}  // namespace burnish
