# The three forms of the driver, all from the same objects:
#   libanycl.so               for an ICD loader, or to link directly
#   standalone/libOpenCL.so   in place of a loader
#   libanycl.a                to link into an application

# Makes a shared library fit to be a guest in any process. It exports what `map` lists.
function(anycl_shared_driver target name map)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${map})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINK_DEPENDS ${exports})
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

if(APPLE)
  return() # the archive is made with ELF's tools
endif()

# The archive holds one object, in which only the entry points are still global. So no name of the
# driver's can clash with one of the application's.
set(whole ${CMAKE_CURRENT_BINARY_DIR}/anycl.o)
set(layers anycl_devices anycl_runtime anycl_compiler anycl_support)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
add_custom_command(
  OUTPUT ${whole}
  COMMAND ${CMAKE_LINKER} -r -o ${whole} $<TARGET_OBJECTS:anycl_api> ${archives}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=cl[A-Z]* ${whole}
  DEPENDS anycl_api $<TARGET_OBJECTS:anycl_api> ${layers}
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(anycl_static STATIC ${whole})
set_target_properties(anycl_static PROPERTIES
  OUTPUT_NAME anycl LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(anycl_static INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(anycl_static INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})
target_link_options(anycl_static INTERFACE $<TARGET_PROPERTY:anycl_runtime,INTERFACE_LINK_OPTIONS>)
