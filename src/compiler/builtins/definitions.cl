// The sets that templates range over, and the constants that several files use.
// docs/builtins.md describes the templates, and library.h the additions to the language.

#define SIGNED char short int long
#define UNSIGNED uchar ushort uint ulong
#define INTEGER SIGNED UNSIGNED
#define REAL float double
#define NUMBER INTEGER REAL
#define ELEMENT NUMBER half

#define VECTOR 2 3 4 8 16
#define ANY_WIDTH "" VECTOR

#define WRITABLE_SPACE global local private __generic
#define ANY_SPACE WRITABLE_SPACE constant

// Rounding modes, numbered as the front end passes them, and named after their suffixes.
#define ROUND 0
#define ROUND_rte 1
#define ROUND_rtz 2
#define ROUND_rtp 3
#define ROUND_rtn 4

#define INFINITY as_float(0x7f800000)
#define NAN as_float(0x7fc00000)
#define SIGN_BIT 0x80000000u

#define FRACTION_BITS_float 23
#define FRACTION_BITS_double 52
#define EXPONENT_BIAS_float 127
#define EXPONENT_BIAS_double 1023

// A constant's _LOW part is what rounding took from it.
#define PI_float 0x1.921fb6p1f
#define PI_LOW_float (-0x1.777a5cp-24f)
#define PI_double 0x1.921fb54442d18p1
#define PI_LOW_double 0x1.1a62633145c07p-53
#define LN2_float 0x1.62e43p-1f
#define LN2_double 0x1.62e42fefa39efp-1
#define LOG2_E 0x1.715476p0f
#define LOG2_10 0x1.a934fp1f

// ln 2 in two parts, the first so short that its product with an exponent is exact.
#define LN2_HEAD_float 0x1.62e4p-1f
#define LN2_TAIL_float 0x1.7f7d1cp-20f
#define LN2_HEAD_double 0x1.62e42feep-1
#define LN2_TAIL_double 0x1.a39ef35793c76p-33
#define LOG10_2_HEAD 0x1.3441p-2f
#define LOG10_2_TAIL 0x1.a84fbcp-21f

// Adding this rounds a float below 2^22 to an integer, which the sum's low bits then hold.
#define ROUNDER 0x1.8p23f

// The program allows a GPU's own approximations. GLSL's bounds are too loose even so for exp, exp2
// and log.
#define RELAXED_GPU_MATH (__option_fast_relaxed_math && __ir_trait_gpu_math())
