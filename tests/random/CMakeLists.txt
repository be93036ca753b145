add_executable(random_kernels engine.c generator.c grammar.c launch.c main.c rules.c)
target_link_libraries(random_kernels PRIVATE anycl_support precompiler OpenCL)

# Each engine gets seeds of its own. `random_kernels` without arguments tells how to run more.
function(add_random_test engine first_seed count)
  set(command random_kernels)
  if(engine STREQUAL gles2)
    set(command ${PROJECT_SOURCE_DIR}/tests/kernels/limit_fallbacks $<TARGET_FILE:random_kernels>)
  endif()
  add_test(NAME random.${engine} COMMAND ${command} --engine ${engine} ${first_seed} ${count})
  set_tests_properties(random.${engine} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd)
endfunction()

if(CMAKE_CROSSCOMPILING)
  add_random_test(interpreter 0 20)
else()
  add_random_test(interpreter 0 200)
endif()
add_random_test(native 1000 30)
add_random_test(native-tactics 1500 20)
add_random_test(precompiled 4000 3)
set_property(TEST random.precompiled APPEND PROPERTY ENVIRONMENT ANYCL_LOG=info ${precompiling})
set_tests_properties(random.precompiled PROPERTIES LABELS unsanitized
                     FAIL_REGULAR_EXPRESSION "${not_precompiled}")
add_random_test(vulkan-tactics 4500 15)
add_random_test(vulkan-minimum 5000 10)
add_random_test(gles3 2000 15)
add_random_test(gles3-tactics 2500 15)
add_random_test(gles3-minimum 3000 15)
add_random_test(gles2 3500 10)
# Under AddressSanitizer, the engines with random tactics stand for these.
set_tests_properties(random.native random.gles3 random.vulkan-minimum PROPERTIES LABELS unsanitized)
