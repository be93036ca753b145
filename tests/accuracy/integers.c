// Checks the integer functions, and every conversion between scalar types, against GMP and MPFR.
// Each value travels in 64 bits: an integer extended, or the bits of a float or a double.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

#include <mpfr.h>

enum {
    SAMPLE_COUNT = 512,
    EXACT_PRECISION = 160,
};

typedef struct Type {
    const char *name;
    unsigned bits;
    bool is_signed;
    bool is_real;
} Type;

static const Type types[] = {
    {"char", 8, true, false},     {"uchar", 8, false, false},  {"short", 16, true, false},
    {"ushort", 16, false, false}, {"int", 32, true, false},    {"uint", 32, false, false},
    {"long", 64, true, false},    {"ulong", 64, false, false}, {"float", 32, true, true},
    {"double", 64, true, true},
};

static const struct {
    const char *suffix;
    mpfr_rnd_t mode;
} roundings[] = {
    {"_rte", MPFR_RNDN}, {"_rtz", MPFR_RNDZ}, {"_rtp", MPFR_RNDU}, {"_rtn", MPFR_RNDD}};

typedef enum Operation {
    ABS,
    ABS_DIFF,
    ADD_SAT,
    SUB_SAT,
    HADD,
    RHADD,
    MUL_HI,
    MAD_HI,
    MAD_SAT,
    MINIMUM,
    MAXIMUM,
    CLZ,
    POPCOUNT,
    ROTATE,
    OPERATION_COUNT,
} Operation;

static const char *const calls[OPERATION_COUNT] = {
    "abs(x)",      "abs_diff(x, y)", "add_sat(x, y)",   "sub_sat(x, y)",    "hadd(x, y)",
    "rhadd(x, y)", "mul_hi(x, y)",   "mad_hi(x, y, z)", "mad_sat(x, y, z)", "min(x, y)",
    "max(x, y)",   "clz(x)",         "popcount(x)",     "rotate(x, y)",
};

static uint64_t mask_of(const Type *type)
{
    return UINT64_MAX >> (64 - type->bits);
}

static uint64_t real_bits(const Type *type, double value)
{
    union {
        float single;
        double wide;
        uint32_t single_bits;
        uint64_t wide_bits;
    } as;
    if (type->bits == 32) {
        as.single = (float)value;
        return as.single_bits;
    }
    as.wide = value;
    return as.wide_bits;
}

static void set_value(mpfr_ptr value, const Type *type, uint64_t bits)
{
    if (type->is_real) {
        float single;
        double wide;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        memcpy(&wide, &bits, sizeof wide);
        mpfr_set_d(value, type->bits == 32 ? single : wide, MPFR_RNDN);
    } else if (type->is_signed) {
        unsigned spare = 64 - type->bits;
        mpfr_set_sj(value, (int64_t)(bits << spare) >> spare, MPFR_RNDN);
    } else {
        mpfr_set_uj(value, bits & mask_of(type), MPFR_RNDN);
    }
}

// Values near powers of two find the edges of every narrower type, and the ties in rounding.
static uint64_t random_value(const Type *type)
{
    uint64_t near_power = ((uint64_t)1 << random_below(type->is_real ? 64 : type->bits)) +
                          (random_below(2) ? 0 : (uint64_t)1 << random_below(type->bits)) +
                          random_below(3) - 1;
    uint64_t magnitude = random_below(3) ? near_power : random_bits() >> random_below(64);
    bool is_negative = random_below(2);
    if (!type->is_real) {
        return (is_negative ? -magnitude : magnitude) & mask_of(type);
    }
    const double scales[] = {1, 1, 1, 0.5, 0.25, 2, 0x1p-100, 0x1p100, NAN};
    double value = (double)magnitude * scales[random_below(COUNT_OF(scales))];
    return real_bits(type, is_negative ? -value : value);
}

static uint64_t saturated(const Type *type, mpfr_srcptr integer)
{
    if (type->is_signed) {
        int64_t largest = (int64_t)(mask_of(type) >> 1);
        int64_t value = mpfr_get_sj(integer, MPFR_RNDN);
        return (uint64_t)(value > largest ? largest : value < -largest ? -largest - 1 : value);
    }
    uint64_t value = mpfr_get_uj(integer, MPFR_RNDN);
    return value > mask_of(type) ? mask_of(type) : value;
}

