cmake_minimum_required(VERSION 3.25)
project(burnish VERSION 0.1.0 LANGUAGES C CXX)

option(BURNISH_BUILD_TESTS "Build the unit tests" OFF)
option(BURNISH_UNITY_BUILD "Compile each layer as one file, which takes less than half the time" ON)
option(BURNISH_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${BURNISH_WARNINGS_AS_ERRORS})
add_compile_options(-Wall -Wextra -Wshadow -fno-semantic-interposition)
# So that the runtime library keeps only what it calls of the layers that it shares.
add_compile_options(-ffunction-sections -fdata-sections)

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
add_subdirectory(src)

if(BURNISH_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
