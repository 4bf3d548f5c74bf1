#include "arguments.hpp"

#include <algorithm>

#include "items.hpp"

namespace burnish::python {
namespace {

std::size_t index_of(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) - names.begin();
}

[[noreturn]] void refuse_call(const Signature& signature, const std::string& mistake) {
  std::string form;
  for (const std::string& buffer : signature.buffers) form += buffer + ", ";
  form += "*, ";
  for (const std::string& scalar : signature.scalars) form += scalar + ", ";
  throw InputError(mistake + "; a launch takes (" + form + "stream)");
}

}  // namespace

double to_scalar(std::string_view name, nb::handle value) {
  if (PyFloat_Check(value.ptr())) return PyFloat_AS_DOUBLE(value.ptr());
  const auto refuse = [&](const std::string& reason) {
    PyErr_Clear();
    throw InputError("the scalar '" + std::string(name) + "' " + reason);
  };
  // NumPy would drop the imaginary part.
  if (std::string_view(Py_TYPE(value.ptr())->tp_name).starts_with("numpy.c")) refuse("is complex");
  const double number = PyFloat_AsDouble(value.ptr());
  if (number == -1 && PyErr_Occurred() != nullptr) {
    refuse("must be a real number that a double can hold, which this " + type_name_of(value) +
           " is not");
  }
  if (std::abs(number) >= 0x1p53 && PyIndex_Check(value.ptr()) != 0 &&
      !nb::int_(value).equal(nb::float_(number))) {
    refuse("is an integer that a double cannot hold exactly");
  }
  return number;
}

Arguments::Arguments(const Signature& signature, const nb::tuple& positional,
                     const nb::dict& keywords)
    : Arguments(signature, {PySequence_Fast_ITEMS(positional.ptr()), positional.size()}, {}) {
  for (const auto [key, value] : keywords) take_keyword(key, value);
}

Arguments::Arguments(const Signature& signature, std::span<PyObject* const> positional,
                     nb::handle keywords)
    : signature_(signature),
      positional_count_(positional.size()),
      buffers_(signature.buffers.size()),
      given_(signature.scalars.size()),
      scalars_(signature.scalars.size()) {
  if (positional.size() > signature.buffers.size()) {
    refuse_call(signature, std::to_string(positional.size()) + " buffers are too many");
  }
  for (std::size_t index = 0; index < positional.size(); ++index) {
    buffers_[index] = positional[index];
  }
  if (!keywords.is_valid()) return;
  PyObject* const* value = positional.data() + positional.size();
  for (const nb::handle key : nb::borrow<nb::tuple>(keywords)) take_keyword(key, *value++);
}

void Arguments::take_keyword(nb::handle key, nb::handle value) {
  const std::string_view name = view_of(key);
  const std::size_t scalar = index_of(signature_.scalars, name);
  if (scalar < signature_.scalars.size()) {
    given_[scalar] = scalars_[scalar] = to_scalar(signature_.scalars[scalar], value);
    ++given_count_;
    return;
  }
  const std::size_t buffer = index_of(signature_.buffers, name);
  if (buffer < positional_count_) {
    refuse_call(signature_, "'" + std::string(name) + "' is given twice");
  } else if (buffer < signature_.buffers.size()) {
    buffers_[buffer] = value;
  } else if (name == "stream") {
    stream_ = value;
  } else {
    refuse_call(signature_, "there is no buffer or scalar '" + std::string(name) + "'");
  }
}

std::optional<Stream> Arguments::stream_or(const std::optional<Stream>& usual) const {
  return stream_.is_none() ? usual : to_stream(stream_);
}

}  // namespace burnish::python
