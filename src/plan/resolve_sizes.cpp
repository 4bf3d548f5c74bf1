#include <algorithm>
#include <bit>

#include "core/format.hpp"
#include "plan/resolve.hpp"

namespace burnish {
namespace {

constexpr Exact max_buffer_bytes = 0x1p56L;  // Leaves room to add and round sizes.

std::vector<std::size_t> sizes_of(const std::vector<Expression>& expressions, const Scope& scope,
                                  std::int64_t least, const BufferSpec& buffer) {
  std::vector<std::size_t> sizes;
  for (const Expression& expression : expressions) {
    const std::int64_t size = expression.integer(scope);
    if (size < least) {
      const std::string cause =
          formatted("a size of buffer '{}' must be at least {}, not {}", buffer.name, least, size);
      if (buffer.access == Access::scratch) throw DeviceError(cause);
      expression.fail(cause);
    }
    sizes.push_back(static_cast<std::size_t>(size));
  }
  return sizes;
}

Layout resolve_layout(const BufferSpec& buffer, ElementType type, const Scope& scope) {
  Layout layout = Layout::row_major(sizes_of(buffer.shape, scope, 1, buffer));
  if (!buffer.strides.empty()) layout.strides = sizes_of(buffer.strides, scope, 0, buffer);
  Exact count = 1;
  Exact extent = 1;
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    count *= static_cast<Exact>(layout.shape[axis]);
    extent += static_cast<Exact>(layout.shape[axis] - 1) * static_cast<Exact>(layout.strides[axis]);
  }
  if (std::max(count, extent) * static_cast<Exact>(size_of(type)) > max_buffer_bytes) {
    throw InputError(buffer.where, formatted("the size of buffer '{}' overflows: its shape is {}",
                                             buffer.name, layout.format_shape()));
  }
  if (buffer.access != Access::read && layout.may_overlap()) {
    throw InputError(buffer.where,
                     formatted("the strides of '{}' make its elements overlap", buffer.name));
  }
  return layout;
}

Dim3 resolve_sides(const std::vector<Expression>& sides, const Scope& scope, const Dim3& limits,
                   std::string_view what) {
  Dim3 result{1, 1, 1};
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    result.at(axis) = sides[axis].integer(scope);
    if (result[axis] < 1 || result[axis] > limits[axis]) {
      throw DeviceError(formatted("a side of the {} is out of range: {} is {}, and must be 1 to {}",
                                  what, "xyz"[axis], result[axis], limits[axis]));
    }
  }
  return result;
}

}  // namespace

std::optional<PlannedBuffer> resolve_buffer(const BufferSpec& buffer, const Scope& scope) {
  if (buffer.when && !buffer.when->holds(scope)) return std::nullopt;
  const std::string type_name = buffer.type.evaluate(scope).text();
  const auto type = find_element_type(type_name);
  if (!type) buffer.type.fail(unknown_name("type", type_name, element_type_names()));

  PlannedBuffer planned{.name = buffer.name,
                        .type = *type,
                        .layout = resolve_layout(buffer, *type, scope),
                        .access = buffer.access,
                        .is_fixed = buffer.fixed};
  if (buffer.align) {
    planned.alignment = static_cast<std::size_t>(buffer.align->integer(scope));
    if (!std::has_single_bit(planned.alignment) || planned.alignment < size_of(*type) ||
        planned.alignment > allocation_alignment) {
      buffer.align->fail(formatted("align must be a power of two from {} to {} bytes",
                                   size_of(*type), allocation_alignment));
    }
  }
  return planned;
}

Geometry resolve_geometry(const StageSpec& stage, const Scope& scope, const DeviceInfo& device) {
  Geometry geometry{
      .grid = resolve_sides(stage.grid, scope, device.max_grid, "grid"),
      .block = resolve_sides(stage.block, scope, device.max_block, "block"),
      .cluster = resolve_sides(stage.cluster, scope, device.max_grid, "cluster"),
      .dimensions = static_cast<int>(std::max({stage.grid.size(), stage.block.size(), 1UL})),
      .shared_bytes = stage.shared_memory ? stage.shared_memory->integer(scope) : 0,
      .threads =
          stage.threads ? std::min(stage.threads->integer(scope), device.cores) : device.cores};
  const std::int64_t threads = geometry.block[0] * geometry.block[1] * geometry.block[2];
  if (threads > device.max_threads) {
    throw DeviceError(formatted("too many threads a block: {}, where the device allows {}", threads,
                                device.max_threads));
  }
  if (geometry.shared_bytes < 0 || geometry.shared_bytes > device.shared_bytes) {
    throw DeviceError(formatted("too much shared memory: {} bytes, where the device has {}",
                                geometry.shared_bytes, device.shared_bytes));
  }
  if (geometry.threads < 1) throw DeviceError(formatted("too few threads: {}", geometry.threads));
  return geometry;
}

}  // namespace burnish
