# A layer includes only layers above it in this list.
burnish_layer(core)
burnish_layer(expr USES core)
burnish_layer(device USES core)
burnish_layer(plan USES device expr)
burnish_layer(recipe USES plan)
burnish_layer(space USES recipe)
burnish_layer(compile USES space EMBED entry_support.hpp)
burnish_layer(measure USES compile EMBED screen.cl evict.cl)
burnish_layer(worker USES measure)
burnish_layer(search USES measure)
burnish_layer(store USES measure EMBED schema.sql)
burnish_layer(formats USES store)
burnish_layer(tune USES worker search formats)
burnish_layer(probe USES tune EMBED strict.cl)
burnish_layer(study USES tune EMBED ceilings.toml ceilings.cpp ceilings.cl)
burnish_layer(cli USES probe study EMBED recipe.toml reference.cpp kernel.cpp kernel.cu kernel.cl)

target_link_libraries(burnish_core PUBLIC ${CMAKE_DL_LIBS})
target_include_directories(burnish_search SYSTEM PRIVATE ${BURNISH_EIGEN_DIR})
target_link_libraries(burnish_store PRIVATE ${SQLite3_LIBRARIES})
target_link_libraries(burnish_formats PRIVATE ZLIB::ZLIB)
target_link_libraries(burnish_probe PRIVATE OpenSSL::Crypto)
target_include_directories(burnish_store SYSTEM PRIVATE ${SQLite3_INCLUDE_DIRS})

add_executable(burnish cli/main.cpp)
target_link_libraries(burnish PRIVATE burnish_cli)
target_compile_definitions(burnish PRIVATE BURNISH_VERSION="${PROJECT_VERSION}")

# The loops that fill and compare whole buffers need the vectoriser.
set_source_files_properties(core/element_type.cpp measure/compare.cpp
  PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
