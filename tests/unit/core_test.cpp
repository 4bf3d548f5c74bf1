#include <cmath>
#include <set>

#include "core/element_type.hpp"
#include "core/layout.hpp"
#include "support.hpp"

namespace burnish {
namespace {

TEST(Elements, EveryShortFloatSurvivesARoundTrip) {
  for (const ElementType type : {ElementType::f16, ElementType::bf16}) {
    for (std::uint64_t bits = 0; bits <= 0xffff; ++bits) {
      const Scalar scalar{.type = type, .bits = bits};
      if (!std::isnan(decode(scalar))) {
        ASSERT_EQ(encode(type, decode(scalar)), scalar) << bits;
      }
    }
  }
}

TEST(Elements, ShortFloatsRoundToNearestEven) {
  const auto rounded = [](ElementType type, double number) {
    return decode(encode(type, number).value());
  };
  EXPECT_EQ(rounded(ElementType::f16, 2049), 2048);
  EXPECT_EQ(rounded(ElementType::f16, 2051), 2052);
  EXPECT_EQ(rounded(ElementType::f16, 65519), 65504);
  EXPECT_EQ(rounded(ElementType::f16, 0x1.8p-24), 0x1p-23);
  EXPECT_EQ(rounded(ElementType::bf16, 257), 256);
  EXPECT_EQ(encode(ElementType::f16, 1).value().bits, 0x3c00U);
  EXPECT_EQ(encode(ElementType::bf16, -2).value().bits, 0xc000U);
  EXPECT_FALSE(encode(ElementType::f16, 65520));
}

TEST(Elements, IntegersHoldOnlyWhatFitsExactly) {
  EXPECT_EQ(encode(ElementType::i8, -128).value().bits, 0x80U);
  EXPECT_EQ(decode(encode(ElementType::u64, 0x1p64L - 1).value()), 0x1p64L - 1);
  EXPECT_FALSE(encode(ElementType::i8, 128));
  EXPECT_FALSE(encode(ElementType::u32, -1));
  EXPECT_FALSE(encode(ElementType::i32, 2.5));
  EXPECT_FALSE(encode(ElementType::i64, NAN));
}

TEST(Layout, RunsVisitEveryElementInOrder) {
  for_each_seed(300, [](Random& random) {
    Layout layout;
    for (std::uint64_t axis = random.below(5); axis > 0; --axis) {
      layout.shape.push_back(1 + random.below(4));
      layout.strides.push_back(random.below(3) == 0 ? 1 : random.below(20));
    }
    std::vector<std::size_t> visited;
    layout.for_each_run([&](std::size_t offset, std::size_t length) {
      for (std::size_t at = 0; at < length; ++at) visited.push_back(offset + at);
    });
    ASSERT_EQ(visited.size(), layout.count());
    for (std::size_t index = 0; index < visited.size(); ++index) {
      ASSERT_EQ(visited[index], layout.offset_of(index));
    }
    const std::set distinct(visited.begin(), visited.end());
    EXPECT_TRUE(distinct.size() == visited.size() || layout.may_overlap());
    EXPECT_TRUE(distinct.size() == layout.extent() || layout.has_gaps());
  });
}

}  // namespace
}  // namespace burnish
