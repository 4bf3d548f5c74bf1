# libburnish_ops. It runs its bundles through libburnish_rt's header, as any application does; of
# src it takes only the C boundary, and what that needs for messages.
include(GNUInstallDirs)
include(${PROJECT_SOURCE_DIR}/cmake/operator.cmake)

file(GLOB sources CONFIGURE_DEPENDS common/*.cpp */api/*.cpp)
add_library(burnish_ops SHARED ${sources} ${PROJECT_SOURCE_DIR}/src/c_api/boundary.cpp)
add_library(burnish::ops ALIAS burnish_ops)
target_include_directories(burnish_ops PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(burnish_ops PUBLIC burnish_rt PRIVATE burnish_core)
set(exports ${PROJECT_SOURCE_DIR}/src/c_api/exports.map)
target_link_options(burnish_ops PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections
                                        LINKER:--no-undefined LINKER:--as-needed)
# It finds libburnish_rt beside itself: a program's RUNPATH serves only what the program links.
set_target_properties(burnish_ops PROPERTIES EXPORT_NAME ops SOVERSION 1 LINK_DEPENDS ${exports}
  INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON UNITY_BUILD ${BURNISH_UNITY_BUILD}
  UNITY_BUILD_BATCH_SIZE 0)

foreach(name IN ITEMS conv2d gemm)
  burnish_default_bundle(${name} bundle)
  burnish_embed_bundle(burnish_ops ${name}_bundle ${bundle})
endforeach()

install(TARGETS burnish_ops EXPORT burnish-targets)
burnish_install_pkg_config(burnish-ops burnish_ops "Burnish's built-in operators, from C" burnish-rt)
