// Takes kernels through the passes to each device's code, as a first launch would. Nothing is run.
#pragma once

#include "compiler/compile.h"

typedef enum BackEnd {
    BACK_END_INTERPRETER,
    BACK_END_LLVM,
    BACK_END_EMULATOR,
    BACK_END_GLES3,
    BACK_END_GLES2,
    BACK_END_COUNT,
} BackEnd;

const CompileTarget *back_end_target(BackEnd back_end);

// Under arena_guard, for a finished module. Returns NULL, or why the device refuses a kernel.
const char *back_end_translate(Arena *arena, BackEnd back_end, const IrModule *module);

// Ends the process if this reason for giving up blames the compiler itself.
void require_sound(const char *reason);
