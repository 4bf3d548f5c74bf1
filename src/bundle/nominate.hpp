// Which of the tuned configurations are worth measuring at every shape.
#pragma once

#include <deque>

#include "bundle/vet.hpp"

namespace burnish::bundle {

// Untuned shapes beside a tuned one. They keep a bundle from holding only what needs round sizes.
struct Neighbours {
  std::optional<Site> next{};   // Each size one step larger.
  std::optional<Site> least{};  // Each as small as it may be.
};

class Nominator {
 public:
  // Borrows both.
  Nominator(std::span<const Site> tuned, Vetter& vetter) : tuned_(tuned), vetter_(&vetter) {}

  // For each tuned site, the fastest that has not failed there: for many launches, for one, for
  // each of its neighbours, and of each kernel with stated rates. Call it again after a failure.
  void nominate();

  std::deque<Nominee>& nominees() { return nominees_; }
  const Neighbours& neighbours_of(std::size_t site) const { return neighbours_.at(site); }

 private:
  Nominee* find(const Configuration& configuration, std::size_t site);
  bool is_novel(const Configuration& configuration, std::size_t site) const;
  Nominee* first_of(std::span<const Finisher> ranking, std::size_t site, const Site* neighbour);
  void nominate_for_neighbour(std::size_t site, const Site& neighbour);

  std::span<const Site> tuned_;
  Vetter* vetter_;
  std::deque<Nominee> nominees_;
  std::map<std::size_t, Neighbours> neighbours_;
};

}  // namespace burnish::bundle
