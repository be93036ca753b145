// The sizes of the IR's types, and the values of their bits.
#include <assert.h>
#include <math.h>
#include <string.h>

#include "compiler/ir/ir.h"

enum {
    HALF_FRACTION_BITS = 10,
    HALF_FRACTION = 0x3ff,
    HALF_LEAST_EXPONENT = -14,
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_QUIET_NAN = 0x7e00,
    DROPPED_BITS = 52 - HALF_FRACTION_BITS, // of a double's fraction
};

static const struct {
    const char *name;
    unsigned bits;
} types[IR_TYPE_COUNT] = {
    [IR_VOID] = {"void", 0},    [IR_BOOL] = {"bool", 1}, [IR_I8] = {"i8", 8},
    [IR_I16] = {"i16", 16},     [IR_I32] = {"i32", 32},  [IR_I64] = {"i64", 64},
    [IR_F16] = {"f16", 16},     [IR_F32] = {"f32", 32},  [IR_F64] = {"f64", 64},
    [IR_POINTER] = {"ptr", 64},
};

const char *ir_type_name(IrType type)
{
    return types[type].name;
}

unsigned ir_type_bits(IrType type)
{
    return types[type].bits;
}

unsigned ir_type_size(const IrFunction *function, IrType type)
{
    return (ir_type_bits(type == IR_POINTER ? function->pointer_int : type) + 7) / 8;
}

IrType ir_integer_type(unsigned bits)
{
    assert(bits >= 8 && bits <= 64 && is_power_of_two(bits));
    return (IrType)(IR_I8 + floor_log2(bits / 8));
}

uint64_t ir_type_mask(IrType type)
{
    unsigned bits = ir_type_bits(type);
    return bits == 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

int64_t ir_sign_extend(IrType type, uint64_t bits)
{
    unsigned spare = 64 - ir_type_bits(type);
    return (int64_t)(bits << spare) >> spare;
}

// C has no type for a half. A NaN keeps its sign and the top of its payload, as it does at run
// time.
static uint64_t half_bits(double value)
{
    uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    if (isnan(value)) {
        uint64_t payload = ir_float_bits(IR_F64, value) >> DROPPED_BITS & HALF_FRACTION;
        return sign | HALF_QUIET_NAN | payload;
    }
    double magnitude = fmin(fabs(value), 0x1p16);
    int exponent = ilogb(fmax(magnitude, ldexp(1, HALF_LEAST_EXPONENT)));
    // The leading one, or a carry out of the fraction, adds itself to the exponent's field.
    uint64_t significand = (uint64_t)rint(ldexp(magnitude, HALF_FRACTION_BITS - exponent));
    return sign |
           (significand + ((uint64_t)(exponent - HALF_LEAST_EXPONENT) << HALF_FRACTION_BITS));
}

static double half_value(uint64_t bits)
{
    int magnitude = (int)(bits & (HALF_SIGN - 1));
    double value = 0;
    if (magnitude >= HALF_INFINITY) {
        uint64_t payload = (bits & HALF_FRACTION) << DROPPED_BITS;
        value = ir_float_value(IR_F64, ir_float_bits(IR_F64, INFINITY) | payload);
    } else {
        int binades = MAX((magnitude >> HALF_FRACTION_BITS) - 1, 0);
        value = ldexp(magnitude - (binades << HALF_FRACTION_BITS),
                      HALF_LEAST_EXPONENT + binades - HALF_FRACTION_BITS);
    }
    return bits & HALF_SIGN ? -value : value;
}

uint64_t ir_float_bits(IrType type, double value)
{
    if (type == IR_F16) {
        return half_bits(value);
    }
    if (type == IR_F32) {
        float narrow = (float)value;
        uint32_t bits = 0;
        memcpy(&bits, &narrow, sizeof bits);
        return bits;
    }
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double ir_float_value(IrType type, uint64_t bits)
{
    if (type == IR_F16) {
        return half_value(bits);
    }
    if (type == IR_F32) {
        uint32_t low_bits = (uint32_t)bits;
        float narrow = 0;
        memcpy(&narrow, &low_bits, sizeof narrow);
        return narrow;
    }
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}
