// Builds and times the kernels of spin.cl, which all take an output and a number of iterations.
#pragma once

#include "tools/probe/lab.h"

enum {
    OPERATIONS_PER_ITERATION = 128, // of each item; a multiply-add counts as one
};

typedef struct Spin {
    cl_kernel kernel;
    cl_uint iterations;
    size_t capacity; // of its output, in items
    cl_mem out;
} Spin;

cl_program spin_build(Lab *lab, const char *scalar, unsigned width, const char *more_options);

// In seconds; 0 on failure.
double spin_time(Lab *lab, Spin *spin, Range range);

// Raises the iterations until a launch takes about `seconds`, and returns what it takes.
double spin_lengthen(Lab *lab, Spin *spin, Range range, double seconds);
