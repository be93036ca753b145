// Conjugate gradients on the device, in its precision, from a zero guess.
#pragma once

#include "solver/layout.h"

typedef struct Iteration {
    SolverDevice device;
    size_t rows;
    DeviceMatrix matrix;
    anycl_operator op; // used instead of the matrix if it has `enqueue`
    double scale;      // the device's matrix is this times the caller's

    bool is_chebyshev;
    double largest_eigenvalue; // of the Jacobi-scaled matrix; 0 until it is estimated

    cl_mem inverse_diagonal;
    cl_mem x, r, p, q;
    cl_mem z, change; // Chebyshev's
    cl_mem rz[2];     // before and after a step
    cl_mem pq, rr;
} Iteration;

// What is known after some steps.
typedef struct Observation {
    double residual;  // its norm
    double curvature; // p.Ap of the last step, which was not taken unless this is positive
} Observation;

void iteration_create_vectors(Iteration *iteration);
void iteration_set_diagonal(Iteration *iteration, const double *diagonal); // NULL for ones

// Starts on the right-hand side `scale` * b.
void iteration_begin(Iteration *iteration, const double *b, double scale);
void iteration_step(Iteration *iteration);
Observation iteration_observe(Iteration *iteration);

// y = Ax by the device, for the caller's A. It spoils an iteration in progress.
void iteration_multiply(Iteration *iteration, const double *x, double *y);
