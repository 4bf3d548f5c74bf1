#include "bindings.hpp"
#include "errors.hpp"

NB_MODULE(_core, module) {  // NOLINT: the macro's own names and parameters.
  using namespace burnish::python;
  nb::set_leak_warnings(false);  // Python itself leaks what daemon threads hold at exit.
  nb::register_exception_translator(translate_error);
  module.def("version", burnish::version);
  bind_recipe(module);
  bind_tune(module);
  bind_jobs(module);
  bind_stage(module);
  bind_online(module);
  bind_operators(module);
  bind_conv2d(module);
  bind_gemm(module);
}
