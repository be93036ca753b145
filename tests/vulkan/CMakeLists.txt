add_library(vulkan_fixture OBJECT mock_vulkan.c ../api/fixture.c ../faults/typical.c)
target_link_libraries(vulkan_fixture PUBLIC anycl_api PkgConfig::CMOCKA)

foreach(name commands discovery faults pointers)
  add_executable(test_vulkan_${name} test_${name}.c)
  target_link_libraries(test_vulkan_${name} PRIVATE vulkan_fixture anycl_api)
endforeach()

add_executable(run_kernels_moltenvk as_moltenvk.c mock_vulkan.c)
target_link_libraries(run_kernels_moltenvk PRIVATE anycl_api kernel_runner)

# The arguments after the command are its environment.
function(add_vulkan_test name command)
  add_test(NAME vulkan.${name} COMMAND ${command})
  set(environment ANYCL_CACHE=off ANYCL_FALLBACK=off ${ARGN})
  set_tests_properties(vulkan.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120
                       ENVIRONMENT "${environment}")
endfunction()

add_vulkan_test(discovery test_vulkan_discovery ANYCL_DEVICES=)
# The tuner would add waits and barriers to those that these count.
set(untimed ANYCL_DEVICES=vulkan ANYCL_GLES_TUNING=random)
add_vulkan_test(integrated "test_vulkan_commands;integrated" ${untimed})
add_vulkan_test(discrete "test_vulkan_commands;discrete" ${untimed})
add_vulkan_test(minimum test_vulkan_commands ${untimed} ANYCL_VULKAN_LIMITS=minimum)
add_vulkan_test(faults test_vulkan_faults ANYCL_DEVICES=vulkan)
add_vulkan_test(pointers test_vulkan_pointers ANYCL_DEVICES=vulkan)
set(kernel_files floats.cl halves.cl integers.cl)
list(TRANSFORM kernel_files PREPEND ${PROJECT_SOURCE_DIR}/tests/kernels/)
add_vulkan_test(moltenvk "run_kernels_moltenvk;${kernel_files}" ANYCL_DEVICES=vulkan)
set_tests_properties(vulkan.moltenvk PROPERTIES LABELS unsanitized)
validate_vulkan(vulkan.discovery vulkan.integrated vulkan.discrete vulkan.minimum vulkan.faults
                vulkan.pointers)
