// Checks nominees as they would ship, and notes in each where it may be offered.
#pragma once

#include "bundle/nominee.hpp"
#include "probe/testbed.hpp"

namespace burnish::bundle {

class Vetter {
 public:
  // Borrows the workshop and the sites. With `trusts_default`, that stands in for a reference.
  Vetter(Workshop& workshop, std::span<const Site> tuned, std::optional<Seconds> timeout,
         bool trusts_default);

  // So that the winners compile side by side, and not each as it is screened.
  void start_compiling_winners();
  // A few small ragged shapes, which catch most of what is wrong for little.
  void screen(Nominee& nominee);
  // All the ragged shapes, some long ones and the tuned sites, at the least alignment and with
  // other numbers of cores.
  void vet(std::span<Nominee* const> nominees,
           const std::function<void(const std::string&)>& on_progress);

 private:
  enum class Depth : std::uint8_t { quick, full };

  void try_ragged_shapes(Nominee& nominee, Depth depth);
  void try_longer_shapes(Nominee& nominee, const std::string& dimension);
  void try_tuned_site(std::size_t site, std::span<Nominee* const> nominees);
  bool is_general(const Nominee& nominee) const;  // Offered for shapes that were not tuned.
  // That of `problem`, which has the home site's sizes.
  void adopt_scale(std::size_t home, const Problem& problem);

  probe::Lab lab_;
  std::span<const Site> tuned_;
  std::map<std::size_t, probe::Lab::Noise> rounding_noise_;  // By site.
};

}  // namespace burnish::bundle
