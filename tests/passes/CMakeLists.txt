file(GLOB steps CONFIGURE_DEPENDS steps/*.c)
add_executable(test_pass_cases runner.c case_file.c ${steps})
target_link_libraries(test_pass_cases PRIVATE anycl_compiler)
file(GLOB_RECURSE cases CONFIGURE_DEPENDS cases/*.ir)
file(GLOB pass_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/compiler/passes/*.h
     ${PROJECT_SOURCE_DIR}/src/compiler/shader/*.h)
add_test(NAME passes.cases COMMAND test_pass_cases ${cases} ${pass_headers})

add_executable(test_algebra test_algebra.c)
target_link_libraries(test_algebra PRIVATE anycl_compiler PkgConfig::CMOCKA)
add_test(NAME passes.algebra COMMAND test_algebra)

add_executable(test_validator test_validator.c)
target_link_libraries(test_validator PRIVATE anycl_compiler PkgConfig::CMOCKA)
add_test(NAME passes.validator COMMAND test_validator)
