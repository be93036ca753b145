find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(anycl_command ${sources})
target_link_libraries(anycl_command PRIVATE anycl_emulation)
set_target_properties(anycl_command PROPERTIES OUTPUT_NAME anycl
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(anycl_command PRIVATE anycl_devices anycl_profile anycl_solver ZLIB::ZLIB PkgConfig::JANSSON)
