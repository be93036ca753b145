// Places a prepared kernel's variables.
#pragma once

#include "compiler/ir/ir.h"

typedef struct IrLayout {
    uint32_t size[IR_SPACE_COUNT];      // a multiple of the alignment
    uint32_t alignment[IR_SPACE_COUNT]; // at least 1
} IrLayout;

// Sets each variable's `offset` within its space.
IrLayout ir_lay_out_variables(IrFunction *function);

// Makes one variable of those in a space, or of the ones chosen by id, and returns it; NULL if
// there are none. They stay in the list, unused.
IrVariable *ir_pool_variables(IrFunction *function, IrSpace space, const bool *is_chosen);

// Writes its contents at its offset in `memory`, which kernels know by the address `base`.
void ir_write_variable(const IrVariable *variable, IrType pointer_int, uint8_t *memory,
                       uint64_t base);

// Fills the constant space, for a device that keeps it at address `base`.
void ir_write_constants(const IrFunction *function, uint8_t *memory, uint64_t base);
