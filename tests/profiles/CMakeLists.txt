add_executable(test_appearance test_appearance.c ../api/fixture.c)
target_include_directories(test_appearance PRIVATE ../api ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_appearance PRIVATE $<TARGET_PROPERTY:anycl_api,COMPILE_DEFINITIONS>)
target_link_libraries(test_appearance PRIVATE anycl_emulator PkgConfig::CMOCKA)
add_test(NAME profiles.appearance COMMAND test_appearance)
set_tests_properties(profiles.appearance PROPERTIES
                     ENVIRONMENT ANYCL_PROFILE=${CMAKE_CURRENT_SOURCE_DIR}/version1.json)

# clinfo cannot load a sanitized library.
add_test(NAME profiles.command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_profiles
         $<TARGET_FILE:anycl_command> $<TARGET_FILE:anycl_emulator>)
set_tests_properties(profiles.command PROPERTIES LABELS unsanitized)
