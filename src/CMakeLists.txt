# A layer includes only layers above it in this list.
burnish_layer(core)
burnish_layer(expr USES core)
burnish_layer(device SMALL USES core)
burnish_layer(plan SMALL USES device expr)
burnish_layer(runtime USES plan)
burnish_layer(recipe USES plan)
burnish_layer(space USES recipe)
burnish_layer(compile USES space EMBED entry_support.hpp)
burnish_layer(builtin SMALL USES compile)
burnish_layer(measure USES compile EMBED screen.cl evict.cl)
burnish_layer(worker USES measure)
burnish_layer(search USES measure)
burnish_layer(store USES measure EMBED schema.sql optional_schema.sql)
burnish_layer(formats USES store)
burnish_layer(tune USES worker search formats)
burnish_layer(probe USES tune builtin EMBED strict.cl)
burnish_layer(study USES tune EMBED ceilings.toml ceilings.cpp ceilings.cl)
burnish_layer(bundle USES probe study runtime)
include(${PROJECT_SOURCE_DIR}/cmake/report.cmake)
burnish_layer(present USES bundle)
burnish_layer(api USES present report)
burnish_layer(cli USES api EMBED recipe.toml reference.cpp kernel.cpp kernel.cu kernel.cl)

include(${PROJECT_SOURCE_DIR}/cmake/operator.cmake)
burnish_embed_recipes(burnish_builtin)
include(GNUInstallDirs)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(burnish_builtin PRIVATE BURNISH_BIN_TO_LIB="${bin_to_lib}")

target_link_libraries(burnish_core PUBLIC ${CMAKE_DL_LIBS})
target_include_directories(burnish_search SYSTEM PRIVATE ${BURNISH_EIGEN_DIR})
target_include_directories(burnish_bundle SYSTEM PRIVATE ${BURNISH_EIGEN_DIR})
target_link_libraries(burnish_store PRIVATE ${SQLite3_LIBRARIES})
target_link_libraries(burnish_formats PRIVATE ZLIB::ZLIB)
target_link_libraries(burnish_probe PRIVATE OpenSSL::Crypto)
target_include_directories(burnish_store SYSTEM PRIVATE ${SQLite3_INCLUDE_DIRS})

set(bundle_header ${CMAKE_CURRENT_BINARY_DIR}/runtime/bundle_generated.h)
add_custom_command(OUTPUT ${bundle_header} DEPENDS runtime/bundle.fbs
  COMMAND ${BURNISH_FLATC} --cpp --scoped-enums -o ${CMAKE_CURRENT_BINARY_DIR}/runtime
          ${CMAKE_CURRENT_SOURCE_DIR}/runtime/bundle.fbs)
add_custom_target(burnish_bundle_header DEPENDS ${bundle_header})
add_dependencies(burnish_runtime burnish_bundle_header)

# What applications ship.
add_library(burnish_rt SHARED c_api/boundary.cpp c_api/c_api.cpp)
add_library(burnish::rt ALIAS burnish_rt)
target_include_directories(burnish_rt PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(burnish_rt PRIVATE burnish_runtime)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/c_api/exports.map)
target_link_options(burnish_rt PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections
                                       LINKER:--no-undefined LINKER:--as-needed)
set_target_properties(burnish_rt PROPERTIES SOVERSION 1 LINK_DEPENDS ${exports})

# What programs that tune link: the api layer, and nothing else in sight.
target_compile_definitions(burnish_api PRIVATE BURNISH_VERSION="${PROJECT_VERSION}")
add_library(burnish_library SHARED api/exports.map)
add_library(burnish::burnish ALIAS burnish_library)
target_include_directories(burnish_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(burnish_library PUBLIC cxx_std_20)
target_link_libraries(burnish_library PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,burnish_api>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
target_link_options(burnish_library PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections
                                            LINKER:--no-undefined LINKER:--as-needed)
set_target_properties(burnish_library PROPERTIES OUTPUT_NAME burnish SOVERSION 0
                      LINKER_LANGUAGE CXX LINK_DEPENDS ${exports})
add_dependencies(burnish_library burnish)  # Its helpers.

add_executable(burnish cli/main.cpp)
add_executable(burnish::command ALIAS burnish)
target_link_libraries(burnish PRIVATE burnish_cli)
target_compile_definitions(burnish PRIVATE BURNISH_VERSION="${PROJECT_VERSION}")

# Like the SMALL layers.
set_source_files_properties(core/format.cpp expr/parse.cpp runtime/decode.cpp
  PROPERTIES COMPILE_OPTIONS -Os SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

# The loops that fill and compare whole buffers need the vectoriser.
set_source_files_properties(core/element_type.cpp measure/compare.cpp
  PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

include(${PROJECT_SOURCE_DIR}/cmake/install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(${PROJECT_SOURCE_DIR}/cmake/package.cmake)
endif()
