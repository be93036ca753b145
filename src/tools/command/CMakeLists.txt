find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET GLOBAL libarchive)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX /command/probe/standalone/)
add_executable(anycl_command ${sources})
target_link_libraries(anycl_command PRIVATE anycl_emulation)
set_target_properties(anycl_command PROPERTIES OUTPUT_NAME anycl
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(anycl_command PRIVATE anycl_devices anycl_probe anycl_profile anycl_solver_objects ZLIB::ZLIB PkgConfig::JANSSON PkgConfig::ARCHIVE)

# Once installed, it finds the rest by these paths from its own folder.
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/anycl)
set_property(SOURCE installation.c PROPERTY COMPILE_DEFINITIONS
             INSTALLED_LIBRARIES="${libraries}" INSTALLED_DATA="${data}")
