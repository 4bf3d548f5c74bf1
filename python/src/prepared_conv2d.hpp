// A burnish_conv2d for one kind of call, which follows the weights that it is given.
#pragma once

#include "output.hpp"

namespace burnish::python {

struct Conv2dOptions {
  burnish_border border = BURNISH_BORDER_VALID;
  double fill = 0;
  bool flip = false;
  std::optional<ElementType> out_type{};
  OperatorBundle bundle{};
  std::string pin{};
  std::int32_t threads = 0;

  bool operator==(const Conv2dOptions&) const = default;
};

// The image or the output, less its address. Axes run from the last: width, height, channels,
// batch.
struct Planes {
  static constexpr std::size_t max_rank = 4;

  // An InputError if the operator has no use for its rank or its type.
  static Planes of(const Array& array, const char* name);
  bool operator==(const Planes&) const = default;

  std::size_t rank = 0;  // 0 for an output that is yet to be made.
  ElementType type = ElementType::f32;
  std::array<std::int64_t, max_rank> sizes{};
  std::array<std::int64_t, max_rank> strides{};  // 0 where there is no second step.
};

// All that decides the operator, but for the options.
struct Conv2dCall {
  Planes image{};
  Planes out{};
  std::int64_t filter_width = 0;
  std::int64_t filter_height = 0;
  bool are_weights_on_device = false;
  Placement placement{};

  bool operator==(const Conv2dCall&) const = default;
};

// It needs the GIL. `weights` are 2-D: f32 or f64 on the host, or row-major f32 on the device.
class PreparedConv2d {
 public:
  PreparedConv2d(const Conv2dCall& call, Conv2dOptions options, const Array& weights,
                 Stream stream);
  PreparedConv2d(const PreparedConv2d&) = delete;
  PreparedConv2d& operator=(const PreparedConv2d&) = delete;
  ~PreparedConv2d();

  bool serves(const Conv2dCall& call, const Conv2dOptions& options) const {
    return call == call_ && options == options_;
  }
  Output& output() { return output_; }
  void run(const void* image, const Array& weights, void* out);

  static std::size_t owned_bytes() { return 0; }  // Only their number is limited.
  const burnish_conv2d* handle() const { return handle_; }

 private:
  void settle_output(burnish_conv2d_request& request);
  void follow(const Array& weights);

  Conv2dCall call_;
  Conv2dOptions options_;
  Stream stream_;
  Output output_;
  bool is_brief_ = false;
  std::vector<float> weights_;    // The operator's, if they came from the host.
  std::vector<float> converted_;  // The latest call's, unless they were row-major f32.
  burnish_conv2d* handle_ = nullptr;
};

// Whether it is 2-D f32, with no gaps.
bool is_plain_filter(const Array& weights);

}  // namespace burnish::python
