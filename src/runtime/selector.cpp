#include "runtime/selector.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "plan/resolve.hpp"
#include "runtime/fitness.hpp"
#include "runtime/shape.hpp"

namespace burnish::runtime {
namespace {

std::vector<std::string> dimension_names(const BundledRecipe& recipe) {
  std::vector<std::string> names(recipe.dimensions.size());
  std::ranges::transform(recipe.dimensions, names.begin(), &NamedDefault::name);
  return names;
}

// What cannot be evaluated does not hold.
bool holds(const Tape::Run& run, std::size_t condition) {
  try {
    return run.holds(condition);
  } catch (const InputError&) {
    return false;
  }
}

// A stated alignment counts here if the choices decide it. A launch checks it in any case.
std::size_t most_alignment(const BundledEntry& entry, const Scope& scope) {
  std::size_t most = 1;
  for (const BufferSpec& buffer : entry.program.buffers) {
    if (buffer.access == Access::scratch || buffer.fixed) continue;
    const auto is_known = [&](const std::string& name) { return scope.find(name) != nullptr; };
    const bool is_stated = buffer.align && std::ranges::all_of(buffer.align->names(), is_known);
    most = std::max(most, is_stated ? buffer.align->integer(scope) : entry.alignment);
  }
  return most;
}

}  // namespace

const char* name_of(Match match) {
  constexpr std::array names{"exact", "predicted", "fallback"};
  return names.at(static_cast<std::size_t>(match));
}

const char* Rating::why_matched() const {
  if (match == Match::exact) return "this shape was measured on this device";
  if (!offer->why_fallback.empty()) return offer->why_fallback.c_str();
  if (match == Match::fallback) return "a better candidate could not be launched";
  if (is_extrapolated) return "extrapolated: a size is beyond all that were measured";
  return offer->entry->cost ? "by the cost model, corrected from nearby measured shapes"
                            : "from nearby measured shapes";
}

[[gnu::cold]] std::string Rating::why_excluded() const {
  constexpr std::size_t most_listed = 6;
  switch (exclusion) {
    case Exclusion::none: return "";
    case Exclusion::device: return *offer->incompatibility;
    case Exclusion::pin: return "another is pinned";
    case Exclusion::alignment:
      return formatted("it needs buffers aligned to {} bytes", offer->alignment);
    case Exclusion::constraint: return formatted("it needs {}", broken_constraint->text());
    case Exclusion::unchecked: break;
  }
  std::vector<std::string> texts;
  texts.reserve(offer->entry->checked_for.size());
  for (const Expression& condition : offer->entry->checked_for) texts.push_back(condition.text());
  if (texts.size() > most_listed) {
    texts[most_listed] = formatted("and {} more", texts.size() - most_listed);
    texts.resize(most_listed + 1);
  }
  return formatted("it is offered only for {}", joined(texts, "; "));
}

struct Selector::Situation {
  const Query& query;
  const Tape::Run& run;
  const Place& place;
  std::vector<double> nearness{};
  std::optional<std::size_t> measured{};  // The shape's position among the target's.
};

[[gnu::cold]] Selector::Selector(const BundledRecipe& recipe, DeviceInfo device,
                                 std::span<const std::int64_t> choices)
    : recipe_(&recipe),
      device_(std::move(device)),
      constants_(nullptr, device_values(device_)),
      tape_(dimension_names(recipe)) {
  for (const auto& [name, value] : values_of(recipe, choices)) constants_.set(name, value);
  for (const Expression& requirement : recipe.requirements) {
    requirements_.push_back(tape_.add(requirement, constants_));
  }
  std::multimap<Distance, const BundledTarget*> by_distance;
  for (const BundledTarget& target : recipe.targets) {
    if (target.device.id.backend != device_.id.backend) continue;
    by_distance.emplace(distance_to(target, device_), &target);
  }
  // Times from two devices say nothing about each other, so each device has a tier of its own.
  // So has each set of instructions, or a shape measured only with the lesser would get that.
  std::vector<const decltype(by_distance)::value_type*> tiers;
  for (const auto& each : by_distance) {
    const auto is_it = [&](const auto* other) {
      return other->first == each.first &&
             is_same_device(other->second->device, each.second->device);
    };
    if (std::ranges::none_of(tiers, is_it)) tiers.push_back(&each);
    add_target(*each.second, std::ranges::find_if(tiers, is_it) - tiers.begin());
  }
}

[[gnu::cold]] Offer Selector::offer_of(const BundledEntry& entry, const BundledTarget& target,
                                       const Scope& scope) const {
  const DeviceInfo& made_on = target.device;
  Offer offer{.target = &target,
              .entry = &entry,
              .name = entry.name(),
              .incompatibility = why_incompatible(entry, made_on, device_),
              .rates = rates_on(entry, made_on, device_),
              .clock_hz = static_cast<double>(made_on.clock_hz),
              .alignment = most_alignment(entry, scope)};
  if (is_same_device(made_on, device_)) return offer;
  if (device_.clock_hz > 0) offer.clock_hz = static_cast<double>(device_.clock_hz);
  offer.why_fallback =
      formatted("it was measured on {} with {}, and this is {} with {}", made_on.name,
                counted(made_on.cores, "core"), device_.name, device_.cores);
  const std::optional<Rates> stated = stated_rates_on(entry, device_);
  if (stated && made_on.name != device_.name) {
    offer.rates = *stated;
    offer.has_stated_rates = true;
    offer.why_fallback =
        formatted("by the unmeasured rates that the recipe states for {}", device_.name);
  }
  return offer;
}

[[gnu::cold]] void Selector::add_target(const BundledTarget& target, std::size_t tier) {
  std::vector<Place> places;
  places.reserve(target.shapes.size());
  for (const MeasuredShape& each : target.shapes) places.push_back(place_of(*recipe_, each.shape));
  Group& group = groups_.emplace_back(Group{.target = &target, .atlas = {places, target.scales}});

  for (const BundledEntry& entry : target.entries) {
    const Scope& scope = parameters_.emplace_back(&constants_, entry.program.parameters);
    Lane& lane = group.lanes.emplace_back(Lane{.offer = offer_of(entry, target, scope)});
    lane.offer.tier = tier;
    ++lane_count_;
    if (lane.offer.incompatibility) continue;
    for (const Expression& each : entry.checked_for) {
      lane.checked_for.push_back(tape_.add(each, scope));
    }
    for (const Expression& each : entry.constraints) {
      lane.constraints.push_back(tape_.add(each, scope));
    }
    for (const auto& [member, amount] : work_terms(entry.cost, target.bytes)) {
      lane.work.emplace_back(member, tape_.add(amount, scope));
    }
  }
}

void Selector::screen(const Lane& lane, const Situation& situation, Rating& rating) const {
  using enum Rating::Exclusion;
  const Offer& offer = lane.offer;
  const Query& query = situation.query;
  const auto is_met = [&](std::size_t condition) { return holds(situation.run, condition); };
  if (offer.incompatibility) {
    rating.exclusion = Rating::Exclusion::device;
  } else if (std::ranges::none_of(lane.checked_for, is_met)) {
    rating.exclusion = unchecked;
  } else if (const auto broken = std::ranges::find_if_not(lane.constraints, is_met);
             broken != lane.constraints.end()) {
    rating.exclusion = constraint;
    rating.broken_constraint = &tape_.expression(*broken);
  } else if (query.alignment != 0 && query.alignment < offer.alignment) {
    rating.exclusion = alignment;
  } else if (!offer.answers_to(query.pin)) {
    rating.exclusion = pin;
  }
}

void Selector::estimate(const Lane& lane, const Situation& situation, Rating& rating) {
  const Offer& offer = lane.offer;
  const BundledEntry& entry = *offer.entry;
  const auto factor_of = [&](const Timing& timing) {
    return timing.correction.factor_at(situation.place, situation.nearness);
  };
  double seconds = offer.has_stated_rates ? 1 : factor_of(entry.launch);
  try {
    for (const auto& [member, amount] : lane.work) {
      rating.work.*member = situation.run.number(amount);
    }
    if (entry.cost) seconds *= cycles_for(rating.work, offer.rates) / offer.clock_hz;
  } catch (const InputError&) {  // It still runs, as a last resort.
    seconds = HUGE_VAL;
  }
  rating.estimated_seconds = std::isnan(seconds) ? HUGE_VAL : seconds;
  if (entry.once) rating.once_seconds = std::fmin(factor_of(*entry.once), HUGE_VAL);

  if (situation.measured) rating.measured_seconds = entry.launch.seconds[*situation.measured];
  if (!offer.why_fallback.empty()) {
    rating.match = Match::fallback;
  } else if (rating.measured_seconds > 0) {
    rating.match = Match::exact;
    if (entry.once) rating.once_seconds = entry.once->seconds[*situation.measured];
  }
}

std::vector<Rating> Selector::rank(const Query& query) const {
  const Tape::Run run(tape_, std::span(query.shape).subspan(recipe_->choices.size()));
  for (const std::size_t requirement : requirements_) {
    if (holds(run, requirement)) continue;
    throw InputError(formatted("{} needs {}, and the shape is {}", recipe_->id,
                               tape_.expression(requirement).text(),
                               format_assignments(values_of(*recipe_, query.shape))));
  }

  const Place place = place_of(*recipe_, query.shape);
  std::vector<Rating> ranking;
  ranking.reserve(lane_count_);
  for (const auto& [target, atlas, lanes] : groups_) {
    Situation situation{
        .query = query, .run = run, .place = place, .nearness = atlas.nearness(place)};
    for (std::size_t at = 0; at < target->shapes.size(); ++at) {
      const Shape& shape = target->shapes[at].shape;
      if (std::ranges::mismatch(shape, query.shape).in1 == shape.end()) situation.measured = at;
    }
    for (const Lane& lane : lanes) {
      Rating& rating = ranking.emplace_back(
          Rating{.offer = &lane.offer, .is_extrapolated = !atlas.surrounds(place)});
      screen(lane, situation, rating);
      if (rating.is_usable() || rating.exclusion == Rating::Exclusion::pin ||
          rating.exclusion == Rating::Exclusion::alignment) {
        estimate(lane, situation, rating);
      }
    }
  }

  const double once_share = query.launches > 0 ? 1 / static_cast<double>(query.launches) : 0;
  std::ranges::stable_sort(ranking, {}, [&](const Rating& rating) {
    const bool is_exact = rating.match == Match::exact;
    const double launch = is_exact ? rating.measured_seconds : rating.estimated_seconds;
    return std::tuple(rating.exclusion, rating.offer->tier, !is_exact,
                      once_share > 0 ? launch + once_share * rating.once_seconds : launch);
  });
  return ranking;
}

void Selector::require_usable(std::span<const Rating> ranking, const Query& query) const {
  constexpr std::size_t most_reasons = 4;
  if (!ranking.empty() && ranking.front().is_usable()) return;
  if (ranking.empty()) {
    throw NoEntry(formatted("{} has no entry for {} in this bundle", recipe_->id,
                            burnish::name_of(device_.id.backend)));
  }
  std::vector<std::string> names;
  std::vector<std::string> reasons;
  for (const Rating& rating : ranking) {
    const Offer& offer = *rating.offer;
    if (std::ranges::count(names, offer.name) == 0) names.push_back(offer.name);
    if (!offer.answers_to(query.pin)) continue;
    const std::string reason = rating.why_excluded();
    if (reasons.size() < most_reasons && std::ranges::count(reasons, reason) == 0) {
      reasons.push_back(reason);
    }
  }
  if (reasons.empty()) throw NoEntry(unknown_name("candidate", query.pin, names));
  throw NoEntry(formatted("no entry of {} serves {} on {}: {}", recipe_->id,
                          format_assignments(values_of(*recipe_, query.shape)), device_.name,
                          joined(reasons, "; or ")));
}

}  // namespace burnish::runtime
