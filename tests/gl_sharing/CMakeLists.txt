find_package(OpenCL REQUIRED)
pkg_check_modules(GLES REQUIRED IMPORTED_TARGET egl glesv2)

add_executable(test_gl_sharing test_gl_sharing.c)
target_compile_definitions(test_gl_sharing PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(test_gl_sharing PRIVATE OpenCL::OpenCL PkgConfig::GLES PkgConfig::CMOCKA)

# `tests` is a pattern for their names, and the rest are variables.
function(add_sharing_test name device tests)
  add_test(NAME gl_sharing.${name} COMMAND test_gl_sharing ${tests})
  set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd ANYCL_CACHE=off
                  ANYCL_DEVICES=${device} ANYCL_FALLBACK=off ANYCL_LOG=warn ${ARGN})
  set_tests_properties(gl_sharing.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300
                                                     LABELS unsanitized)
endfunction()

foreach(device cpu vulkan gles3 gles2)
  add_sharing_test(${device} ${device} *)
endforeach()
add_sharing_test(desktop cpu * TEST_DESKTOP_GL=1)
add_sharing_test(es2 cpu * MESA_GLES_VERSION_OVERRIDE=2.0)

# A GL device warns when bytes pass through the host.
add_sharing_test(gles3.direct gles3 a_kernel_*)
add_sharing_test(gles2.direct gles2 a_kernel_paints_a_texture MESA_GLES_VERSION_OVERRIDE=2.0)
set_tests_properties(gl_sharing.gles3.direct gl_sharing.gles2.direct
                     PROPERTIES FAIL_REGULAR_EXPRESSION "through the host")
