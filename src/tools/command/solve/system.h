// The matrix and the vectors of a linear system, from and to Matrix Market files.
#pragma once

#include <stdio.h>

#include "anycl/solver.h"

// These print the cause, with the line where there is one, when they fail.
bool read_matrix(const char *path, anycl_csr *matrix);
bool read_vector(const char *path, size_t rows, double *vector);

void free_matrix(anycl_csr *matrix);
void write_vector(FILE *out, size_t rows, const double *vector);
