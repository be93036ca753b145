# Faults are injected by wrapping functions at link time, so the library has no switch for them.
add_library(fault_fixture OBJECT typical.c ../api/fixture.c)
target_link_libraries(fault_fixture PUBLIC anycl_api PkgConfig::CMOCKA)

# add_fault_program(NAME [SOURCES file...] [WRAP function...]) builds test_NAME.c.
function(add_fault_program name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "SOURCES;WRAP")
  add_executable(test_faults_${name} test_${name}.c ${_SOURCES})
  target_link_libraries(test_faults_${name} PRIVATE fault_fixture anycl_api)
  list(TRANSFORM _WRAP PREPEND LINKER:--wrap=)
  target_link_options(test_faults_${name} PRIVATE ${_WRAP})
endfunction()

# add_fault_test(NAME DEVICES [JIT mode] [ARGUMENTS word...]) runs it.
function(add_fault_test name devices)
  cmake_parse_arguments(PARSE_ARGV 2 "" "" "JIT" "ARGUMENTS")
  string(JOIN . test faults ${name} ${devices} ${_JIT})
  if(NOT _JIT)
    set(_JIT off)
  endif()
  add_test(NAME ${test} COMMAND test_faults_${name} ${_ARGUMENTS})
  set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 ENVIRONMENT
    "ANYCL_DEVICES=${devices};ANYCL_JIT=${_JIT};ANYCL_CACHE=off;ANYCL_FALLBACK=off")
endfunction()

add_fault_program(slicer WRAP monotonic_nanoseconds)
add_test(NAME faults.slicer COMMAND test_faults_slicer)

add_fault_program(gpu SOURCES mock_gl.c WRAP dlsym monotonic_nanoseconds)
add_fault_test(gpu gles3)
add_fault_test(gpu gles2)
