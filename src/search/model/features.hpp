// What the model sees of a configuration. It draws on what kernels have in common, and never on a
// parameter's name.
#pragma once

#include "search/model/gaussian_process.hpp"
#include "search/model/settings.hpp"
#include "space/kernel_space.hpp"

namespace burnish {

class Features {
 public:
  // The space must hold more than one configuration.
  Features(const KernelSpace& space, const ModelSettings& settings);

  const FeatureLayout& layout() const { return layout_; }
  void append_row(const Positions& positions, std::vector<float>& rows) const;

  // About the number of sizes in it that could be powers of two, and are not.
  float oddness(const Positions& positions) const;

 private:
  // A number for each value of one axis.
  struct Table {
    std::size_t axis = 0;
    std::vector<float> entries{};

    float at(const Positions& positions) const { return entries[positions[axis]]; }
  };
  struct Identity {
    std::size_t axis = 0;
    std::size_t width = 0;
    bool is_one_hot = true;
  };
  struct Product {
    std::size_t first = 0;  // In `logs_`.
    std::size_t second = 0;
    float scale = 1;
    float centre = 0;
  };

  void add_measures(std::size_t axis, std::span<const Value> values, float base);
  void add_measure(Table table, float log_weight);
  void add_products();
  void centre_on(const KernelSpace& space);
  float value_of(const Product& product, const Positions& positions) const;

  FeatureLayout layout_;
  std::vector<Table> measures_;       // Where a value lies among the others, and how round it is.
  std::vector<Identity> identities_;  // Which value it is, for effects that follow no order.
  std::vector<Table> logs_;
  std::vector<Product> products_;  // Threads in a block, pixels in a tile.
  std::vector<Table> oddness_;
};

}  // namespace burnish
