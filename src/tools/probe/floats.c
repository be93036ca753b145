// How the device rounds, what it does at the ends of the range, and how good native_* is.
#include <CL/cl_ext.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "tools/probe/experiments.h"

static const char source[] = {
#include "floats.inc"
};

enum {
    ONE_COUNT = 18,
    POINTS = 2048,
    KEY_SIZE = 64,
};

typedef enum Behaviour {
    KEEPS_DENORMALS = 1,
    HAS_INFINITY_AND_NAN = 2,
    ROUNDS_TO_NEAREST = 4,
    ROUNDS_TO_ZERO = 8,
    HAS_EXACT_FMA = 16,
    FUSES_EXPRESSIONS = 32,
} Behaviour;

typedef struct RealType {
    const char *name;
    const char *prefix; // of its limits' macros
    const char *extension;
    cl_device_info query;
} RealType;

static void record_behaviour(Lab *lab, const char *section, const RealType *type, const char *what,
                             json_t *value)
{
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "%s_%s", type->name, what);
    if (strcmp(section, "measured") == 0) {
        lab_measure(lab, key, value, OBSERVED, "%s", "");
    } else {
        lab_record(lab, section, key, value);
    }
}

static void record_modes(Lab *lab, const char *section, const RealType *type, cl_uint bits)
{
    const char *rounding = bits & ROUNDS_TO_NEAREST ? "nearest"
                           : bits & ROUNDS_TO_ZERO  ? "zero"
                                                    : "other";
    record_behaviour(lab, section, type, "denormals", json_boolean(bits & KEEPS_DENORMALS));
    record_behaviour(lab, section, type, "inf_nan", json_boolean(bits & HAS_INFINITY_AND_NAN));
    record_behaviour(lab, section, type, "rounding", json_string(rounding));
    record_behaviour(lab, section, type, "fma", json_boolean(bits & HAS_EXACT_FMA));
}

static void try_type(Lab *lab, const RealType *type)
{
    cl_device_fp_config config = 0;
    if (clGetDeviceInfo(lab->device, type->query, sizeof config, &config, NULL) == CL_SUCCESS) {
        record_modes(lab, "claimed", type,
                     (config & CL_FP_DENORM ? KEEPS_DENORMALS : 0) |
                         (config & CL_FP_INF_NAN ? HAS_INFINITY_AND_NAN : 0) |
                         (config & CL_FP_ROUND_TO_NEAREST ? ROUNDS_TO_NEAREST : 0) |
                         (config & CL_FP_ROUND_TO_ZERO ? ROUNDS_TO_ZERO : 0) |
                         (config & CL_FP_FMA ? HAS_EXACT_FMA : 0));
    }
    cl_program program = lab_build(
        lab, source, "-D REAL=%s -D EPSILON=%s_EPSILON -D SMALLEST=%s_MIN -D LARGEST=%s_MAX",
        type->name, type->prefix, type->prefix, type->prefix);
    cl_kernel kernel = lab_kernel(program, "behave");
    cl_float ones[ONE_COUNT];
    for (size_t i = 0; i < ONE_COUNT; i++) {
        ones[i] = 1;
    }
    cl_uint bits = CL_UINT_MAX;
    cl_mem out = lab_buffer(lab, sizeof bits, &bits);
    if (set_buffer(kernel, 0, out) && set_buffer(kernel, 1, lab_buffer(lab, sizeof ones, ones)) &&
        lab_run(lab, kernel, (Range){1, 1}) && lab_read(lab, out, sizeof bits, &bits) &&
        bits != CL_UINT_MAX) {
        record_modes(lab, "measured", type, bits);
        record_behaviour(lab, "measured", type, "contraction",
                         json_boolean(bits & FUSES_EXPRESSIONS));
    }
}

static double power_of_ten(double x)
{
    return pow(10, x);
}

static double reciprocal_root(double x)
{
    return 1 / sqrt(x);
}

