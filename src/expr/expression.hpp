// A parsed expression that knows where the user wrote it. Cheap to copy.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "expr/scope.hpp"

namespace burnish {

struct Syntax;
using Predicate = std::function<bool(std::span<const Value>)>;

// Every failure is an InputError that gives the place and the text.
class Expression {
 public:
  Expression() : Expression(Value(), {}) {}
  Expression(std::string_view text, Location where);
  Expression(const Value& constant, Location where);
  // The caller's own test of those names' values. It cannot be written down or sent anywhere.
  Expression(std::vector<std::string> names, Predicate callback, Location where);
  bool is_callback() const;

  const std::string& text() const;
  const Location& where() const;
  const Syntax& syntax() const;
  std::span<const std::string> names() const;
  bool mentions(std::string_view name) const;
  void require_known(std::span<const std::string> known_names) const;

  Value evaluate(const Scope& scope) const { return evaluate(bind(scope)); }
  std::int64_t integer(const Scope& scope) const;
  Exact number(const Scope& scope) const { return number(bind(scope)); }
  bool holds(const Scope& scope) const { return evaluate(scope).truthy(); }
  // The value as one element of `type`, for `target`: "argument 2", say.
  Scalar scalar(const Scope& scope, ElementType type, std::string_view target) const {
    return scalar(bind(scope), type, target);
  }

  // For loops: look the names up once, then assign to them in the scope and evaluate.
  using Bindings = std::vector<const Value*>;
  Bindings bind(const Scope& scope) const;
  // These allocate only for lists, for strings, and to fail.
  Value evaluate(const Bindings& bindings) const;
  Exact number(const Bindings& bindings) const;
  Scalar scalar(const Bindings& bindings, ElementType type, std::string_view target) const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Parsed;
  [[noreturn]] void fail(std::string_view cause, const Bindings& bindings) const;

  std::shared_ptr<const Parsed> parsed_;
};

// Text with expressions in braces, such as "-O{OPT}". A doubled brace stands for itself.
class TextTemplate {
 public:
  TextTemplate() = default;
  TextTemplate(std::string_view text, const Location& where);

  std::span<const Expression> expressions() const { return expressions_; }
  std::span<Expression> expressions() { return expressions_; }
  std::string render(const Scope& scope) const;

 private:
  std::vector<std::string> pieces_{""};  // Before, between and after the expressions.
  std::vector<Expression> expressions_;
};

// A value as C spells it: a boolean is 1 or 0, and a string is its bare text.
std::string c_spelling(const Value& value);

}  // namespace burnish
