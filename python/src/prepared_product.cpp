#include "prepared_product.hpp"

#include <algorithm>
#include <bit>

#include "items.hpp"

namespace burnish::python {
namespace {

// Some tens of microseconds. To get the GIL back from a busy thread takes milliseconds.
constexpr double most_terms_with_gil = 1 << 21;
constexpr double terms_to_move_an_element = 8;

bool is_byte(ElementType type) { return type == ElementType::i8 || type == ElementType::u8; }

ElementType out_type_of(const ProductCall& call) {
  const Array* out = call.arrays.out;
  const ElementType input = call.arrays.a->type;
  const bool is_scaled = call.options.epilogue.scales.has_value();
  const ElementType for_integers = is_scaled ? input : ElementType::i32;
  const ElementType usual = is_byte(input) ? for_integers : ElementType::f32;
  if (is_scaled && !is_byte(input)) throw InputError("scale is for int8 and uint8: pass alpha");
  const ElementType type =
      call.options.settings.out_type.value_or(out != nullptr ? out->type : usual);
  if (is_scaled ? is_byte(type) : type == usual) return type;
  std::string wanted = is_scaled ? "int8 or uint8, since there is a scale" : dtype_name(usual);
  if (usual == ElementType::i32) wanted += ", or with a scale int8 or uint8";
  throw InputError("the output would hold " + type_name(type) + ", and must hold " + wanted);
}

void check_bias(const Array& bias, ElementType out_type, std::int64_t columns) {
  const ElementType wanted = out_type == ElementType::f32 ? out_type : ElementType::i32;
  if (bias.type != wanted) {
    throw InputError("'bias' holds " + type_name(bias.type) + ", and must hold " +
                     dtype_name(wanted));
  }
  if (bias.rank != 1 || bias.shape[0] != columns) {
    throw InputError(nb::str("'bias' has the shape {}, and must have ({},)")
                         .format(to_tuple(shape_of(bias)), columns)
                         .c_str());
  }
  if (columns > 1 && bias.strides[0] != 1) {
    throw InputError("'bias' has gaps: pass a contiguous array");
  }
}

}  // namespace

void check_factor_type(const Array& array, const std::string& name) {
  if (is_byte(array.type) || array.type == ElementType::f32 || array.type == ElementType::bf16) {
    return;
  }
  throw InputError("'" + name + "' holds " + type_name(array.type) +
                   ", and must hold float32, bfloat16, int8 or uint8: convert it with "
                   ".astype('float32'), or with .float() in PyTorch");
}

ProductKey::ProductKey(const ProductArrays& arrays, const EpilogueOptions& epilogue,
                       const Placement& placement) {
  for (const Array* array : {arrays.a, arrays.b, arrays.bias, arrays.out}) {
    if (array == nullptr) {
      add(-1);
      continue;
    }
    add(static_cast<std::int64_t>(array->rank << 8U) + static_cast<int>(array->type));
    for (std::size_t axis = 0; axis < array->rank; ++axis) {
      add(array->shape[axis]);
      add(array->shape[axis] > 1 ? array->strides[axis] : 0);
    }
  }
  add((epilogue.alpha == 0 ? 1 : 0) + (epilogue.beta == 0 ? 2 : 0) + (epilogue.scales ? 4 : 0));
  if (!placement.is_gpu()) return;
  add(placement.device);
  add(reinterpret_cast<std::intptr_t>(placement.stream));
  add(static_cast<std::int64_t>(placement.thread));
}

void ProductKey::add(std::int64_t word) {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  words_[count_++] = word;
  hash_ = std::rotl(hash_, 7) + static_cast<std::uint64_t>(word) * (odd + 2 * count_ * count_);
}

PreparedProduct::PreparedProduct(const ProductCall& call, const char* a_name, const char* b_name)
    : key_(call.key.words().begin(), call.key.words().end()),
      options_(call.options),
      placement_(call.placement),
      stream_(call.stream),
      has_bias_(call.arrays.bias != nullptr) {
  const ElementType a = call.arrays.a->type;
  const ElementType b = call.arrays.b->type;
  check_factor_type(*call.arrays.a, a_name);
  check_factor_type(*call.arrays.b, b_name);
  if (a != b && !(is_byte(a) && is_byte(b))) {
    throw InputError("'" + std::string(a_name) + "' holds " + type_name(a) + " and '" + b_name +
                     "' holds " + type_name(b) + ": only int8 and uint8 may be mixed");
  }
  out_type_ = out_type_of(call);
  if (options_.epilogue.beta != 0 && call.arrays.out == nullptr) {
    throw InputError("beta scales what 'out' holds: pass out=");
  }
}

void PreparedProduct::settle_output(const ProductArrays& arrays,
                                    std::span<const std::int64_t> shape, std::int64_t columns,
                                    std::int64_t depth) {
  output_ = Output(shape, out_type_);
  if (arrays.out != nullptr) {
    output_.require_shape(shape_of(*arrays.out));
    output_.require_type(arrays.out->type);
  }
  if (has_bias_) check_bias(*arrays.bias, out_type_, columns);
  double outputs = 1;
  for (const std::int64_t size : shape) outputs *= static_cast<double>(size);
  const double elements = outputs + static_cast<double>(arrays.a->count() + arrays.b->count());
  const double terms = outputs * static_cast<double>(depth) + terms_to_move_an_element * elements;
  is_brief_ = !placement_.is_gpu() && terms <= most_terms_with_gil;
}

bool PreparedProduct::serves(const ProductKey& key, const ProductOptions& options) const {
  return std::ranges::equal(key.words(), key_) && options.settings == options_.settings &&
         options.window == options_.window;
}

void PreparedProduct::follow(const EpilogueOptions& epilogue) {
  if (epilogue == options_.epilogue) return;
  set_epilogue(epilogue.for_c(has_bias_));
  options_.epilogue = epilogue;
}

void PreparedProduct::run(const ProductArrays& arrays, void* out) {
  const auto work = [&] {
    launch(arrays.a->data, arrays.b->data, has_bias_ ? arrays.bias->data : nullptr, out);
  };
  is_brief_ ? work() : without_gil(work);
}

}  // namespace burnish::python
