// The OpenCL loader, opened at run time, and what the device and the compiler both need of it.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "core/shared_library.hpp"
#include "device/device_info.hpp"

namespace burnish::opencl {

struct Api {
  SharedLibrary library{{"libOpenCL.so.1"}, "no OpenCL loader; install ocl-icd-libopencl1"};

  // NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): Khronos's names.
#define BURNISH_LOAD(name) decltype(&::name) name = library[#name]
  BURNISH_LOAD(clGetPlatformIDs);
  BURNISH_LOAD(clGetPlatformInfo);
  BURNISH_LOAD(clGetDeviceIDs);
  BURNISH_LOAD(clGetDeviceInfo);
  BURNISH_LOAD(clCreateContext);
  BURNISH_LOAD(clRetainContext);
  BURNISH_LOAD(clReleaseContext);
  BURNISH_LOAD(clCreateCommandQueue);
  BURNISH_LOAD(clGetCommandQueueInfo);
  BURNISH_LOAD(clReleaseCommandQueue);
  BURNISH_LOAD(clFinish);
  BURNISH_LOAD(clCreateBuffer);
  BURNISH_LOAD(clCreateSubBuffer);
  BURNISH_LOAD(clGetMemObjectInfo);
  BURNISH_LOAD(clReleaseMemObject);
  BURNISH_LOAD(clCreateProgramWithSource);
  BURNISH_LOAD(clCreateProgramWithBinary);
  BURNISH_LOAD(clBuildProgram);
  BURNISH_LOAD(clGetProgramInfo);
  BURNISH_LOAD(clGetProgramBuildInfo);
  BURNISH_LOAD(clReleaseProgram);
  BURNISH_LOAD(clCreateKernel);
  BURNISH_LOAD(clGetKernelInfo);
  BURNISH_LOAD(clGetKernelArgInfo);
  BURNISH_LOAD(clGetKernelWorkGroupInfo);
  BURNISH_LOAD(clSetKernelArg);
  BURNISH_LOAD(clReleaseKernel);
  BURNISH_LOAD(clEnqueueWriteBuffer);
  BURNISH_LOAD(clEnqueueReadBuffer);
  BURNISH_LOAD(clEnqueueCopyBuffer);
  BURNISH_LOAD(clEnqueueFillBuffer);
  BURNISH_LOAD(clEnqueueNDRangeKernel);
  BURNISH_LOAD(clGetEventInfo);
  BURNISH_LOAD(clGetEventProfilingInfo);
  BURNISH_LOAD(clReleaseEvent);
#undef BURNISH_LOAD
  // NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
};

const Api& api();           // Throws a SystemError if there is no loader.
void check(cl_int status);  // Throws a DeviceError.

struct Release {
  void operator()(cl_context context) const { api().clReleaseContext(context); }
  void operator()(cl_command_queue queue) const { api().clReleaseCommandQueue(queue); }
  void operator()(cl_mem memory) const { api().clReleaseMemObject(memory); }
  void operator()(cl_program program) const { api().clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { api().clReleaseKernel(kernel); }
  void operator()(cl_event event) const { api().clReleaseEvent(event); }
};
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// Calls a clCreate function, whose last argument receives the status.
template <class Create, class... Arguments>
auto create(Create function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* handle = function(arguments..., &status);
  check(status);
  return Owned<decltype(handle)>(handle);
}

// Calls a clGet...Info function.
template <class Result, class Query, class... Arguments>
Result query(Query function, Arguments... arguments) {
  Result result{};
  if constexpr (std::is_same_v<Result, std::string>) {
    std::size_t bytes = 0;
    check(function(arguments..., 0, nullptr, &bytes));
    result.resize(bytes);
    check(function(arguments..., bytes, result.data(), nullptr));
    result.resize(std::char_traits<char>::length(result.c_str()));
  } else {
    check(function(arguments..., sizeof(Result), static_cast<void*>(&result), nullptr));
  }
  return result;
}

std::vector<cl_device_id> all_devices();  // GPUs first.

class Context {
 public:
  explicit Context(int device_index);
  explicit Context(cl_command_queue queue);  // Shares the queue's.

  cl_context get() const { return context_.get(); }
  cl_device_id device() const { return device_; }
  Owned<cl_program> create_program(const std::string& source) const;
  cl_int build(cl_program program, const std::string& options) const;
  Owned<cl_program> load(std::string_view binary) const;

 private:
  cl_device_id device_;
  Owned<cl_context> context_;
};

bool is_pocl_on_host(const DeviceInfo& device);

}  // namespace burnish::opencl
