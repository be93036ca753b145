# The steps rely on the C compiler's vectoriser, and view one register as several types.
set(step_sources ${CMAKE_CURRENT_SOURCE_DIR}/steps/arithmetic.c
                 ${CMAKE_CURRENT_SOURCE_DIR}/steps/memory.c)
set(step_options -fno-math-errno -fno-trapping-math -fno-strict-aliasing)
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  list(APPEND step_options -O0 -fno-sanitize=all) # the fuzzers run no kernel
elseif(CMAKE_C_FLAGS MATCHES "-fsanitize")
  list(APPEND step_options -DSTEPS_ARE_INSTRUMENTED)
else()
  list(APPEND step_options -O3)
endif()
# GCC gives floats to 32-bit NEON, which flushes denormals, only under this flag. The others take
# back the rest of what it allows; the last, that a loop multiplies by a divisor's reciprocal.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^arm" AND CMAKE_SIZEOF_VOID_P EQUAL 4
   AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  list(APPEND step_options -funsafe-math-optimizations -fno-associative-math -fno-reciprocal-math
                           -fsigned-zeros -fno-tree-loop-im)
endif()
set_source_files_properties(${step_sources} TARGET_DIRECTORY anycl_devices
                            PROPERTIES COMPILE_OPTIONS "${step_options}")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_library(anycl_steps_avx2 OBJECT ${step_sources})
  target_compile_definitions(anycl_steps_avx2 PRIVATE STEPS_FOR_AVX2)
  target_compile_options(anycl_steps_avx2 PRIVATE ${step_options} -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  target_include_directories(anycl_steps_avx2 PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_sources(anycl_devices PRIVATE $<TARGET_OBJECTS:anycl_steps_avx2>)
endif()
