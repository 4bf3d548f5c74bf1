// The names that an expression can see, and their values.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/value.hpp"

namespace burnish {

class Scope {
 public:
  Scope() = default;
  // `outer` must outlive this scope, whose names hide its own.
  explicit Scope(const Scope* outer, std::span<const NamedValue> values = {}) : outer_(outer) {
    for (const auto& [name, value] : values) set(name, value);
  }

  // The reference stays valid, so a loop can assign through it.
  Value& set(const std::string& name, Value value) { return values_[name] = std::move(value); }

  const Value* find(std::string_view name) const {
    const auto found = values_.find(name);
    if (found != values_.end()) return &found->second;
    return outer_ == nullptr ? nullptr : outer_->find(name);
  }

  std::vector<NamedValue> entries() const {  // Outermost first.
    std::vector<NamedValue> all = outer_ == nullptr ? std::vector<NamedValue>() : outer_->entries();
    for (const auto& [name, value] : values_) all.push_back({.name = name, .value = value});
    return all;
  }

 private:
  const Scope* outer_ = nullptr;
  std::map<std::string, Value, std::less<>> values_;
};

}  // namespace burnish
