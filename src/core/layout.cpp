#include "core/layout.hpp"

#include <algorithm>
#include <numeric>

#include "core/format.hpp"

namespace burnish {
namespace {

std::vector<std::size_t> axes_by_stride(const Layout& layout) {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] > 1) axes.push_back(axis);
  }
  std::ranges::sort(axes, {}, [&](std::size_t axis) { return layout.strides[axis]; });
  return axes;
}

std::string format_list(const std::vector<std::size_t>& numbers) {
  std::vector<std::string> parts;
  parts.reserve(numbers.size());
  for (const std::size_t number : numbers) parts.push_back(std::to_string(number));
  return formatted("[{}]", joined(parts));
}

}  // namespace

Layout Layout::row_major(std::vector<std::size_t> shape) {
  std::vector<std::size_t> strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::size_t{1},
                      std::multiplies<>());
  return {.shape = std::move(shape), .strides = std::move(strides)};
}

std::size_t Layout::count() const {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
}

std::size_t Layout::extent() const { return offset_of(count() - 1) + 1; }

bool Layout::may_overlap() const {
  std::size_t covered = 1;
  for (const std::size_t axis : axes_by_stride(*this)) {
    if (strides[axis] < covered) return true;
    covered += (shape[axis] - 1) * strides[axis];
  }
  return false;
}

std::size_t Layout::offset_of(std::size_t row_major_index) const {
  std::size_t offset = 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    offset += row_major_index % shape[axis] * strides[axis];
    row_major_index /= shape[axis];
  }
  return offset;
}

std::string Layout::format_position(std::size_t offset) const {
  std::vector<std::size_t> position(shape.size());
  std::vector<std::size_t> axes = axes_by_stride(*this);
  std::ranges::reverse(axes);
  for (const std::size_t axis : axes) {
    if (strides[axis] == 0) break;
    position[axis] = offset / strides[axis];
    offset %= strides[axis];
  }
  return format_list(position);
}

std::string Layout::format_shape() const { return format_list(shape); }

Layout Layout::in_memory_order() const {
  Layout sorted;
  for (const std::size_t axis : axes_by_stride(*this)) {
    sorted.shape.insert(sorted.shape.begin(), shape[axis]);
    sorted.strides.insert(sorted.strides.begin(), strides[axis]);
  }
  return sorted;
}

void Layout::for_each_rows(const std::function<void(const Rows&)>& visit) const {
  Rows rows{.length = 1};
  std::size_t axis = shape.size();
  while (axis > 0 && (strides[axis - 1] == rows.length || shape[axis - 1] == 1)) {
    rows.length *= shape[--axis];
  }
  if (axis > 0) {
    rows.rows = shape[axis - 1];
    rows.pitch = strides[axis - 1];
  }
  for (std::size_t index = 0, end = count(); index < end; index += rows.length * rows.rows) {
    rows.offset = offset_of(index);
    visit(rows);
  }
}

void Layout::for_each_run(const std::function<void(std::size_t, std::size_t)>& visit) const {
  for_each_rows([&](const Rows& rows) {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      visit(rows.offset + row * rows.pitch, rows.length);
    }
  });
}

}  // namespace burnish
