# What bench/run needs beside the driver. All but bench_flow is built only when asked for.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

set(solve ${PROJECT_SOURCE_DIR}/src/tools/command/solve)
add_executable(bench_solver EXCLUDE_FROM_ALL solver.c ${solve}/entries.c ${solve}/input.c
                                            ${solve}/system.c)
target_include_directories(bench_solver PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench_solver PRIVATE example_common z PkgConfig::ARCHIVE)

add_executable(bench_flow flow.c)
target_link_libraries(bench_flow PRIVATE example_flow)

file(GLOB recorder_sources CONFIGURE_DEPENDS layers/recorder/*.c)
add_library(bench_recorder MODULE EXCLUDE_FROM_ALL ${recorder_sources})
target_link_libraries(bench_recorder PRIVATE PkgConfig::JANSSON Threads::Threads)

set_target_properties(bench_recorder PROPERTIES PREFIX "")
add_custom_target(bench_programs)
add_dependencies(bench_programs bench_trace bench_solver bench_recorder)
