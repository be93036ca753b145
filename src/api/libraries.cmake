# The three forms of the driver, all from the same objects:
#   libanycl.so               for an ICD loader, or to link directly
#   standalone/libOpenCL.so   in place of a loader
#   libanycl.a                to link into an application

# Makes a shared library fit to be a guest in any process. It exports what `map` lists.
function(anycl_shared_driver target name map)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${map})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINK_DEPENDS ${exports})
  target_include_directories(${target} INTERFACE ${public_headers})
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-exported_symbol,_cl[A-Z]*,-dead_strip)
  else()
    # -Bsymbolic: the ICD loader defines the same names, and the driver must reach its own.
    # nodelete: the driver's threads outlive a dlclose.
    # max-page-size: some Android phones have pages of 16 KiB.
    target_link_options(${target} PRIVATE
      LINKER:--version-script=${exports},-Bsymbolic,-z,nodelete,--as-needed,--gc-sections
      $<$<PLATFORM_ID:Android>:LINKER:-z,max-page-size=16384>)
  endif()
endfunction()

add_library(anycl_driver SHARED)
target_link_libraries(anycl_driver PRIVATE anycl_api)
anycl_shared_driver(anycl_driver anycl exports.map)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/anycl.icd CONTENT "$<TARGET_FILE:anycl_driver>\n")

# It has a folder of its own, so that only a program which asks for it misses the real loader.
add_library(anycl_standalone SHARED)
target_link_libraries(anycl_standalone PRIVATE anycl_api)
anycl_shared_driver(anycl_standalone OpenCL standalone.map)
set_target_properties(anycl_standalone PROPERTIES
  SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/standalone)

# Archives are sealed with ELF's tools.
if(NOT APPLE)
  anycl_sealed_archive(anycl_static anycl cl[A-Z]* anycl_api
                       anycl_devices anycl_runtime anycl_compiler anycl_support)
  target_include_directories(anycl_static INTERFACE ${public_headers})
  target_link_libraries(anycl_static INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})
  target_link_options(anycl_static INTERFACE LINKER:--build-id)
endif()
