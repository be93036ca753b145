// Multigrid expects of an unsymmetric matrix that it look like upwinded convection and diffusion.
// This makes such a stand-in for one that does not. Only the preconditioner sees it.
#pragma once

#include "solver/sparse.h"

typedef struct Surrogate {
    Sparse matrix;       // no matrix if the original will do
    double *row_factors; // the surrogate's rows are these times the original's; NULL for ones
} Surrogate;

// `size` is a typical diagonal entry, with its sign. False if memory ran out. The caller frees the
// result in either case.
bool make_surrogate(Surrogate *surrogate, const Sparse *matrix, double size);
