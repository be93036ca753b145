add_executable(test_printf test_printf.c)
target_link_libraries(test_printf PRIVATE precompiler OpenCL PkgConfig::CMOCKA)
add_test(NAME printf COMMAND test_printf)
set_tests_properties(printf PROPERTIES ENVIRONMENT
                     "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd;ANYCL_CACHE=off")
