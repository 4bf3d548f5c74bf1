// A launch's Python arguments, in the order of its signature.
#pragma once

#include <span>

#include "bindings.hpp"
#include "producers.hpp"
#include "small_list.hpp"

namespace burnish::python {

// Refuses what is not a real number that a double can hold.
double to_scalar(std::string_view name, nb::handle value);

// Buffers go by position or by name, and scalars and `stream` by name.
class Arguments {
 public:
  Arguments(const Signature& signature, const nb::tuple& positional, const nb::dict& keywords);
  // As a vectorcall has them: the keywords' values follow the positional ones.
  Arguments(const Signature& signature, std::span<PyObject* const> positional, nb::handle keywords);

  std::span<const nb::handle> buffers() const { return buffers_.all(); }
  std::optional<Stream> stream_or(const std::optional<Stream>& usual) const;

  // None, or all. `get_defaults` is called only if some were given and others not.
  template <class Getter>
  std::span<const double> scalars(const Getter& get_defaults) const {
    if (given_count_ == 0) return {};
    if (given_count_ < scalars_.all().size()) {
      const std::vector<double>& defaults = get_defaults();
      for (std::size_t index = 0; index < defaults.size(); ++index) {
        scalars_[index] = given_[index].value_or(defaults[index]);
      }
    }
    return scalars_.all();
  }

 private:
  void take_keyword(nb::handle key, nb::handle value);

  const Signature& signature_;
  std::size_t positional_count_;
  SmallList<nb::handle> buffers_;
  SmallList<std::optional<double>> given_;
  std::size_t given_count_ = 0;
  SmallList<double> scalars_;
  nb::handle stream_ = Py_None;
};

// Moves a Stage or an OnlineTuner to `wanted` if it is elsewhere. It needs no GIL: the stream that
// was in use ends up in `wanted`, for the caller to drop.
template <class Target>
void switch_stream(Target& target, Stream& in_use, Stream& wanted) {
  if (wanted.handle == in_use.handle) return;
  target.set_queue(wanted.handle);
  std::swap(in_use, wanted);
}

}  // namespace burnish::python
