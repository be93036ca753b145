add_executable(test_infer test_infer.c)
target_link_libraries(test_infer PRIVATE anycl_probe PkgConfig::CMOCKA)
add_test(NAME probe.infer COMMAND test_infer)

add_library(mock_driver MODULE mock_driver.c)
set_target_properties(mock_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(mock_driver PRIVATE CL_USE_DEPRECATED_OPENCL_1_1_APIS)
target_link_libraries(mock_driver PRIVATE anycl_driver ${CMAKE_DL_LIBS})

add_test(NAME probe.command
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_probe $<TARGET_FILE:anycl_command>
                 $<TARGET_FILE:anycl_standalone_probe> $<TARGET_FILE:mock_driver>)
add_test(NAME probe.timed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_timed $<TARGET_FILE:anycl_command>)
set_tests_properties(probe.command probe.timed
                     PROPERTIES ENVIRONMENT "ANYCL_CACHE=off;ANYCL_DEVICES=cpu;ANYCL_JIT=off")
set_tests_properties(probe.command probe.timed PROPERTIES LABELS unsanitized)
