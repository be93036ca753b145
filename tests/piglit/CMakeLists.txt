find_path(PIGLIT_FOLDER bin/cl-program-tester PATH_SUFFIXES piglit
          PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /usr/lib64 /usr/lib)
if(NOT PIGLIT_FOLDER)
  message(WARNING "piglit is not installed, so its tests are left out")
  add_skipped_test(piglit.cpu)
  return()
endif()

# The arguments after the groups are the environment.
function(add_piglit_test name groups)
  add_test(NAME piglit.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PIGLIT_FOLDER} ${groups})
  set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/anycl.icd ANYCL_CACHE=off ${ARGN})
  set_tests_properties(piglit.${name} PROPERTIES ENVIRONMENT "${environment}" LABELS unsanitized)
endfunction()

add_piglit_test(cpu "api;custom;program;build;execute;builtin" ANYCL_DEVICES=cpu)
