#pragma once

#include "compiler/ir/module.h"

// The file's module for the gles3 device. NULL if its tests require what that device lacks.
const IrModule *compile_file(Arena *arena, const char *path);
