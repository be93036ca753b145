add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_install ${PROJECT_BINARY_DIR}
                              ${CMAKE_INSTALL_LIBDIR})
set_tests_properties(install PROPERTIES LABELS unsanitized
  ENVIRONMENT "ANYCL_CACHE=off;ANYCL_DEVICES=cpu;ANYCL_JIT=off;CC=${CMAKE_C_COMPILER}")
