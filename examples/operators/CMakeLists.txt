# A program that uses a built-in operator. ../application/CMakeLists.txt says how to find Burnish.
cmake_minimum_required(VERSION 3.25)
project(sharpen LANGUAGES C)

find_package(burnish 0.1 REQUIRED)

add_executable(sharpen sharpen.c)
target_link_libraries(sharpen PRIVATE burnish::ops)
