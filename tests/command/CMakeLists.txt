add_test(NAME command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_command $<TARGET_FILE:anycl_command>)
add_test(NAME command.solve COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_solve $<TARGET_FILE:anycl_command>)
add_test(NAME examples.cpu COMMAND ${PROJECT_SOURCE_DIR}/examples/run-all ${PROJECT_BINARY_DIR} cpu)
add_test(NAME examples.gles3 COMMAND ${PROJECT_SOURCE_DIR}/examples/run-all ${PROJECT_BINARY_DIR} gles3)

set_tests_properties(command command.solve examples.cpu examples.gles3
                     PROPERTIES ENVIRONMENT "ANYCL_CACHE=off;ANYCL_DEVICES=cpu")
set_tests_properties(examples.cpu examples.gles3 PROPERTIES RESOURCE_LOCK example_pictures)
set_tests_properties(examples.gles3 PROPERTIES LABELS unsanitized SKIP_RETURN_CODE 77)
