#include "compile/cache.hpp"
#include "compile/compiler.hpp"
#include "compile/drafter.hpp"
#include "core/format.hpp"
#include "core/process.hpp"
#include "plan/resolve.hpp"
#include "space/walk.hpp"
#include "support.hpp"

namespace burnish {
namespace {

SourceTree tree_of(const TemporaryFolder& folder, std::string_view text) {
  return {{.path = folder.write("main.cpp", text)}, {.user = {folder.path()}}};
}

std::string live_names(std::string_view text, const Macros& macros) {
  const TemporaryFolder folder;
  folder.write("uses_b.h", "int b = B;");
  std::string names;
  for (const auto& [name, value] : tree_of(folder, text).macros_that_matter(macros, "")) {
    names += name;
  }
  return names;
}

TEST(SourceTree, KeepsOnlyMacrosThatCanReachTheCode) {
  const Macros macros{{"A", "0"}, {"B", "2"}, {"C_2", "3"}};
  for (const auto& [text, names] : std::initializer_list<std::pair<const char*, const char*>>{
           {"int a = A; // B\n/* C_2 */", "A"},
           {"#if A\nB\n#else\nC_2\n#endif", "AC_2"},
           {"#if A\n#include \"uses_b.h\"\n#endif", "A"},
           {"#if !A\n#include <uses_b.h>\n#endif", "AB"},
           {"#if A || UNKNOWN\nB\n#endif", "AB"},
           {"#if A + 1\nB\n#endif", "AB"},
           {"#ifndef A\n#define A B\n#endif", "A"},
           {"#undef A\n#define A 1\n#if A\nB\n#endif", "ABC_2"},
           {"#define CAT(a, b) a##b\nint c = CAT(C_, 2);", "C_2"},
           {"_Pragma(\"unroll B\")", "B"},
           {"auto s = R\"(/*)\"; int b = B; auto t = \"*/\";", "B"},
           {"int n = 1'000 + B; char c = '\"'; int a = A;", "AB"},
           {"#if \\\r\n A\r\nB\r\n#endif\r\n", "A"},
           {"// old Mac\rint b = B;\r", "B"},
           {"#define NAME \"uses_b.h\"\n#include NAME", "ABC_2"}}) {
    EXPECT_EQ(live_names(text, macros), names) << text;
  }
}

std::string random_condition(Random& random, int depth) {
  const std::array operands{"A", "B", "C", "1", "0", "2", "defined(A)", "defined X", "X"};
  const std::array operators{"&&", "||", "==", "!=", "<", "<=", ">", ">=", "+"};
  if (depth == 0) return operands.at(random.below(random.below(4) == 0 ? 9 : 7));
  const std::string left = random_condition(random, static_cast<int>(random.below(depth)));
  const std::string text = formatted("{} {} {}", left, operators.at(random.below(9)),
                                     random_condition(random, depth - 1));
  return random.below(2) == 0 ? text : formatted("!({})", text);
}

TEST(SourceTree, DroppingMacrosNeverChangesWhatThePreprocessorGives) {
  for_each_seed(40, [](Random& random) {
    std::string text;
    Macros macros;
    for (const char* name : {"A", "B", "C"}) macros[name] = std::to_string(random.below(3));
    for (int block = 0; block < 20; ++block) {
      for (const char* arm : {"if", "elif", "else //"}) {
        const std::string name = formatted("M{}", macros.size());
        macros[name] = "7";
        text += formatted("#{} {}\n{}\n", arm, random_condition(random, 2), name);
      }
      text += "#endif\n";
    }
    const TemporaryFolder folder;
    const Macros live = tree_of(folder, text).macros_that_matter(macros, "");
    const auto preprocess = [&](const Macros& defined) {
      const Path file =
          folder.write("all.cpp", assemble_source({.text = text, .macros = defined}, "", ""));
      return run_to_end({.program = find_program("c++"), .arguments = {"c++", "-E", "-P", file}})
          .output;
    };
    EXPECT_LT(live.size(), macros.size());
    EXPECT_EQ(preprocess(live), preprocess(macros));
  });
}

TEST(CompileCache, StaysUnderItsLimitAndKeepsTheNewest) {
  const TemporaryFolder folder;
  constexpr std::uint64_t limit = 100'000;
  const CompileCache cache(folder.path(), limit);
  const Path bystander = folder.write(std::string(40, 'a'), "the user's");
  for (std::uint64_t key = 0; key < 50; ++key) {
    cache.put({.low = key}, std::string(10'000, 'x'));
    std::uint64_t total = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
      if (entry.is_regular_file()) total += entry.file_size();
    }
    ASSERT_LE(total, limit);
  }
  EXPECT_EQ(cache.get({.low = 49}), std::string(10'000, 'x'));
  EXPECT_FALSE(cache.get({.low = 0}));
  EXPECT_TRUE(exists(bystander));
}

// Needs NVRTC and no GPU. Run it from the project's root.
TEST(CudaExamples, CompileAndResolveForAnH100) {
  const DeviceInfo h100{.id = {.backend = Backend::cuda},
                        .architecture = "sm_90",
                        .cores = 132,
                        .max_threads = 1024,
                        .max_block = {1024, 1024, 64},
                        .max_grid = {1 << 30, 65535, 65535},
                        .shared_bytes = 227 << 10};
  std::unique_ptr<Compiler> compiler;
  try {
    compiler = make_cuda_compiler(h100);
  } catch (const SystemError& error) {
    GTEST_SKIP() << error.what();
  }
  for (const char* path :
       {"examples/convolution/convolution.toml", "examples/reduction/reduction.toml"}) {
    const Recipe recipe = read_recipe(path);
    const Problem problem = make_problem(recipe, {}, h100);
    const Space space(problem.kernels, problem.scope());
    SourceShelf shelf;
    Drafter drafter(recipe, problem.scope(), h100, compiler->toolchain(), shelf);
    Walk walk(space, 1);
    for (const Point& point : {space.default_point(), *walk.next(), *walk.next()}) {
      Draft draft = drafter.draft(space.at(point));
      for (const Unit& unit : draft.units) {
        const Compiled compiled = compiler->compile(unit);
        ASSERT_TRUE(compiled.binary) << compiled.log;
        EXPECT_EQ(compiled.log, "");
        draft.program.binaries.push_back(compiled.binary);
      }
      EXPECT_EQ(resolve(draft.program, problem.scope(), h100).launch.size(),
                problem.kernels[0].stages.size());
    }
  }
}

}  // namespace
}  // namespace burnish
