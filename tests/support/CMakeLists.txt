add_executable(test_support test_support.c)
target_link_libraries(test_support PRIVATE anycl_support PkgConfig::CMOCKA)
add_test(NAME support COMMAND test_support)
