add_executable(test_limits test_limits.c patterns.c)
target_link_libraries(test_limits PRIVATE api_fixture anycl_api fuzz_back_ends)
add_test(NAME limits COMMAND test_limits)
set_tests_properties(limits PROPERTIES ENVIRONMENT "ANYCL_DEVICES=cpu;ANYCL_JIT=off;ANYCL_CACHE=off")
