add_executable(test_analysis_cases test_analysis_cases.c)
target_link_libraries(test_analysis_cases PRIVATE anycl_compiler PkgConfig::CMOCKA)
file(GLOB cases CONFIGURE_DEPENDS cases/*.ir)
add_test(NAME analysis.cases COMMAND test_analysis_cases ${cases})

add_executable(test_loop_bounds test_loop_bounds.c)
target_link_libraries(test_loop_bounds PRIVATE anycl_compiler PkgConfig::CMOCKA)
add_test(NAME analysis.loop_bounds COMMAND test_loop_bounds)
