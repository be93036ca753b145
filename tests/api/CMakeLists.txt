# These link the entry points directly, as a loader would answer some wrong calls itself.
add_library(api_fixture OBJECT fixture.c)
target_link_libraries(api_fixture PUBLIC anycl_api PkgConfig::CMOCKA)

# Runs test_NAME.c on each of the devices.
function(add_api_tests name)
  add_executable(test_api_${name} test_${name}.c)
  target_link_libraries(test_api_${name} PRIVATE api_fixture anycl_api)
  target_compile_definitions(test_api_${name} PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
  foreach(device ${ARGN})
    add_test(NAME api.${name}.${device} COMMAND test_api_${name})
    set_tests_properties(api.${name}.${device} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120
      ENVIRONMENT "ANYCL_DEVICES=${device};ANYCL_JIT=off;ANYCL_CACHE=off;ANYCL_FALLBACK=off")
  endforeach()
endfunction()

add_api_tests(errors cpu)
add_api_tests(platform cpu cpu,vulkan,gles3,gles2)
add_api_tests(events cpu vulkan gles3)
add_api_tests(callbacks cpu gles3)
add_api_tests(memory cpu vulkan gles3 gles2)
add_api_tests(features cpu vulkan gles3)
add_api_tests(programs cpu)
add_api_tests(devices cpu)
add_api_tests(svm cpu)
add_api_tests(usm cpu)
add_api_tests(pipes cpu)
add_api_tests(enqueue cpu)
add_api_tests(sub_devices cpu)
add_api_tests(version_3_1 cpu vulkan gles3)
add_api_tests(kept_pointers cpu vulkan gles3 gles2)
add_api_tests(sub_groups cpu vulkan gles3)

validate_vulkan(api.events.vulkan api.memory.vulkan api.kept_pointers.vulkan)

set_property(TEST api.sub_devices.cpu APPEND PROPERTY ENVIRONMENT ANYCL_THREADS=4)

add_test(NAME api.usm.mixed COMMAND test_api_usm mixed)
set_tests_properties(api.usm.mixed PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120
  ENVIRONMENT "ANYCL_DEVICES=cpu,vulkan;ANYCL_JIT=off;ANYCL_CACHE=off")

foreach(name svm pipes enqueue)
  add_test(NAME api.${name}.native COMMAND test_api_${name})
  set_tests_properties(api.${name}.native PROPERTIES TIMEOUT 120
    ENVIRONMENT "ANYCL_DEVICES=cpu;ANYCL_JIT=sync;ANYCL_CACHE=off")
endforeach()

# A fragment shader cannot follow a pointer.
set_property(TEST api.kept_pointers.gles2 APPEND PROPERTY ENVIRONMENT ANYCL_FALLBACK=on)

# One kernel, `walk`, is meant to move to the CPU.
set_property(TEST api.features.vulkan api.features.gles3
  APPEND PROPERTY ENVIRONMENT ANYCL_FALLBACK=on ANYCL_LOG=warn)
set_tests_properties(api.features.vulkan api.features.gles3
  PROPERTIES FAIL_REGULAR_EXPRESSION "kernel '[^w][^']*' runs on")

add_test(NAME api.devices.fallback COMMAND test_api_devices)
set_tests_properties(api.devices.fallback PROPERTIES TIMEOUT 120
  ENVIRONMENT "ANYCL_DEVICES=cpu;ANYCL_JIT=off;ANYCL_CACHE=off;ANYCL_FALLBACK=on")

set_tests_properties(api.callbacks.cpu api.events.cpu api.devices.fallback api.sub_devices.cpu
  PROPERTIES LABELS threads)
add_dependencies(thread_tests test_api_callbacks test_api_events test_api_devices
  test_api_sub_devices)

add_executable(test_runtime_parts test_runtime_parts.c)
target_link_libraries(test_runtime_parts PRIVATE anycl_runtime PkgConfig::CMOCKA)
add_test(NAME api.runtime_parts COMMAND test_runtime_parts)