static double reciprocal(double x)
{
    return 1 / x;
}

static double three_over(double x)
{
    return 3 / x;
}

static double power(double x)
{
    return pow(x, 2.5);
}

typedef struct NativeFunction {
    const char *name;
    double (*exact)(double x);
    double low;
    double high;
    bool crosses_zero; // its error is then in units of the last place of 1, or of more
} NativeFunction;

static const NativeFunction functions[] = {
    {"sin", sin, -M_PI, M_PI, true},
    {"cos", cos, -M_PI, M_PI, true},
    {"tan", tan, -1.25, 1.25, true},
    {"exp", exp, -10, 10, false},
    {"exp2", exp2, -10, 10, false},
    {"exp10", power_of_ten, -4, 4, false},
    {"log", log, 0.01, 16, true},
    {"log2", log2, 0.01, 16, true},
    {"log10", log10, 0.01, 16, true},
    {"sqrt", sqrt, 0.01, 16, false},
    {"rsqrt", reciprocal_root, 0.01, 16, false},
    {"recip", reciprocal, 0.01, 16, false},
    {"divide", three_over, 0.01, 16, false},
    {"powr", power, 0.01, 16, false},
};

// NULL if a result is not finite.
static json_t *worst_error(const NativeFunction *function, const cl_float *in, const cl_float *out)
{
    double worst = 0;
    for (size_t i = 0; i < POINTS; i++) {
        double exact = function->exact(in[i]);
        double scale = function->crosses_zero ? fmax(fabs(exact), 1) : fabs(exact);
        double error = fabs(out[i] - exact) / ldexp(FLT_EPSILON, ilogb(scale));
        worst = isfinite(error) ? fmax(worst, error) : INFINITY;
    }
    return json_real(ceil(10 * worst) / 10);
}

static void try_native_functions(Lab *lab)
{
    static cl_float in[COUNT_OF(functions)][POINTS];
    static cl_float out[COUNT_OF(functions)][POINTS];
    for (size_t f = 0; f < COUNT_OF(functions); f++) {
        for (size_t i = 0; i < POINTS; i++) {
            double part = ((double)i + 0.5) / POINTS;
            in[f][i] = (cl_float)(functions[f].low + part * (functions[f].high - functions[f].low));
        }
    }
    cl_kernel kernel = lab_kernel(lab_build(lab, source, "-D POINTS=%d", POINTS), "approximate");
    cl_mem results = lab_buffer(lab, sizeof out, NULL);
    if (!set_buffer(kernel, 0, results) || !set_buffer(kernel, 1, lab_buffer(lab, sizeof in, in)) ||
        !lab_run(lab, kernel, (Range){COUNT_OF(functions) * POINTS, lab_group_size(lab, 16)}) ||
        !lab_read(lab, results, sizeof out, out)) {
        return;
    }
    json_t *errors = json_object();
    for (size_t f = 0; f < COUNT_OF(functions); f++) {
        json_t *error = worst_error(&functions[f], in[f], out[f]);
        json_object_set_new(errors, functions[f].name, error ? error : json_null());
    }
    lab_measure(lab, "native_ulps", errors, OBSERVED, "the worst of %d points each", POINTS);
}

void try_floats(Lab *lab)
{
    static const RealType types[] = {
        {"float", "FLT", NULL, CL_DEVICE_SINGLE_FP_CONFIG},
        {"half", "HALF", "cl_khr_fp16", CL_DEVICE_HALF_FP_CONFIG},
        {"double", "DBL", "cl_khr_fp64", CL_DEVICE_DOUBLE_FP_CONFIG},
    };
    for (const RealType *type = types; type < types + COUNT_OF(types); type++) {
        if ((!type->extension || lab_has_extension(lab, type->extension)) &&
            lab_step(lab, "rounding in %s", type->name)) {
            try_type(lab, type);
        }
    }
    if (lab_step(lab, "the native functions")) {
        try_native_functions(lab);
    }
}