// The low 64 bits of floor(value / 2^shift).
static uint64_t wrapped(mpfr_srcptr value, unsigned shift)
{
    mpz_t integer;
    mpz_init(integer);
    mpfr_get_z(integer, value, MPFR_RNDD);
    uint64_t bits = 0;
    for (unsigned i = 0; i < 64; i++) {
        bits |= (uint64_t)mpz_tstbit(integer, shift + i) << i;
    }
    mpz_clear(integer);
    return bits;
}

static uint64_t expected_from_bits(Operation operation, const Type *type, const uint64_t *in)
{
    unsigned turn = in[1] % type->bits;
    switch (operation) {
    case CLZ:
        return in[0] == 0 ? type->bits : __builtin_clzll(in[0]) - (64 - type->bits);
    case POPCOUNT:
        return __builtin_popcountll(in[0]);
    default:
        return in[0] << turn | in[0] >> (type->bits - turn) % type->bits;
    }
}

static uint64_t expected_from_values(Operation operation, const Type *type, const uint64_t *in)
{
    MPFR_DECL_INIT(x, EXACT_PRECISION);
    MPFR_DECL_INIT(y, EXACT_PRECISION);
    MPFR_DECL_INIT(z, EXACT_PRECISION);
    set_value(x, type, in[0]);
    set_value(y, type, operation == ABS ? 0 : in[1]);
    set_value(z, type, in[2]);
    switch (operation) {
    case ABS:
    case ABS_DIFF:
        mpfr_sub(x, x, y, MPFR_RNDN);
        mpfr_abs(x, x, MPFR_RNDN);
        return wrapped(x, 0);
    case ADD_SAT:
    case SUB_SAT:
        (operation == ADD_SAT ? mpfr_add : mpfr_sub)(x, x, y, MPFR_RNDN);
        return saturated(type, x);
    case HADD:
    case RHADD:
        mpfr_add(x, x, y, MPFR_RNDN);
        mpfr_add_ui(x, x, operation == RHADD, MPFR_RNDN);
        return wrapped(x, 1);
    case MUL_HI:
    case MAD_HI:
        mpfr_mul(x, x, y, MPFR_RNDN);
        return wrapped(x, type->bits) + (operation == MAD_HI ? in[2] : 0);
    case MAD_SAT:
        mpfr_fma(x, x, y, z, MPFR_RNDN);
        return saturated(type, x);
    default:
        return mpfr_less_p(x, y) == (operation == MINIMUM) ? in[0] : in[1];
    }
}

// A kernel that reads x, y and z of one type, and whose body writes `output_count` values to `out`.
static void begin_kernel(Source *source, const Type *type, size_t output_count)
{
    const char *reader = !type->is_real ? "" : type->bits == 32 ? "as_float" : "as_double";
    const char *word = type->bits == 64 ? "ulong" : "uint";
    source_open(source);
    fprintf(source->stream,
            "kernel void test(global const ulong *in, global ulong *out) {\n"
            "    in += 3 * get_global_id(0);\n"
            "    out += %zu * get_global_id(0);\n",
            output_count);
    for (int i = 0; i < 3; i++) {
        fprintf(source->stream, "    %s %c = %s((%s)in[%d]);\n", type->name, 'x' + i, reader, word,
                i);
    }
}

// Runs the kernel on random inputs, and returns its outputs.
static uint64_t *finish_kernel(const Client *client, Source *source, const Type *type,
                               uint64_t inputs[SAMPLE_COUNT][3], size_t output_count)
{
    fprintf(source->stream, "}\n");
    for (size_t i = 0; i < 3 * SAMPLE_COUNT; i++) {
        inputs[i / 3][i % 3] = random_value(type);
    }
    uint64_t *outputs = client_allocate(SAMPLE_COUNT * output_count, sizeof(uint64_t));
    const Argument arguments[] = {
        {.data = inputs, .size = SAMPLE_COUNT * sizeof inputs[0]},
        {.data = outputs, .size = SAMPLE_COUNT * output_count * sizeof(uint64_t)},
    };
    cl_kernel kernel = client_build(client, source);
    client_run(client, kernel, SAMPLE_COUNT, arguments, COUNT_OF(arguments));
    clReleaseKernel(kernel);
    return outputs;
}

