// The matrix and the vectors of a linear system, from and to files.
#pragma once

#include <stdio.h>

#include "anycl/solver.h"

typedef struct Vectors {
    size_t count;
    double *values; // one vector after another; the caller frees them
} Vectors;

// These print the cause, with the line where there is one, when they fail.
bool read_matrix(const char *path, anycl_csr *matrix);
bool read_vectors(const char *path, size_t rows, Vectors *vectors);

void free_matrix(anycl_csr *matrix);
void write_vectors(FILE *out, size_t rows, const Vectors *vectors);

// The solution that is made up when there is no right-hand side, and the b that gives it.
double known_solution(size_t index);
void make_right_hand_side(const anycl_csr *matrix, double *b);
