#include "plan/program.hpp"

#include "core/format.hpp"

namespace burnish {
namespace {

void add_all(Hasher& hasher, const std::vector<Expression>& expressions) {
  hasher.add(expressions.size());
  for (const Expression& expression : expressions) hasher.add(expression.text());
}

}  // namespace

std::string label_of(const std::string& kernel, std::span<const NamedValue> parameters) {
  return std::string(trimmed(formatted("{} {}", kernel, format_assignments(parameters))));
}

std::vector<std::string> StageSpec::buffers() const {
  std::vector<std::string> names;
  for (const ArgumentSpec& argument : arguments) {
    if (argument.kind == ArgumentSpec::Kind::buffer) names.push_back(argument.buffer());
  }
  for (const auto& [symbol, buffer] : symbols) names.push_back(buffer);
  return names;
}

void add_to(Hasher& hasher, const std::optional<Expression>& expression) {
  hasher.add(expression ? expression->text() : "");
}

void add_to(Hasher& hasher, const BufferSpec& buffer) {
  hasher.add(buffer.name, buffer.type.text(), buffer.access, buffer.fixed);
  add_all(hasher, buffer.shape);
  add_all(hasher, buffer.strides);
  add_to(hasher, buffer.when);
  add_to(hasher, buffer.clear);
  add_to(hasher, buffer.align);
}

void add_to(Hasher& hasher, const StageSpec& stage) {
  hasher.add(stage.once, stage.arguments.size(), stage.symbols.size());
  for (const ArgumentSpec& argument : stage.arguments) {
    hasher.add(argument.kind, argument.expression.text());
  }
  for (const auto& [symbol, buffer] : stage.symbols) hasher.add(symbol, buffer);
  add_all(hasher, stage.grid);
  add_all(hasher, stage.block);
  add_all(hasher, stage.cluster);
  add_to(hasher, stage.shared_memory);
  add_to(hasher, stage.threads);
  add_to(hasher, stage.when);
}

void add_to(Hasher& hasher, const Clock& clock) {
  hasher.add(clock.steps.text(), clock.dt.text(), clock.swaps.size());
  for (const auto& [first, second] : clock.swaps) hasher.add(first, second);
}

}  // namespace burnish
