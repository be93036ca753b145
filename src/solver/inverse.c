// Gauss-Jordan elimination in place, on the matrix with its rows and columns scaled to about 1.
#include "solver/inverse.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "solver/host_vectors.h"

// The diagonal is the pivot unless it is below this share of its column, so that the inverse of a
// singular symmetric matrix is symmetric too.
static const double pivot_threshold = 0.1;
static const double zero_pivot_per_row = 1e-14;

typedef struct Dense {
    size_t size;
    double *values;
    double *row_scales;
    double *column_scales;
    size_t *pivot_rows;
} Dense;

static double *row_of(const Dense *dense, size_t row)
{
    return dense->values + row * dense->size;
}

// Scales a row or a column by a power of two, and returns that.
static double equilibrate(double *values, size_t count, size_t stride)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(values[i * stride]));
    }
    double scale = isnormal(largest) ? ldexp(1, -ilogb(largest)) : 1;
    for (size_t i = 0; i < count; i++) {
        values[i * stride] *= scale;
    }
    return scale;
}

static void swap_lines(double *first, double *second, size_t count, size_t stride)
{
    for (size_t i = 0; i < count * stride; i += stride) {
        double kept = first[i];
        first[i] = second[i];
        second[i] = kept;
    }
}

static size_t choose_pivot_row(const Dense *dense, size_t step)
{
    size_t best = step;
    for (size_t row = step + 1; row < dense->size; row++) {
        best = fabs(row_of(dense, row)[step]) > fabs(row_of(dense, best)[step]) ? row : best;
    }
    double largest = fabs(row_of(dense, best)[step]);
    if (largest < zero_pivot_per_row * (double)dense->size) {
        return SIZE_MAX;
    }
    return fabs(row_of(dense, step)[step]) >= pivot_threshold * largest ? step : best;
}

// False if the column depends on the earlier ones.
static bool eliminate(Dense *dense, size_t step)
{
    size_t chosen = choose_pivot_row(dense, step);
    dense->pivot_rows[step] = chosen == SIZE_MAX ? step : chosen;
    double *pivot_row = row_of(dense, step);
    swap_lines(pivot_row, row_of(dense, dense->pivot_rows[step]), dense->size, 1);
    double reciprocal = chosen == SIZE_MAX ? 0 : 1 / pivot_row[step];
    pivot_row[step] = 1;
    host_scale(dense->size, pivot_row, reciprocal, pivot_row);
    for (size_t row = 0; row < dense->size; row++) {
        double *values = row_of(dense, row);
        double factor = values[step];
        if (row != step && factor != 0) {
            values[step] = 0;
            host_add_scaled(dense->size, values, -factor, pivot_row);
        }
    }
    return chosen != SIZE_MAX;
}

static bool invert(Dense *dense)
{
    size_t size = dense->size;
    for (size_t i = 0; i < size; i++) {
        dense->row_scales[i] = equilibrate(row_of(dense, i), size, 1);
    }
    for (size_t i = 0; i < size; i++) {
        dense->column_scales[i] = equilibrate(dense->values + i, size, size);
    }
    bool is_regular = true;
    for (size_t step = 0; step < size; step++) {
        is_regular &= eliminate(dense, step);
    }
    for (size_t step = size; step-- > 0;) {
        swap_lines(dense->values + step, dense->values + dense->pivot_rows[step], size, size);
    }
    return is_regular;
}

static void make_inverse_row(const void *context, size_t row, RowBuilder *builder)
{
    const Dense *dense = context;
    for (size_t column = 0; column < dense->size && row_reserve(builder, 1); column++) {
        row_add(builder, (cl_int)column,
                dense->column_scales[row] * row_of(dense, row)[column] * dense->row_scales[column]);
    }
}

Sparse dense_inverse(const Sparse *matrix, bool *is_singular)
{
    size_t size = matrix->rows;
    Dense dense = {size, calloc(size * size, sizeof(double)), calloc(size, sizeof(double)),
                   calloc(size, sizeof(double)), calloc(size, sizeof(size_t))};
    Sparse inverse = {0};
    if (dense.values && dense.row_scales && dense.column_scales && dense.pivot_rows) {
        for (size_t row = 0; row < size; row++) {
            for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
                row_of(&dense, row)[matrix->columns[k]] += matrix->values[k];
            }
        }
        *is_singular = !invert(&dense);
        inverse =
            sparse_build(&(RowSource){size, size, size * size, INT_MAX, make_inverse_row, &dense});
    }
    free(dense.values);
    free(dense.row_scales);
    free(dense.column_scales);
    free(dense.pivot_rows);
    return inverse;
}
