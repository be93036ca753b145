add_executable(test_library test_library.c)
target_link_libraries(test_library PRIVATE anycl_compiler PkgConfig::CMOCKA)
add_test(NAME builtins COMMAND test_library)

add_executable(test_costs test_costs.c)
target_link_libraries(test_costs PRIVATE anycl_compiler PkgConfig::CMOCKA)
add_test(NAME builtins.costs COMMAND test_costs)
