# Faults are injected by wrapping functions at link time, so the library has no switch for them.
add_library(fault_fixture OBJECT busy.c child.c typical.c ../api/fixture.c)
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

add_fault_program(silent_gpu SOURCES mock_gl.c WRAP dlsym monotonic_nanoseconds)
add_fault_test(silent_gpu gles3)
add_fault_test(silent_gpu gles2)
set_property(TEST faults.silent_gpu.gles3 faults.silent_gpu.gles2
             APPEND PROPERTY ENVIRONMENT ANYCL_FALLBACK=on)

add_fault_program(large_shader)
add_fault_test(large_shader gles3)
add_fault_test(large_shader vulkan)
set_property(TEST faults.large_shader.gles3 faults.large_shader.vulkan
             APPEND PROPERTY ENVIRONMENT ANYCL_FALLBACK=on)

add_fault_program(memory SOURCES ledger.c
  WRAP malloc calloc realloc posix_memalign free mmap munmap pthread_create)
add_fault_test(memory cpu ARGUMENTS 5 20000 200)
add_fault_test(memory cpu JIT sync ARGUMENTS 53 2000 8)
add_fault_test(memory gles3,cpu ARGUMENTS 37 2000 8)
add_fault_test(memory vulkan ARGUMENTS 43 2000 8)
add_fault_test(memory gles2 ARGUMENTS 41 2000 8)

add_fault_program(cache WRAP write openat)
add_fault_test(cache cpu JIT only)

add_fault_program(threads)
add_fault_test(threads cpu)
add_fault_test(threads cpu JIT only)
add_fault_test(threads vulkan)
add_fault_test(threads gles3)
set_tests_properties(faults.threads.cpu faults.threads.cpu.only faults.threads.gles3
                     PROPERTIES LABELS threads)
add_dependencies(thread_tests test_faults_threads)

add_fault_program(stack)
add_fault_test(stack cpu)
add_fault_test(stack cpu JIT only)
add_fault_test(stack gles3)
set_tests_properties(faults.stack.cpu faults.stack.cpu.only faults.stack.gles3
                     PROPERTIES LABELS unsanitized)

add_fault_program(process)
add_dependencies(test_faults_process anycl_driver)
target_compile_definitions(test_faults_process PRIVATE DRIVER_PATH="$<TARGET_FILE:anycl_driver>")
add_fault_test(process cpu)
add_fault_test(process cpu JIT on)
# A fork while the compiler's thread is in AddressSanitizer's malloc leaves that locked in the child.
set_tests_properties(faults.process.cpu.on PROPERTIES LABELS unsanitized)
add_fault_test(process vulkan)
add_fault_test(process gles3)
add_fault_test(process gles2)
# These start the device many times, and it then has fewer features to test.
set_property(TEST faults.process.vulkan faults.memory.vulkan
             APPEND PROPERTY ENVIRONMENT ANYCL_VULKAN_LIMITS=minimum)
# In the child of a fork, what the other threads held looks leaked.
set_property(TEST faults.process.cpu faults.process.vulkan faults.process.gles3 faults.process.gles2
             APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)

# localedef's status of 1 means that the other categories are missing.
set(comma ${CMAKE_CURRENT_BINARY_DIR}/comma)
add_custom_command(
  OUTPUT ${comma}/LC_NUMERIC
  COMMAND localedef --quiet --force -i ${CMAKE_CURRENT_SOURCE_DIR}/comma.locale ${comma}
          || test -f ${comma}/LC_NUMERIC
  DEPENDS comma.locale)
pkg_check_modules(EGL REQUIRED IMPORTED_TARGET egl)
add_fault_program(guest SOURCES ../embed/lender.c ${comma}/LC_NUMERIC)
target_compile_definitions(test_faults_guest PRIVATE LOCALE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(test_faults_guest PRIVATE PkgConfig::EGL)
add_fault_test(guest cpu)
add_fault_test(guest cpu JIT only)
add_fault_test(guest gles3)
add_fault_test(guest gles2)
