// Vectors of doubles on the host. Sums are over the parts of all ranks.
#pragma once

#include "solver/ranks.h"

double host_dot(const Ranks *ranks, size_t count, const double *a, const double *b);
double host_norm(const Ranks *ranks, size_t count, const double *a); // for any range of values
void host_add_scaled(size_t count, double *to, double factor, const double *a);
void host_scale(size_t count, double *to, double factor, const double *a);

// A fixed sequence in [0.5, 1.5) without a pattern that a matrix could share.
static inline double host_scattered(size_t index)
{
    uint64_t bits = (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return 0.5 + (double)(int64_t)(bits >> 11) * 0x1p-53;
}
