// Checks every maths function of an OpenCL device against MPFR, on special values and on seeded
// random ones, and prints the worst error of each.
//
//     accuracy_maths [SAMPLES [NAME]]
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"
#include "functions.h"

enum {
    DEFAULT_SAMPLE_COUNT = 1024,
    REFERENCE_PRECISION = 100,
};

typedef struct Format {
    const char *name;
    size_t size;
    int precision;
    double least_normal;
    double largest;
} Format;

static const Format formats[] = {
    {"float", sizeof(float), FLT_MANT_DIG, FLT_MIN, FLT_MAX},
    {"double", sizeof(double), DBL_MANT_DIG, DBL_MIN, DBL_MAX},
};

typedef struct Sample {
    double x;
    double y;
    double z;
    int n;
    double result;
} Sample;

// One function in one format.
typedef struct Trial {
    const Function *function;
    const Format *format;
    bool is_double;
    bool flushes;
    double bound;
    Sample *samples;
    size_t count;
} Trial;

static const int special_integers[] = {0,  1,   -1,   2,    -2,        3,
                                       -3, 127, -150, 2000, INT32_MAX, INT32_MIN};

enum {
    SPECIAL_COUNT = 24,
    SPECIAL_PAIR_COUNT = SPECIAL_COUNT * SPECIAL_COUNT,
};

static double special_value(const Format *format, size_t index)
{
    const double least = ldexp(format->least_normal, 1 - format->precision);
    const double magnitudes[SPECIAL_COUNT / 2] = {
        0, 1, 2, 3, 0.5, 1.5, 0.25, least, format->least_normal, format->largest, INFINITY, NAN,
    };
    double magnitude = magnitudes[index / 2];
    return index % 2 == 1 && !isnan(magnitude) ? -magnitude : magnitude;
}

static double random_with_exponent(int low, int high)
{
    double magnitude = ldexp(random_between(1, 2), low + (int)random_below(high - low + 1));
    return random_below(2) ? magnitude : -magnitude;
}

// Mostly where the functions have their detail, and near the points where they lose precision.
static double random_value(const Format *format)
{
    double nudge = 1 + random_with_exponent(-format->precision, -4);
    switch (random_below(8)) {
    case 0:
    case 1:
        return random_with_exponent(ilogb(format->least_normal) - format->precision,
                                    ilogb(format->largest));
    case 2:
        return random_with_exponent(-16, 24);
    case 3:
        return rint(random_with_exponent(0, 5)) / 2 * nudge;
    case 4:
        return rint(random_with_exponent(0, 18)) * M_PI_2;
    case 5:
        return random_with_exponent(2, 9);
    default:
        return random_with_exponent(-3, 1);
    }
}

// The nearest value that the trial may use.
static double admit(const Trial *trial, double value)
{
    value = trial->is_double ? value : (float)value;
    return trial->flushes && fabs(value) < trial->format->least_normal ? copysign(0, value) : value;
}

static Sample make_sample(const Trial *trial, size_t index)
{
    const Format *format = trial->format;
    Sample sample = {.x = admit(trial, random_value(format))};
    sample.y = admit(trial, random_value(format));
    sample.z = random_value(format);
    sample.n = (int)fmod(random_with_exponent(0, index % 4 == 0 ? 30 : 7), INT32_MAX);
    if (index < SPECIAL_PAIR_COUNT) {
        sample.x = special_value(format, index / SPECIAL_COUNT);
        sample.y = special_value(format, index % SPECIAL_COUNT);
        sample.z = special_value(format, random_below(SPECIAL_COUNT));
        sample.n = special_integers[index % COUNT_OF(special_integers)];
    } else if (index % 2 == 0) {
        sample.z = -sample.x * sample.y * (1 + random_with_exponent(-format->precision - 2, 0));
        if (trial->function->flags & POWER) {
            sample.y = random_between(-1.2, 1.1) * log2(format->largest) / log2(fabs(sample.x));
            sample.n = (int)fmax(fmin(sample.y, INT32_MAX), INT32_MIN);
        }
    }
    if ((trial->function->flags & SMALL_ANGLE) && isfinite(sample.x)) {
        sample.x = fmod(sample.x, 0x1p16);
    }
    sample.x = admit(trial, sample.x);
    sample.y = admit(trial, sample.y);
    sample.z = admit(trial, sample.z);
    return sample;
}

static cl_kernel build_kernel(const Client *client, const Trial *trial)
{
    Source source;
    source_open(&source);
    fprintf(source.stream,
            "kernel void test(global %s4 *samples, global const int *integers) {\n"
            "    size_t i = get_global_id(0);\n"
            "    %s x = samples[i].x, y = samples[i].y, z = samples[i].z, other;\n"
            "    int n = integers[i], count;\n"
            "    samples[i].w = (%s);\n"
            "}\n",
            trial->format->name, trial->format->name, trial->function->call);
    return client_build(client, &source);
}

static void compute_results(const Client *client, Trial *trial)
{
    void *values = client_allocate(4 * trial->count, trial->format->size);
    int *integers = client_allocate(trial->count, sizeof(int));
    for (size_t i = 0; i < trial->count; i++) {
        const Sample *in = &trial->samples[i];
        if (trial->is_double) {
            memcpy((double *)values + 4 * i, (double[]){in->x, in->y, in->z}, 3 * sizeof(double));
        } else {
            memcpy((float *)values + 4 * i, (float[]){in->x, in->y, in->z}, 3 * sizeof(float));
        }
        integers[i] = in->n;
    }
    const Argument arguments[] = {
        {.data = values, .size = 4 * trial->count * trial->format->size},
        {.data = integers, .size = trial->count * sizeof(int)},
    };
    cl_kernel kernel = build_kernel(client, trial);
    client_run(client, kernel, trial->count, arguments, COUNT_OF(arguments));
    clReleaseKernel(kernel);
    for (size_t i = 0; i < trial->count; i++) {
        trial->samples[i].result =
            trial->is_double ? ((double *)values)[4 * i + 3] : ((float *)values)[4 * i + 3];
    }
    free(values);
    free(integers);
}

