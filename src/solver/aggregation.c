// The greedy aggregation of Vanek, Mandel and Brezina (1996). A tie is measured against the
// strongest of both its rows, so that an aggregate neither crosses a jump in the coefficients nor
// spreads along the weak direction of an anisotropic problem.
#include "solver/aggregation.h"

#include <math.h>
#include <stdlib.h>

#include "solver/host_vectors.h"
#include "solver/parallel.h"
#include "support/util.h"

enum {
    FREE = -2,
    JOINED = -3, // JOINED - n has joined aggregate n, and does not yet draw others in
    SAMPLED_ROWS = 256,
    MOST_COMPONENTS = 3,
};

// A diagonal this many times the rest of its row needs no coarser level.
static const double self_sufficient_diagonal = 5;
static const double balance_tolerance = 1e-6;

typedef struct Aggregation {
    const Sparse *matrix;
    const Sparse *ties;
    const RowFacts *facts;
    double *hardest_pull;
    Aggregates result;
} Aggregation;

// Moving a whole body along one axis makes no force along another. So in a row of an elastic body,
// the entries of each other component sum to zero.
static bool balances_other_components(const Sparse *matrix, size_t row, unsigned count)
{
    double sums[MOST_COMPONENTS] = {0};
    double size = 0;
    for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
        unsigned component = (unsigned)matrix->columns[k] % count;
        if (component != row % count) {
            sums[component] += matrix->values[k];
            size += fabs(matrix->values[k]);
        }
    }
    return fabs(sums[0]) + fabs(sums[1]) + fabs(sums[2]) < balance_tolerance * size;
}

unsigned count_components(const Sparse *matrix)
{
    for (unsigned count = MOST_COMPONENTS; count > 1; count--) {
        unsigned votes = 0;
        for (size_t i = 0; i < SAMPLED_ROWS && matrix->rows % count == 0; i++) {
            size_t row = (size_t)((host_scattered(i) - 0.5) * (double)matrix->rows);
            votes += balances_other_components(matrix, MIN(row, matrix->rows - 1), count);
        }
        if (votes > SAMPLED_ROWS / 3) {
            return count;
        }
    }
    return 1;
}

static void leave_out_dominant_rows(void *context, Share share)
{
    const Aggregation *work = context;
    const Sparse *matrix = work->matrix;
    for (size_t row = share.first; row < share.end; row++) {
        double others = 0;
        for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
            others += (size_t)matrix->columns[k] == row ? 0 : fabs(matrix->values[k]);
        }
        bool is_dominant = fabs(work->facts->diagonal[row]) >= self_sufficient_diagonal * others;
        work->result.of_row[row] = is_dominant ? NO_AGGREGATE : FREE;
    }
}

// Zero for an entry that cannot tie its row to an aggregate.
static inline double tie_at(const Aggregation *work, size_t row, cl_int entry)
{
    size_t column = (size_t)work->ties->columns[entry];
    bool can_tie = column != row && work->result.of_row[column] != NO_AGGREGATE &&
                   are_of_one_component(work->facts, row, column);
    return can_tie ? pull_of(work->facts, row, work->ties->values[entry]) : 0;
}

static void find_hardest_pulls(void *context, Share share)
{
    const Aggregation *work = context;
    for (size_t row = share.first; row < share.end; row++) {
        double hardest = 0;
        for (cl_int k = work->ties->starts[row]; k < work->ties->starts[row + 1]; k++) {
            double tie = tie_at(work, row, k);
            hardest = MAX(hardest, tie);
        }
        work->hardest_pull[row] = hardest;
    }
}

static inline bool is_strong_both_ways(const Aggregation *work, size_t row, cl_int entry)
{
    double hardest = MAX(work->hardest_pull[row], work->hardest_pull[work->ties->columns[entry]]);
    return tie_at(work, row, entry) > STRONG_SHARE * hardest;
}

// A row whose strong neighbours are all free makes an aggregate with them.
static void try_as_root(Aggregation *work, size_t row)
{
    const Sparse *ties = work->ties;
    cl_int *of_row = work->result.of_row;
    bool has_neighbour = false;
    for (cl_int k = ties->starts[row]; k < ties->starts[row + 1]; k++) {
        if (is_strong_both_ways(work, row, k)) {
            if (of_row[ties->columns[k]] != FREE) {
                return;
            }
            has_neighbour = true;
        }
    }
    if (!has_neighbour) {
        return;
    }
    of_row[row] = (cl_int)work->result.count++;
    for (cl_int k = ties->starts[row]; k < ties->starts[row + 1]; k++) {
        if (is_strong_both_ways(work, row, k)) {
            of_row[ties->columns[k]] = of_row[row];
        }
    }
}

// The column that pulls hardest, and strongly, or -1.
static cl_int best_neighbour(const Aggregation *work, size_t row, bool must_have_aggregate)
{
    cl_int best = -1;
    double hardest = STRONG_SHARE * work->hardest_pull[row];
    for (cl_int k = work->ties->starts[row]; k < work->ties->starts[row + 1]; k++) {
        cl_int column = work->ties->columns[k];
        double tie = tie_at(work, row, k);
        if (tie > hardest && (!must_have_aggregate || work->result.of_row[column] >= 0)) {
            best = column;
            hardest = tie;
        }
    }
    return best;
}

static void form_aggregates(Aggregation *work)
{
    size_t rows = work->matrix->rows;
    cl_int *of_row = work->result.of_row;
    for (size_t row = 0; row < rows; row++) {
        if (of_row[row] == FREE) {
            try_as_root(work, row);
        }
    }
    for (size_t row = 0; row < rows; row++) {
        cl_int neighbour = of_row[row] == FREE ? best_neighbour(work, row, true) : -1;
        if (neighbour >= 0) {
            of_row[row] = JOINED - of_row[neighbour];
        }
    }
    for (size_t row = 0; row < rows; row++) {
        of_row[row] = of_row[row] <= JOINED ? JOINED - of_row[row] : of_row[row];
    }
    for (size_t row = 0; row < rows; row++) {
        if (of_row[row] == FREE) {
            cl_int neighbour = best_neighbour(work, row, false);
            if (neighbour >= 0 && of_row[neighbour] == FREE) {
                of_row[neighbour] = (cl_int)work->result.count++;
            }
            of_row[row] = neighbour >= 0 ? of_row[neighbour] : NO_AGGREGATE;
        }
    }
}

Aggregates aggregate(const Sparse *matrix, const Sparse *ties, const RowFacts *facts)
{
    Aggregation work = {.matrix = matrix, .ties = ties, .facts = facts};
    work.hardest_pull = allocate_array(matrix->rows, sizeof *work.hardest_pull);
    work.result.of_row = work.hardest_pull ? allocate_array(matrix->rows, sizeof(cl_int)) : NULL;
    if (work.result.of_row) {
        run_in_shares(matrix->rows, sparse_entries(matrix), leave_out_dominant_rows, &work);
        run_in_shares(matrix->rows, sparse_entries(ties), find_hardest_pulls, &work);
        form_aggregates(&work);
    }
    free(work.hardest_pull);
    return work.result;
}
