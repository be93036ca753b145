#include "solver/surrogate.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "solver/parallel.h"
#include "support/util.h"

// Diffusion is added until it is this share of the convection between two unknowns. At 1 that is
// full upwinding, which the smoother does not need.
static const double least_diffusion = 0.5;

typedef struct Work {
    const Sparse *matrix;
    Sparse transpose;
    const double *row_factors;
    double sign; // of the diagonal
} Work;

static double factor_of(const double *row_factors, size_t row)
{
    return row_factors ? row_factors[row] : 1;
}

// The restriction sums neighbouring equations, which is right if the columns sum to about zero, as
// in a conservation law. This measures how far they are from that.
static double column_imbalance(const Sparse *transpose, const double *row_factors)
{
    double total = 0;
    for (size_t column = 0; column < transpose->rows; column++) {
        double sum = 0;
        double size = 0;
        for (cl_int k = transpose->starts[column]; k < transpose->starts[column + 1]; k++) {
            double value = transpose->values[k] * factor_of(row_factors, transpose->columns[k]);
            sum += value;
            size += fabs(value);
        }
        total += size > 0 ? fabs(sum) / size : 0;
    }
    return total;
}

// Equations that were scaled each by itself are brought to equal diagonals.
static bool choose_row_factors(Surrogate *surrogate, const Work *work, double size)
{
    double *factors = allocate_array(work->matrix->rows, sizeof *factors);
    if (!factors) {
        return false;
    }
    for (size_t row = 0; row < work->matrix->rows; row++) {
        double diagonal = sparse_diagonal(work->matrix, row);
        factors[row] = diagonal != 0 ? size / diagonal : 1;
    }
    if (column_imbalance(&work->transpose, factors) <
        column_imbalance(&work->transpose, NULL) / 2) {
        surrogate->row_factors = factors;
    } else {
        free(factors);
    }
    return true;
}

// `own` and `opposite` are the entries between two unknowns, signed as for a positive diagonal.
static double missing_diffusion(double own, double opposite)
{
    if ((own > 0) == (opposite > 0)) {
        return 0;
    }
    double convection = fabs(own - opposite) / 2;
    double diffusion = -(own + opposite) / 2;
    return fmax(least_diffusion * convection - fmax(diffusion, 0), 0);
}

// Central differences, and Galerkin's method, leave a convective matrix far from dominant.
static void make_row(const void *context, size_t row, RowBuilder *builder)
{
    const Work *work = context;
    const Sparse *matrix = work->matrix;
    const Sparse *transpose = &work->transpose;
    if (!row_reserve(builder, (size_t)row_length(matrix, row) + 1)) {
        return;
    }
    row_add(builder, (cl_int)row, 0);
    for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
        row_add(builder, matrix->columns[k], matrix->values[k] * factor_of(work->row_factors, row));
    }
    for (cl_int k = transpose->starts[row]; k < transpose->starts[row + 1]; k++) {
        cl_int column = transpose->columns[k];
        const double *own = row_entry(builder, column);
        if (own && *own != 0 && (size_t)column != row) {
            double opposite = transpose->values[k] * factor_of(work->row_factors, column);
            double added = work->sign * missing_diffusion(work->sign * *own, work->sign * opposite);
            row_add(builder, column, -added);
            row_add(builder, (cl_int)row, added);
        }
    }
}

static bool has_entry_of_diagonals_sign(const Sparse *matrix, double sign)
{
    for (size_t row = 0; row < matrix->rows; row++) {
        for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
            if (sign * matrix->values[k] > 0 && (size_t)matrix->columns[k] != row) {
                return true;
            }
        }
    }
    return false;
}

bool make_surrogate(Surrogate *surrogate, const Sparse *matrix, double size)
{
    *surrogate = (Surrogate){0};
    Work work = {matrix, sparse_transpose(matrix), .sign = copysign(1, size)};
    bool succeeded = work.transpose.starts && choose_row_factors(surrogate, &work, size);
    work.row_factors = surrogate->row_factors;
    if (succeeded && (work.row_factors || has_entry_of_diagonals_sign(matrix, work.sign))) {
        size_t entries = sparse_entries(matrix) + matrix->rows;
        surrogate->matrix = sparse_build(
            &(RowSource){matrix->rows, matrix->rows, entries, INT_MAX, make_row, &work});
        succeeded = surrogate->matrix.starts != NULL;
    }
    sparse_free(&work.transpose);
    return succeeded;
}
