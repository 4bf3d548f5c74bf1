# A program with a bundle inside it:
#
#   cmake -S examples/application -B build/application -DBUNDLE=$PWD/convolution.bundle
#   cmake --build build/application
cmake_minimum_required(VERSION 3.25)
project(blur LANGUAGES C)

set(BURNISH_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../.. CACHE PATH "A checkout in which make has run")
set(BUNDLE "" CACHE FILEPATH "A bundle of examples/convolution")
if(NOT EXISTS "${BUNDLE}")
  message(FATAL_ERROR "Give -DBUNDLE=FILE, from `burnish bundle examples/convolution/convolution.toml`")
endif()
find_library(BURNISH_RT burnish_rt HINTS ${BURNISH_DIR}/build/lib REQUIRED)
include(${BURNISH_DIR}/cmake/embed.cmake)

add_executable(blur blur.c)
set_target_properties(blur PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(blur PRIVATE -Wall -Wextra -Wpedantic)
target_include_directories(blur PRIVATE ${BURNISH_DIR}/include)
target_link_libraries(blur PRIVATE ${BURNISH_RT})
burnish_embed_bundle(blur kernels "${BUNDLE}")
