// A program that has global variables keeps them in one buffer, which lasts as long as its build
// and is a hidden argument of every kernel. Its constants lie there too, since a variable may keep
// a pointer to one from launch to launch.
#pragma once

#include "compiler/ir/module.h"

enum {
    GLOBAL_VARIABLE_SIZE_LIMIT = 16 << 20,
    GLOBAL_VARIABLES_TOTAL_LIMIT = 64 << 20,
};

// For ir_finish_module. Sets each variable's offset, or says in the log why it cannot.
bool ir_place_program_variables(IrModule *module, Text *log);

// Fills the buffer with the initial values.
void ir_write_program_variables(const IrModule *module, uint8_t *memory, uint64_t address);
