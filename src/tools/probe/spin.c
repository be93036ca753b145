#include "tools/probe/spin.h"

#include <string.h>

static const char source[] = {
#include "spin.inc"
};

enum {
    MOST_ITERATIONS = 1 << 20,
};

cl_program spin_build(Lab *lab, const char *scalar, unsigned width, const char *more_options)
{
    return lab_build(lab, source, "-D SCALAR=%s -D WIDTH=%u -D IS_REAL=%d %s", scalar, width,
                     strcmp(scalar, "uint") != 0, more_options);
}

double spin_time(Lab *lab, Spin *spin, Range range)
{
    if (range.items > spin->capacity) {
        if (spin->out) {
            clReleaseMemObject(spin->out);
        }
        spin->out = lab_buffer(lab, range.items * sizeof(cl_float), NULL);
        spin->capacity = range.items;
    }
    bool is_set =
        set_buffer(spin->kernel, 0, spin->out) && set_uint(spin->kernel, 1, spin->iterations);
    return is_set ? lab_time(lab, spin->kernel, range) : 0;
}

// Some drivers refuse long loops. The longest that ran is then kept.
double spin_lengthen(Lab *lab, Spin *spin, Range range, double seconds)
{
    double taken = spin_time(lab, spin, range);
    while (taken > 0 && taken < 0.8 * seconds && spin->iterations < MOST_ITERATIONS) {
        cl_uint last_iterations = spin->iterations;
        spin->iterations = (cl_uint)(last_iterations * MIN(seconds / taken, 16)) + 1;
        double longer = spin_time(lab, spin, range);
        if (longer == 0) {
            spin->iterations = last_iterations;
            break;
        }
        taken = longer;
    }
    return taken;
}
