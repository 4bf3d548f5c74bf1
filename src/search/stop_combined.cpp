#include <algorithm>

#include "core/format.hpp"
#include "search/stop.hpp"

namespace burnish {
namespace {

enum class Needs : std::uint8_t { any, all };

class Combined final : public StopCondition {
 public:
  Combined(Needs needs, std::vector<Stop> parts) : needs_(needs), parts_(std::move(parts)) {}

  void initialize(std::uint64_t space_size) override {
    for (const Stop& part : parts_) part->initialize(space_size);
  }
  void update(const Trial& trial) override {
    for (const Stop& part : parts_) part->update(trial);
  }

  bool is_fulfilled() const override {
    return needs_ == Needs::any ? std::ranges::any_of(parts_, &StopCondition::is_fulfilled)
                                : std::ranges::all_of(parts_, &StopCondition::is_fulfilled);
  }

  std::string status() const override {
    return joined(texts(&StopCondition::status), needs_ == Needs::any ? " or " : " and ");
  }

  std::string name() const override {
    const auto met = std::ranges::find_if(parts_, &StopCondition::is_fulfilled);
    if (needs_ == Needs::any && met != parts_.end()) return (*met)->name();
    return joined(texts(&StopCondition::name), "+");
  }

  std::optional<std::uint64_t> trials_left() const override {
    return bound(&StopCondition::trials_left);
  }
  std::optional<Seconds> time_left() const override { return bound(&StopCondition::time_left); }

 private:
  std::vector<std::string> texts(std::string (StopCondition::*text)() const) const {
    std::vector<std::string> all;
    all.reserve(parts_.size());
    for (const Stop& part : parts_) all.push_back((*part.*text)());
    std::erase(all, "");
    return all;
  }

  // For `any` the nearest bound holds. For `all` the farthest does, if every part has one.
  template <class Amount>
  std::optional<Amount> bound(std::optional<Amount> (StopCondition::*left)() const) const {
    std::optional<Amount> result;
    for (const Stop& part : parts_) {
      const std::optional<Amount> amount = (*part.*left)();
      if (!amount && needs_ == Needs::all) return std::nullopt;
      if (amount && (!result || (*amount < *result) == (needs_ == Needs::any))) result = amount;
    }
    return result;
  }

  Needs needs_;
  std::vector<Stop> parts_;
};

}  // namespace

Stop stop_when_any(std::vector<Stop> conditions) {
  return std::make_unique<Combined>(Needs::any, std::move(conditions));
}

Stop stop_when_all(std::vector<Stop> conditions) {
  return std::make_unique<Combined>(Needs::all, std::move(conditions));
}

}  // namespace burnish
