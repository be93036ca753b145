foreach(part steps pool group_size launch tiles native_code native_requests llvm_host)
  add_executable(test_cpu_${part} test_${part}.c)
  target_link_libraries(test_cpu_${part} PRIVATE anycl_devices PkgConfig::CMOCKA)
  add_test(NAME cpu.${part} COMMAND test_cpu_${part})
endforeach()

target_sources(test_cpu_steps PRIVATE every_op.c)
target_sources(test_cpu_native_code PRIVATE every_op.c)
set_tests_properties(cpu.native_code cpu.native_requests cpu.llvm_host PROPERTIES SKIP_RETURN_CODE 77)

# On x86-64, the lesser sets too. SSE2 takes the path through LLVM.
if(test_target MATCHES "^x86_64")
  foreach(test native_code.avx2 native_code.sse2 native_requests.sse2)
    string(REPLACE . ";" parts ${test})
    list(POP_FRONT parts part limit)
    add_test(NAME cpu.${test} COMMAND test_cpu_${part})
    set_tests_properties(cpu.${test} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT ANYCL_CPU_LIMIT=${limit})
  endforeach()
endif()

add_test(NAME cpu.launch_alone COMMAND test_cpu_launch)
set_tests_properties(cpu.launch_alone PROPERTIES ENVIRONMENT "ANYCL_THREADS=1;ANYCL_JIT=")
set_tests_properties(cpu.launch PROPERTIES ENVIRONMENT "ANYCL_THREADS=3;ANYCL_JIT=")
set_tests_properties(cpu.pool cpu.launch PROPERTIES LABELS threads)
add_dependencies(thread_tests test_cpu_pool test_cpu_launch)

# Not among the kernel tests, since on a GPU it is inlined whole.
foreach(mode off only)
  add_test(NAME cpu.shared_calls.jit_${mode}
           COMMAND run_kernels ${CMAKE_CURRENT_SOURCE_DIR}/shared_calls.cl)
  set_tests_properties(cpu.shared_calls.jit_${mode} PROPERTIES ENVIRONMENT
    "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd;ANYCL_CACHE=off;ANYCL_DEVICES=cpu;ANYCL_JIT=${mode}")
endforeach()
