// Where LLVM leaves a result undefined or poison (division by zero, long shifts, conversions out of
// range), the text spells out the IR's own result. No instruction has a fast-math or no-wrap flag.
#include "compiler/simd/arithmetic.h"

#include <math.h>

#include "compiler/simd/emit_llvm.h"

typedef enum Spelling {
    SPELLING_SPECIAL,
    SPELLING_BINARY,
    SPELLING_SHIFT,
    SPELLING_COMPARE,
    SPELLING_CAST,
    SPELLING_INTRINSIC,
} Spelling;

static const struct {
    Spelling spelling;
    const char *name;
} spellings[IR_OP_COUNT] = {
    [IR_ADD] = {SPELLING_BINARY, "add"},
    [IR_SUB] = {SPELLING_BINARY, "sub"},
    [IR_MUL] = {SPELLING_BINARY, "mul"},
    [IR_AND] = {SPELLING_BINARY, "and"},
    [IR_OR] = {SPELLING_BINARY, "or"},
    [IR_XOR] = {SPELLING_BINARY, "xor"},
    [IR_SHL] = {SPELLING_SHIFT, "shl"},
    [IR_LSHR] = {SPELLING_SHIFT, "lshr"},
    [IR_ASHR] = {SPELLING_SHIFT, "ashr"},
    [IR_SMIN] = {SPELLING_INTRINSIC, "smin"},
    [IR_SMAX] = {SPELLING_INTRINSIC, "smax"},
    [IR_UMIN] = {SPELLING_INTRINSIC, "umin"},
    [IR_UMAX] = {SPELLING_INTRINSIC, "umax"},
    [IR_POPCOUNT] = {SPELLING_INTRINSIC, "ctpop"},
    [IR_EQ] = {SPELLING_COMPARE, "icmp eq"},
    [IR_NE] = {SPELLING_COMPARE, "icmp ne"},
    [IR_SLT] = {SPELLING_COMPARE, "icmp slt"},
    [IR_SLE] = {SPELLING_COMPARE, "icmp sle"},
    [IR_ULT] = {SPELLING_COMPARE, "icmp ult"},
    [IR_ULE] = {SPELLING_COMPARE, "icmp ule"},
    [IR_FADD] = {SPELLING_BINARY, "fadd"},
    [IR_FSUB] = {SPELLING_BINARY, "fsub"},
    [IR_FMUL] = {SPELLING_BINARY, "fmul"},
    [IR_FDIV] = {SPELLING_BINARY, "fdiv"},
    [IR_FSQRT] = {SPELLING_INTRINSIC, "sqrt"},
    [IR_FABS] = {SPELLING_INTRINSIC, "fabs"},
    [IR_FMA] = {SPELLING_INTRINSIC, "fma"},
    [IR_FLOOR] = {SPELLING_INTRINSIC, "floor"},
    [IR_CEIL] = {SPELLING_INTRINSIC, "ceil"},
    [IR_FTRUNC] = {SPELLING_INTRINSIC, "trunc"},
    [IR_RINT] = {SPELLING_INTRINSIC, "rint"},
    [IR_FEQ] = {SPELLING_COMPARE, "fcmp oeq"},
    [IR_FNE] = {SPELLING_COMPARE, "fcmp une"},
    [IR_FLT] = {SPELLING_COMPARE, "fcmp olt"},
    [IR_FLE] = {SPELLING_COMPARE, "fcmp ole"},
    [IR_TRUNC] = {SPELLING_CAST, "trunc"},
    [IR_ZEXT] = {SPELLING_CAST, "zext"},
    [IR_SEXT] = {SPELLING_CAST, "sext"},
    [IR_SINT_TO_FLOAT] = {SPELLING_CAST, "sitofp"},
    [IR_UINT_TO_FLOAT] = {SPELLING_CAST, "uitofp"},
    [IR_BITCAST] = {SPELLING_CAST, "bitcast"},
    [IR_POINTER_TO_INT] = {SPELLING_CAST, "ptrtoint"},
    [IR_INT_TO_POINTER] = {SPELLING_CAST, "inttoptr"},
};

