// The dense inverse of a small matrix.
#pragma once

#include "solver/sparse.h"

// Gives no matrix if memory runs out. For a singular matrix it sets `is_singular`, and gives an
// inverse that holds each undetermined unknown at zero, which still solves consistent systems.
Sparse dense_inverse(const Sparse *matrix, bool *is_singular);
