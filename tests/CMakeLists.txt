# Tests with the label `threads` run under ThreadSanitizer, and add what they need to this target.
# Those with the label `unsanitized` are left out under AddressSanitizer.
add_custom_target(thread_tests)

# The environment that precompiled/precompiler.h asks for. A cross build uses the build machine's
# command.
set(ANYCL_HOST_COMMAND $<TARGET_FILE:anycl_command> CACHE STRING "The `anycl` that tests run")
set(test_target ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
string(REGEX REPLACE "^arm.*" arm-linux-gnueabihf test_target ${test_target})
set(precompiling TEST_COMMAND=${ANYCL_HOST_COMMAND} TEST_TARGET=${test_target})
# In the log, this shows that some kernel did not run from its binary's native code.
set(not_precompiled "cannot use the binary|on the interpreter|no native code")

# The toolchain's own processor lacks LSE, fp16 and dot products.
string(REPLACE cortex-a53 cortex-a76 armv82_emulator "${CMAKE_CROSSCOMPILING_EMULATOR}")

# Stands for a test whose program is not installed, so that the results show it as skipped.
function(add_skipped_test name)
  add_test(NAME ${name} COMMAND sh -c "exit 77")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Runs these tests under Khronos' validation layer, with its checks of synchronisation, and fails
# them if it finds an error. Old and new versions of the layer take different variables.
function(validate_vulkan)
  set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT
               VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
               VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
               VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true)
  set_property(TEST ${ARGN} APPEND PROPERTY FAIL_REGULAR_EXPRESSION "Validation Error")
endfunction()

if(ANYCL_DRIVER_ONLY)
  # These need no library but the driver.
  add_library(OpenCL ALIAS anycl_standalone)
  foreach(folder kernels neon precompiled random)
    add_subdirectory(${folder})
  endforeach()
  if(test_target MATCHES "^aarch64")
    add_subdirectory(codegen)
  endif()
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Every folder with a CMakeLists.txt is a suite.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
