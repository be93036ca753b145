// The host's part of a solve: true residuals in double, and corrections from the device.
#pragma once

#include "solver/iteration.h"

enum {
    KEPT_CORRECTIONS = 12,
};

typedef struct Correction {
    double *direction;
    double *product; // A times the direction
    double energy;   // their dot product
} Correction;

struct anycl_solver {
    Iteration iteration;
    anycl_csr matrix; // has no rows for an operator

    // Host vectors, each made when it is first needed and kept for later solves.
    double *guess;
    double *residual;
    double *spare;
    Correction corrections[KEPT_CORRECTIONS];
};

// `options` has its defaults filled in.
anycl_solver_report refine(anycl_solver *solver, const double *b, double *x,
                           const anycl_solve_options *options);
