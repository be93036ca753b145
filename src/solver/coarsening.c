// The prolongation starts as 1 on each aggregate, and is smoothed by one Jacobi step on the strong
// entries. For an unsymmetric matrix the restriction is smoothed by the transpose, which keeps the
// coarse levels of a convective problem upwind.
#include "solver/coarsening.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "support/util.h"

enum {
    // A hub of a network is not smoothed, or it would tie all its neighbours' aggregates together.
    HUB_TIMES_MEAN_ROW = 16,
    // Smoothing is given up where the products would be this many times the fine matrix.
    MOST_HALF_PRODUCT_GROWTH = 6,
    MOST_COARSE_GROWTH = 2,
};

static const double smoothing_weight = 1.4; // over the row's sum of magnitudes

typedef struct Smoothing {
    const Sparse *matrix;
    const RowFacts *facts;
    const cl_int *aggregate_of;
    size_t longest_smoothed_row;
} Smoothing;

static inline bool takes_part(const Smoothing *work, size_t row, cl_int entry)
{
    size_t column = (size_t)work->matrix->columns[entry];
    return column != row && work->aggregate_of[column] != NO_AGGREGATE &&
           are_of_one_component(work->facts, row, column);
}

static void make_prolongation_row(const void *context, size_t row, RowBuilder *builder)
{
    const Smoothing *work = context;
    const Sparse *matrix = work->matrix;
    cl_int first = matrix->starts[row];
    cl_int end = matrix->starts[row + 1];
    if (work->aggregate_of[row] == NO_AGGREGATE ||
        !row_reserve(builder, (size_t)(end - first) + 1)) {
        return;
    }
    end = (size_t)(end - first) > work->longest_smoothed_row ? first : end;

    double hardest = 0;
    double all_pulls = 0;
    for (cl_int k = first; k < end; k++) {
        double pull = takes_part(work, row, k) ? pull_of(work->facts, row, matrix->values[k]) : 0;
        hardest = MAX(hardest, pull);
        all_pulls += pull;
    }
    row_add(builder, work->aggregate_of[row], 0);
    double strong_pulls = 0;
    for (cl_int k = first; k < end; k++) {
        double pull = pull_of(work->facts, row, matrix->values[k]);
        if (pull > STRONG_SHARE * hardest && takes_part(work, row, k)) {
            row_add(builder, work->aggregate_of[matrix->columns[k]], pull);
            strong_pulls += pull;
        }
    }
    // The weak entries move to the diagonal, so the row keeps its sum and constants stay constant.
    double diagonal = strong_pulls + fmax(fabs(work->facts->diagonal[row]) - all_pulls, 0);
    double weight = strong_pulls > 0 ? smoothing_weight / (diagonal + strong_pulls) : 0;
    for (cl_int k = builder->row_start; k < builder->count; k++) {
        builder->values[k] *= weight;
    }
    builder->values[builder->row_start] += 1 - weight * diagonal;
}

static Sparse make_prolongation(const Sparse *matrix, const RowFacts *facts,
                                const Aggregates *aggregates, bool is_smoothed)
{
    size_t entries = sparse_entries(matrix);
    Smoothing work = {matrix, facts, aggregates->of_row, 0};
    if (is_smoothed) {
        work.longest_smoothed_row = HUB_TIMES_MEAN_ROW * divide_up(entries, matrix->rows);
    }
    return sparse_build(&(RowSource){matrix->rows, aggregates->count, entries, INT_MAX,
                                     make_prolongation_row, &work});
}

// `transpose` is no matrix for a symmetric one.
static bool make_operators(Coarsening *coarse, const Sparse *matrix, const Sparse *transpose,
                           const RowFacts *facts, const Aggregates *aggregates, bool is_smoothed)
{
    coarse->prolongation = make_prolongation(matrix, facts, aggregates, is_smoothed);
    if (transpose->starts) {
        Sparse tests = make_prolongation(transpose, facts, aggregates, is_smoothed);
        coarse->restriction = sparse_transpose(&tests);
        sparse_free(&tests);
    } else {
        coarse->restriction = sparse_transpose(&coarse->prolongation);
    }
    uint64_t entries = sparse_entries(matrix);
    Sparse half = sparse_product(matrix, &coarse->prolongation,
                                 MIN(MOST_HALF_PRODUCT_GROWTH * entries, INT_MAX));
    coarse->matrix =
        sparse_product(&coarse->restriction, &half, MIN(MOST_COARSE_GROWTH * entries, INT_MAX));
    sparse_free(&half);
    if (!coarse->matrix.starts) {
        coarsening_free(coarse);
    }
    return coarse->matrix.starts != NULL;
}

static bool inherit_components(Coarsening *coarse, size_t rows, const RowFacts *facts,
                               const Aggregates *aggregates)
{
    if (!facts->components) {
        return true;
    }
    coarse->components = malloc(aggregates->count);
    for (size_t row = 0; coarse->components && row < rows; row++) {
        if (aggregates->of_row[row] != NO_AGGREGATE) {
            coarse->components[aggregates->of_row[row]] = facts->components[row];
        }
    }
    return coarse->components != NULL;
}

bool coarsen(Coarsening *coarse, const Sparse *matrix, const RowFacts *facts, bool is_symmetric)
{
    *coarse = (Coarsening){0};
    Sparse transpose = {0};
    Aggregates aggregates = {0};
    if (is_symmetric) {
        aggregates = aggregate(matrix, matrix, facts);
    } else {
        transpose = sparse_transpose(matrix);
        Sparse ties = sparse_sum(matrix, &transpose);
        aggregates = ties.starts ? aggregate(matrix, &ties, facts) : aggregates;
        sparse_free(&ties);
    }
    bool succeeded = aggregates.of_row != NULL;
    if (succeeded && aggregates.count > 0) {
        succeeded = (make_operators(coarse, matrix, &transpose, facts, &aggregates, true) ||
                     make_operators(coarse, matrix, &transpose, facts, &aggregates, false)) &&
                    inherit_components(coarse, matrix->rows, facts, &aggregates);
    }
    free(aggregates.of_row);
    sparse_free(&transpose);
    return succeeded;
}

void coarsening_free(Coarsening *coarse)
{
    sparse_free(&coarse->prolongation);
    sparse_free(&coarse->restriction);
    sparse_free(&coarse->matrix);
    free(coarse->components);
    coarse->components = NULL;
}
