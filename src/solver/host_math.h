// Vectors and CSR matrices in double, on the host.
#pragma once

#include "anycl/solver.h"

double host_dot(size_t count, const double *a, const double *b);
double host_norm(size_t count, const double *a); // neither overflows nor underflows
void host_add_scaled(size_t count, double *to, double factor, const double *a);
void host_multiply(const anycl_csr *matrix, const double *x, double *y);

// Checks the indices, that the values are finite and symmetric, and that the diagonal, which it
// writes out, is positive.
bool host_check_matrix(const anycl_csr *matrix, double *diagonal, anycl_solver_report *report);

// A fixed sequence in [0.5, 1.5) without a pattern that a matrix could share.
double host_scattered(size_t index);
