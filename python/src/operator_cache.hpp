// The operators that were used last. The GIL guards it, and there is no lock that a fork could
// leave held: a call takes its operator out, so a thread that wants the same one prepares another.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

namespace burnish::python {

template <class Operator>
class OperatorCache {
 public:
  using Owned = std::unique_ptr<Operator>;

  // Puts its operator back as the latest.
  class Lease {
   public:
    Lease(OperatorCache& cache, Owned leased) : cache_(cache), leased_(std::move(leased)) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { cache_.put(std::move(leased_)); }

    Operator* operator->() const { return leased_.get(); }

   private:
    OperatorCache& cache_;
    Owned leased_;
  };

  OperatorCache() { idle_.reserve(capacity); }
  OperatorCache(const OperatorCache&) = delete;
  OperatorCache& operator=(const OperatorCache&) = delete;

  template <class Test, class Make>
  Lease lease(const Test& suits, const Make& make) {
    for (auto each = idle_.end(); each != idle_.begin();) {
      if (!suits(**--each)) continue;
      Owned found = std::move(*each);
      idle_.erase(each);
      return {*this, std::move(found)};
    }
    return {*this, make()};
  }

  const Operator* latest() const { return idle_.empty() ? nullptr : idle_.back().get(); }

 private:
  static constexpr std::size_t capacity = 32;

  void put(Owned used) {
    Owned oldest;  // It goes last, since that may let other threads in.
    if (idle_.size() == capacity) {
      oldest = std::move(idle_.front());
      idle_.erase(idle_.begin());
    }
    idle_.push_back(std::move(used));
  }

  std::vector<Owned> idle_;
};

}  // namespace burnish::python
