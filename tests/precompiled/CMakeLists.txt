add_library(precompiler STATIC precompiler.c)
target_include_directories(precompiler PUBLIC .)
target_link_libraries(precompiler PUBLIC anycl_support)

add_executable(test_precompiled test_precompiled.c)
target_link_libraries(test_precompiled PRIVATE precompiler anycl_api)
target_link_options(test_precompiled PRIVATE LINKER:--wrap=mprotect,--wrap=dlopen)

# The arguments after the mode are the test's environment.
function(add_precompiled_test name mode)
  add_test(NAME precompiled.${name} COMMAND test_precompiled ${mode})
  set_tests_properties(precompiled.${name} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT "${precompiling};ANYCL_CACHE=off;${ARGN}")
endfunction()

add_precompiled_test(native native ANYCL_DEVICES=cpu ANYCL_JIT=on)
add_precompiled_test(jit_off interpreted ANYCL_DEVICES=cpu ANYCL_JIT=off)

if(test_target MATCHES "^aarch64")
  add_executable(test_far_pages test_far_pages.c)
  target_link_libraries(test_far_pages PRIVATE anycl_devices)
  add_test(NAME precompiled.far_pages COMMAND test_far_pages)
endif()

if(CMAKE_CROSSCOMPILING)
  return()
endif()
add_precompiled_test(gles3 interpreted ANYCL_DEVICES=gles3 ANYCL_FALLBACK=off)
add_precompiled_test(specialized specialized ANYCL_DEVICES=cpu ANYCL_JIT=on)

# An old processor must be given the SSE2 code: the AVX2 code would end it.
find_program(QEMU_X86_64 qemu-x86_64)
if(QEMU_X86_64 AND test_target MATCHES "^x86_64")
  add_test(NAME precompiled.sse2
           COMMAND ${QEMU_X86_64} -cpu qemu64 $<TARGET_FILE:test_precompiled> native)
  set_tests_properties(precompiled.sse2 PROPERTIES LABELS unsanitized
                       ENVIRONMENT "${precompiling};ANYCL_CACHE=off;ANYCL_DEVICES=cpu;ANYCL_JIT=on")
elseif(test_target MATCHES "^x86_64")
  add_skipped_test(precompiled.sse2)
endif()
