// Rectangular matrices in compressed rows on the host, and a way to build them row by row.
#pragma once

#include "anycl/solver.h"

// A row's columns come in any order.
typedef struct Sparse {
    size_t rows;
    size_t width;
    const cl_int *starts; // NULL for no matrix
    const cl_int *columns;
    const double *values;
} Sparse;

// The rows that one thread has made. The last is still open.
typedef struct RowBuilder {
    cl_int *places; // by column: 1 + the index of its latest entry
    cl_int *columns;
    double *values;
    cl_int row_start;
    cl_int count;
    size_t capacity;
    size_t most_entries;
    bool has_failed;
} RowBuilder;

static inline size_t sparse_entries(const Sparse *matrix)
{
    return (size_t)(matrix->starts[matrix->rows] - matrix->starts[0]);
}

static inline cl_int row_length(const Sparse *matrix, size_t row)
{
    return matrix->starts[row + 1] - matrix->starts[row];
}

bool row_grow(RowBuilder *builder, size_t more);

// Makes room for so many calls of row_add.
static inline bool row_reserve(RowBuilder *builder, size_t more)
{
    return (size_t)builder->count + more <= builder->capacity || row_grow(builder, more);
}

// The open row's entry in that column, or NULL.
static inline double *row_entry(const RowBuilder *builder, cl_int column)
{
    cl_int place = builder->places[column];
    return place > builder->row_start ? &builder->values[place - 1] : NULL;
}

// Adds to the open row's entry in that column.
static inline void row_add(RowBuilder *builder, cl_int column, double value)
{
    cl_int place = builder->places[column];
    if (place > builder->row_start) {
        builder->values[place - 1] += value;
    } else {
        builder->columns[builder->count] = column;
        builder->values[builder->count] = value;
        builder->places[column] = ++builder->count;
    }
}

typedef struct RowSource {
    size_t rows;
    size_t width;
    size_t expected_entries;
    size_t most_entries;
    void (*make_row)(const void *context, size_t row, RowBuilder *builder); // on any thread
    const void *context;
} RowSource;

// These give no matrix when memory runs out, when it would have more than `most_entries`, or when
// an operand is no matrix.
Sparse sparse_build(const RowSource *source);
Sparse sparse_product(const Sparse *left, const Sparse *right, size_t most_entries);
Sparse sparse_sum(const Sparse *first, const Sparse *second);
Sparse sparse_transpose(const Sparse *matrix);
Sparse sparse_square_part(const Sparse *matrix); // without the columns beyond its rows

void sparse_free(Sparse *matrix);

void sparse_multiply(const Sparse *matrix, const double *x, double *y);
double sparse_diagonal(const Sparse *matrix, size_t row);
