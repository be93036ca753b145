cmake_minimum_required(VERSION 3.21)
project(AnyCL VERSION 0.2.0 DESCRIPTION "OpenCL for machines that have none" LANGUAGES C)

option(ANYCL_WERROR "Treat compiler warnings as errors" OFF)
option(ANYCL_DRIVER_ONLY "Build only the driver's libraries, which need no other library" OFF)
option(ANYCL_WITH_PROBE "With ANYCL_DRIVER_ONLY, also build anycl-probe, which needs Jansson" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT ANYCL_DRIVER_ONLY)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(TEST_LIBRARIES QUIET cmocka egl mpfr>=4.2)
endif()
option(ANYCL_BUILD_TESTS "Build the tests, which need cmocka, EGL and MPFR" ${TEST_LIBRARIES_FOUND})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug, RelWithDebInfo or MinSizeRel" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=300 ANYCL_VERSION="${PROJECT_VERSION}")
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  # Otherwise stat and readdir fail on large inode numbers, and on dates after 2038.
  add_compile_definitions(_FILE_OFFSET_BITS=64)
  if(NOT ANYCL_PORTABLE) # it needs glibc 2.34
    add_compile_definitions(_TIME_BITS=64)
  endif()
endif()
if(APPLE)
  add_compile_definitions(_REENTRANT) # for lgamma_r
endif()
# Both CPU engines and the constant folder must round alike, so the C compiler may not fuse.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla -Wformat=2 -Wundef -Wpointer-arith -Wwrite-strings)
if(ANYCL_WERROR)
  add_compile_options(-Werror)
endif()

find_package(Threads REQUIRED)
include(GNUInstallDirs)
include(cmake/arm.cmake)
include(cmake/headers.cmake)
include(cmake/sealed_archive.cmake)

# Lets a target include text files, joined, as the initialiser of a string.
function(anycl_embed_text target output)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed_text.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-DINPUTS=${ARGN}" -DOUTPUT=${output} -P ${script}
    DEPENDS ${ARGN} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_subdirectory(src)
if(NOT ANYCL_DRIVER_ONLY AND NOT SKBUILD)
  add_subdirectory(examples)
  if(NOT ANYCL_PORTABLE)
    add_subdirectory(bench/gles2)
    add_subdirectory(bench)
  endif()
endif()
add_subdirectory(bench/aarch64)
if(ANYCL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/install/install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install/packages.cmake)
endif()
