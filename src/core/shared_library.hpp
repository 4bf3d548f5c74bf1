// A driver or compiler library, opened at run time so that one binary runs with or without it.
#pragma once

#include <string>
#include <vector>

#include "core/files.hpp"

namespace burnish {

// Never closed: drivers keep threads that outlive their last call.
class SharedLibrary {
 public:
  // Opens the first of `names` that loads, or throws a SystemError that ends with `advice`.
  SharedLibrary(const std::vector<std::string>& names, const std::string& advice);

  // Converts to the function pointer that it initialises.
  struct Symbol {
    void* address;
    template <class Function>
    operator Function*() const {  // NOLINT(*-explicit-constructor)
      return reinterpret_cast<Function*>(address);
    }
  };
  Symbol operator[](const char* name) const;

  Path path() const;  // With links followed, so that it shows the version.

 private:
  void* handle_ = nullptr;
};

}  // namespace burnish
