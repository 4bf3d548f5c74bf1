#include "plan/arguments.hpp"

#include "core/format.hpp"

namespace burnish {
namespace {

using Kind = ParameterType::Kind;

bool fits(ArgumentSpec::Kind argument, Kind parameter) {
  if (argument == ArgumentSpec::Kind::buffer) return parameter == Kind::pointer;
  if (argument == ArgumentSpec::Kind::local_memory) return parameter == Kind::local_pointer;
  return parameter == Kind::number || parameter == Kind::boolean;
}

std::string_view needs_of(Kind parameter) {
  switch (parameter) {
    case Kind::pointer: return "a pointer, which needs a buffer's name";
    case Kind::local_pointer: return "a __local pointer, which needs { local = BYTES }";
    case Kind::unsupported: return "of a type that recipes cannot pass: use pointers and numbers";
    default: return "a number, which needs an expression";
  }
}

// Bytes may view anything, and integers may hold packed narrow elements or a half's bits.
bool may_point_to(ElementType pointee, ElementType buffer) {
  if (pointee == buffer || size_of(pointee) == 1) return true;
  if (is_float(pointee)) return false;
  return size_of(buffer) < 4 || (!is_float(buffer) && size_of(pointee) == size_of(buffer));
}

}  // namespace

void require_matching_kinds(const StageSpec& stage, const Entry& entry) {
  if (stage.arguments.size() != entry.signature.size()) {
    throw InputError(stage.where, formatted("'{}' is given {}, but its entry takes {}", stage.name,
                                            counted(stage.arguments.size(), "argument"),
                                            entry.signature.size()));
  }
  for (std::size_t at = 0; at < stage.arguments.size(); ++at) {
    if (!fits(stage.arguments[at].kind, entry.signature[at].kind)) {
      stage.arguments[at].expression.fail(formatted("argument {} of '{}' is {}", at + 1, stage.name,
                                                    needs_of(entry.signature[at].kind)));
    }
  }
}

void require_matching_element(const ArgumentSpec& argument, const ParameterType& parameter,
                              ElementType buffer_type) {
  if (parameter.element && !may_point_to(*parameter.element, buffer_type)) {
    argument.expression.fail(formatted("the buffer holds {}, but the entry's argument points to {}",
                                       name_of(buffer_type), name_of(*parameter.element)));
  }
}

Scalar convert_argument(const ArgumentSpec& argument, const ParameterType& parameter,
                        const Expression::Bindings& bindings) {
  const Scalar scalar = argument.expression.scalar(
      bindings, parameter.element.value_or(ElementType::u8), "the entry's argument");
  if (parameter.kind == Kind::boolean && scalar.bits > 1) {
    argument.expression.fail(
        formatted("the entry's argument is bool, which cannot hold {}", scalar.bits));
  }
  return scalar;
}

}  // namespace burnish
