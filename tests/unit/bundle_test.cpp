// Choosing entries, fitting their model, and reading what was written.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "bundle/cover.hpp"
#include "bundle/encode.hpp"
#include "bundle/model/fit.hpp"
#include "bundle/model/rates.hpp"
#include "core/format.hpp"
#include "expr/tape.hpp"
#include "plan/resolve.hpp"
#include "runtime/bundle_file.hpp"
#include "runtime/selector.hpp"
#include "runtime/shape.hpp"
#include "support.hpp"

namespace burnish {
namespace {

using namespace runtime;

Expression parsed(std::string_view text) { return {text, {}}; }

std::string random_expression(Random& random, int depth) {
  constexpr std::array leaves{"m", "n",  "TILE", "0",    "1",
                              "7", "-3", "2.5",  "True", "4611686018427387904"};
  constexpr std::array forms{"(A + B)",         "(A - B)",        "(A * B)",        "(A // B)",
                             "(A % B)",         "(A / B)",        "(A ** 2)",       "(-A)",
                             "(not A)",         "(A < B)",        "(A <= B != C)",  "(A == B)",
                             "(A > B)",         "(A >= B)",       "(A and B)",      "(A or B)",
                             "(A if B else C)", "ceil_div(A, B)", "round_up(A, B)", "min(A, B, C)",
                             "max(A, B)",       "abs(A)"};
  if (depth == 0) return leaves.at(random.below(leaves.size()));
  std::string text;
  for (const char each : std::string_view(forms.at(random.below(forms.size())))) {
    const bool is_operand = each >= 'A' && each <= 'C';
    text += is_operand ? random_expression(random, static_cast<int>(random.below(depth)))
                       : std::string(1, each);
  }
  return text;
}

TEST(Tape, GivesWhatTheEvaluatorGives) {
  const auto outcome = [](const std::function<double()>& evaluate) {
    try {
      return formatted("{}", evaluate() + 0.0);
    } catch (const InputError&) {
      return std::string("an error");
    }
  };
  for_each_seed(300, [&](Random& random) {
    Scope constants;
    constants.set("TILE", Value(std::int64_t{16}));
    Tape tape({"m", "n"});
    std::vector<std::size_t> numbers(8);
    for (std::size_t& number : numbers) {
      number = tape.add(parsed(random_expression(random, 4)), constants);
    }
    for (const std::int64_t m : {0L, 1L, 37L, 1L << 40, INT64_MAX}) {
      const std::array inputs{m, static_cast<std::int64_t>(random.below(100))};
      Scope scope(&constants);
      scope.set("m", Value(inputs[0]));
      scope.set("n", Value(inputs[1]));
      const Tape::Run run(tape, inputs);
      for (const std::size_t number : numbers) {
        const Expression& expression = tape.expression(number);
        ASSERT_EQ(outcome([&] { return run.number(number); }),
                  outcome([&] { return static_cast<double>(expression.number(scope)); }))
            << expression.text() << " at " << inputs[0] << ", " << inputs[1];
      }
    }
  });
}

TEST(Cover, ServesEveryNeedAndStopsWhenTheLossIsSmall) {
  for_each_seed(200, [](Random& random) {
    const std::size_t candidates = 1 + random.below(10);
    std::vector<bundle::Need> needs(1 + random.below(12));
    for (bundle::Need& need : needs) {
      need.weight = static_cast<double>(random.below(3));
      while (need.times.size() < candidates) {
        need.times.push_back(random.below(4) == 0 ? 0 : random.between(1, 1.5));
      }
    }
    const std::size_t most = 1 + random.below(candidates);
    const std::vector<std::size_t> chosen = bundle::cover(needs, {candidates - 1}, most);
    EXPECT_EQ(chosen.back(), candidates - 1);
    for (const bundle::Need& need : needs) {
      EXPECT_EQ(std::ranges::any_of(chosen, [&](std::size_t at) { return need.times[at] > 0; }),
                std::ranges::max(need.times) > 0);
    }
    const bundle::Loss loss = bundle::loss_of(needs, bundle::cover(needs, {}, candidates));
    EXPECT_LE(loss.mean, bundle::tolerable_loss.mean);
    EXPECT_LE(loss.worst, bundle::tolerable_loss.worst + 1e-9);
  });
}

TEST(Cover, PrefersOneAllRounderToTwoWinners) {
  const std::vector<bundle::Need> needs{{.times = {1, 2, 1.01}}, {.times = {2, 1, 1.01}}};
  EXPECT_EQ(bundle::cover(needs, {}, 8), std::vector<std::size_t>{2});
}

TEST(CostModel, ScalesUpForWorkThatCannotFillTheDevice) {
  const Rates rates{
      .kernel_macs_cycle = 10, .prepare_bytes_cycle = 2, .merge_bytes_cycle = 4, .units = 8};
  const auto cycles = [&](double parallel_work) {
    return cycles_for(
        {.macs = 1000, .prepare_bytes = 40, .merge_bytes = 120, .parallel_work = parallel_work},
        rates);
  };
  EXPECT_DOUBLE_EQ(cycles(0), 150);
  EXPECT_DOUBLE_EQ(cycles(16), 150);
  EXPECT_DOUBLE_EQ(cycles(2), 600);
  EXPECT_DOUBLE_EQ(cycles(12), 200);
}

TEST(CostModel, FindsTheRatesDespiteNoiseAndAnOutlier) {
  for_each_seed(5, [](Random& random) {
    const Rates truth{.kernel_macs_cycle = random.between(20, 80),
                      .prepare_bytes_cycle = random.between(2, 8),
                      .merge_bytes_cycle = random.between(2, 8),
                      .fixed_cycles = 3000,
                      .units = 100,
                      .least_waves = 3,
                      .sharpness = 6};
    const auto draw = [&](double low, double high) {
      return std::round(std::exp2(random.between(low, high)));
    };
    std::vector<bundle::WorkDone> samples(80);
    for (auto& [work, cycles] : samples) {
      work = {.macs = draw(10, 24),
              .prepare_bytes = draw(8, 20),
              .merge_bytes = draw(8, 20),
              .parallel_work = draw(4, 12)};
      cycles = cycles_for(work, truth) * (1 + 0.01 * random.normal());
    }
    samples.back().cycles *= 3;
    const Rates found = fit_rates(samples, truth.units, bundle::Latency::hidden_by_waves);
    for (const auto member :
         {&Rates::kernel_macs_cycle, &Rates::prepare_bytes_cycle, &Rates::merge_bytes_cycle,
          &Rates::fixed_cycles, &Rates::least_waves}) {
      EXPECT_NEAR(found.*member / truth.*member, 1, 0.1);
    }
  });
}

TEST(CostModel, OneThreadHasNoWaves) {
  std::vector<bundle::WorkDone> samples;
  for (const double tasks : {1.0, 1.1, 1.5, 2.1, 7.3}) {
    samples.push_back(
        {.work = {.macs = 1e6 * tasks, .parallel_work = tasks}, .cycles = 1e5 * tasks});
  }
  const Rates rates = fit_rates(samples, 1, bundle::Latency::exposed);
  for (const auto& [work, cycles] : samples) EXPECT_NEAR(cycles_for(work, rates) / cycles, 1, 1e-3);
}

// Two entries: one is quick on tall shapes, the other on square ones.
BundledRecipe tall_and_square(const std::optional<CostSpec>& cost) {
  BundledRecipe recipe{
      .id = "r",
      .choices = {{.name = "mode", .alternatives = {Value("a"), Value("b")}}},
      .dimensions = {{.name = "m", .value = parsed("8")}, {.name = "n", .value = parsed("m")}},
      .scalars = {{.name = "alpha", .value = parsed("1.5")}},
      .requirements = {parsed("m >= 1")}};
  BundledTarget& target = recipe.targets.emplace_back(BundledTarget{
      .device = {.name = "d", .is_host = true, .clock_hz = 1000}, .bytes = parsed("m * n")});
  for (const auto& [m, n] : {std::pair(4096, 16), {8192, 8}, {256, 256}, {512, 512}, {16, 16}}) {
    target.shapes.push_back({.shape = {0, m, n}});
  }
  const Binary binary{.entries = {{.function = "f",
                                   .signature = {{.kind = ParameterType::Kind::pointer},
                                                 {.kind = ParameterType::Kind::number,
                                                  .element = ElementType::f32}}}},
                      .symbols = {{"table", "_Z5table"}}};
  const StageSpec stage{
      .name = "s",
      .arguments = {{.kind = ArgumentSpec::Kind::buffer, .expression = parsed("x")},
                    {.expression = parsed("alpha * time")}},
      .symbols = {{"table", "x"}},
      .grid = {parsed("ceil_div(m, 99999)")}};
  for (const char* name : {"tall", "square"}) {
    BundledEntry entry{
        .kernel = name,
        .program = {.parameters = {{.name = "TILE", .value = Value(std::int64_t{4})}},
                    .buffers = {{.name = "x",
                                 .type = parsed("'f32'"),
                                 .shape = {parsed("m"), parsed("n")},
                                 .clear = parsed("-inf")}},
                    .clock = Clock(),
                    .stages = {{.spec = stage}},
                    .binaries = {std::make_shared<Binary>(binary)}},
        .code = {{.native = "code"}},
        .checked_for = {parsed("mode == 'a'")},
        .constraints = {parsed("TILE <= 8 * m")},
        .cost = cost};
    for (const auto& [shape, is_tuned] : target.shapes) {
      const bool suits = (shape[1] > shape[2]) == (entry.kernel == "tall");
      entry.launch.seconds.push_back(static_cast<double>(shape[1] * shape[2]) * (suits ? 1 : 1.5));
    }
    entry.once = entry.launch;
    target.entries.push_back(std::move(entry));
  }
  bundle::fit_model(recipe, target);
  return recipe;
}

TEST(Selector, TellsApartShapesWithAsManyElements) {
  for (const auto& cost :
       {std::optional<CostSpec>(), std::optional(CostSpec{.macs = parsed("m * n")})}) {
    const BundledRecipe recipe = tall_and_square(cost);
    const Selector selector(recipe, recipe.targets.front().device, Shape{0});
    EXPECT_EQ(selector.rank({.shape = {0, 4000, 17}}).front().offer->entry->kernel, "tall");
    EXPECT_EQ(selector.rank({.shape = {0, 250, 272}}).front().offer->entry->kernel, "square");
  }
}

TEST(BundleFile, GivesBackWhatWasWritten) {
  const BundledRecipe recipe =
      tall_and_square(CostSpec{.macs = parsed("m"), .parallel_work = parsed("n")});
  const std::string bytes = bundle::encode_bundle({&recipe, 1});
  const BundleFile file(bytes, BundleFile::Keeping::copy);
  const BundledRecipe again = file.decode(0);
  EXPECT_EQ(bundle::encode_bundle({&again, 1}), bytes);
}

// All that the runtime does before it loads code.
void use(const std::string& bytes) {
  const BundleFile file(bytes, BundleFile::Keeping::borrow);
  const BundledRecipe recipe = file.decode(0);
  const DeviceInfo device{.name = "d", .is_host = true};
  const Query query{.shape = shape_from(recipe, {}, device, Omissions::any), .launches = 2};
  const Selector selector(recipe, device, std::span(query.shape).first(recipe.choices.size()));
  Scope scope(nullptr, values_of(recipe, query.shape));
  scope.set("alpha", Value(1.0));
  for (const Rating& rating : selector.rank(query)) {
    rating.why_excluded();
    resolve(rating.offer->entry->program, scope, device);
  }
}

// The checksum is put right, so that the damage reaches the tables. BURNISH_FUZZ sets the count.
TEST(BundleFile, SurvivesAnyDamage) {
  const BundledRecipe recipe = tall_and_square(CostSpec{.macs = parsed("round_up(m, TILE) * n")});
  const std::string good = bundle::encode_bundle({&recipe, 1});
  use(good);
  int used = 0;
  int refused = 0;
  for_each_seed(
      std::stoi(environment_value("BURNISH_FUZZ").value_or("20000")), [&](Random& random) {
        std::string bytes = good;
        const auto place = [&] {
          return sizeof(BundleHeader) + random.below(bytes.size() - sizeof(BundleHeader));
        };
        for (std::uint64_t edits = 1 + random.below(3); edits > 0; --edits) {
          const std::array<std::uint64_t, 4> values{random.bits(), random.below(4), 0xff,
                                                    static_cast<std::uint64_t>(bytes[place()])};
          bytes[place()] = static_cast<char>(values.at(random.below(values.size())));
        }
        const Digest checksum = digest_of(std::string_view(bytes).substr(sizeof(BundleHeader)));
        std::memcpy(&bytes[offsetof(BundleHeader, checksum)], &checksum, sizeof checksum);
        try {
          use(bytes);
          ++used;
        } catch (const std::runtime_error&) {
          ++refused;
        }
      });
  EXPECT_GT(std::min(used, refused), 100);
}

}  // namespace
}  // namespace burnish
