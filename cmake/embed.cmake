# burnish_embed_bundle(TARGET NAME FILE) puts a bundle's bytes into a program or a library. Its
# sources can then include "NAME.h", which declares
#
#   extern const unsigned char NAME[];
#   extern const size_t NAME_size;
#
# for burnish_open_static. FILE may be the output of a custom command in the same directory.
function(burnish_embed_bundle target name file)
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "burnish_embed_bundle: '${name}' is not an identifier")
  endif()
  cmake_path(ABSOLUTE_PATH file)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_bundles)

  # The path is in a string of the assembler's, inside one of C's. As octal, it stays a path.
  string(HEX "${file}" digits)
  string(REGEX MATCHALL ".." bytes "${digits}")
  set(path "")
  foreach(byte IN LISTS bytes)
    math(EXPR octal "1000 + 0x${byte} / 64 * 100 + 0x${byte} / 8 % 8 * 10 + 0x${byte} % 8")
    string(SUBSTRING ${octal} 1 3 octal)
    string(APPEND path "\\\\${octal}")
  endforeach()

  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  set(source ${folder}/${name}.cpp)
  if(C IN_LIST languages)
    set(source ${folder}/${name}.c)
  endif()
  file(CONFIGURE OUTPUT ${folder}/${name}.h @ONLY CONTENT [=[
#pragma once
#include <stddef.h>
#ifdef __cplusplus
extern "C" {
#endif
extern const unsigned char @name@[];
extern const size_t @name@_size;
#ifdef __cplusplus
}
#endif
]=])
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [=[
#include "@name@.h"
__asm__(".pushsection .rodata\n"
        ".globl @name@, @name@_size\n"
        ".hidden @name@, @name@_size\n"
        ".balign 64\n"
        "@name@: .incbin \"@path@\"\n"
        "1: .balign 8\n"
        "@name@_size: .quad 1b - @name@\n"
        ".popsection\n");
]=])
  set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES
    OBJECT_DEPENDS "${file}" COMPILE_OPTIONS -fno-lto SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
