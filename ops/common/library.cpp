#include "c_api/boundary.hpp"

const char* const burnish::c_api::library_name = "libburnish_ops";
