/* Version 1 of the ABI on a 64-bit machine. A change here breaks programs that are already built:
 * only append. */
#include <burnish/ops.h>
#include <burnish/runtime.h>

#define SIZE(type, bytes) _Static_assert(sizeof(burnish_##type) == (bytes), #type);
#define AT(type, field, offset) _Static_assert(offsetof(burnish_##type, field) == (offset), #field);
#define IS(name, value) _Static_assert(BURNISH_##name == (value), #name);

/* clang-format off */
IS(ABI_VERSION, 1)
SIZE(status, 4) IS(OK, 0) IS(ABI_MISMATCH, 1) IS(INVALID_ARGUMENT, 2) IS(BAD_BUNDLE, 3)
  IS(NO_ENTRY, 4) IS(DEVICE_ERROR, 5) IS(SYSTEM_ERROR, 6) IS(INTERNAL_ERROR, 7)
SIZE(backend, 4) IS(CPU, 0) IS(CUDA, 1) IS(OPENCL, 2)
SIZE(match, 4) IS(EXACT, 0) IS(PREDICTED, 1) IS(FALLBACK, 2)
SIZE(access, 4) IS(READ, 0) IS(WRITE, 1) IS(READWRITE, 2)

SIZE(abi, 60) AT(abi, struct_size, 0) AT(abi, abi_version, 4) AT(abi, reserved, 8)
  AT(abi, sizeof_status, 12) AT(abi, sizeof_backend, 16) AT(abi, sizeof_match, 20)
  AT(abi, sizeof_access, 24) AT(abi, sizeof_error, 28) AT(abi, sizeof_source, 32)
  AT(abi, sizeof_dimension, 36) AT(abi, sizeof_fixed, 40) AT(abi, sizeof_request, 44)
  AT(abi, sizeof_candidate, 48) AT(abi, sizeof_signature, 52) AT(abi, sizeof_buffer, 56)
SIZE(error, 1024) AT(error, struct_size, 0) AT(error, status, 8) AT(error, message, 12)
SIZE(source, 40) AT(source, struct_size, 0) AT(source, path, 8) AT(source, data, 16)
  AT(source, bytes, 24) AT(source, is_static, 32)
SIZE(dimension, 32) AT(dimension, struct_size, 0) AT(dimension, name, 8) AT(dimension, size, 16)
  AT(dimension, alternative, 24)
SIZE(fixed, 40) AT(fixed, struct_size, 0) AT(fixed, name, 8) AT(fixed, data, 16)
  AT(fixed, bytes, 24) AT(fixed, is_on_device, 32)
SIZE(request, 112) AT(request, struct_size, 0) AT(request, recipe, 8) AT(request, dimensions, 16)
  AT(request, dimension_count, 24) AT(request, fixed, 32) AT(request, fixed_count, 40)
  AT(request, backend, 48) AT(request, device, 52) AT(request, context, 56) AT(request, queue, 64)
  AT(request, pin, 72) AT(request, alignment, 80) AT(request, launches, 88) AT(request, threads, 96)
  AT(request, will_set_fixed, 104)
SIZE(candidate, 160) AT(candidate, struct_size, 0) AT(candidate, name, 8) AT(candidate, device, 16)
  AT(candidate, reason, 24) AT(candidate, exclusion, 32) AT(candidate, match, 40)
  AT(candidate, has_stated_rates, 44) AT(candidate, alignment, 48)
  AT(candidate, estimated_seconds, 56) AT(candidate, measured_seconds, 64)
  AT(candidate, once_seconds, 72) AT(candidate, macs, 80) AT(candidate, prepare_bytes, 88)
  AT(candidate, merge_bytes, 96) AT(candidate, parallel_work, 104)
  AT(candidate, kernel_macs_cycle, 112) AT(candidate, prepare_bytes_cycle, 120)
  AT(candidate, merge_bytes_cycle, 128) AT(candidate, memory_bytes_cycle, 136)
  AT(candidate, fixed_cycles, 144) AT(candidate, clock_hz, 152)
SIZE(signature, 40) AT(signature, struct_size, 0) AT(signature, buffer_count, 8)
  AT(signature, scalar_count, 16) AT(signature, scalar_names, 24) AT(signature, owned_bytes, 32)
SIZE(buffer, 40) AT(buffer, struct_size, 0) AT(buffer, name, 8) AT(buffer, type, 16)
  AT(buffer, bytes, 24) AT(buffer, alignment, 32) AT(buffer, access, 36)

