// Algebraic multigrid by smoothed aggregation. The host makes the levels, and the device runs the
// V-cycle. With several ranks, each has the levels of its own rows and columns.
#pragma once

#include "solver/system.h"

enum {
    MOST_LEVELS = 32, // each has at most half the rows of the one before
    MULTIGRID_COARSEST_ROWS = 128,
    MOST_INVERSE_ROWS = 1500,
};

typedef struct Level {
    size_t rows;
    DeviceMatrix matrix;
    cl_mem smoother; // a diagonal matrix
    cl_mem b, x;     // the finest level is given these
    cl_mem spare;
    DeviceMatrix restriction; // to the next level
    DeviceMatrix prolongation;
    DeviceMatrix inverse; // if this level is small, it has only that
} Level;

typedef struct Multigrid {
    Level levels[MOST_LEVELS];
    size_t level_count;
    cl_mem row_factors, scaled_b; // if the levels are of a matrix with scaled rows
    bool is_symmetric;
    bool is_singular; // known only if the finest level was inverted
} Multigrid;

// Makes levels until one has at most `coarsest_rows`. A failure is left with the device.
void multigrid_build(Multigrid *multigrid, System *system, size_t coarsest_rows);

// One cycle for Az = r, from z = 0.
void multigrid_apply(const Multigrid *multigrid, SolverDevice *device, cl_mem r, cl_mem z);
