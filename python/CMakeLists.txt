# The Python package. The build tree holds one that can be imported, with PYTHONPATH=build/python;
# the component `wheel` installs one that stands alone.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(burnish_python NB_STATIC NB_SUPPRESS_WARNINGS PROTECT_STACK NOMINSIZE
  NB_DOMAIN burnish ${sources})
target_link_libraries(burnish_python PRIVATE burnish::burnish burnish::ops)
add_dependencies(burnish_python burnish)

set(package ${CMAKE_CURRENT_BINARY_DIR}/burnish)
set_target_properties(burnish_python PROPERTIES OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${package} BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH $ORIGIN/lib
  UNITY_BUILD ${BURNISH_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
# With an RPATH, unlike a RUNPATH, the interpreter's own still counts. So under conda the module gets
# conda's libstdc++, and PyTorch can be imported after it.
target_link_options(burnish_python PRIVATE LINKER:--disable-new-dtags)
# nanobind's own sources: as one file, and not held to this project's warnings.
set_target_properties(nanobind-static-ps PROPERTIES COMPILE_WARNING_AS_ERROR OFF
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(nanobind-static-ps PRIVATE -w)

file(GLOB files CONFIGURE_DEPENDS burnish/*.py burnish/*.pyi burnish/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS files CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

# The library starts its helpers from ../bin/burnish. A wheel can hold no symbolic link.
set(wheel COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS burnish_python LIBRARY DESTINATION burnish ${wheel})
install(TARGETS burnish RUNTIME DESTINATION burnish/bin ${wheel})
foreach(library IN ITEMS burnish_library burnish_rt burnish_ops)
  install(PROGRAMS $<TARGET_FILE:${library}> DESTINATION burnish/lib
    RENAME $<TARGET_SONAME_FILE_NAME:${library}> ${wheel})
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/THIRD_PARTY.txt DESTINATION burnish ${wheel})
file(GLOB nanobind_license ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE*)
install(FILES ${nanobind_license} DESTINATION burnish/nanobind_license ${wheel})
