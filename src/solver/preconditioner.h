// The preconditioners. Each is set up when it is first chosen, and then kept.
#pragma once

#include "solver/multigrid.h"

typedef struct Preconditioner {
    anycl_preconditioner kind;
    cl_mem inverse_diagonal; // Jacobi's and Chebyshev's

    double largest_eigenvalue; // Chebyshev's, of the Jacobi-scaled matrix; 0 until it is estimated
    cl_mem change, product;

    Multigrid multigrid;
    Multigrid inverse; // has one level

    cl_int (*callers)(void *user_data, cl_command_queue queue, cl_mem r, cl_mem z);
    void *user_data;
} Preconditioner;

// All ranks succeed or fail together. After a failure another kind may be chosen.
bool preconditioner_choose(Preconditioner *preconditioner, System *system,
                           anycl_preconditioner kind, anycl_solver_report *report);

// For an operator. NULL stands for ones.
void preconditioner_set_diagonal(Preconditioner *preconditioner, System *system,
                                 const double *diagonal);
void preconditioner_copy_diagonal(Preconditioner *preconditioner, System *system, cl_mem diagonal);

// Enqueues a z with Az near r.
void preconditioner_apply(Preconditioner *preconditioner, System *system, cl_mem r, cl_mem z);

// Whether applying it costs so much more than a look at the residual that each step should look.
bool preconditioner_is_costly(const Preconditioner *preconditioner);
