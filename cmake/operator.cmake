# What the build does for each built-in operator, whose recipe is ops/NAME/NAME.toml.
include_guard(GLOBAL)
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)

# The recipe first, then its reference and kernels, relative to its folder.
function(burnish_recipe_files name out_var)
  set(folder ${PROJECT_SOURCE_DIR}/ops/${name})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
  list(FILTER files INCLUDE REGEX "^[A-Za-z0-9_/-]+\\.(h|hpp|cpp|cu|cuh|cl)$")
  list(FILTER files EXCLUDE REGEX "^api/")
  set(${out_var} ${name}.toml ${files} PARENT_SCOPE)
endfunction()

# Puts every operator's recipe into the `builtin` layer. Each file is an object of its own, so an
# edit to a kernel costs only a link.
function(burnish_embed_recipes target)
  file(GLOB recipes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/ops/*/*.toml)
  set(includes "")
  set(rows "")
  foreach(recipe IN LISTS recipes)
    cmake_path(GET recipe STEM name)
    if(NOT recipe STREQUAL "${PROJECT_SOURCE_DIR}/ops/${name}/${name}.toml")
      continue()
    endif()
    burnish_recipe_files(${name} files)
    foreach(file IN LISTS files)
      string(MAKE_C_IDENTIFIER "burnish_${name}_${file}" symbol)
      burnish_embed_bundle(${target} ${symbol} ${PROJECT_SOURCE_DIR}/ops/${name}/${file})
      string(APPEND includes "#include \"${symbol}.h\"\n")
      string(APPEND rows "{.recipe = \"${name}\", .path = \"${file}\", "
                         ".text = text(${symbol}, ${symbol}_size)},\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT builtin/file_symbols.inc CONTENT "${includes}")
  file(CONFIGURE OUTPUT builtin/files.inc CONTENT "${rows}")
endfunction()

# Adds the command that compiles ops/NAME/defaults/*.json into a bundle, and gives its file. A target
# of the calling directory must use that file.
function(burnish_default_bundle name out_var)
  set(folder ${PROJECT_SOURCE_DIR}/ops/${name})
  set(bundle ${PROJECT_BINARY_DIR}/ops/${name}.bundle)
  burnish_recipe_files(${name} files)
  list(TRANSFORM files PREPEND ${folder}/)
  file(GLOB manifests CONFIGURE_DEPENDS ${folder}/defaults/*.json)

  # Before an operator is first tuned, its bundle has no entries.
  set(from ${folder}/defaults)
  if(NOT manifests)
    set(from ${PROJECT_BINARY_DIR}/ops/no-defaults)
  endif()
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/ops/no-defaults)
  # So that taking a manifest away is a change too.
  set(listing ${PROJECT_BINARY_DIR}/ops/${name}.manifests)
  file(CONFIGURE OUTPUT ${listing} CONTENT "@manifests@\n" @ONLY)

  # BURNISH_CACHE_DIR, if it is set, comes before XDG_CACHE_HOME.
  add_custom_command(OUTPUT ${bundle} DEPENDS burnish ${files} ${manifests} ${listing} VERBATIM
    COMMENT "Compiling the default entries of ${name}"
    COMMAND ${CMAKE_COMMAND} -E env XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache
            "CXX=${CMAKE_CXX_COMPILER}${CMAKE_CXX_COMPILER_ARG1}"
            $<TARGET_FILE:burnish> bundle ${folder}/${name}.toml --from ${from}
            --oldest-gpu sm_75 --compile-timeout 10min -o ${bundle})
  set(${out_var} ${bundle} PARENT_SCOPE)
endfunction()
