find_program(ANYCL_PYTHON python3 HINTS /usr/bin)
if(NOT ANYCL_PYTHON)
  message(WARNING "Python is not installed, so the tests of scripts/ are left out")
  return()
endif()

add_test(NAME scripts.checks COMMAND ${ANYCL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_checks.py)
set_tests_properties(scripts.checks PROPERTIES LABELS unsanitized)
