// Which object each pointer points into, and what follows from that.
#pragma once

#include "compiler/ir/module.h"

// By id: the `argument` or `address` instruction that a pointer derives from, or NULL where that is
// open (a choice between objects, or a pointer from memory or from an integer).
IrInstr **analyze_origins(Arena *arena, const IrFunction *function);

// Whether two origins name one object. Neither may be NULL.
bool same_origin(const IrInstr *a, const IrInstr *b);

// Whether two accesses may touch the same byte.
bool may_alias(IrInstr *const *origins, const IrInstr *a, const IrInstr *b, bool distinct_buffers);

// Whether `instr` may change what a load of the same bytes as `access` would give.
bool may_change(IrInstr *const *origins, const IrInstr *instr, const IrInstr *access,
                bool distinct_buffers);

// Splits an address into a base and a constant number of bytes.
IrInstr *split_address(IrInstr *address, int64_t *bytes);

typedef struct ArgumentUse {
    bool read;
    bool written;
} ArgumentUse;

// What a prepared kernel may do to the memory behind each of its arguments, by index.
ArgumentUse *analyze_argument_uses(Arena *arena, const IrFunction *function,
                                   const IrKernel *kernel);
