pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr>=4.2)

add_library(accuracy_client OBJECT client.c)
target_compile_definitions(accuracy_client PUBLIC CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(accuracy_client PUBLIC precompiler OpenCL PkgConfig::MPFR m)

# The arguments after the engine's name are the test's environment.
function(add_accuracy_test topic engine)
  add_test(NAME accuracy.${topic}.${engine} COMMAND accuracy_${topic})
  set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd ANYCL_CACHE=off ${ARGN})
  set_tests_properties(accuracy.${topic}.${engine} PROPERTIES
                       ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 LABELS unsanitized)
endfunction()

foreach(topic maths integers halves images)
  add_executable(accuracy_${topic} ${topic}.c)
  target_link_libraries(accuracy_${topic} PRIVATE accuracy_client)
  add_accuracy_test(${topic} interpreter ANYCL_DEVICES=cpu ANYCL_JIT=off)
  add_accuracy_test(${topic} native ANYCL_DEVICES=cpu ANYCL_JIT=only)
  add_accuracy_test(${topic} gles3 ANYCL_DEVICES=gles3 ANYCL_FALLBACK=off)
  if(NOT topic STREQUAL images) # the same code as on gles3
    add_accuracy_test(${topic} vulkan ANYCL_DEVICES=vulkan ANYCL_FALLBACK=off)
  endif()
endforeach()
target_sources(accuracy_maths PRIVATE functions.c)