SIZE(type, 4) IS(F32, 0) IS(U8, 1) IS(I8, 2) IS(I32, 3) IS(BF16, 4)
SIZE(border, 4) IS(BORDER_VALID, 0) IS(BORDER_CONSTANT, 1) IS(BORDER_REPLICATE, 2)
  IS(BORDER_REFLECT, 3) IS(BORDER_REFLECT101, 4) IS(BORDER_WRAP, 5)
#define CONV2D(field, offset) AT(conv2d_request, field, offset)
SIZE(conv2d_request, 200) CONV2D(struct_size, 0) CONV2D(width, 8) CONV2D(height, 16)
  CONV2D(rank, 24) CONV2D(channels, 32) CONV2D(batch, 40) CONV2D(image_pitch, 48)
  CONV2D(image_channel_stride, 56) CONV2D(image_batch_stride, 64) CONV2D(out_pitch, 72)
  CONV2D(out_channel_stride, 80) CONV2D(out_batch_stride, 88) CONV2D(image_type, 96)
  CONV2D(out_type, 100) CONV2D(filter_width, 104) CONV2D(filter_height, 112) CONV2D(weights, 120)
  CONV2D(weights_are_on_device, 128) CONV2D(flip, 132) CONV2D(fill, 136) CONV2D(border, 144)
  CONV2D(backend, 148) CONV2D(device, 152) CONV2D(threads, 156) CONV2D(context, 160)
  CONV2D(queue, 168) CONV2D(pin, 176) CONV2D(launches, 184) CONV2D(bundle, 192)
SIZE(activation, 4) IS(ACTIVATION_NONE, 0) IS(ACTIVATION_RELU, 1) IS(ACTIVATION_CLAMP, 2)
#define EPILOGUE(field, offset) AT(epilogue, field, offset)
SIZE(epilogue, 72) EPILOGUE(struct_size, 0) EPILOGUE(alpha, 8) EPILOGUE(beta, 16)
  EPILOGUE(has_bias, 20) EPILOGUE(low, 24) EPILOGUE(high, 32) EPILOGUE(activation, 40)
  EPILOGUE(a_zero, 44) EPILOGUE(b_zero, 48) EPILOGUE(c_zero, 52) EPILOGUE(scales, 56)
  EPILOGUE(scale_count, 64)
#define GEMM(field, offset) AT(gemm_request, field, offset)
SIZE(gemm_request, 208) GEMM(struct_size, 0) GEMM(m, 8) GEMM(n, 16) GEMM(k, 24) GEMM(rank, 32)
  GEMM(batch, 40) GEMM(a_pitch, 48) GEMM(b_pitch, 56) GEMM(c_pitch, 64) GEMM(a_batch_stride, 72)
  GEMM(b_batch_stride, 80) GEMM(c_batch_stride, 88) GEMM(transpose_a, 96) GEMM(transpose_b, 100)
  GEMM(one_a, 104) GEMM(one_b, 108) GEMM(a_type, 112) GEMM(b_type, 116) GEMM(c_type, 120)
  GEMM(weights_are_on_device, 124) GEMM(weights, 128) GEMM(will_set_weights, 136)
  GEMM(epilogue, 144) GEMM(backend, 152) GEMM(device, 156) GEMM(threads, 160) GEMM(context, 168)
  GEMM(queue, 176) GEMM(pin, 184) GEMM(launches, 192) GEMM(bundle, 200)
#define NHWC(field, offset) AT(conv_nhwc_request, field, offset)
SIZE(conv_nhwc_request, 240) NHWC(struct_size, 0) NHWC(width, 8) NHWC(height, 16) NHWC(channels, 24)
  NHWC(out_channels, 32) NHWC(rank, 40) NHWC(batch, 48) NHWC(image_pixel_stride, 56)
  NHWC(image_batch_stride, 64) NHWC(out_pixel_stride, 72) NHWC(out_batch_stride, 80)
  NHWC(filter_width, 88) NHWC(filter_height, 96) NHWC(stride_x, 104) NHWC(stride_y, 112)
  NHWC(dilation_x, 120) NHWC(dilation_y, 128) NHWC(pad_left, 136) NHWC(pad_right, 144)
  NHWC(pad_top, 152) NHWC(pad_bottom, 160) NHWC(image_type, 168) NHWC(weights_type, 172)
  NHWC(out_type, 176) NHWC(transpose_weights, 180) NHWC(weights, 184) NHWC(will_set_weights, 192)
  NHWC(epilogue, 200) NHWC(threads, 208) NHWC(pin, 216) NHWC(launches, 224) NHWC(bundle, 232)
    /* clang-format on */

    int main(void) {
  return 0;
}
