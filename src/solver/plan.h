// Chooses method and preconditioner from the matrix: the pair that is likely to be quickest, and
// those to turn to if it fails.
#pragma once

#include "solver/system.h"

enum {
    MOST_ATTEMPTS = 6,
};

typedef struct Attempt {
    anycl_method method;
    anycl_preconditioner preconditioner;
    const char *reason;
    size_t most_iterations;     // before the next attempt takes over
    bool only_if_set_up_failed; // that of the attempt before
} Attempt;

typedef struct Plan {
    Attempt attempts[MOST_ATTEMPTS];
    size_t count;
} Plan;

// False if the options ask for what cannot work on this system.
bool make_plan(Plan *plan, const System *system, const anycl_solver_options *options,
               anycl_solver_report *report);
