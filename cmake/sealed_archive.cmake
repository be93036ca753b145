# anycl_sealed_archive(TARGET NAME GLOBALS OBJECTS [ARCHIVE...])
#
# Makes libNAME.a from an object library and the static libraries that it needs. It holds one object,
# in which only names that match the pattern GLOBALS are still global. So none of ours can clash
# with one of the application's.
function(anycl_sealed_archive target name globals objects)
  set(whole ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
  add_custom_command(
    OUTPUT ${whole}
    COMMAND ${CMAKE_LINKER} -r -o ${whole} $<TARGET_OBJECTS:${objects}> ${archives}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=${globals} ${whole}
    DEPENDS ${objects} $<TARGET_OBJECTS:${objects}> ${ARGN}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${target} STATIC ${whole})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()
