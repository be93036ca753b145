add_executable(test_solver test_solver.c)
target_link_libraries(test_solver PRIVATE anycl_solver PkgConfig::CMOCKA)

foreach(device cpu vulkan gles3 gles2)
  add_test(NAME solver.${device} COMMAND test_solver)
  set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd ANYCL_CACHE=off
                  ANYCL_DEVICES=${device} ANYCL_FALLBACK=off)
  set_tests_properties(solver.${device} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
