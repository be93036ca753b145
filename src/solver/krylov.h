// Conjugate gradients and BiCGStab on the device, in its precision, from a zero guess.
#pragma once

#include "solver/preconditioner.h"

typedef struct Krylov {
    System *system;
    Preconditioner *preconditioner;
    anycl_method method;

    cl_mem x, r;
    cl_mem p, q;   // the direction and its product
    cl_mem z;      // a preconditioned vector
    cl_mem rho[2]; // before and after a step
    cl_mem sigma;  // the product q with p, or for BiCGStab with the shadow

    // BiCGStab's
    cl_mem shadow, t, best_x;
    cl_mem ts, tt, rr;
    cl_int shadow_seed;
} Krylov;

// What is known after some steps.
typedef struct Observation {
    double residual; // its norm
    // Conjugate gradients found p.Ap <= 0, and so have not moved since.
    bool lacks_curvature;
} Observation;

// Makes the vectors that the method needs, unless it has them.
void krylov_choose(Krylov *krylov, anycl_method method);

// Starts on the right-hand side that has been put in r.
void krylov_begin(Krylov *krylov);
void krylov_step(Krylov *krylov);
Observation krylov_observe(Krylov *krylov);

// BiCGStab's residual rises and falls, so its best x is worth keeping.
void krylov_keep_best(Krylov *krylov);
void krylov_return_to_best(Krylov *krylov);
