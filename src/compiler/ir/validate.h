// Checks a function's structure, types and scopes.
#pragma once

#include "compiler/ir/ir.h"

// NULL if the function is sound, else a sentence about its first fault, kept in `arena`.
const char *ir_validate(Arena *arena, const IrFunction *function);
