# Joins the files INPUTS, and writes them to OUTPUT as the initialiser of a C string.
# It is a script, not a program, so that it also runs when cross-compiling.

set(bytes "")
foreach(input IN LISTS INPUTS)
  file(READ ${input} digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," characters "${digits}")
  string(REPLACE "0x0a," "0x0a,\n" characters "${characters}")
  string(APPEND bytes "${characters}")
endforeach()
file(WRITE ${OUTPUT} "${bytes}0\n")
