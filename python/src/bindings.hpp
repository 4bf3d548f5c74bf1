// What every file of the module shares. The module is private: the package in ../burnish gives it
// Python's manners, and hands it only plain values.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "burnish/burnish.hpp"
#include "gil.hpp"

namespace burnish::python {

namespace nb = nanobind;
using namespace nb::literals;

void bind_recipe(nb::module_& module);
void bind_tune(nb::module_& module);
void bind_jobs(nb::module_& module);
void bind_stage(nb::module_& module);
void bind_online(nb::module_& module);
void bind_operators(nb::module_& module);
void bind_conv2d(nb::module_& module);
void bind_gemm(nb::module_& module);

// Lets Python's signal handlers run, and throws what they raise. It is called without the GIL.
inline void check_signals() {
  const GilHeld held;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

inline std::string type_name_of(nb::handle object) { return Py_TYPE(object.ptr())->tp_name; }

}  // namespace burnish::python
