// From the vector IR to an object of machine code, in time near linear.
#pragma once

#include "compiler/codegen/machine/debug/description.h"
#include "compiler/codegen/machine/machine.h"
#include "support/text.h"

typedef struct MachineCode {
    Text object;         // relocatable ELF
    uint64_t stack_size; // the most that it takes, without the functions that it calls
    uint64_t code_size;  // 0 if it is not known
    CodeDescription description;
} MachineCode;

// Uses up the function, whose pointers must have 64 bits. Call it under arena_guard.
MachineCode generate_code(VirFunction *function, const Machine *machine);
