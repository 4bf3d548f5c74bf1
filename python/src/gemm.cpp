// burnish.ops.gemm and what is beneath Gemm, conv_nhwc and ConvNhwc. The calls that must be quick
// are in Python's own convention, with no frame and no dispatcher.
#include <nanobind/stl/array.h>

#include "errors.hpp"
#include "items.hpp"
#include "products.hpp"

namespace burnish::python {
namespace {

// Never destroyed, since daemon threads may call while the process exits.
Products& recent_products() {
  static auto& products = *new Products({.operators = 256, .bytes = std::size_t{512} << 20U});
  return products;
}

struct Parameter {
  std::string_view name;
  nb::handle ProductObjects::* slot;
};

// Sorts one call's arguments into arrays and options.
class ProductArguments {
 public:
  // The first `most` parameters may come by position. Without `options`, no other is known.
  ProductArguments(const char* function, std::span<const Parameter> parameters, std::size_t most,
                   std::span<PyObject* const> positional, ProductOptions* options)
      : function_(function),
        parameters_(parameters),
        positional_count_(positional.size()),
        options_(options) {
    if (positional.size() > most) {
      refuse("takes at most " + std::to_string(most) + " arguments by position");
    }
    for (std::size_t at = 0; at < positional.size(); ++at) {
      objects_.*parameters[at].slot = positional[at];
    }
  }

  void take_keyword(nb::handle key, nb::handle value) {
    const std::string_view name = view_of(key);
    for (std::size_t at = 0; at < parameters_.size(); ++at) {
      if (parameters_[at].name != name) continue;
      if (at < positional_count_) refuse("is given '" + std::string(name) + "' twice");
      objects_.*parameters_[at].slot = value;
      return;
    }
    if (options_ == nullptr || !options_->set(name, value)) {
      refuse("got an unexpected keyword argument '" + std::string(name) + "'");
    }
  }

  ProductObjects& objects() { return objects_; }

 private:
  [[noreturn]] void refuse(const std::string& mistake) const {
    PyErr_Format(PyExc_TypeError, "%s() %s", function_, mistake.c_str());
    throw nb::python_error();
  }

  const char* function_;
  std::span<const Parameter> parameters_;
  std::size_t positional_count_;
  ProductOptions* options_;
  ProductObjects objects_;
};

constexpr Parameter a_parameter{.name = "a", .slot = &ProductObjects::a};
constexpr Parameter out_parameter{.name = "out", .slot = &ProductObjects::out};
constexpr Parameter stream_parameter{.name = "stream", .slot = &ProductObjects::stream};

template <class Work>
PyObject* for_python(const Work& work) noexcept {
  try {
    return work().release().ptr();
  } catch (...) {
    set_python_error();
    return nullptr;
  }
}

PyObject* call_gemm(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                    PyObject* keywords) noexcept {
  static constexpr std::array parameters{
      a_parameter, Parameter{.name = "b", .slot = &ProductObjects::b}, out_parameter,
      Parameter{.name = "bias", .slot = &ProductObjects::bias}, stream_parameter};
  return for_python([&] {
    ProductOptions options;
    ProductArguments arguments("gemm", parameters, 3, {values, static_cast<std::size_t>(count)},
                               &options);
    for (Py_ssize_t at = 0; keywords != nullptr && at < PyTuple_GET_SIZE(keywords); ++at) {
      arguments.take_keyword(PyTuple_GET_ITEM(keywords, at), values[count + at]);
    }
    return recent_products().run(arguments.objects(), options);
  });
}

ProductOptions options_of(const char* function, const nb::dict& keywords, const Window* window) {
  ProductOptions options;
  if (window != nullptr) options.window = *window;
  ProductArguments arguments(function, {}, 0, {}, &options);
  for (const auto [key, value] : keywords) arguments.take_keyword(key, value);
  return options;
}

nb::object run_conv_nhwc(nb::handle image, nb::handle weights, nb::handle bias, nb::handle out,
                         const Window& window, const nb::dict& keywords) {
  return recent_products().run({.a = image, .b = weights, .bias = bias, .out = out},
                               options_of("conv_nhwc", keywords, &window));
}

// The base of Gemm and ConvNhwc. It is given arrays that nothing else refers to.
class Layer {
 public:
  Layer(nb::object weights, nb::object bias, const Window* window, const nb::dict& keywords,
        nb::object stream)
      : options_(options_of(window == nullptr ? "Gemm" : "ConvNhwc", keywords, window)),
        stream_(std::move(stream)),
        products_(ConstantWeights(std::move(weights), std::move(bias),
                                  window == nullptr ? "b" : "weights")) {}

