// Groups strongly tied unknowns into aggregates, each of which is one unknown of the next level.
#pragma once

#include <stdint.h>

#include "solver/sparse.h"

enum {
    NO_AGGREGATE = -1, // the smoother alone serves this unknown
};

// An entry ties its row to its column strongly if it pulls this hard, relative to the row's
// hardest.
#define STRONG_SHARE 0.3

// What is known of each row of one level's matrix.
typedef struct RowFacts {
    const double *diagonal;
    // In elasticity, the axis along which the unknown moves. Unknowns of different components never
    // share an aggregate. NULL if there is one component.
    const uint8_t *components;
} RowFacts;

typedef struct Aggregates {
    cl_int *of_row; // NULL if memory ran out; the caller frees it
    size_t count;
} Aggregates;

static inline bool are_of_one_component(const RowFacts *facts, size_t row, size_t column)
{
    return !facts->components || facts->components[row] == facts->components[column];
}

// An entry pulls when its sign is opposite to the diagonal's.
static inline double pull_of(const RowFacts *facts, size_t row, double value)
{
    return facts->diagonal[row] < 0 ? value : -value;
}

// The unknowns to a node: 2 or 3 if the matrix looks like elasticity in so many dimensions, else 1.
unsigned count_components(const Sparse *matrix);

// `ties` is the matrix, made symmetric if it is not.
Aggregates aggregate(const Sparse *matrix, const Sparse *ties, const RowFacts *facts);
