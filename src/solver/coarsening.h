// Makes the next level of smoothed aggregation, on the host.
#pragma once

#include "solver/aggregation.h"

typedef struct Coarsening {
    Sparse prolongation; // from the coarse level to the fine one
    Sparse restriction;
    Sparse
        matrix; // restriction * fine matrix * prolongation; no matrix if no level is worth making
    uint8_t *components;
} Coarsening;

// False if memory ran out. Free the result in either case.
bool coarsen(Coarsening *coarse, const Sparse *matrix, const RowFacts *facts, bool is_symmetric);
void coarsening_free(Coarsening *coarse);
