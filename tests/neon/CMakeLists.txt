if(test_target MATCHES "^(aarch64|arm)" AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  add_test(NAME neon COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_neon ${CMAKE_OBJDUMP}
                             $<TARGET_FILE:anycl_driver>)
  set_tests_properties(neon PROPERTIES ENVIRONMENT "${precompiling}")
endif()
