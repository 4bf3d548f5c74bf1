# Programs that use the built-in operators. ../application/CMakeLists.txt says how to find Burnish.
cmake_minimum_required(VERSION 3.25)
project(operators LANGUAGES C)

find_package(burnish 0.1 REQUIRED)

foreach(name IN ITEMS sharpen dense_layer)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE burnish::ops)
endforeach()
