// A recipe, from a file or built in code. Its keys are those of docs/recipes.md.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "burnish/api/array.hpp"
#include "burnish/api/callbacks.hpp"
#include "burnish/api/item.hpp"

namespace burnish::api {

// In these, what is left empty is left out. `Recipe::set` reaches every other key.
struct BufferKeys {
  Item type{}, shape{}, access{}, strides{}, fill{}, range{}, clear{}, fixed{};
};

struct KernelKeys {
  Item source{};
  Item code{}, language{};  // In place of `source`: its text, and "cuda", "opencl" or "cpp".
  Item entry{}, arguments{}, specialize{};
  Item grid{}, block{}, shared_memory{}, threads{};
  Table symbols{};
  Item options{}, includes{};
  Table parameters{};
  Item constraints{};
  Item when{}, once{};  // For a stage.
};

// A value: copies are independent. It is checked as a whole when it is used, and a message gives
// the line that said the wrong thing. In code, paths are relative to the working directory; after
// `load`, to the file.
class Recipe {
 public:
  explicit Recipe(const std::string& id, const Location& where = Location::here());
  // TOML or T1; or, where no file has it, a built-in recipe's name. A T1 recipe takes arrays and
  // callbacks, but no other changes.
  static Recipe load(const std::filesystem::path& file);

  // Any key, by its path: set({"kernel", "tiled", "cluster"}, {2, 1}). A table is merged into what
  // is there, and an empty item removes the key.
  Recipe& set(const std::vector<std::string>& path, Item item,
              const Location& where = Location::here());

  Recipe& dimensions(Table sizes, const Location& where = Location::here());
  Recipe& buffer(const std::string& name, const BufferKeys& keys,
                 const Location& where = Location::here());
  Recipe& kernel(const std::string& name, const KernelKeys& keys,
                 const Location& where = Location::here());
  Recipe& stage(const std::string& kernel, const std::string& name, const KernelKeys& keys,
                const Location& where = Location::here());
  Recipe& stage(const std::string& kernel, Table keys, const Location& where = Location::here());
  Recipe& reference(const KernelKeys& keys, const Location& where = Location::here());

  // A buffer's contents, and an output's right answer. The array is copied now, from wherever it
  // lies. A buffer that is not yet declared takes its type and shape.
  Recipe& input(const std::string& buffer, const Array& contents, Handles handles = {},
                const Location& where = Location::here());
  Recipe& expect(const std::string& buffer, const Array& answer, Handles handles = {},
                 const Location& where = Location::here());

  // In place of any other reference.
  Recipe& reference(Reference function, const Location& where = Location::here());
  // It sees the parameters that are named or, with no names, all of the kernel's. Naming few is
  // much faster in a large space.
  Recipe& constrain(const std::string& kernel, const std::vector<std::string>& parameters,
                    Constraint function, const Location& where = Location::here());
  // Burnish cannot see these two change. So stored trials are reused only if you give a `version`,
  // and change it with the code.
  Recipe& compare(const std::string& buffer, Comparison function, const std::string& version = "",
                  const Location& where = Location::here());
  Recipe& launch_with(const std::string& kernel, Launcher function, const std::string& version = "",
                      const Location& where = Location::here());

  // Checks all that needs no device, and gives its id.
  std::string check() const;

  // Writes recipe.toml, with its arrays and source strings, into a folder that has no such file.
  // Gives that file. Of the callbacks only a reference can be saved, as its answers.
  std::filesystem::path save(const std::filesystem::path& folder) const;

  struct State;  // The library's own.
  const State& state() const { return *state_; }

 private:
  Recipe() = default;
  State& edit();

  std::shared_ptr<State> state_;
};

}  // namespace burnish::api
