# Unit tests. Those of the command, in command/, run under pytest.
find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE burnish_bundle GTest::gtest_main)
target_compile_options(unit_tests PRIVATE -O0)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ${BURNISH_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)

add_test(NAME unit COMMAND unit_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# These see only the public headers. pytest runs them, each in a folder of its own.
file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_executable(api_tests ${sources})
target_link_libraries(api_tests PRIVATE burnish::burnish burnish_device GTest::gtest_main)
target_compile_options(api_tests PRIVATE -O0)
set_source_files_properties(api/application.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(api_tests PROPERTIES UNITY_BUILD ${BURNISH_UNITY_BUILD} BUILD_RPATH_USE_ORIGIN ON)

file(GLOB tutorials CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/tutorials/*.cpp)
foreach(source IN LISTS tutorials)
  cmake_path(GET source STEM name)
  add_executable(tutorial_${name} ${source})
  target_link_libraries(tutorial_${name} PRIVATE burnish::burnish)
  target_compile_options(tutorial_${name} PRIVATE -O0)
  set_target_properties(tutorial_${name} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
endforeach()

# tests/packages builds this against each package. Here it is for clang-tidy alone.
add_library(package_consumer OBJECT EXCLUDE_FROM_ALL packages/consumer/main_job.cpp)
target_link_libraries(package_consumer PRIVATE burnish::burnish)