static Value multiply_high(Writer *writer, Value a, Value b, bool is_signed)
{
    unsigned bits = ir_type_bits(a.type);
    const char *wide = a.lanes == 1 ? text_format(writer->arena, "i%u", 2 * bits)
                                    : text_format(writer->arena, "<%u x i%u>", a.lanes, 2 * bits);
    Value factors[] = {a, b, ll_like(writer, a, bits)};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        factors[i] = ll_value(writer, IR_VOID, a.lanes, "%s %s to %s", is_signed ? "sext" : "zext",
                              ll_typed(writer, factors[i]), wide);
    }
    Value product =
        ll_value(writer, IR_VOID, a.lanes, "mul %s %s, %s", wide, factors[0].name, factors[1].name);
    Value high =
        ll_value(writer, IR_VOID, a.lanes, "lshr %s %s, %s", wide, product.name, factors[2].name);
    return ll_value(writer, a.type, a.lanes, "trunc %s %s to %s", wide, high.name,
                    ll_type(writer, a.type, a.lanes));
}

// No processor divides vectors of integers, but a float twice as wide gives the exact quotient.
static Value quotient_through_floats(Writer *writer, Value a, Value b, bool is_signed)
{
    IrType real = a.type == IR_I32 ? IR_F64 : IR_F32;
    const char *widen = is_signed ? "sitofp" : "uitofp";
    Value dividend = ll_cast(writer, widen, a, real);
    Value quotient = ll_binary(writer, "fdiv", dividend, ll_cast(writer, widen, b, real));
    return ll_cast(writer, is_signed ? "fptosi" : "fptoui", quotient, a.type);
}

static Value divide(Writer *writer, const IrInstr *instr, Value a, Value b)
{
    bool is_signed = instr->op == IR_SDIV || instr->op == IR_SREM;
    bool is_remainder = instr->op == IR_SREM || instr->op == IR_UREM;
    const char *op = ir_ops[instr->op].name; // which LLVM spells alike
    const IrInstr *divisor = instr->operands[1];
    if (ir_is_constant(divisor) && divisor->bits != 0 && divisor->bits != ir_type_mask(a.type)) {
        return ll_binary(writer, op, a, b);
    }

    // Divisors that could trap become 1, which already gives the remainder that they should.
    Value zero = ll_like(writer, a, 0);
    Value is_zero = ll_compare(writer, "icmp eq", b, zero);
    Value is_special = is_zero;
    if (is_signed) {
        Value is_minus_one = ll_compare(writer, "icmp eq", b, ll_like(writer, b, UINT64_MAX));
        is_special = ll_binary(writer, "or", is_zero, is_minus_one);
    }
    Value safe = ll_select(writer, is_special, ll_like(writer, b, 1), b);
    Value result;
    if (a.lanes == 1 || a.type == IR_I64) {
        result = ll_binary(writer, op, a, safe);
    } else {
        result = quotient_through_floats(writer, a, safe, is_signed);
        if (is_remainder) {
            result = ll_binary(writer, "sub", a, ll_binary(writer, "mul", result, safe));
        }
    }
    if (is_remainder) {
        return result;
    }
    Value special =
        is_signed ? ll_binary(writer, "and", ll_binary(writer, "sub", zero, a), b) : zero;
    return ll_select(writer, is_special, special, result);
}

static bool is_nonzero_number(const IrInstr *value)
{
    if (!ir_is_constant(value)) {
        return false;
    }
    uint64_t magnitude = value->bits & (value->type == IR_F32 ? INT32_MAX : INT64_MAX);
    uint64_t infinity = value->type == IR_F32 ? 0x7F800000 : 0x7FF0000000000000;
    return magnitude != 0 && magnitude <= infinity;
}

