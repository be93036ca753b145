add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_install ${PROJECT_BINARY_DIR}
                              ${CMAKE_INSTALL_LIBDIR})
set_tests_properties(install PROPERTIES LABELS unsanitized
  ENVIRONMENT "ANYCL_CACHE=off;ANYCL_DEVICES=cpu;ANYCL_JIT=off;CC=${CMAKE_C_COMPILER}")

# Never built here. It tells clang-tidy and editors how the outside project's files compile.
add_library(outside_sources OBJECT EXCLUDE_FROM_ALL outside/solve.c outside/square.c)
target_include_directories(outside_sources PRIVATE ${PROJECT_SOURCE_DIR}/include)
