# One library a layer. Each links only the layer below it, as the includes do.

function(anycl_layer name kind)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(anycl_${name} ${kind} ${sources})
  target_include_directories(anycl_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(anycl_${name} PUBLIC ${ARGN})
endfunction()

anycl_layer(support STATIC Threads::Threads m ${CMAKE_DL_LIBS})
anycl_layer(compiler STATIC anycl_support)
anycl_layer(runtime STATIC anycl_compiler)
# The cache tells one build of the driver from another by this id.
target_link_options(anycl_runtime INTERFACE LINKER:--build-id)

file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS devices/*.c)
if(device_sources)
  anycl_layer(devices STATIC anycl_runtime)
endif()
