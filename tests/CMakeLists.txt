# Unit tests. Those of the command, in command/, run under pytest.
find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE burnish_bundle GTest::gtest_main)
target_compile_options(unit_tests PRIVATE -O0)

add_test(NAME unit COMMAND unit_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
