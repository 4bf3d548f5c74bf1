// 128-bit digests, for cache keys and checksums.
#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace burnish {

struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  std::string hex() const;
  auto operator<=>(const Digest&) const = default;
};

Digest digest_of(std::string_view bytes);

// Digests a sequence of fields. Lengths are part of it, so ("ab", "c") differs from ("a", "bc").
class Hasher {
 public:
  template <class... Fields>
  Hasher& add(const Fields&... fields) {
    (add_field(fields), ...);
    return *this;
  }
  Digest digest() const { return digest_of(bytes_); }

 private:
  template <class Number>
    requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
  void add_field(Number number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  void add_field(std::string_view text) {
    add_field(text.size());
    bytes_.append(text);
  }
  void add_field(Digest digest) { add(digest.high, digest.low); }
  template <class Item>
  void add_field(const std::vector<Item>& items) {
    add_field(items.size());
    for (const Item& item : items) add_field(item);
  }

  std::string bytes_;
};

}  // namespace burnish
