// Which IR op does each operator and conversion, for constant folding and lowering alike.
#pragma once

#include "compiler/front/opencl_c/type.h"
#include "support/int128.h"

typedef struct Operation {
    IrOp op;
    bool swaps_operands;
} Operation;

// `token` is a binary operator, and `lane` the arithmetic type of both operands.
Operation arithmetic_operation(unsigned token, const Type *lane);
bool arithmetic_is_comparison(unsigned token);

// A binary operator other than && and ||, in 128 bits. A comparison gives 0 or 1. A divisor must
// not be zero, and a shift's count is taken modulo 128.
Int128 arithmetic_on_int128(unsigned token, bool is_signed, Int128 a, Int128 b);

// Between arithmetic types whose IR types differ, and never to bool.
IrOp arithmetic_conversion(const Type *from, const Type *to);
