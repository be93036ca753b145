// Joins modules, and makes one ready to run. Errors go to the log.
#pragma once

#include "compiler/ir/module.h"

// Copies the modules into one, matching external names. NULL if a name is defined twice, or is
// declared in two different ways.
IrModule *ir_link(Arena *arena, const IrModule *const *modules, size_t count, Text *log);

// Checks that what the kernels reach is defined, not recursive and within the limits, and
// completes each IrKernel: its sizes and its hidden arguments.
bool ir_finish_module(IrModule *module, Text *log);
