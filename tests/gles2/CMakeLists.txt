add_executable(test_gles2_canvas test_canvas.c spy.c)
target_link_libraries(test_gles2_canvas PRIVATE anycl_devices PkgConfig::CMOCKA)

add_executable(test_gles2_kernels test_kernels.c comparison.c spy.c)
target_link_libraries(test_gles2_kernels PRIVATE anycl_api)

set(stores ${CMAKE_CURRENT_SOURCE_DIR}/stores.cl)
set(arithmetic ${CMAKE_CURRENT_SOURCE_DIR}/arithmetic.cl)
set(shaders ${CMAKE_CURRENT_BINARY_DIR}/shaders)
file(MAKE_DIRECTORY ${shaders})

add_test(NAME gles2.canvas COMMAND test_gles2_canvas)
add_test(NAME gles2.minimum
         COMMAND test_gles2_kernels --sloppy --save ${shaders} ${stores} ${arithmetic})
add_test(NAME gles2.extensions COMMAND test_gles2_kernels ${stores})
add_test(NAME gles2.appendix_a COMMAND ${CMAKE_COMMAND} -DFOLDER=${shaders}
                                       -P ${CMAKE_CURRENT_SOURCE_DIR}/check_shaders.cmake)

set(environment MESA_GLES_VERSION_OVERRIDE=2.0 ANYCL_DEVICES=gles2,cpu ANYCL_FALLBACK=off
                ANYCL_JIT=off ANYCL_CACHE=off)
set_tests_properties(gles2.extensions PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
set_tests_properties(gles2.canvas gles2.minimum PROPERTIES SKIP_RETURN_CODE 77
                     ENVIRONMENT "${environment};ANYCL_GLES_LIMITS=minimum")
set_tests_properties(gles2.minimum PROPERTIES FIXTURES_SETUP gles2_shaders)
set_tests_properties(gles2.appendix_a PROPERTIES FIXTURES_REQUIRED gles2_shaders
                     SKIP_REGULAR_EXPRESSION "has no shaders")

add_test(NAME gles2.overhang COMMAND run_kernels ${CMAKE_CURRENT_SOURCE_DIR}/overhang.cl)
set_tests_properties(gles2.overhang PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
                     "${environment};ANYCL_DEVICES=gles2;OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd")
