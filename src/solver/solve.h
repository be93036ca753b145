// A solve is a series of refinements. Each has the device solve for the present residual, adds that
// correction to the guess, and computes the residual afresh.
#pragma once

#include "solver/krylov.h"
#include "solver/plan.h"

enum {
    KEPT_CORRECTIONS = 12,
};

typedef struct Correction {
    double *direction;
    double *product; // A times the direction
    double weight;   // the product, dotted with the vector that tests this direction
} Correction;

// Each is made when it is first needed, and kept for later solves.
typedef struct HostVectors {
    double *guess;
    double *residual;
    double *spare;
    Correction corrections[KEPT_CORRECTIONS];
    size_t correction_count;
    bool has_new_correction; // in `spare`
} HostVectors;

typedef struct DeviceVectors {
    cl_mem b;
    cl_mem guess;
    cl_mem best;
    cl_mem residual;
    double residual_norm;
} DeviceVectors;

// Estimates of the 2-norms of the caller's matrix and of its inverse, or zeros.
typedef struct Norms {
    double of_matrix;
    double of_inverse;
} Norms;

struct anycl_solver {
    System system;
    Preconditioner preconditioner;
    Krylov krylov;
    Plan plan;
    size_t attempt; // the one that is set up
    HostVectors on_host;
    DeviceVectors on_device;
    Norms norms;
    size_t longest_solve; // in iterations
};

// The caller's b and x, either in host memory or in buffers.
typedef struct Operands {
    const double *b;
    double *x;
    cl_mem b_buffer;
    cl_mem x_buffer;
} Operands;

typedef struct Solve Solve;

// What differs with where the guess and its residual are kept. Norms are the same on all ranks.
typedef struct Refinement {
    // Takes b, and x as the best guess if the start is warm. Finds `b_norm` and `x_norm`.
    void (*begin)(Solve *solve);
    // Each of these two moves the guess, and returns the norm of its residual.
    double (*return_to_best)(Solve *solve);
    double (*add_correction)(Solve *solve, double factor);
    void (*keep_as_best)(Solve *solve);
    // Puts the residual, over the norm that is returned, in the iteration's r.
    double (*hand_over_residual)(Solve *solve);
    // Whether the iteration's direction has no positive curvature in the best precision there is.
    bool (*confirms_indefinite)(Solve *solve);
    // Whether the best guess's residual is no more than the rounding errors in computing it.
    bool (*is_at_rounding_level)(Solve *solve);
    // Gives the caller the best guess, and finds `x_norm` if the condition is to be estimated.
    void (*end)(Solve *solve);
} Refinement;

struct Solve {
    anycl_solver *solver;
    const anycl_solve_options *options;
    const Refinement *refinement;
    Operands operands;
    double b_norm;
    double x_norm;
    bool keeps_attempt; // turns to no other
    size_t attempt_end; // in iterations
    anycl_solver_report report;
    bool must_stop; // the report says why
};

extern const Refinement refinement_on_host;   // needs operands in host memory
extern const Refinement refinement_on_device; // for an operator that has no host form

// Sets up the first attempt from `first` on that fits the device. If none does, the one before
// stays.
bool set_up_attempt(anycl_solver *solver, size_t first, anycl_solver_report *report);

// The caller fills in `solver`, `options` with their defaults, and `operands`.
void run_solve(Solve *solve);

void host_vectors_free(HostVectors *vectors);