static bool agree(const char *call, const Type *type, const uint64_t *in, uint64_t got,
                  uint64_t expected)
{
    if (got != expected) {
        printf("%s of the %ss %jx, %jx, %jx gave %jx, not %jx\n", call, type->name,
               (uintmax_t)in[0], (uintmax_t)in[1], (uintmax_t)in[2], (uintmax_t)got,
               (uintmax_t)expected);
    }
    return got == expected;
}

static bool check_functions(const Client *client, const Type *type)
{
    Source source;
    begin_kernel(&source, type, OPERATION_COUNT);
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        fprintf(source.stream, "    out[%zu] = %s;\n", i, calls[i]);
    }
    uint64_t inputs[SAMPLE_COUNT][3];
    uint64_t *outputs = finish_kernel(client, &source, type, inputs, OPERATION_COUNT);
    bool passed = true;
    for (size_t i = 0; passed && i < SAMPLE_COUNT * OPERATION_COUNT; i++) {
        Operation operation = i % OPERATION_COUNT;
        const uint64_t *in = inputs[i / OPERATION_COUNT];
        uint64_t expected = operation >= CLZ ? expected_from_bits(operation, type, in)
                                             : expected_from_values(operation, type, in);
        passed =
            agree(calls[operation], type, in, outputs[i] & mask_of(type), expected & mask_of(type));
    }
    free(outputs);
    return passed;
}

static uint64_t expected_conversion(const Type *from, uint64_t bits, const Type *to,
                                    mpfr_rnd_t mode)
{
    MPFR_DECL_INIT(value, EXACT_PRECISION);
    set_value(value, from, bits);
    if (!to->is_real) {
        mpfr_rint(value, value, mode);
        return saturated(to, value) & mask_of(to);
    }
    if (mpfr_nan_p(value)) {
        return 0;
    }
    return real_bits(to, to->bits == 32 ? mpfr_get_flt(value, mode) : mpfr_get_d(value, mode));
}

static bool check_conversions(const Client *client, const Type *from, size_t type_count)
{
    enum {
        MODES = COUNT_OF(roundings)
    };
    char names[COUNT_OF(types) * MODES][32];
    size_t count = type_count * MODES;
    Source source;
    begin_kernel(&source, from, count);
    for (size_t i = 0; i < count; i++) {
        const Type *to = &types[i / MODES];
        snprintf(names[i], sizeof names[i], "convert_%s%s%s", to->name, to->is_real ? "" : "_sat",
                 roundings[i % MODES].suffix);
        // A NaN's bits are open, so it is reported as 0.
        const char *writer = !to->is_real ? "" : to->bits == 32 ? "as_uint" : "as_ulong";
        fprintf(source.stream, "    { %s r = %s(x); out[%zu] = r != r ? 0 : %s(r); }\n", to->name,
                names[i], i, writer);
    }
    uint64_t inputs[SAMPLE_COUNT][3];
    uint64_t *outputs = finish_kernel(client, &source, from, inputs, count);
    bool passed = true;
    for (size_t i = 0; passed && i < SAMPLE_COUNT * count; i++) {
        const Type *to = &types[i % count / MODES];
        const uint64_t *in = inputs[i / count];
        passed = agree(names[i % count], from, in, outputs[i] & mask_of(to),
                       expected_conversion(from, in[0], to, roundings[i % MODES].mode));
    }
    free(outputs);
    return passed;
}

int main(void)
{
    Client client = client_open();
    size_t type_count = COUNT_OF(types) - (client.has_doubles ? 0 : 1);
    bool passed = true;
    for (size_t i = 0; i < type_count; i++) {
        passed &= types[i].is_real || check_functions(&client, &types[i]);
        passed &= check_conversions(&client, &types[i], type_count);
    }
    client_close(&client);
    mpfr_free_cache();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
