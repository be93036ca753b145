add_library(codegen_harness OBJECT evaluate.c parse.c random_function.c random_values.c run_code.c)
target_link_libraries(codegen_harness PUBLIC anycl_devices)
target_link_options(codegen_harness INTERFACE LINKER:--wrap=connect_blocks)

add_executable(test_codegen_random test_random.c)
target_link_libraries(test_codegen_random PRIVATE codegen_harness)
add_test(NAME codegen.far COMMAND test_codegen_random --far 3000 40)

if(CMAKE_CROSSCOMPILING)
  add_test(NAME codegen.random COMMAND test_codegen_random 1000 400)
  add_test(NAME codegen.random_armv82
           COMMAND ${armv82_emulator} $<TARGET_FILE:test_codegen_random> 2000 200)
  return()
endif()

add_test(NAME codegen.random COMMAND test_codegen_random --all 0 300)

add_library(codegen_disassembly STATIC disassembly.c)
target_link_libraries(codegen_disassembly PUBLIC anycl_compiler)
foreach(test x86_64_encodings aarch64_encodings aarch64_rules allocator growth)
  add_executable(test_codegen_${test} test_${test}.c)
  target_link_libraries(test_codegen_${test} PRIVATE codegen_disassembly codegen_harness)
  add_test(NAME codegen.${test} COMMAND test_codegen_${test})
endforeach()

add_executable(test_codegen_passes test_passes.c ../passes/case_file.c)
target_link_libraries(test_codegen_passes PRIVATE codegen_harness)
file(GLOB cases CONFIGURE_DEPENDS cases/*.vir)
add_test(NAME codegen.passes COMMAND test_codegen_passes ${cases}
                                     ${PROJECT_SOURCE_DIR}/src/compiler/codegen/passes/passes.h)
