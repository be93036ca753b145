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

Int128 arithmetic_on_int128(unsigned token, bool is_signed, Int128 a, Int128 b)
{
    switch (token) {
    case '+':
        return int128_add(a, b);
    case '-':
        return int128_add(a, int128_negate(b));
    case '*':
        return int128_multiply(a, b);
    case '/':
    case '%': {
        Int128 remainder;
        Int128 quotient = int128_divide(a, b, is_signed, &remainder);
        return token == '/' ? quotient : remainder;
    }
    case '&':
        return (Int128){a.low & b.low, a.high & b.high};
    case '|':
        return (Int128){a.low | b.low, a.high | b.high};
    case '^':
        return (Int128){a.low ^ b.low, a.high ^ b.high};
    case TOKEN_SHIFT_LEFT:
        return int128_shift_left(a, b.low % 128);
    case TOKEN_SHIFT_RIGHT:
        return int128_shift_right(a, b.low % 128, is_signed);
    case TOKEN_EQUAL:
    case TOKEN_NOT_EQUAL:
        return int128_from_unsigned(int128_equal(a, b) == (token == TOKEN_EQUAL));
    case '<':
    case TOKEN_GREATER_EQUAL:
        return int128_from_unsigned(int128_less(a, b, is_signed) == (token == '<'));
    default:
        return int128_from_unsigned(int128_less(b, a, is_signed) == (token == '>'));
    }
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
