# The system's own Python comes first, since that is the one which has its NumPy package.
find_program(ANYCL_PYTHON python3 HINTS /usr/bin)
execute_process(COMMAND ${ANYCL_PYTHON} -c "import numpy" RESULT_VARIABLE lacks_numpy ERROR_QUIET)
if(lacks_numpy)
  message(WARNING "Python with NumPy is not installed, so the benchmarks' tests are left out")
  return()
endif()

add_custom_target(bench_for_tests ALL)
add_dependencies(bench_for_tests bench_programs)

add_test(NAME bench.harness COMMAND ${ANYCL_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_harness.py)
set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/bench TEST_BUILD=${PROJECT_BINARY_DIR})
set_tests_properties(bench.harness PROPERTIES ENVIRONMENT "${environment}" LABELS unsanitized)
