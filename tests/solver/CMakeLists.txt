add_library(solver_systems STATIC systems.c)
target_compile_definitions(solver_systems PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(solver_systems PUBLIC anycl_solver PkgConfig::CMOCKA Threads::Threads)
foreach(name choices kernels ranks)
  add_executable(test_solver_${name} test_${name}.c)
  target_link_libraries(test_solver_${name} PRIVATE solver_systems)
endforeach()

function(add_solver_test name device)
  add_test(NAME solver.${name} COMMAND ${ARGN})
  set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd ANYCL_CACHE=off
                  ANYCL_DEVICES=${device} ANYCL_FALLBACK=off)
  set_tests_properties(solver.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endfunction()

add_solver_test(choices cpu test_solver_choices)
add_solver_test(ranks cpu test_solver_ranks)
foreach(device cpu vulkan gles3 gles2)
  add_solver_test(${device} ${device} test_solver_kernels)
endforeach()
# The first runs smaller groups than it reports, the second's limit is no power of two, and the
# third seems to have double.
foreach(profile adreno-320 videocore-iv apple-m1)
  add_solver_test(${profile} cpu anycl_command run --as ${profile} --
                  $<TARGET_FILE:test_solver_kernels>)
  set_tests_properties(solver.${profile} PROPERTIES LABELS unsanitized)
endforeach()
set_tests_properties(solver.vulkan solver.gles3 solver.gles2 PROPERTIES LABELS unsanitized)

if(TARGET poisson_on_ranks)
  add_solver_test(mpi cpu ${MPIEXEC_EXECUTABLE} --allow-run-as-root --oversubscribe
                  --mca btl self,vader -n 4 $<TARGET_FILE:poisson_on_ranks> 72)
  set_tests_properties(solver.mpi PROPERTIES LABELS unsanitized)
else()
  add_skipped_test(solver.mpi)
endif()

# The module looks for the library inside its package, so this lays one out as the wheel does.
find_program(ANYCL_PYTHON python3 HINTS /usr/bin)
execute_process(COMMAND ${ANYCL_PYTHON} -c "import scipy" RESULT_VARIABLE lacks_scipy ERROR_QUIET)
if(lacks_scipy)
  add_skipped_test(solver.python)
  return()
endif()
set(package ${CMAKE_CURRENT_BINARY_DIR}/anycl)
file(GLOB modules RELATIVE ${PROJECT_SOURCE_DIR}/python/anycl ${PROJECT_SOURCE_DIR}/python/anycl/*.py)
foreach(module ${modules})
  configure_file(${PROJECT_SOURCE_DIR}/python/anycl/${module} ${package}/${module} COPYONLY)
endforeach()
file(MAKE_DIRECTORY ${package}/lib)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/libanycl-solver.so ${package}/lib/libanycl-solver.so SYMBOLIC)
add_solver_test(python cpu ${ANYCL_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_module.py)
set_property(TEST solver.python APPEND PROPERTY ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(solver.python PROPERTIES LABELS unsanitized)
