file(GLOB fault_files CONFIGURE_DEPENDS faults/*.cl)
file(GLOB kernel_files CONFIGURE_DEPENDS ../kernels/*.cl)
set(check_faults ${CMAKE_CURRENT_SOURCE_DIR}/check_faults $<TARGET_FILE:run_kernels>)
add_test(NAME emulator.faults COMMAND ${check_faults} ${fault_files})
add_test(NAME emulator.kernels COMMAND ${check_faults} ${kernel_files})
set_tests_properties(emulator.faults emulator.kernels PROPERTIES
                     ENVIRONMENT OCL_ICD_VENDORS=$<TARGET_FILE:anycl_emulator>)

add_executable(test_emulator_host test_host.c ../api/fixture.c)
target_include_directories(test_emulator_host PRIVATE ..)
target_compile_definitions(test_emulator_host PRIVATE $<TARGET_PROPERTY:anycl_api,COMPILE_DEFINITIONS>)
target_link_libraries(test_emulator_host PRIVATE anycl_emulator anycl_emulation PkgConfig::CMOCKA)
add_test(NAME emulator.host COMMAND test_emulator_host)

# The API's own tests, in which it must find nothing.
foreach(name svm usm pipes enqueue)
  add_executable(test_emulator_${name} ../api/test_${name}.c ../api/fixture.c)
  target_compile_definitions(test_emulator_${name} PRIVATE $<TARGET_PROPERTY:anycl_api,COMPILE_DEFINITIONS>)
  target_link_libraries(test_emulator_${name} PRIVATE anycl_emulator anycl_emulation PkgConfig::CMOCKA)
  add_test(NAME emulator.${name} COMMAND test_emulator_${name})
  set_tests_properties(emulator.${name} PROPERTIES TIMEOUT 120 FAIL_REGULAR_EXPRESSION " in kernel '|in the host program")
endforeach()

add_executable(host_mistakes host_mistakes.c)
target_compile_definitions(host_mistakes PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(host_mistakes PRIVATE anycl_emulator)
add_test(NAME emulator.host_mistakes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_host_mistakes
                                             $<TARGET_FILE:anycl_command> $<TARGET_FILE:host_mistakes>)

add_test(NAME emulator.command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_run_as
                                       $<TARGET_FILE:anycl_command> $<TARGET_FILE:run_kernels>)

add_executable(test_emulator_memory test_memory.c ../api/fixture.c)
target_include_directories(test_emulator_memory PRIVATE ..)
target_compile_definitions(test_emulator_memory PRIVATE $<TARGET_PROPERTY:anycl_api,COMPILE_DEFINITIONS>)
target_link_libraries(test_emulator_memory PRIVATE anycl_emulator PkgConfig::CMOCKA m)
foreach(type int char)
  add_test(NAME emulator.memory.${type} COMMAND test_emulator_memory ${type})
  set_tests_properties(emulator.memory.${type} PROPERTIES LABELS unsanitized)
endforeach()

add_test(NAME emulator.extensions COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_extensions.py
         $<TARGET_FILE:anycl_emulator> ${PROJECT_SOURCE_DIR}/profiles)
set_tests_properties(emulator.extensions PROPERTIES LABELS unsanitized)
