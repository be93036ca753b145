#include "solver/host_vectors.h"

#include <math.h>

double host_dot(const Ranks *ranks, size_t count, const double *a, const double *b)
{
    double sums[4] = {0}; // independent, so that the adds overlap
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        for (size_t k = 0; k < 4; k++) {
            sums[k] += a[i + k] * b[i + k];
        }
    }
    for (; i < count; i++) {
        sums[0] += a[i] * b[i];
    }
    return ranks_sum(ranks, (sums[0] + sums[1]) + (sums[2] + sums[3]));
}

double host_norm(const Ranks *ranks, size_t count, const double *a)
{
    double square = host_dot(ranks, count, a, a);
    if (isnan(square) || (square > 1e-280 && square < 1e280)) {
        return sqrt(square);
    }
    double factor = square < 1 ? 0x1p600 : 0x1p-600;
    square = 0;
    for (size_t i = 0; i < count; i++) {
        square += (a[i] * factor) * (a[i] * factor);
    }
    return sqrt(ranks_sum(ranks, square)) / factor;
}

void host_add_scaled(size_t count, double *to, double factor, const double *a)
{
    for (size_t i = 0; i < count; i++) {
        to[i] += factor * a[i];
    }
}

void host_scale(size_t count, double *to, double factor, const double *a)
{
    for (size_t i = 0; i < count; i++) {
        to[i] = factor * a[i];
    }
}
