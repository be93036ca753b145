# Checks every shader in FOLDER: glslang must accept it within the limits of Appendix A, and it may
# use no extension, and `int` only to count a loop.

file(GLOB shaders ${FOLDER}/*.frag)
if(NOT shaders)
  message(FATAL_ERROR "${FOLDER} has no shaders")
endif()
execute_process(COMMAND glslangValidator -c OUTPUT_VARIABLE defaults COMMAND_ERROR_IS_FATAL ANY)
file(READ ${CMAKE_CURRENT_LIST_DIR}/appendix_a.conf limits)
file(WRITE ${FOLDER}/limits.conf "${defaults}${limits}")
execute_process(COMMAND glslangValidator --quiet ${FOLDER}/limits.conf ${shaders}
                COMMAND_ERROR_IS_FATAL ANY)
foreach(shader ${shaders})
  file(READ ${shader} text)
  string(REGEX REPLACE "for \\(int i[0-9]* = 0; i[0-9]* < [0-9]+; i[0-9]*\\+\\+\\)|highp int;" ""
         text "${text}")
  if(text MATCHES "#extension|[^a-z_](int|ivec[234]|i[0-9]+)[^a-z_]")
    message(FATAL_ERROR "${shader} has '${CMAKE_MATCH_0}'")
  endif()
endforeach()
file(REMOVE ${shaders})
