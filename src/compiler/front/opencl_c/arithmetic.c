// Maps the operators and conversions of OpenCL C to IR ops.
#include "compiler/front/opencl_c/arithmetic.h"

static IrOp by_type(const Type *lane, IrOp for_signed, IrOp for_unsigned, IrOp for_float)
{
    if (type_is_float(lane)) {
        return for_float;
    }
    return type_is_signed(lane) ? for_signed : for_unsigned;
}

static IrOp operator_op(unsigned token, const Type *lane)
{
    switch (token) {
    case '+':
        return type_is_float(lane) ? IR_FADD : IR_ADD;
    case '-':
        return type_is_float(lane) ? IR_FSUB : IR_SUB;
    case '*':
        return type_is_float(lane) ? IR_FMUL : IR_MUL;
    case '/':
        return by_type(lane, IR_SDIV, IR_UDIV, IR_FDIV);
    case '%':
        return type_is_signed(lane) ? IR_SREM : IR_UREM;
    case '&':
        return IR_AND;
    case '|':
        return IR_OR;
    case '^':
        return IR_XOR;
    case TOKEN_SHIFT_LEFT:
        return IR_SHL;
    case TOKEN_SHIFT_RIGHT:
        return type_is_signed(lane) ? IR_ASHR : IR_LSHR;
    case TOKEN_EQUAL:
        return type_is_float(lane) ? IR_FEQ : IR_EQ;
    case TOKEN_NOT_EQUAL:
        return type_is_float(lane) ? IR_FNE : IR_NE;
    case '<':
    case '>':
        return by_type(lane, IR_SLT, IR_ULT, IR_FLT);
    default:
        return by_type(lane, IR_SLE, IR_ULE, IR_FLE);
    }
}

Operation arithmetic_operation(unsigned token, const Type *lane)
{
    return (Operation){operator_op(token, lane), token == '>' || token == TOKEN_GREATER_EQUAL};
}

bool arithmetic_is_comparison(unsigned token)
{
    return token == '<' || token == '>' || (token >= TOKEN_LESS_EQUAL && token <= TOKEN_NOT_EQUAL);
}

IrOp arithmetic_conversion(const Type *from, const Type *to)
{
    if (type_is_float(from)) {
        return by_type(to, IR_FLOAT_TO_SINT, IR_FLOAT_TO_UINT, IR_FLOAT_RESIZE);
    }
    if (type_is_float(to)) {
        return type_is_signed(from) ? IR_SINT_TO_FLOAT : IR_UINT_TO_FLOAT;
    }
    if (to->size < from->size) {
        return IR_TRUNC;
    }
    return type_is_signed(from) ? IR_SEXT : IR_ZEXT;
}
