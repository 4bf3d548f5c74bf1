// tests/command/test_space.py compares random expressions with Python itself.
#include "expr/expression.hpp"

#include "support.hpp"

namespace burnish {
namespace {

std::string value_of(const std::string& text) {
  Scope scope;
  scope.set("n", Value(std::int64_t{10}));
  return Expression(text, {.file = "test", .line = 3}).evaluate(scope).repr();
}

TEST(Expression, FollowsPython) {
  for (const auto& [text, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"-7 // 2", "-4"},
           {"-7 % 3", "2"},
           {"7 / 2", "3.5"},
           {"-2**2", "-4"},
           {"2**-1", "0.5"},
           {"2**3**2", "512"},
           {"1 < 5 < 3", "False"},
           {"0 or 'a'", "'a'"},
           {"n == 10 or 1 // 0", "True"},
           {"round(2.5)", "2"},
           {"1_000 + 0x10 + 1e1", "1026.0"},
           {"[1, 2] + list(range(8, 2, -3))", "[1, 2, 8, 5]"},
           {"[a * n for a in range(4) if a % 2 for n in (a, n)]", "[1, 10, 9, 30]"},
           {"sum(2**k for k in range(4))", "15"},
           {"(1,)[-1]", "1"},
           {"3 not in [1, 2]", "True"},
           {"[ceil_div(n, 4), round_up(n, 4), round_down(n, 4)]", "[3, 12, 8]"},
           {R"('it\'s')", R"('it\'s')"}}) {
    EXPECT_EQ(value_of(text), expected) << text;
  }
}

TEST(Expression, SaysWhatIsWrongAndWhere) {
  for (const auto& [text, words] : std::initializer_list<std::pair<std::string, const char*>>{
           {"m + 1", "test:3: in \"m + 1\": unknown name 'm'; did you mean 'n'?"},
           {"ceildiv(1, 2)", "did you mean 'ceil_div'?"},
           {"1 // (n - 10)", "division by zero (with n=10)"},
           {"2**63", "overflow"},
           {"1 << 200", "overflow"},
           {"9223372036854775808", "overflow"},
           {"(-9223372036854775807 - 1) // -1", "overflow"},
           {"n && 1", "write 'and'"},
           {"(1 + 2", "expected ')'"},
           {"'a' < 1", "expected a string"},
           {"range(10**12)", "at most 1000000 items"},
           {"[0] * 10**12", "at most 1000000 items"},
           {"[0 for a in range(10**6) for b in range(10**6) if 0]", "steps"},
           {std::string(65, '(') + "1" + std::string(65, ')'), "at most 64 deep"},
           {std::string(4000, '-') + "1", "at most 64 deep"},
           {std::string(9000, '1'), "at most 8192 bytes"}}) {
    EXPECT_TRUE(throws_saying([source = text] { value_of(source); }, words)) << text;
  }
}

TEST(TextTemplate, RendersExpressionsInBraces) {
  EXPECT_EQ(TextTemplate("-O{1 + 2} {{x}} {1 < 2}{'a'}", {}).render(Scope()), "-O3 {x} 1a");
  EXPECT_TRUE(throws_saying([] { TextTemplate("-O{", {}).render(Scope()); }, "no '}'"));
}

}  // namespace
}  // namespace burnish
