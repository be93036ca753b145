foreach(name tuner device identity)
  add_executable(test_gles3_${name} test_${name}.c compile_file.c)
  target_link_libraries(test_gles3_${name} PRIVATE anycl_devices PkgConfig::CMOCKA)
endforeach()

set(tactics ${CMAKE_CURRENT_SOURCE_DIR}/tactics.cl)
add_test(NAME gles3.tuner COMMAND test_gles3_tuner)
add_test(NAME gles3.identity COMMAND test_gles3_identity)
add_test(NAME gles3.device COMMAND test_gles3_device ${tactics})
set_tests_properties(gles3.device PROPERTIES SKIP_RETURN_CODE 77
                     ENVIRONMENT "ANYCL_CACHE=off;ANYCL_JIT=off;ANYCL_FALLBACK=on")
