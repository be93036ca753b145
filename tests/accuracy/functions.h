// The maths functions: how a kernel calls each, its true value, and the error that OpenCL allows.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <mpfr.h>

typedef struct Operands {
    mpfr_t x;
    mpfr_t y;
    mpfr_t z;
    int n;
    bool is_double;
} Operands;

typedef enum FunctionFlag {
    FLOAT_ONLY = 1,
    ANY_ZERO = 2,     // the sign of a zero result is open
    ABSOLUTE = 4,     // a result below 1 has the ULP of 1
    FLUSHES = 8,      // denormals may count as zero on every device
    SMALL_ANGLE = 16, // defined for |x| up to 2^16
    EXACT_IN_DOUBLE = 32,
    POWER = 64, // y and n are chosen to spread x^y over the whole range
} FunctionFlag;

// Exactly one of the three references is set.
typedef struct Function {
    const char *call; // an expression in x, y, z and int n, which may use `other` and int `count`
    double bound;     // in ULP; 0 asks for the correctly rounded result
    unsigned flags;
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    int (*general)(mpfr_ptr, const Operands *, mpfr_rnd_t);
} Function;

extern const Function functions[];
extern const size_t function_count;
