if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

add_executable(launch_kernel launch_kernel.c)
target_link_libraries(launch_kernel PRIVATE anycl_standalone)

foreach(tool gdb perf)
  add_test(NAME debugging.${tool}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_${tool} $<TARGET_FILE:launch_kernel>)
  set_tests_properties(debugging.${tool} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