  const Products& products() const { return products_; }

  static PyObject* call(PyObject* self, PyObject* positional, PyObject* keywords) noexcept {
    return for_python([&] {
      if (!nb::inst_ready(self)) throw InputError("the operator was never given its weights");
      return nb::inst_ptr<Layer>(self)->run(positional, keywords);
    });
  }

 private:
  nb::object run(PyObject* positional, PyObject* keywords) {
    static constexpr std::array of_gemm{a_parameter, out_parameter, stream_parameter};
    static constexpr std::array of_conv{Parameter{.name = "image", .slot = &ProductObjects::a},
                                        out_parameter};
    using Parameters = std::span<const Parameter>;
    const auto count = static_cast<std::size_t>(PyTuple_GET_SIZE(positional));
    ProductArguments arguments("__call__", options_.window ? Parameters(of_conv) : of_gemm, 2,
                               {PySequence_Fast_ITEMS(positional), count}, nullptr);
    if (keywords != nullptr) {
      for (const auto [key, value] : nb::borrow<nb::dict>(keywords)) {
        arguments.take_keyword(key, value);
      }
    }
    if (arguments.objects().stream.is_none()) arguments.objects().stream = stream_;
    return products_.run(arguments.objects(), options_);
  }

  ProductOptions options_;
  nb::object stream_;
  Products products_;
};

constexpr const char* gemm_doc =
    R"(gemm(a, b, out=None, *, alpha=1.0, beta=0.0, bias=None, activation=None, clamp=None, )"
    R"(a_zero=0, b_zero=0, out_zero=0, scale=None, dtype=None, bundle=None, pin=None, )"
    R"(threads=None, stream=None)
--

Returns activation(alpha * a @ b + beta * out + bias), broadcasting as numpy.matmul does.

float32 and bfloat16 give float32. int8 and uint8, less their zero points, give int32; or with a
`scale`, for all columns or for each, round(sum * scale) + out_zero as int8 or uint8. `activation`
may be "relu", or `clamp` may be (low, high). The output is `out`, or a new array in a's framework.)";

}  // namespace

void bind_gemm(nb::module_& module) {
  // NOLINTNEXTLINE(bugprone-casting-through-void): Python's table has one type for every function.
  const auto function = reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(call_gemm));
  static PyMethodDef definition{.ml_name = "gemm",
                                .ml_meth = function,
                                .ml_flags = METH_FASTCALL | METH_KEYWORDS,
                                .ml_doc = gemm_doc};
  module.def("make_gemm", [] {
    return nb::steal(PyCFunction_NewEx(&definition, nullptr, nb::str("burnish.ops").ptr()));
  });

  using Pair = std::array<std::int64_t, 2>;
  nb::class_<Window>(module, "Window")
      .def(nb::init<Pair, Pair, std::array<std::int64_t, 4>, bool>(), "stride"_a, "dilation"_a,
           "padding"_a, "pads_to_same"_a);
  module.def("conv_nhwc", run_conv_nhwc, "image"_a.none(), "weights"_a.none(), "bias"_a.none(),
             "out"_a.none(), "window"_a, "options"_a);

  const std::array<PyType_Slot, 2> slots{
      {{.slot = Py_tp_call, .pfunc = reinterpret_cast<void*>(Layer::call)}, {}}};
  nb::class_<Layer>(module, "Layer", nb::type_slots(slots.data()))
      .def(nb::init<nb::object, nb::object, const Window*, const nb::dict&, nb::object>(),
           "weights"_a, "bias"_a.none(), "window"_a.none(), "options"_a, "stream"_a.none())
      .def(
          "latest_pick", [](const Layer& layer) { return layer.products().latest_pick(); },
          nb::sig("def latest_pick(self) -> tuple[str, int] | None"))
      .def_prop_ro(
          "owned_bytes", [](const Layer& layer) { return layer.products().owned_bytes(); },
          "Of packed weights and scratch memory, for the shapes that it keeps.");
}

}  // namespace burnish::python
