// The operators that were used last. The GIL guards it, and there is no lock that a fork could
// leave held: a call takes its operator out, so a thread that wants the same one prepares another.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace burnish::python {

struct CacheLimits {
  std::size_t operators = 32;
  std::size_t bytes = SIZE_MAX;  // That they own. A few are kept however large they are.
};

template <class Operator>
class OperatorCache {
  // Plain data, so that searching and reordering many is quick.
  struct Entry {
    std::uint64_t hash;
    std::size_t bytes;
    Operator* owned;
  };

 public:
  // Puts its operator back as the latest.
  class Lease {
   public:
    Lease(OperatorCache& cache, Entry leased) : cache_(cache), leased_(leased) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { cache_.put(leased_); }

    Operator* operator->() const { return leased_.owned; }

   private:
    OperatorCache& cache_;
    Entry leased_;
  };

  explicit OperatorCache(CacheLimits limits = {}) : limits_(limits) {
    idle_.reserve(limits.operators + 1);
  }
  OperatorCache(const OperatorCache&) = delete;
  OperatorCache& operator=(const OperatorCache&) = delete;
  ~OperatorCache() {
    while (!idle_.empty()) drop_oldest();
  }

  // Only operators that were made for the same `hash` are tested.
  template <class Test, class Make>
  Lease lease(std::uint64_t hash, const Test& suits, const Make& make) {
    for (auto each = idle_.end(); each != idle_.begin();) {
      --each;
      if (each->hash == hash && suits(*each->owned)) return {*this, take(each)};
    }
    std::unique_ptr<Operator> made = make();
    const std::size_t bytes = made->owned_bytes();
    return {*this, {.hash = hash, .bytes = bytes, .owned = made.release()}};
  }

  const Operator* latest() const { return idle_.empty() ? nullptr : idle_.back().owned; }
  std::size_t owned_bytes() const { return bytes_; }

 private:
  static constexpr std::size_t always_kept = 4;

  Entry take(auto position) {
    const Entry entry = *position;
    idle_.erase(position);
    bytes_ -= entry.bytes;
    return entry;
  }

  // Releasing an operator may let other threads in, so it has left the cache by then.
  void drop_oldest() { delete take(idle_.begin()).owned; }

  void put(Entry used) {
    idle_.push_back(used);
    bytes_ += used.bytes;
    while (idle_.size() > limits_.operators ||
           (idle_.size() > always_kept && bytes_ > limits_.bytes)) {
      drop_oldest();
    }
  }

  CacheLimits limits_;
  std::vector<Entry> idle_;
  std::size_t bytes_ = 0;
};

}  // namespace burnish::python
