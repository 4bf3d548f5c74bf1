#include "space/neighbours.hpp"

#include <algorithm>
#include <numeric>

namespace burnish {
namespace {

std::vector<std::uint32_t> positions_to_try(std::uint32_t from, std::uint32_t count,
                                            Random& random) {
  constexpr std::uint32_t most = 32;
  std::vector<std::uint32_t> positions;
  if (count <= most) {
    positions.resize(count);
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }
  // Short steps and long, so that a search can both cross the list and settle in it.
  for (std::uint32_t reach = 1; reach < count; reach *= 2) {
    const auto step = static_cast<std::uint32_t>(reach + random.below(reach));
    if (step <= from) positions.push_back(from - step);
    if (from + step < count) positions.push_back(from + step);
  }
  while (positions.size() < most) positions.push_back(random.below(count));
  return positions;
}

}  // namespace

std::vector<Positions> neighbours_of(const Positions& centre, const KernelSpace& space,
                                     Random& random) {
  std::vector<Positions> neighbours;
  for (std::size_t axis = 0; axis < centre.size(); ++axis) {
    const auto count = static_cast<std::uint32_t>(space.axes()[axis].values.size());
    for (const std::uint32_t position : positions_to_try(centre[axis], count, random)) {
      if (position == centre[axis]) continue;
      Positions wanted = centre;
      wanted[axis] = position;
      std::optional<Positions> valid = space.snap(std::move(wanted));
      if (valid && (*valid)[axis] == position) neighbours.push_back(std::move(*valid));
    }
  }
  std::ranges::sort(neighbours);
  neighbours.erase(std::ranges::unique(neighbours).begin(), neighbours.end());
  return neighbours;
}

}  // namespace burnish
