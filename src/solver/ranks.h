// The caller's hooks for a system that is divided among ranks. Without hooks there is one rank.
//
// Every rank must call the hooks in the same order. So a branch around any of these functions may
// depend only on values that were summed or agreed.
#pragma once

#include <stdint.h>

#include "anycl/solver.h"

typedef struct Ranks {
    anycl_ranks hooks;
    double *shared; // what is sent
    double *ghosts; // what is received for the device
} Ranks;

static inline bool ranks_are_several(const Ranks *ranks)
{
    return ranks->hooks.sum != NULL;
}

// Checks the hooks and makes the buffers. It calls no hook.
bool ranks_open(Ranks *ranks, size_t rows, anycl_solver_report *report);
void ranks_close(Ranks *ranks);

double ranks_sum(const Ranks *ranks, double value);
bool ranks_all(const Ranks *ranks, bool holds);

// Whether every rank succeeded. If another failed, `report` says how.
bool ranks_agree(const Ranks *ranks, bool succeeded, anycl_solver_report *report);

// Fills in the ghosts, which follow the `rows` own elements of x.
void ranks_exchange(const Ranks *ranks, size_t rows, double *x);
