// The one definition of what each pure op computes, on bit patterns.
#pragma once

#include "compiler/ir/ir.h"

// `operand_type` is the first operand's. Operands and result are zero-extended. Returns false for
// an op whose result depends on the launch or the target. The caller's rounding mode must be the
// default one.
bool ir_evaluate(IrOp op, IrType type, IrType operand_type, const uint64_t *operands,
                 uint64_t *result);

// The op that an atomic applies. The two exchanges have none.
IrOp ir_atomic_op(IrAtomic kind);

// What an atomic leaves in memory. `operands` are those after the address.
uint64_t ir_evaluate_atomic(IrAtomic kind, IrType type, uint64_t old, const uint64_t *operands);

typedef struct IrLibmInfo {
    const char *name;
    unsigned arity;
} IrLibmInfo;

extern const IrLibmInfo ir_libm_functions[IR_LIBM_COUNT];

// Safe on any thread. A function of one argument ignores `b`.
double ir_call_libm(IrLibm function, double a, double b);
