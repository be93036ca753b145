find_program(SPIRV_AS spirv-as)
find_program(LLVM_SPIRV llvm-spirv-15)
find_program(CLANG_FOR_SPIRV clang-15)
# The modules have 64-bit pointers.
if(NOT SPIRV_AS OR NOT LLVM_SPIRV OR NOT CLANG_FOR_SPIRV OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_skipped_test(spirv)
  return()
endif()

set(folder ${CMAKE_CURRENT_SOURCE_DIR})
set(interpreter ANYCL_DEVICES=cpu ANYCL_JIT=off)
set(native ANYCL_DEVICES=cpu ANYCL_JIT=only)
set(gles3 ANYCL_DEVICES=gles3 ANYCL_FALLBACK=off)

# The arguments after the command are the test's environment.
function(add_spirv_test name command)
  add_test(NAME spirv.${name} COMMAND ${command})
  set_tests_properties(spirv.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 ENVIRONMENT
                       "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd;ANYCL_CACHE=off;${ARGN}")
endfunction()

add_library(spirv_module OBJECT module.c)
target_include_directories(spirv_module PUBLIC ../api)
target_compile_definitions(spirv_module PRIVATE TEST_FOLDER="${folder}")
target_link_libraries(spirv_module PUBLIC api_fixture precompiler)
foreach(name programs control_flow odd_integers)
  add_executable(test_spirv_${name} test_${name}.c)
  target_link_libraries(test_spirv_${name} PRIVATE spirv_module api_fixture anycl_api)
endforeach()
add_spirv_test(programs.cpu test_spirv_programs ${interpreter})
add_spirv_test(programs.gles3 test_spirv_programs ${gles3})
add_spirv_test(odd_integers test_spirv_odd_integers ${interpreter})
add_spirv_test(control_flow.interpreter test_spirv_control_flow ${interpreter})
add_spirv_test(control_flow.native "test_spirv_control_flow;16" ${native})
add_spirv_test(control_flow.gles3 "test_spirv_control_flow;16" ${gles3})

foreach(name pipes enqueue)
  add_executable(test_spirv_${name} ../api/test_${name}.c through_clang.c)
  target_link_libraries(test_spirv_${name} PRIVATE spirv_module api_fixture anycl_api)
  target_link_options(test_spirv_${name} PRIVATE LINKER:--wrap=clCreateProgramWithSource)
  foreach(level O0 O2)
    add_spirv_test(${name}.${level} test_spirv_${name} ${interpreter}
                   "TEST_CLANG_OPTIONS=-cl-std=CL2.0 -${level}")
  endforeach()
endforeach()

file(GLOB modules CONFIGURE_DEPENDS modules/*.spvasm)
foreach(engine interpreter native gles3)
  add_spirv_test(modules.${engine} "run_kernels;${modules}" ${${engine}}
                 TEST_TO_SPIRV=${folder}/assemble)
endforeach()

# The kernel tests that Clang and its translator can take, at each level.
function(add_clang_test level)
  list(TRANSFORM ARGN REPLACE .+ ${PROJECT_SOURCE_DIR}/tests/kernels/\\0.cl OUTPUT_VARIABLE files)
  add_spirv_test(clang.${level} "run_kernels;${files}" ${interpreter}
                 "TEST_TO_SPIRV=${folder}/to_spirv -${level}")
endfunction()
set(at_any_level atomics barriers builtins counted_loops divergence doubles floats generic generic_stored
    halves memory non_uniform packed ranges work_groups)
add_clang_test(O0 ${at_any_level} integers sub_group_arithmetic sub_groups)
add_clang_test(O2 ${at_any_level} wide_loops)

set(from_clang ${interpreter} "TEST_TO_SPIRV=${folder}/to_spirv -O0")
add_spirv_test(clang.printf test_printf ${from_clang})
add_spirv_test(clang.images accuracy_images ${from_clang})

add_executable(test_spirv_damage test_damage.c ../fuzz/damage_spirv.c ../fuzz/fuzz_spirv.c)
target_include_directories(test_spirv_damage PRIVATE ../fuzz)
target_compile_definitions(test_spirv_damage PRIVATE TEST_FOLDER="${folder}")
target_link_libraries(test_spirv_damage PRIVATE fuzz_back_ends precompiler OpenCL)
add_spirv_test(damage "test_spirv_damage;300;${modules};${folder}/modules/library.cl")

set_tests_properties(spirv.control_flow.native spirv.control_flow.gles3 spirv.modules.native
                     spirv.clang.images PROPERTIES LABELS unsanitized)
