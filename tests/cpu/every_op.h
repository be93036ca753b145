// Checks an engine against ir_evaluate: every pure op, at every type, on awkward operands.
#pragma once

#include "compiler/group_function.h"
#include "compiler/ir/ir.h"

enum {
    ITEM_COUNT = 75, // of the one group that runs; two whole blocks and a part
};

typedef struct OpEngine {
    // Translates the function, and returns the size of the scratch memory that it needs.
    size_t (*translate)(Arena *arena, IrFunction *function);
    void (*run)(GroupContext *context);
    bool mixes_operands; // otherwise they are all uniform or all varying
} OpEngine;

void check_every_op(const OpEngine *engine);
