#include "recipe/sweep.hpp"

#include "core/format.hpp"

namespace burnish {

std::vector<std::vector<Assignment>> combinations_of(std::span<const Sweep> sweeps,
                                                     std::size_t most, std::string_view noun) {
  std::vector<std::vector<Assignment>> all(1);
  for (const auto& [name, values] : sweeps) {
    if (all.size() * values.size() > most) {
      throw InputError(formatted("that makes more than {}", counted(most, noun)));
    }
    std::vector<std::vector<Assignment>> longer;
    for (const std::vector<Assignment>& start : all) {
      for (const std::string& value : values) {
        longer.emplace_back(start).push_back({.name = name, .text = value});
      }
    }
    all = std::move(longer);
  }
  return all;
}

}  // namespace burnish
