# For `bench/run aarch64`, which takes the plugin from the host's build and the launcher from one
# for AArch64.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_library(bench_trace MODULE EXCLUDE_FROM_ALL trace.c)
set_target_properties(bench_trace PROPERTIES PREFIX "")

add_executable(bench_launcher EXCLUDE_FROM_ALL launcher.c llvm_instead.c)
target_link_libraries(bench_launcher PRIVATE anycl_api)
target_link_options(bench_launcher PRIVATE -static LINKER:--wrap=blob_compile,--wrap=libllvm_compile)
