# find_package(burnish) gives:
#
#   burnish::burnish      the C++20 library, <burnish/burnish.hpp>
#   burnish::rt           the C runtime, <burnish/runtime.h>
#   burnish::ops          the built-in operators, <burnish/ops.h>
#   burnish::command      the burnish command, for add_custom_command
#   burnish_embed_bundle  see embed.cmake
include("${CMAKE_CURRENT_LIST_DIR}/burnish-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/embed.cmake")
