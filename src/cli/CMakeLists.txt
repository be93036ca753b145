find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX /cli/probe/standalone/)
add_executable(anycl_command ${sources})
target_link_libraries(anycl_command PRIVATE anycl_emulation)
set_target_properties(anycl_command PROPERTIES OUTPUT_NAME anycl
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(anycl_command PRIVATE anycl_devices anycl_probe anycl_profile anycl_solver_objects ZLIB::ZLIB PkgConfig::JANSSON)

# Once installed, it finds the rest by these paths from its own folder.
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/anycl)
set_property(SOURCE installation.c PROPERTY COMPILE_DEFINITIONS
             INSTALLED_LIBRARIES="${libraries}" INSTALLED_DATA="${data}")

# The probe alone, to copy to a phone. It needs only the C library there.
add_executable(anycl_standalone_probe command.c find_device.c probe/options.c
                                      probe/standalone/main.c probe/standalone/opencl.c)
set_target_properties(anycl_standalone_probe PROPERTIES OUTPUT_NAME anycl-probe
                                                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
find_library(JANSSON_ARCHIVE libjansson.a HINTS ${JANSSON_LIBRARY_DIRS})
target_link_libraries(anycl_standalone_probe PRIVATE anycl_probe
                      $<$<BOOL:${JANSSON_ARCHIVE}>:${JANSSON_ARCHIVE}>)
target_link_options(anycl_standalone_probe PRIVATE LINKER:--as-needed,--gc-sections)
install(TARGETS anycl_standalone_probe)
