// The IR as text, for people and for tests.
#pragma once

#include "compiler/ir/module.h"

void ir_print_function(const IrFunction *function, Text *out);
void ir_print_module(const IrModule *module, Text *out);

// Reads functions as ir_print_function writes them, and returns the last. Each may call those
// before it. Bad text fails the arena.
IrFunction *ir_parse_function(Arena *arena, const char *text);
