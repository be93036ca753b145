// From OpenCL C to a module. Call these under arena_guard, with the default floating-point mode.
#pragma once

#include "compiler/front/opencl_c/request.h"
#include "compiler/ir/module.h"

// NULL if the source has errors. Those and warnings go to the log. The module is structured and
// valid, and runs once ir_finish_module has accepted it.
IrModule *compile_source(Arena *arena, const CompileRequest *request, Text *log);
