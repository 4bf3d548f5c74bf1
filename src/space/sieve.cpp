#include "space/sieve.hpp"

#include <map>

namespace burnish {

Sieve::Sieve(std::span<const Axis* const> axes, std::span<const Expression> constraints,
             const Scope& scope)
    : constraints_(constraints.begin(), constraints.end()) {
  std::map<std::string, Source> by_name;
  for (std::size_t column = 0; column < axes.size(); ++column) {
    by_name[axes[column]->name] = {
        .column = column, .values = std::make_shared<std::vector<Value>>(axes[column]->values)};
  }
  for (const Expression& constraint : constraints) {
    std::vector<Source>& sources = sources_.emplace_back();
    for (const std::string& name : constraint.names()) {
      Source& source = by_name[name];
      if (!source.values) {
        source.values = std::make_shared<std::vector<Value>>(1, *scope.find(name));
      }
      sources.push_back(source);
    }
  }
}

void Sieve::pin(std::size_t column, std::uint32_t position) {
  for (std::vector<Source>& sources : sources_) {
    for (Source& source : sources) {
      if (source.column != column || source.values->size() == 1) continue;
      source.values = std::make_shared<std::vector<Value>>(1, (*source.values)[position]);
    }
  }
}

std::optional<std::size_t> Sieve::objection_to(const Positions& row) const {
  std::exception_ptr error;
  Expression::Bindings bindings;
  for (std::size_t index = 0; index < constraints_.size(); ++index) {
    bindings.clear();
    for (const auto& [column, values] : sources_[index]) {
      bindings.push_back(&(*values)[values->size() == 1 ? 0 : row[column]]);
    }
    try {
      if (!constraints_[index].evaluate(bindings).truthy()) return index;
    } catch (const InputError&) {
      if (!error) error = std::current_exception();
    }
  }
  if (error) std::rethrow_exception(error);
  return std::nullopt;
}

}  // namespace burnish
