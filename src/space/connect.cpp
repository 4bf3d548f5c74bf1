#include "space/connect.hpp"

#include <algorithm>
#include <optional>

namespace burnish {
namespace {

// A diagram stays narrow if few constraints are open at once. So each component grows by finishing
// the open constraint that has the fewest combinations left. It takes that one's axes in the order
// written, in which a sum or a product grows term by term.
class Connector {
 public:
  Connector(std::span<const Axis> axes, std::span<const Expression> constraints)
      : axes_(axes), waiting_for_(constraints.size()), is_open_(constraints.size()) {
    components_.emplace_back();
    for (std::size_t index = 0; index < constraints.size(); ++index) {
      for (const std::string& name : constraints[index].names()) {
        const auto axis = std::ranges::find(axes, name, &Axis::name);
        if (axis != axes.end() && axis->values.size() > 1) {
          waiting_for_[index].push_back(axis - axes.begin());
        }
      }
      if (waiting_for_[index].empty()) components_.front().constraints.push_back(index);
    }
  }

  std::vector<Members> run() {
    for (std::size_t first = 0; first < axes_.size(); ++first) {
      if (is_placed_[first] || axes_[first].values.size() == 1) continue;
      components_.emplace_back();
      for (std::size_t index = 0; index < waiting_for_.size(); ++index) {
        is_open_[index] = std::ranges::count(waiting_for_[index], first) > 0;
      }
      if (!cheapest_open()) place(first);
      while (const auto constraint = cheapest_open()) {
        while (!waiting_for_[*constraint].empty()) place(waiting_for_[*constraint].front());
      }
      std::ranges::sort(components_.back().constraints);
    }
    return std::move(components_);
  }

 private:
  void place(std::size_t axis) {
    is_placed_[axis] = true;
    components_.back().axes.push_back(axis);
    for (std::size_t index = 0; index < waiting_for_.size(); ++index) {
      if (std::erase(waiting_for_[index], axis) == 0) continue;
      is_open_[index] = !waiting_for_[index].empty();
      if (!is_open_[index]) components_.back().constraints.push_back(index);
    }
  }

  std::optional<std::size_t> cheapest_open() const {
    std::optional<std::size_t> cheapest;
    Exact least = 0;
    for (std::size_t index = 0; index < waiting_for_.size(); ++index) {
      if (!is_open_[index]) continue;
      Exact cost = 1;
      for (const std::size_t axis : waiting_for_[index]) {
        cost *= static_cast<Exact>(axes_[axis].values.size());
      }
      if (cheapest && cost >= least) continue;
      cheapest = index;
      least = cost;
    }
    return cheapest;
  }

  std::span<const Axis> axes_;
  std::vector<std::vector<std::size_t>> waiting_for_;  // Each constraint's axes not yet placed.
  std::vector<bool> is_open_;
  std::vector<bool> is_placed_ = std::vector<bool>(axes_.size());
  std::vector<Members> components_;
};

}  // namespace

std::vector<Members> find_components(std::span<const Axis> axes,
                                     std::span<const Expression> constraints) {
  return Connector(axes, constraints).run();
}

}  // namespace burnish
