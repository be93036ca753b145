#pragma once

#include "compiler/compile.h"

// NULL if the file's tests require what the target lacks. The second is for the gles3 device.
const IrModule *compile_file_for(Arena *arena, const char *path, const CompileTarget *target);
const IrModule *compile_file(Arena *arena, const char *path);
