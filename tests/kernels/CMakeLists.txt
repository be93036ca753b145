add_library(kernel_runner OBJECT runner/main.c runner/scanner.c runner/spec.c)
target_link_libraries(kernel_runner PUBLIC anycl_support precompiler OpenCL)

add_executable(run_kernels)
target_link_libraries(run_kernels PRIVATE kernel_runner)

# For ports/run.
add_executable(run_kernels_static EXCLUDE_FROM_ALL $<TARGET_OBJECTS:kernel_runner>)
target_link_libraries(run_kernels_static PRIVATE precompiler anycl_static)
if(CMAKE_C_COMPILER MATCHES musl)
  target_link_options(run_kernels_static PRIVATE -static)
endif()

add_executable(run_kernels_bare runner/bare.c)
target_link_libraries(run_kernels_bare PRIVATE kernel_runner)
set_target_properties(run_kernels_bare PROPERTIES ENABLE_EXPORTS ON)

file(GLOB kernel_files CONFIGURE_DEPENDS *.cl)

# Runs every file on one engine. The arguments after the command are its environment.
function(add_kernel_tests engine command)
  add_test(NAME kernels.${engine} COMMAND ${command} ${kernel_files})
  set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd ANYCL_CACHE=off ${ARGN})
  set_tests_properties(kernels.${engine} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

add_kernel_tests(unoptimized "run_kernels;--options;-cl-opt-disable" ANYCL_DEVICES=cpu ANYCL_JIT=off)
add_kernel_tests(interpreter run_kernels ANYCL_DEVICES=cpu ANYCL_JIT=off ANYCL_THREADS=3)
add_kernel_tests(generic "run_kernels;--options;-cl-std=CL3.0" ANYCL_DEVICES=cpu ANYCL_JIT=off)
add_kernel_tests(native run_kernels ANYCL_DEVICES=cpu ANYCL_JIT=only)
add_kernel_tests(native_stepped "run_kernels;--options;-g -cl-opt-disable" ANYCL_DEVICES=cpu ANYCL_JIT=only)
add_kernel_tests(native_tactics run_kernels ANYCL_DEVICES=cpu ANYCL_JIT=only ANYCL_CPU_TUNING=random)
if(test_target MATCHES "^x86_64")
  add_kernel_tests(native_avx2 run_kernels ANYCL_DEVICES=cpu ANYCL_JIT=only ANYCL_CPU_LIMIT=avx2)
  add_kernel_tests(native_llvm run_kernels ANYCL_DEVICES=cpu ANYCL_JIT=only ANYCL_CPU_LIMIT=sse2)
  set_tests_properties(kernels.native_avx2 kernels.native_llvm PROPERTIES LABELS unsanitized)
endif()
if(CMAKE_CROSSCOMPILING AND test_target MATCHES "^aarch64")
  add_kernel_tests(native_armv82 "${armv82_emulator};$<TARGET_FILE:run_kernels>" ANYCL_DEVICES=cpu
                   ANYCL_JIT=only)
endif()
add_kernel_tests(vulkan run_kernels ANYCL_DEVICES=vulkan ANYCL_FALLBACK=off)
add_kernel_tests(vulkan_minimum run_kernels ANYCL_DEVICES=vulkan ANYCL_FALLBACK=off
                 ANYCL_VULKAN_LIMITS=minimum)
validate_vulkan(kernels.vulkan kernels.vulkan_minimum)
set_tests_properties(kernels.vulkan kernels.vulkan_minimum PROPERTIES SKIP_RETURN_CODE 77
                     LABELS unsanitized)
add_kernel_tests(gles3 run_kernels ANYCL_DEVICES=gles3 ANYCL_FALLBACK=off)
add_kernel_tests(gles3_minimum run_kernels ANYCL_DEVICES=gles3 ANYCL_FALLBACK=off
                 ANYCL_GLES_LIMITS=minimum)
add_kernel_tests(gles2 "${CMAKE_CURRENT_SOURCE_DIR}/limit_fallbacks;$<TARGET_FILE:run_kernels>"
                 ANYCL_DEVICES=gles2 ANYCL_JIT=off)
set_tests_properties(kernels.gles3 kernels.gles3_minimum kernels.gles2 PROPERTIES SKIP_RETURN_CODE 77)
# `native_tactics`, `gles3` and the random kernels take
# the same translators through AddressSanitizer.
set_tests_properties(kernels.native kernels.gles3_minimum PROPERTIES LABELS unsanitized)

# With no libEGL and no libLLVM, the driver runs everything all the same.
add_kernel_tests(bare run_kernels_bare ANYCL_DEVICES=gles3,cpu ANYCL_JIT=sync ANYCL_CPU_LIMIT=sse2)
set_tests_properties(kernels.bare PROPERTIES PASS_REGULAR_EXPRESSION
                     "withheld libEGL.*cpu: [^\n]* passed, 0 failed, 0 skipped")

set_tests_properties(kernels.interpreter PROPERTIES LABELS threads)
add_dependencies(thread_tests run_kernels anycl_driver)

# The cross builds run every file from its binary. Here, where it is also slower, a few will do.
if(NOT CMAKE_CROSSCOMPILING)
  list(FILTER kernel_files INCLUDE REGEX "/(barriers|denormals_flushed|non_uniform)[.]cl$")
endif()
add_kernel_tests(precompiled run_kernels ANYCL_DEVICES=cpu ANYCL_JIT=only ANYCL_LOG=info
                 TEST_PRECOMPILE=1 ${precompiling})
set_tests_properties(kernels.precompiled PROPERTIES LABELS unsanitized
                     FAIL_REGULAR_EXPRESSION "${not_precompiled}")

# The cross builds have no GL, so gles3 meets 32-bit pointers here.
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(run_kernels_narrow runner/narrow.c)
  target_link_libraries(run_kernels_narrow PRIVATE anycl_api kernel_runner)
  target_link_options(run_kernels_narrow PRIVATE LINKER:--wrap=gles3_describe)
  add_test(NAME kernels.gles3_narrow COMMAND run_kernels_narrow memory.cl language.cl generic.cl
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(kernels.gles3_narrow PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT "ANYCL_CACHE=off;ANYCL_DEVICES=gles3;ANYCL_FALLBACK=off")
endif()
