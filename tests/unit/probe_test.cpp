#include <gtest/gtest.h>

#include <algorithm>

#include "core/random.hpp"
#include "probe/slips.hpp"
#include "probe/strict.hpp"
#include "probe/telling_sizes.hpp"

namespace burnish::probe {
namespace {

std::vector<std::string> mutants_of(const std::string& source) {
  std::vector<std::string> mutants;
  for (const Slip& slip : slips_in(source, {})) mutants.push_back(slip.applied_to(source));
  return mutants;
}

bool gives(const std::string& source, const std::string& mutant) {
  return std::ranges::count(mutants_of(source), mutant) == 1;
}

TEST(Slips, CoverBoundsOperatorsBarriersAndTerms) {
  EXPECT_TRUE(gives("if (i < n) f();", "if (i <= n) f();"));
  EXPECT_TRUE(gives("if (i < n) f();", "if (i + 1 < n) f();"));
  EXPECT_TRUE(gives("x = a + b[i - j] * f<T>(c, d) - e;", "x = a  - e;"));
  EXPECT_TRUE(gives("x = 1e-5f;", "x = (1e-5f + 1);"));
  EXPECT_TRUE(gives("a; __syncthreads(); b;", "a; (void)0; b;"));
  EXPECT_TRUE(gives("#pragma omp atomic\n++x;", "\n++x;"));
  EXPECT_TRUE(gives("#define F(a) a + b\nc;", "#define F(a) a \nc;"));
}

TEST(Slips, LeaveAloneWhatIsNoArithmetic) {
  for (const char* source :
       {"// a + b\n/* 1 < 2 */ f(\"3 + 4\", '5');", "#include <a-b>\n#if N > 1\n#endif",
        "std::vector<std::array<T, N>> v;", "void f(float* a, const T &b, T *c);",
        "x = -y; p->q++; return *p;", "static_assert(N > 1);"}) {
    EXPECT_EQ(mutants_of(source), std::vector<std::string>()) << source;
  }
}

TEST(Slips, LieWithinAnySource) {
  const std::vector<std::string> pieces{
      "a",  "1",        "<",        ">",  "(",  ")",  "[", "]",       "{", "}", "+",        "-",
      "\n", "#define ", "#pragma ", "\"", "/*", "\\", " ", "barrier", ";", "R", "__local ", "a[1]"};
  Random random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string source;
    for (std::uint64_t left = random.below(16); left > 0; --left) {
      source += pieces[random.below(pieces.size())];
    }
    ASSERT_GE(with_checked_indices(source).size(), source.size());
    std::size_t last = 0;
    for (const Slip& slip : slips_in(source, lone_words({&source, 1}))) {
      ASSERT_GE(slip.offset, std::exchange(last, slip.offset)) << source;
      ASSERT_LE(slip.length, source.size() - slip.offset) << source;
      ASSERT_NE(slip.applied_to(source), source);
    }
  }
}

TEST(StrictBuild, ChecksWholeElementsOfArraysInScope) {
  EXPECT_EQ(with_checked_indices("{ __shared__ int a[2][3], b[4]; a[i][b[j]] = 0; } a[1][2];"),
            "{ __shared__ int a[2][3], b[4]; burnish_within(a, (a[i][burnish_within(b, (b[j]))])) "
            "= 0; } a[1][2];");
  for (const char* source :
       {"extern __shared__ float s[]; s[9];", "void f(__local float* t) { t[1]; }",
        "__local int a[2][3]; f(a[1], &a[2][0], x.a[1][1]); { int a[1][1]; }",
        "int local; local[0]; local[1];"}) {
    EXPECT_EQ(with_checked_indices(source), source);
  }
}

TEST(TellingSizes, AreDistinctAndAllowed) {
  Random random(2);
  const auto draw = [&](std::int64_t limit) {
    return 1 + static_cast<std::int64_t>(random.below(limit));
  };
  for (int round = 0; round < 300; ++round) {
    const std::int64_t multiple = draw(2) == 1 ? 1 : draw(40);
    const std::int64_t base = multiple * draw(500);
    const AllowedSizes allowed{.least = draw(base), .most = base + draw(100), .multiple = multiple};
    const std::vector<std::int64_t> sizes =
        telling_sizes({.base = base, .allowed = allowed, .grid_tiles = {draw(300)}});
    EXPECT_EQ(std::set(sizes.begin(), sizes.end()).size(), sizes.size());
    EXPECT_EQ(std::ranges::min(sizes), (allowed.least + multiple - 1) / multiple * multiple);
    for (const std::int64_t size : sizes) {
      ASSERT_TRUE(size <= allowed.most && size % multiple == 0) << size;
    }
  }
}

TEST(TellingSizes, FindTheTileOfAGrid) {
  for (const std::int64_t tile : {1, 7, 96, 65536}) {
    EXPECT_EQ(last_before_growth([&](std::int64_t size) { return (size + tile - 1) / tile; },
                                 largest_tile),
              tile);
  }
  EXPECT_EQ(last_before_growth([](std::int64_t) { return 132; }, largest_tile), std::nullopt);
}

}  // namespace
}  // namespace burnish::probe
