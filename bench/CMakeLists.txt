# Benchmarks are OpenCL clients, built only when asked for.
add_executable(bench_kernels EXCLUDE_FROM_ALL kernels/cases.c kernels/chart.c kernels/main.c)
anycl_embed_text(bench_kernels bench_cases.inc ${CMAKE_CURRENT_SOURCE_DIR}/kernels/cases.cl)
target_link_libraries(bench_kernels PRIVATE example_common clblast)

add_executable(bench_solver EXCLUDE_FROM_ALL solver.c ${PROJECT_SOURCE_DIR}/src/tools/command/solve/entries.c
                                             ${PROJECT_SOURCE_DIR}/src/tools/command/solve/system.c)
target_include_directories(bench_solver PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench_solver PRIVATE example_common anycl_solver_objects z)

add_executable(bench_reduction EXCLUDE_FROM_ALL reduction.c)
target_link_libraries(bench_reduction PRIVATE example_common)
