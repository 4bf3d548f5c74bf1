# The programs behind bench/selection.py and bench/runtime_cost.py: `make bench-programs`.
add_executable(time_entries EXCLUDE_FROM_ALL time_entries.cpp)
add_executable(time_calls EXCLUDE_FROM_ALL time_calls.cpp axpy.cpp)
foreach(program IN ITEMS time_entries time_calls)
  target_link_libraries(${program} PRIVATE burnish::rt burnish_measure burnish_runtime)
  set_target_properties(${program} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  target_compile_options(${program} PRIVATE -fopenmp)
  target_link_options(${program} PRIVATE -fopenmp)
endforeach()
