// What the reader does to make today's IR of an earlier format.
#pragma once

#include "compiler/ir/module.h"

enum {
    // Formats 1 and 2 differ from format 3 in these numbers too.
    OLD_FIRST_DISTANCE_CODE = 9,
    OLD_PRINTF_ARGUMENT = 5,
};

// Gives an instruction the one number that formats 1 and 2 stored with it, if that meant something
// else than it does now. False otherwise.
bool migrate_field(IrInstr *instr, uint32_t number);

// Recovers the facts that formats 1 and 2 did not store.
void migrate_module(IrModule *module);
