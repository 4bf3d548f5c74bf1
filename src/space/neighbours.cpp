#include "space/neighbours.hpp"

#include <algorithm>
#include <numeric>

namespace burnish {
namespace {

constexpr std::uint32_t most = 32;  // Values of one parameter to try.

std::vector<std::uint32_t> positions_to_try(std::uint32_t from, std::uint32_t count,
                                            Random& random) {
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

std::optional<Positions> neighbour_with_new_value(const Positions& centre,
                                                  std::span<const Positions> taken,
                                                  const KernelSpace& space, Random& random) {
  constexpr int attempts = 20;
  for (std::size_t axis = 0; axis < centre.size(); ++axis) {
    std::vector<bool> is_taken(space.axes()[axis].values.size());
    for (const Positions& positions : taken) is_taken[positions[axis]] = true;
    if (std::ranges::count(is_taken, false) > most / 2) continue;
    for (auto position = static_cast<std::uint32_t>(is_taken.size()); position-- > 0;) {
      for (int attempt = 0; attempt < attempts && !is_taken[position]; ++attempt) {
        Positions wanted = attempt == 0 ? centre : space.sample(random);
        wanted[axis] = position;
        std::optional<Positions> valid = space.snap(std::move(wanted));
        if (valid && (*valid)[axis] == position) return valid;
      }
    }
  }
  return std::nullopt;
}

}  // namespace burnish
