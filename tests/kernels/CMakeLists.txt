add_executable(run_kernels runner/main.c runner/scanner.c runner/spec.c)
target_link_libraries(run_kernels PRIVATE anycl_support OpenCL)

file(GLOB kernel_files CONFIGURE_DEPENDS *.cl)

# Runs every file on one engine. The arguments after the build options are its environment.
function(add_kernel_tests engine options)
  add_test(NAME kernels.${engine} COMMAND run_kernels --options ${options} ${kernel_files})
  set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd ANYCL_CACHE=off ${ARGN})
  set_tests_properties(kernels.${engine} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

add_kernel_tests(unoptimized -cl-opt-disable ANYCL_DEVICES=cpu ANYCL_JIT=off)
add_kernel_tests(interpreter -w ANYCL_DEVICES=cpu ANYCL_JIT=off)
add_kernel_tests(native -w ANYCL_DEVICES=cpu ANYCL_JIT=sync)
add_kernel_tests(gles3 -w ANYCL_DEVICES=gles3 ANYCL_FALLBACK=off)
add_kernel_tests(gles3_minimum -w ANYCL_DEVICES=gles3 ANYCL_FALLBACK=off ANYCL_GLES_LIMITS=minimum)
set_tests_properties(kernels.gles3 kernels.gles3_minimum PROPERTIES SKIP_RETURN_CODE 77)
