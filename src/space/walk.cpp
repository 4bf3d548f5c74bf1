#include "space/walk.hpp"

namespace burnish {

Walk::Walk(const Space& space, std::optional<std::uint64_t> seed) : space_(&space) {
  if (seed) order_.emplace(static_cast<std::uint64_t>(space.size()), *seed);
}

std::optional<Point> Walk::next() {
  if (static_cast<Exact>(visited_) == space_->size()) return std::nullopt;
  const std::uint64_t position = visited_++;
  auto index = order_ ? order_->at(position) : position;
  std::size_t kernel = 0;
  for (; static_cast<Exact>(index) >= space_->parts()[kernel].size(); ++kernel) {
    index -= static_cast<std::uint64_t>(space_->parts()[kernel].size());
  }
  return Point{.kernel = kernel, .positions = space_->parts()[kernel].numbered(index)};
}

}  // namespace burnish
