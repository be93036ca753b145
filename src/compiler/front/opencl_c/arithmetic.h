// Which IR op does each operator and conversion, for constant folding and lowering alike.
#pragma once

#include "compiler/front/opencl_c/type.h"

typedef struct Operation {
    IrOp op;
    bool swaps_operands;
} Operation;

// `token` is a binary operator, and `lane` the arithmetic type of both operands.
Operation arithmetic_operation(unsigned token, const Type *lane);
bool arithmetic_is_comparison(unsigned token);

// Between arithmetic types whose IR types differ, and never to bool.
IrOp arithmetic_conversion(const Type *from, const Type *to);
