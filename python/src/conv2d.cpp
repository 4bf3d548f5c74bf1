// burnish.ops.conv2d, from its arrays to a prepared operator.
#include "arrays.hpp"
#include "items.hpp"
#include "operator_cache.hpp"
#include "prepared_conv2d.hpp"

namespace burnish::python {
namespace {

bool is_usable_filter(const Array& weights, const Placement& placement) {
  if (weights.residence != Residence::host) {
    return placement.holds(weights) && is_plain_filter(weights);
  }
  return weights.rank == 2 &&
         (weights.type == ElementType::f32 || weights.type == ElementType::f64);
}

Planes planes_of_output(const Arrays& arrays, const Array& out, const Placement& placement) {
  if (!placement.holds(out)) throw InputError("'out' must be on the device of 'image'");
  if (out.is_read_only) arrays.explain(InputError("the array for 'out' is read-only"));
  return Planes::of(out, "out");
}

class Conv2dCache {
 public:
  nb::object run(nb::handle image, nb::handle weights, nb::handle out, const Conv2dOptions& options,
                 nb::handle stream) {
    const auto with_converted_weights = [&] {
      static nb::handle convert;
      if (!convert.is_valid()) convert = operand_helper("host_filter").release();
      return run(image, convert(weights), out, options, stream);
    };
    if (PyList_Check(weights.ptr()) || PyTuple_Check(weights.ptr())) {
      return with_converted_weights();
    }

    // Never destroyed, since daemon threads may call while the process exits.
    static const auto& names = *new std::array<std::string, 3>{"image", "weights", "out"};
    Arrays arrays(names, std::array{image, weights, out}, to_stream(stream));
    const Array& pixels = arrays.all()[0];
    const Array& filter = arrays.all()[1];
    const Array& given = arrays.all()[2];
    const Placement placement = Placement::of(pixels, arrays.stream());
    if (!is_usable_filter(filter, placement)) return with_converted_weights();

    const Conv2dCall call{
        .image = Planes::of(pixels, "image"),
        .out = out.is_none() ? Planes() : planes_of_output(arrays, given, placement),
        .filter_width = filter.shape[1],
        .filter_height = filter.shape[0],
        .are_weights_on_device = filter.residence != Residence::host,
        .placement = placement};
    const auto prepared = cache_.lease(
        pixels.count(), [&](const PreparedConv2d& each) { return each.serves(call, options); },
        [&] { return std::make_unique<PreparedConv2d>(call, options, filter, arrays.stream()); });
    if (!out.is_none()) {
      prepared->run(pixels.data, filter, given.data);
      return nb::borrow(out);
    }
    Output::Made made = prepared->output().make(image, placement);
    prepared->run(pixels.data, filter, made.data);
    return std::move(made.array);
  }

  // Its name, its match, and whether it is given the filter's factors.
  nb::object latest_pick() const {
    auto pick = BURNISH_INIT(burnish_candidate);
    const burnish_conv2d* op = cache_.latest() == nullptr ? nullptr : cache_.latest()->handle();
    if (burnish_conv2d_pick(op, &pick, nullptr) != BURNISH_OK) return nb::none();
    return nb::make_tuple(to_str(pick.name), static_cast<int>(pick.match),
                          burnish_conv2d_is_separated(op) != 0);
  }

 private:
  OperatorCache<PreparedConv2d> cache_;
};

void make_conv2d_options(Conv2dOptions* self, unsigned border, double fill, bool flip,
                         std::optional<bool> writes_bytes, const OperatorBundle* bundle,
                         const std::string& pin, std::int32_t threads) {
  new (self) Conv2dOptions{.border = static_cast<burnish_border>(border),
                           .fill = fill,
                           .flip = flip,
                           .bundle = bundle == nullptr ? OperatorBundle() : *bundle,
                           .pin = pin,
                           .threads = threads};
  if (writes_bytes) self->out_type = *writes_bytes ? ElementType::u8 : ElementType::f32;
}

}  // namespace

void bind_conv2d(nb::module_& module) {
  nb::class_<Conv2dOptions>(module, "Conv2dOptions")
      .def("__init__", make_conv2d_options, "border"_a, "fill"_a, "flip"_a, "writes_bytes"_a.none(),
           "bundle"_a.none(), "pin"_a, "threads"_a);
  nb::class_<Conv2dCache>(module, "Conv2dCache")
      .def(nb::init<>())
      .def("run", &Conv2dCache::run, "image"_a.none(), "weights"_a.none(), "out"_a.none(),
           "options"_a, "stream"_a.none())
      .def("latest_pick", &Conv2dCache::latest_pick,
           nb::sig("def latest_pick(self) -> tuple[str, int, bool] | None"));
}

}  // namespace burnish::python
