// Small changes to a source, of the kinds that people make by mistake.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

namespace burnish::probe {

struct Slip {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string replacement{};
  std::string kind{};  // No two at one offset share it.

  std::string applied_to(std::string source) const {
    return source.replace(offset, length, replacement);
  }
};

// The words that occur just once in all the sources. A function so named is never called.
std::set<std::string> lone_words(std::span<const std::string> sources);

// In the source's order. The bodies of the `unused` functions are left alone.
std::vector<Slip> slips_in(std::string_view source, const std::set<std::string>& unused);

}  // namespace burnish::probe
