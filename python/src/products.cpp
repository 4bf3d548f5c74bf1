#include "products.hpp"

#include "arrays.hpp"
#include "items.hpp"

namespace burnish::python {
namespace {

constexpr std::size_t megabyte = 1 << 20;

using ArrayNames = std::array<std::string, 4>;

// Never destroyed, since daemon threads may call while the process exits.
const ArrayNames& names_for(const ProductOptions& options) {
  static const auto& names = *new std::array<ArrayNames, 2>{
      {{"a", "b", "bias", "out"}, {"image", "weights", "bias", "out"}}};
  return names[options.window ? 1 : 0];
}

void require_together(const ProductArrays& arrays, const Placement& placement,
                      const ArrayNames& names) {
  const std::array all{arrays.a, arrays.b, arrays.bias, arrays.out};
  for (std::size_t index = 1; index < all.size(); ++index) {
    if (all[index] == nullptr || placement.holds(*all[index])) continue;
    throw InputError("'" + names[index] + "' must be on the device of '" + names[0] + "'");
  }
}

// The library's message names the fields of its structs.
std::string in_keywords(const InputError& error) {
  std::string message = error.what();
  for (const auto& [field, keyword] :
       {std::pair<std::string_view, const char*>{"c_zero", "out_zero"},
        {"scale_count", "the length of scale"},
        {"scales", "scale"},
        {"low and high", "the bounds of clamp"}}) {
    if (message.starts_with(field)) message.replace(0, field.size(), keyword);
  }
  return message;
}

}  // namespace

ConstantWeights::ConstantWeights(nb::object weights, nb::object bias, const std::string& name)
    : weights_owner_(std::move(weights)), bias_owner_(std::move(bias)) {
  Borrowed().read(weights_, name, weights_owner_, Producer::of(weights_owner_), nullptr);
  check_factor_type(weights_, name);
  if (bias_owner_.is_none()) return;
  Borrowed().read(bias_, "bias", bias_owner_, Producer::of(bias_owner_), nullptr);
}

bool ConstantWeights::grants_copy(const ProductKey& key, const Array& a) {
  // Packing saves most for few rows, so the last copies are kept for those.
  constexpr std::int64_t few_rows = 32;
  constexpr std::size_t kept_for_few_rows = 2;
  if (std::ranges::count(granted_, key.hash()) > 0) return true;
  if (a.rank == 0 || a.count() == 0) return false;
  const std::size_t most = std::clamp<std::size_t>(32 * megabyte / (bytes() + 1), 4, 64);
  const bool has_few_rows = a.count() / a.shape[a.rank - 1] <= few_rows;
  if (granted_.size() + (has_few_rows ? 0 : kept_for_few_rows) >= most) return false;
  granted_.push_back(key.hash());
  return true;
}

Products::Products(ConstantWeights constants)
    : constants_(std::move(constants)),
      cache_({.operators = 128, .bytes = 64 * megabyte + 5 * constants_->bytes()}) {}

nb::object Products::run_in_place(const ProductObjects& objects, const ProductOptions& options) {
  const ArrayNames& names = names_for(options);
  if (objects.a.is_none() || (objects.b.is_none() && !constants_)) {
    throw InputError("'" + names[objects.a.is_none() ? 0 : 1] + "' must be an array, not None");
  }
  Arrays borrowed(names, std::array{objects.a, objects.b, objects.bias, objects.out},
                  to_stream(objects.stream));
  const Array* given = borrowed.all().data();
  ProductArrays arrays{.a = &given[0],
                       .b = &given[1],
                       .bias = objects.bias.is_none() ? nullptr : &given[2],
                       .out = objects.out.is_none() ? nullptr : &given[3]};
  if (constants_) {
    arrays.b = &constants_->weights();
    arrays.bias = constants_->bias();
  }
  const Placement placement = Placement::of(*arrays.a, borrowed.stream());
  require_together(arrays, placement, names);
  if (given[3].is_read_only) borrowed.explain(InputError("the array for 'out' is read-only"));

  const ProductKey key(arrays, options.epilogue, placement);
  const auto prepared = cache_.lease(
      key.hash(), [&](const PreparedProduct& each) { return each.serves(key, options); },
      [&] {
        // A GPU's kernels read packed weights just as they read `b`, so a copy would gain nothing.
        const bool may_pack = constants_ && !placement.is_gpu() &&
                              (options.window || constants_->grants_copy(key, *arrays.a));
        const ProductCall call{.arrays = arrays,
                               .options = options,
                               .key = key,
                               .placement = placement,
                               .stream = borrowed.stream(),
                               .are_weights_constant = may_pack};
        return options.window ? prepare_conv_nhwc(call) : prepare_gemm(call);
      });
  if (!constants_) prepared->follow(options.epilogue);
  if (arrays.out != nullptr) {
    prepared->run(arrays, arrays.out->data);
    return nb::borrow(objects.out);
  }
  Output::Made made = prepared->output().make(objects.a, placement);
  prepared->run(arrays, made.data);
  return std::move(made.array);
}

// It is called while an InputError is being handled, and throws that if copies cannot help.
nb::object Products::run_on_copies(const ProductObjects& objects, const ProductOptions& options) {
  const nb::object stand_ins =
      operand_helper("mended_product")(objects.a, objects.b, objects.bias, objects.out);
  if (stand_ins.is_none()) throw;
  PyObject* const* copies = PySequence_Fast_ITEMS(stand_ins.ptr());
  nb::object result = run_in_place({.a = copies[0],
                                    .b = copies[1],
                                    .bias = copies[2],
                                    .out = copies[3],
                                    .stream = objects.stream},
                                   options);
  if (objects.out.is_none() || result.is(objects.out)) return result;
  objects.out[nb::ellipsis()] = result;
  return nb::borrow(objects.out);
}

nb::object Products::run(const ProductObjects& objects, const ProductOptions& options) {
  try {
    try {
      return run_in_place(objects, options);
    } catch (const InputError&) {
      return run_on_copies(objects, options);
    }
  } catch (const InputError& error) {
    throw InputError(in_keywords(error));
  }
}

nb::object Products::latest_pick() const {
  auto pick = BURNISH_INIT(burnish_candidate);
  const PreparedProduct* latest = cache_.latest();
  if (latest == nullptr || latest->describe(pick) != BURNISH_OK) return nb::none();
  return nb::make_tuple(to_str(pick.name), static_cast<int>(pick.match));
}

}  // namespace burnish::python