// Rounds to odd, so that rounding again to the format gives the correctly rounded result.
static void compute_reference(mpfr_ptr exact, const Trial *trial, const Sample *sample,
                              Operands *in)
{
    const Function *function = trial->function;
    mpfr_set_d(in->x, sample->x, MPFR_RNDN);
    mpfr_set_d(in->y, sample->y, MPFR_RNDN);
    mpfr_setsign(in->y, in->y, signbit(sample->y), MPFR_RNDN); // even of a NaN
    mpfr_set_d(in->z, sample->z, MPFR_RNDN);
    in->n = sample->n;
    int error = function->unary    ? function->unary(exact, in->x, MPFR_RNDN)
                : function->binary ? function->binary(exact, in->x, in->y, MPFR_RNDN)
                                   : function->general(exact, in, MPFR_RNDN);
    if (error != 0 && mpfr_regular_p(exact) && mpfr_min_prec(exact) < REFERENCE_PRECISION) {
        (error > 0 ? mpfr_nextbelow : mpfr_nextabove)(exact);
    }
}

// The error in ULP, or infinity for a wrong special value. Overwrites `exact`.
static double error_of(const Trial *trial, double result, mpfr_ptr exact)
{
    const Format *format = trial->format;
    unsigned flags = trial->function->flags;
    double nearest =
        trial->is_double ? mpfr_get_d(exact, MPFR_RNDN) : mpfr_get_flt(exact, MPFR_RNDN);
    if (isnan(nearest) || isnan(result)) {
        return isnan(nearest) && isnan(result) ? 0 : INFINITY;
    }
    if (!mpfr_regular_p(exact)) {
        bool has_right_sign = !signbit(result) == !signbit(nearest) || (flags & ANY_ZERO);
        return result == nearest && has_right_sign ? 0 : INFINITY;
    }
    double slack = 1 + ldexp(trial->bound, 1 - format->precision);
    if (trial->flushes && result == 0 && fabs(nearest) <= format->least_normal * slack) {
        return 0;
    }
    if (result == nearest && (trial->bound == 0 || isinf(result))) {
        return 0;
    }
    // Infinity counts as the number after the largest.
    double scale =
        fmin(fmax(fabs(mpfr_get_d(exact, MPFR_RNDZ)), format->least_normal), format->largest);
    scale = flags & ABSOLUTE ? fmax(scale, 1) : scale;
    mpfr_sub_d(exact, exact, isinf(result) ? copysign(format->largest, result) : result, MPFR_RNDN);
    mpfr_mul_2si(exact, exact, format->precision - 1 - ilogb(scale), MPFR_RNDN);
    return fabs(mpfr_get_d(exact, MPFR_RNDN)) + (isinf(result) ? 1 : 0);
}

static bool judge(const Trial *trial)
{
    Operands in = {.is_double = trial->is_double};
    mpfr_t exact;
    mpfr_inits2(REFERENCE_PRECISION, exact, in.x, in.y, in.z, (mpfr_ptr)NULL);
    double worst = 0;
    const Sample *culprit = trial->samples;
    for (size_t i = 0; i < trial->count; i++) {
        compute_reference(exact, trial, &trial->samples[i], &in);
        double error = error_of(trial, trial->samples[i].result, exact);
        if (error > worst) {
            worst = error;
            culprit = &trial->samples[i];
        }
    }
    printf(" %8.2f", worst);
    if (worst > trial->bound) {
        compute_reference(exact, trial, culprit, &in);
        printf(" FAILED in %s: x = %a, y = %a, z = %a, n = %d gave %a, not %a", trial->format->name,
               culprit->x, culprit->y, culprit->z, culprit->n, culprit->result,
               mpfr_get_d(exact, MPFR_RNDN));
    }
    mpfr_clears(exact, in.x, in.y, in.z, (mpfr_ptr)NULL);
    return worst <= trial->bound;
}

static bool check_function(const Client *client, const Function *function, const Format *format,
                           size_t random_count)
{
    bool is_double = format->size == sizeof(double);
    Trial trial = {
        .function = function,
        .format = format,
        .is_double = is_double,
        .flushes = (function->flags & FLUSHES) || !(is_double || client->has_float_denormals),
        .bound = is_double && (function->flags & EXACT_IN_DOUBLE) ? 0 : function->bound,
        .count = SPECIAL_PAIR_COUNT + random_count,
    };
    trial.samples = client_allocate(trial.count, sizeof(Sample));
    for (size_t i = 0; i < trial.count; i++) {
        trial.samples[i] = make_sample(&trial, i);
    }
    compute_results(client, &trial);
    bool passed = judge(&trial);
    free(trial.samples);
    return passed;
}

int main(int argc, char **argv)
{
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : DEFAULT_SAMPLE_COUNT;
    Client client = client_open();
    bool passed = true;
    printf("%-30s %6s %8s %8s\n", "ULP", "bound", "float", client.has_doubles ? "double" : "");
    for (size_t i = 0; i < function_count; i++) {
        const Function *function = &functions[i];
        if (argc > 2 && !strstr(function->call, argv[2])) {
            continue;
        }
        printf("%-30s %6g", function->call, function->bound);
        passed &= check_function(&client, function, &formats[0], count);
        if (client.has_doubles && !(function->flags & FLOAT_ONLY)) {
            passed &= check_function(&client, function, &formats[1], count);
        }
        printf("\n");
    }
    client_close(&client);
    mpfr_free_cache();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