static Value float_extreme(Writer *writer, const IrInstr *instr, Value a, Value b)
{
    const char *beats = instr->op == IR_FMIN ? "fcmp olt" : "fcmp ogt";
    if (is_nonzero_number(instr->operands[1])) { // a tie cannot show, so one instruction does it
        return ll_select(writer, ll_compare(writer, beats, a, b), a, b);
    }
    Value better = ll_select(writer, ll_compare(writer, beats, b, a), b, a);
    return ll_select(writer, ll_compare(writer, "fcmp uno", a, a), b, better);
}

// LLVM's saturating intrinsics would take the lanes one by one.
static Value float_to_integer(Writer *writer, Value a, IrType type, bool is_signed)
{
    unsigned magnitude_bits = ir_type_bits(type) - is_signed;
    double limit = ldexp(1, (int)magnitude_bits);
    Value lowest = ll_float_like(writer, a, is_signed ? -limit : 0);
    Value raised = ll_select(writer, ll_compare(writer, "fcmp ogt", a, lowest), a, lowest);
    Value result = ll_cast(writer, is_signed ? "fptosi" : "fptoui", raised, type);
    Value is_large = ll_compare(writer, "fcmp oge", a, ll_float_like(writer, a, limit));
    Value highest = ll_like(writer, result, ir_type_mask(type) >> is_signed);
    result = ll_select(writer, is_large, highest, result);
    if (!is_signed) {
        return result;
    }
    Value is_number = ll_compare(writer, "fcmp ord", a, a);
    return ll_select(writer, is_number, result, ll_like(writer, result, 0));
}

static Value call_libm(Writer *writer, const IrInstr *instr, const Value *operands)
{
    Value arguments[] = {ll_constant(writer, IR_I32, 1, instr->libm), operands[0],
                         operands[instr->operand_count - 1]};
    return ll_call(writer, IR_F64, 1, LLVM_LIBM_HELPER_NAME, COUNT_OF(arguments), arguments);
}

static Value emit_special(Writer *writer, const IrInstr *instr, const Value *operands)
{
    Value a = operands[0];
    switch (instr->op) {
    case IR_SMULHI:
    case IR_UMULHI:
        return multiply_high(writer, a, operands[1], instr->op == IR_SMULHI);
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
        return divide(writer, instr, a, operands[1]);
    case IR_CLZ:
        return ll_intrinsic(writer, "ctlz", 2, (Value[]){a, ll_constant(writer, IR_BOOL, 1, 0)});
    case IR_FNEG:
        return ll_value(writer, a.type, a.lanes, "fneg %s", ll_typed(writer, a));
    case IR_FMIN:
    case IR_FMAX:
        return float_extreme(writer, instr, a, operands[1]);
    case IR_LIBM:
        return call_libm(writer, instr, operands);
    case IR_FLOAT_TO_SINT:
    case IR_FLOAT_TO_UINT:
        return float_to_integer(writer, a, instr->type, instr->op == IR_FLOAT_TO_SINT);
    case IR_FLOAT_RESIZE:
        return ll_cast(writer, instr->type == IR_F64 ? "fpext" : "fptrunc", a, instr->type);
    case IR_SELECT:
        return ll_select(writer, a, operands[1], operands[2]);
    case IR_OFFSET:
        return ll_offset(writer, a, operands[1]);
    default:
        arena_fail(writer->arena, "native code has no '%s'", ir_ops[instr->op].name);
    }
}

Value emit_arithmetic(Writer *writer, const IrInstr *instr, const Value *operands)
{
    const char *name = spellings[instr->op].name;
    switch (spellings[instr->op].spelling) {
    case SPELLING_BINARY:
        return ll_binary(writer, name, operands[0], operands[1]);
    case SPELLING_SHIFT:
        return ll_binary(writer, name, operands[0],
                         ll_binary_int(writer, "and", operands[1], ir_type_bits(instr->type) - 1));
    case SPELLING_COMPARE:
        return ll_compare(writer, name, operands[0], operands[1]);
    case SPELLING_CAST:
        return ll_cast(writer, name, operands[0], instr->type);
    case SPELLING_INTRINSIC:
        return ll_intrinsic(writer, name, instr->operand_count, operands);
    default:
        return emit_special(writer, instr, operands);
    }
}
