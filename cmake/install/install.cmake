# What `cmake --install` installs. Only the ICD file depends on the prefix, so the rest can be moved.
include(CMakePackageConfigHelpers)

set(templates ${CMAKE_CURRENT_LIST_DIR})
set(staged ${PROJECT_BINARY_DIR}/to-install)
set(manual_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/anycl)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/AnyCL)
set(pkg_config_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkg_config_to_headers ${pkg_config_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

function(anycl_install_template name destination)
  configure_file(${templates}/${name}.in ${staged}/${name} @ONLY)
  install(FILES ${staged}/${name} DESTINATION ${destination})
endfunction()

# Installs the target anycl_NAME, which other projects then link as AnyCL::NAME.
function(anycl_install_library name export_set destination)
  add_library(AnyCL::${name} ALIAS anycl_${name})
  set_target_properties(anycl_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(anycl_${name} INTERFACE
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  install(TARGETS anycl_${name} EXPORT ${export_set} DESTINATION ${destination})
endfunction()

anycl_install_library(driver AnyCLDriver ${CMAKE_INSTALL_LIBDIR})
# Out of the dynamic linker's sight, or it would hide the ICD loader and every other driver.
anycl_install_library(standalone AnyCLDriver ${CMAKE_INSTALL_LIBDIR}/anycl)
if(TARGET anycl_static)
  anycl_install_library(static AnyCLDriver ${CMAKE_INSTALL_LIBDIR})
endif()
install(EXPORT AnyCLDriver NAMESPACE AnyCL:: DESTINATION ${package_folder})
install(FILES include/anycl/embed.h include/anycl/extension.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/anycl)
install(FILES LICENSE DESTINATION ${manual_folder} RENAME copyright)

anycl_install_template(anycl.pc ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
anycl_install_template(AnyCLConfig.cmake ${package_folder})
# Every release serves the programs of those before it.
write_basic_package_version_file(${staged}/AnyCLConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${staged}/AnyCLConfigVersion.cmake DESTINATION ${package_folder})

set(ANYCL_ICD_FOLDER "" CACHE STRING "Where to install anycl.icd, if not in the usual place")
configure_file(${templates}/register.cmake.in ${staged}/register.cmake @ONLY)
install(SCRIPT ${staged}/register.cmake)

# The ICD loader in PyPI's PyOpenCL also reads this folder of its own package.
if(SKBUILD)
  install(FILES ${templates}/pyopencl.icd DESTINATION ${SKBUILD_PLATLIB_DIR}/pyopencl/.libs
          RENAME anycl.icd)
endif()

if(ANYCL_DRIVER_ONLY AND ANYCL_WITH_PROBE)
  install(TARGETS anycl_standalone_probe)
endif()
if(NOT ANYCL_DRIVER_ONLY)
  anycl_install_library(solver AnyCLSolver ${CMAKE_INSTALL_LIBDIR})
  anycl_install_library(solver_static AnyCLSolver ${CMAKE_INSTALL_LIBDIR})
  install(EXPORT AnyCLSolver NAMESPACE AnyCL:: DESTINATION ${package_folder})
  install(FILES include/anycl/solver.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/anycl)
  anycl_install_template(anycl-solver.pc ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

  install(TARGETS anycl_command anycl_standalone_probe anycl_emulator)
  install(DIRECTORY profiles DESTINATION ${CMAKE_INSTALL_DATADIR}/anycl)
  install(FILES README.md DESTINATION ${manual_folder})
  install(DIRECTORY docs DESTINATION ${manual_folder} PATTERN anycl.1 EXCLUDE)
  install(FILES docs/anycl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
