#include "compiler/front/opencl_c/half.h"

#include <math.h>

enum {
    FRACTION_BITS = 10,
    LEAST_EXPONENT = -14,
    SIGN_BIT = 0x8000,
    INFINITY_BITS = 0x7c00,
    NAN_BITS = 0x7e00,
};

double half_value(uint64_t bits)
{
    int magnitude = (int)(bits & (SIGN_BIT - 1));
    int binades = magnitude >> FRACTION_BITS ? (magnitude >> FRACTION_BITS) - 1 : 0;
    double value =
        ldexp(magnitude - (binades << FRACTION_BITS), LEAST_EXPONENT + binades - FRACTION_BITS);
    if (magnitude >= INFINITY_BITS) {
        value = magnitude == INFINITY_BITS ? INFINITY : NAN;
    }
    return bits & SIGN_BIT ? -value : value;
}

uint64_t half_bits(double value)
{
    if (isnan(value)) {
        return NAN_BITS;
    }
    double magnitude = fmin(fabs(value), 0x1p16);
    int exponent = ilogb(fmax(magnitude, ldexp(1, LEAST_EXPONENT)));
    // The leading one, or a carry out of the fraction, adds itself to the exponent's field.
    uint64_t bits = (uint64_t)rint(ldexp(magnitude, FRACTION_BITS - exponent)) +
                    ((uint64_t)(exponent - LEAST_EXPONENT) << FRACTION_BITS);
    return signbit(value) ? bits | SIGN_BIT : bits;
}
