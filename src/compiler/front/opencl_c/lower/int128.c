// Integers of 128 bits, as two i64 parts with the low one first. Whatever passes bits from one part
// to the other is a function of builtins/int128.cl.
#include "compiler/front/opencl_c/lower/lowering.h"

static ValueParts pair(Lowering *lowering, IrInstr *low, IrInstr *high)
{
    ValueParts value = value_create(lowering, 2);
    value.parts[0] = low;
    value.parts[1] = high;
    return value;
}

static ValueParts constant_pair(Lowering *lowering, Int128 bits)
{
    IrFunction *function = lowering->builder.function;
    return pair(lowering, ir_constant(function, IR_I64, bits.low),
                ir_constant(function, IR_I64, bits.high));
}

static ValueParts call(Lowering *lowering, const char *name, bool is_signed, ValueParts a,
                       ValueParts b)
{
    name = text_format(lowering->scratch, "__%sint128_%s", is_signed ? "" : "u", name);
    return lower_library_call(lowering, name, (ValueParts[]){a, b}, 2);
}

static ValueParts inverted(Lowering *lowering, ValueParts test)
{
    return value_of(lowering, ir_not(&lowering->builder, test.parts[0]));
}

static ValueParts on_each_part(Lowering *lowering, IrOp op, ValueParts a, ValueParts b)
{
    IrInstr *low = ir_binary(&lowering->builder, op, a.parts[0], b.parts[0]);
    return pair(lowering, low, ir_binary(&lowering->builder, op, a.parts[1], b.parts[1]));
}

static bool is_zero_extended(ValueParts value)
{
    return ir_is_constant(value.parts[1]) && value.parts[1]->bits == 0;
}

static ValueParts divide_unsigned(Lowering *lowering, bool wants_remainder, ValueParts a,
                                  ValueParts b)
{
    if (ir_is_constant(b.parts[0]) && ir_is_constant(b.parts[1])) {
        Int128 divisor = {b.parts[0]->bits, b.parts[1]->bits};
        Int128 mask = int128_add(divisor, int128_from_signed(-1));
        Int128 exponent = int128_from_unsigned(int128_bit_length(mask));
        if (exponent.low < int128_bit_length(divisor)) { // a power of two
            return wants_remainder
                       ? on_each_part(lowering, IR_AND, a, constant_pair(lowering, mask))
                       : call(lowering, "shift_right", false, a, constant_pair(lowering, exponent));
        }
    }
    return call(lowering, wants_remainder ? "remainder" : "divide", false, a, b);
}

// As a product, a small signed value's shift is still seen to be small.
static ValueParts shift_left(Lowering *lowering, bool is_signed, ValueParts a, ValueParts count)
{
    if (is_signed && ir_is_constant(count.parts[0]) && count.parts[0]->bits <= 32) {
        Int128 factor = int128_from_unsigned((uint64_t)1 << count.parts[0]->bits);
        return call(lowering, "multiply", true, a, constant_pair(lowering, factor));
    }
    return call(lowering, "shift_left", false, a, count);
}

ValueParts lower_int128_operation(Lowering *lowering, IrOp op, const Type *type, ValueParts a,
                                  ValueParts b)
{
    bool is_signed = type_is_signed(type);
    switch (op) {
    case IR_ADD:
        return call(lowering, "add", is_signed, a, b);
    case IR_SUB:
        return call(lowering, "subtract", is_signed, a, b);
    case IR_MUL:
        // Both functions give the same bits, but each is faster for its own kind of extension.
        is_signed &= !is_zero_extended(a) || !is_zero_extended(b);
        return call(lowering, "multiply", is_signed, a, b);
    case IR_SDIV:
    case IR_SREM:
        return call(lowering, op == IR_SREM ? "remainder" : "divide", true, a, b);
    case IR_UDIV:
    case IR_UREM:
        return divide_unsigned(lowering, op == IR_UREM, a, b);
    case IR_SHL:
        return shift_left(lowering, is_signed, a, b);
    case IR_LSHR:
    case IR_ASHR:
        return call(lowering, "shift_right", is_signed, a, b);
    case IR_EQ:
        return call(lowering, "equal", false, a, b);
    case IR_NE:
        return inverted(lowering, call(lowering, "equal", false, a, b));
    case IR_SLT:
    case IR_ULT:
        return call(lowering, "less", is_signed, a, b);
    case IR_SLE:
    case IR_ULE:
        return inverted(lowering, call(lowering, "less", is_signed, b, a));
    default:
        return on_each_part(lowering, op, a, b);
    }
}

ValueParts lower_int128_negate(Lowering *lowering, ValueParts value, const Type *type)
{
    return lower_int128_operation(lowering, IR_SUB, type, constant_pair(lowering, (Int128){0}),
                                  value);
}

// A half passes through float. That cannot round twice, since what a float rounds is beyond a half.
static const Type *working_float(const Type *type)
{
    return type_basic(MAX(type->kind, TYPE_FLOAT));
}

static ValueParts widen(Lowering *lowering, ValueParts value, const Type *from, const Type *to)
{
    if (type_is_float(from)) {
        const Type *real = working_float(from);
        return call(lowering, real->kind == TYPE_FLOAT ? "from_float" : "from_double",
                    type_is_signed(to), lower_convert(lowering, value, from, real),
                    (ValueParts){0});
    }
    IrBuilder *builder = &lowering->builder;
    IrInstr *low = lower_convert(lowering, value, from, type_basic(TYPE_ULONG)).parts[0];
    return pair(lowering, low,
                type_is_signed(from) ? ir_binary_int(builder, IR_ASHR, low, 63)
                                     : ir_int(builder, IR_I64, 0));
}

static ValueParts narrow(Lowering *lowering, ValueParts value, const Type *from, const Type *to)
{
    const Type *lane = type_lane(to);
    if (lane->kind == TYPE_BOOL) {
        return lower_int128_operation(lowering, IR_NE, from, value,
                                      constant_pair(lowering, (Int128){0}));
    }
    if (type_is_float(lane)) {
        const Type *real = working_float(lane);
        value = call(lowering, real->kind == TYPE_FLOAT ? "to_float" : "to_double",
                     type_is_signed(from), value, (ValueParts){0});
        return lower_convert(lowering, value, real, to);
    }
    return lower_convert(lowering, value_of(lowering, value.parts[0]), type_basic(TYPE_ULONG), to);
}

ValueParts lower_int128_convert(Lowering *lowering, ValueParts value, const Type *from,
                                const Type *to)
{
    if (!type_is_int128(from)) {
        return widen(lowering, value, from, to);
    }
    return type_is_int128(to) ? value : narrow(lowering, value, from, to);
}
