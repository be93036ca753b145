find_package(OpenCL REQUIRED)

add_test(NAME command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_command $<TARGET_FILE:anycl_command>)
add_test(NAME command.solve COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_solve $<TARGET_FILE:anycl_command>)
add_executable(gpu_program gpu_program.c)
target_compile_definitions(gpu_program PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(gpu_program PRIVATE OpenCL::OpenCL)
add_test(NAME command.run COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_run $<TARGET_FILE:anycl_command>
                                  $<TARGET_FILE:gpu_program>)
add_test(NAME examples.cpu COMMAND ${PROJECT_SOURCE_DIR}/examples/run-all ${PROJECT_BINARY_DIR} cpu)
foreach(device vulkan gles3)
  add_test(NAME examples.${device}
           COMMAND ${PROJECT_SOURCE_DIR}/examples/run-all ${PROJECT_BINARY_DIR} ${device})
endforeach()

set_tests_properties(command command.run command.solve examples.cpu examples.vulkan examples.gles3
                     PROPERTIES ENVIRONMENT "ANYCL_CACHE=off;ANYCL_DEVICES=cpu")
set_tests_properties(examples.cpu examples.vulkan examples.gles3 PROPERTIES RESOURCE_LOCK example_pictures)
set_tests_properties(examples.vulkan examples.gles3 PROPERTIES LABELS unsanitized SKIP_RETURN_CODE 77)

# The flow runs wholly as fragment shaders.
add_test(NAME examples.flow.gles2 COMMAND optical_flow --fast)
set_tests_properties(examples.flow.gles2 PROPERTIES LABELS unsanitized
  ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd;ANYCL_DEVICES=gles2;ANYCL_FALLBACK=off")
