#include "space/walk.hpp"

namespace burnish {

Walk::Walk(const Space& space, std::optional<std::uint64_t> seed)
    : space_(&space),
      is_numbered_(space.is_counted() && space.size() <= 0x1p62),
      random_(seed.value_or(0)) {
  if (seed && is_numbered_) order_.emplace(space.capped_size(), *seed);
}

std::optional<Point> Walk::next() {
  if (!is_numbered_) return draw();
  if (visited_ == space_->capped_size()) return std::nullopt;
  const std::uint64_t position = visited_++;
  std::uint64_t index = order_ ? order_->at(position) : position;
  std::size_t kernel = 0;
  for (; static_cast<Exact>(index) >= space_->parts()[kernel].size(); ++kernel) {
    index -= static_cast<std::uint64_t>(space_->parts()[kernel].size());
  }
  return Point{.kernel = kernel, .positions = space_->parts()[kernel].numbered(index)};
}

// With one point left, this many draws miss it with a chance of 2e-9.
std::optional<Point> Walk::draw() {
  for (std::size_t draws = 0; draws <= 20 * (drawn_.size() + 1); ++draws) {
    Point point = space_->sample(random_);
    if (drawn_.insert(key_of(point)).second) return point;
  }
  return std::nullopt;
}

}  // namespace burnish
