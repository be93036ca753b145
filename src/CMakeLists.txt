# One library a layer. Each links only the layer below it, as the includes do.

set(public_headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

function(anycl_layer name kind)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(anycl_${name} ${kind} ${sources})
  target_include_directories(anycl_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(anycl_${name} PUBLIC ${ARGN})
endfunction()

anycl_layer(support STATIC Threads::Threads m ${CMAKE_DL_LIBS})
anycl_layer(compiler STATIC anycl_support)
anycl_layer(runtime STATIC anycl_compiler)
# The cache tells one build of the driver from another by this id. Apple's linker always adds one.
if(NOT APPLE)
  target_link_options(anycl_runtime INTERFACE LINKER:--build-id)
endif()

anycl_layer(devices STATIC anycl_runtime)
add_subdirectory(devices/cpu/interpreter)
anycl_embed_text(anycl_devices feature_test.inc
                 ${CMAKE_CURRENT_SOURCE_DIR}/devices/gpu/feature_test.cl)
anycl_embed_text(anycl_devices texture_test.inc
                 ${CMAKE_CURRENT_SOURCE_DIR}/devices/gpu/texture_test.cl)

# The built-in functions are OpenCL C, kept as text in the library.
file(GLOB library_sources CONFIGURE_DEPENDS compiler/builtins/*.cl)
anycl_embed_text(anycl_compiler library_text.inc ${library_sources})

anycl_layer(api OBJECT anycl_devices)
set_target_properties(anycl_api PROPERTIES C_VISIBILITY_PRESET default)
target_include_directories(anycl_api PUBLIC ${PROJECT_SOURCE_DIR}/include)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
  target_compile_definitions(anycl_api PUBLIC CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

include(api/libraries.cmake)

if(ANYCL_WITH_PROBE OR NOT ANYCL_DRIVER_ONLY)
  add_subdirectory(emulator/profile)
  add_subdirectory(tools/probe)
  add_subdirectory(tools/command/probe/standalone)
endif()
if(NOT ANYCL_DRIVER_ONLY)
  add_subdirectory(emulator)
  add_subdirectory(solver)
  add_subdirectory(tools/command)
endif()
