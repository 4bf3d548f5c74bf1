# What `cmake --install` and CPack lay out. Nothing in it names the prefix, so it can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The two places where worker/command.cpp looks.
file(RELATIVE_PATH lib_to_bin ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
if(NOT lib_to_bin MATCHES "^\\.\\./(\\.\\./)?bin$")
  message(FATAL_ERROR "libburnish finds its command in ../bin or ../../bin, but "
                      "CMAKE_INSTALL_LIBDIR and CMAKE_INSTALL_BINDIR put it in ${lib_to_bin}")
endif()

set_target_properties(burnish PROPERTIES EXPORT_NAME command)
set_target_properties(burnish_library PROPERTIES EXPORT_NAME burnish)
set_target_properties(burnish_rt PROPERTIES EXPORT_NAME rt)
install(TARGETS burnish burnish_library burnish_rt EXPORT burnish-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/burnish TYPE INCLUDE)

# Not in share/doc, which slim systems tell dpkg to leave out: the examples are there to be run.
set(data ${CMAKE_INSTALL_DATADIR}/burnish)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION ${data})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION ${data}
        REGEX "/(\\.[^/]*|__pycache__|build|[^/]*\\.(bundle|db|db-shm|db-wal))$" EXCLUDE
        PATTERN *.sh PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                 WORLD_READ WORLD_EXECUTE)

# The notices of the libraries that are compiled in, as Debian and Ubuntu keep them.
set(notices ${PROJECT_BINARY_DIR}/THIRD_PARTY.txt)
file(WRITE ${notices} "")
foreach(package IN ITEMS libcereal-dev libcli11-dev libeigen3-dev libflatbuffers-dev libfmt-dev
                         libjs-chart.js libstb-dev libtomlplusplus-dev libxxhash-dev
                         nlohmann-json3-dev)
  set(notice "Its licence comes with its source.\n")
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(READ /usr/share/doc/${package}/copyright notice)
  endif()
  file(APPEND ${notices} "==== ${package}\n\n${notice}\n")
endforeach()
install(FILES ${notices} DESTINATION ${data})

# For find_package. The build folder is laid out as a prefix too, so it needs no installing.
set(built ${PROJECT_BINARY_DIR}/lib/cmake/burnish)
set(installed ${CMAKE_INSTALL_LIBDIR}/cmake/burnish)
file(MAKE_DIRECTORY ${built})
configure_file(${CMAKE_CURRENT_LIST_DIR}/burnish-config.cmake ${built} COPYONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/embed.cmake ${built} COPYONLY)
write_basic_package_version_file(${built}/burnish-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
export(EXPORT burnish-targets NAMESPACE burnish:: FILE ${built}/burnish-targets.cmake)
install(EXPORT burnish-targets NAMESPACE burnish:: DESTINATION ${installed})
install(FILES ${built}/burnish-config.cmake ${built}/burnish-config-version.cmake
              ${built}/embed.cmake DESTINATION ${installed})

# Any further arguments are the packages that it requires.
function(burnish_install_pkg_config name library description)
  list(JOIN ARGN ", " requires)
  set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH to_bin ${folder} ${CMAKE_INSTALL_FULL_BINDIR})
  file(RELATIVE_PATH to_include ${folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

burnish_install_pkg_config(burnish burnish "Tunes, checks and bundles compute kernels, from C++20")
burnish_install_pkg_config(burnish-rt burnish_rt "Runs bundles of tuned kernels, from C")
