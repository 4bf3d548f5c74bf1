// Finds the configuration of one kernel to try next, looking at only a few hundred of them.
#pragma once

#include <functional>

#include "search/model/surrogate.hpp"

namespace burnish {

struct Prospect {
  Positions positions{};
  float promise = 0;
};

class Scout {
 public:
  using IsTaken = std::function<bool(const Positions&)>;
  Scout(const Space& space, std::size_t kernel, const SearchOptions& options, IsTaken is_taken,
        Random& random);

  // The first few trials need no model: they are spread out, over earlier runs' fastest if any.
  bool is_opening(std::size_t taken) const;
  // Both give nothing if all that they look at is taken.
  std::optional<Positions> open(std::span<const Positions> taken);
  // The evidence comes fastest first. `draws` is how many to look at by chance.
  std::optional<Prospect> search(const Evidence& evidence, std::size_t draws);

 private:
  void consider(Positions positions);
  void consider_neighbours(const Positions& centre);
  void appraise();

  const KernelSpace* space_;
  IsTaken is_taken_;
  Random* random_;
  Surrogate surrogate_;
  std::unordered_set<std::uint64_t> considered_;
  std::vector<Positions> unappraised_;
  std::vector<Prospect> prospects_;  // Most promising first. The leaders are kept for next time.
};

}  // namespace burnish
