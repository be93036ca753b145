// The hooks for ranks, with threads as the ranks. A hook that one rank skips hangs the test.
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "systems.h"

enum {
    RANKS = 3,
    MOST_SUMS = 16,
};

// Every rank has all the other rows as its ghosts: those after it, and then those before it.
typedef struct Rank {
    int index;
    int first_row;
    int rows;
    cl_int own_columns[8 * ROWS];
    cl_int shared_rows[ROWS];
    double terms[MOST_SUMS];
    anycl_solver_options options;
    anycl_solver_report report;
} Rank;

static Rank ranks[RANKS];
static pthread_barrier_t barrier;
static double exchanged[ROWS];
static int cancelling_rank = -1;

static void exchange(void *context_of_rank, const double *shared, double *ghosts)
{
    const Rank *rank = context_of_rank;
    memcpy(exchanged + rank->first_row, shared, (size_t)rank->rows * sizeof *shared);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < ROWS - rank->rows; i++) {
        ghosts[i] = exchanged[(rank->first_row + rank->rows + i) % ROWS];
    }
    pthread_barrier_wait(&barrier);
}

static void sum(void *context_of_rank, double *terms, size_t count)
{
    Rank *rank = context_of_rank;
    memcpy(rank->terms, terms, count * sizeof *terms);
    pthread_barrier_wait(&barrier);
    for (size_t i = 0; i < count; i++) {
        terms[i] = 0;
        for (int other = 0; other < RANKS; other++) {
            terms[i] += ranks[other].terms[i];
        }
    }
    pthread_barrier_wait(&barrier);
}

static bool goes_on(void *context_of_rank, size_t iterations, double relative_residual)
{
    (void)iterations;
    (void)relative_residual;
    return ((const Rank *)context_of_rank)->index != cancelling_rank;
}

static void *run_rank(void *context_of_rank)
{
    Rank *rank = context_of_rank;
    const cl_int *starts = row_starts + rank->first_row;
    for (cl_int k = starts[0]; k < starts[rank->rows]; k++) {
        rank->own_columns[k] = (columns[k] - rank->first_row + ROWS) % ROWS;
    }
    for (int i = 0; i < rank->rows; i++) {
        rank->shared_rows[i] = i;
    }
    size_t rows = (size_t)rank->rows;
    const anycl_csr part = {rows, starts, rank->own_columns, values};
    const anycl_ranks hooks = {ROWS - rows, rows, rank->shared_rows, exchange, sum, rank};
    rank->options.ranks = &hooks;
    anycl_solver *solver = anycl_solver_for_matrix(&part, &rank->options, &rank->report);
    if (solver) {
        const anycl_solve_options options = {
            .tolerance = 1e-10, .progress = goes_on, .user_data = rank, .estimate_condition = true};
        rank->report = anycl_solve(solver, b + rank->first_row, x + rank->first_row, &options);
        anycl_solver_destroy(solver);
    }
    return NULL;
}

// The parts are unequal, and the last rank has no double.
static anycl_solver_report solve_on_ranks(anycl_preconditioner preconditioner)
{
    static const int bounds[RANKS + 1] = {0, 5, 200, ROWS};
    pthread_t threads[RANKS];
    pthread_barrier_init(&barrier, NULL, RANKS);
    for (int i = 0; i < RANKS; i++) {
        ranks[i] = (Rank){.index = i, .first_row = bounds[i], .rows = bounds[i + 1] - bounds[i]};
        ranks[i].options.preconditioner = preconditioner;
        ranks[i].options.iterate_in_float = i == RANKS - 1;
    }
    for (int i = 0; i < RANKS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, run_rank, &ranks[i]), 0);
    }
    for (int i = 0; i < RANKS; i++) {
        pthread_join(threads[i], NULL);
    }
    pthread_barrier_destroy(&barrier);
    for (int i = 1; i < RANKS; i++) {
        assert_int_equal(ranks[i].report.status, ranks[0].report.status);
        assert_int_equal(ranks[i].report.iterations, ranks[0].report.iterations);
    }
    return ranks[0].report;
}

static void ranks_solve_what_one_would(void **state)
{
    (void)state;
    make_system((Problem){.contrast = 10, .has_far_links = true});
    double condition =
        solve((anycl_solver_options){0}, (anycl_solve_options){.estimate_condition = true})
            .condition;
    for (anycl_preconditioner kind = ANYCL_CHEBYSHEV; kind <= ANYCL_MULTIGRID; kind++) {
        anycl_solver_report report = solve_on_ranks(kind);
        assert_int_equal(report.method, ANYCL_CG);
        assert_true(residual() <= 1.01e-10);
        assert_true(fabs(report.condition / condition - 1) < 0.3);
    }
}

static void asymmetry_between_ranks_is_seen(void **state)
{
    (void)state;
    make_system((Problem){0});
    values[row_starts[199]] *= 0.5; // its column is the last rank's
    anycl_solver_report report = solve_on_ranks(ANYCL_AUTOMATIC_PRECONDITIONER);
    assert_string_equal(report.choice, "the matrix is not symmetric");
    assert_true(residual() <= 1.01e-10);
}

static void one_rank_stops_all(void **state)
{
    (void)state;
    make_system((Problem){0});
    cancelling_rank = 1;
    assert_int_equal(solve_on_ranks(ANYCL_JACOBI).status, ANYCL_SOLVER_CANCELLED);
    b[ROWS - 1] = NAN;
    assert_int_equal(solve_on_ranks(ANYCL_JACOBI).status, ANYCL_SOLVER_BAD_INPUT);
    values[row_starts[ROWS - 1]] = NAN;
    assert_string_equal(solve_on_ranks(ANYCL_JACOBI).message,
                        "another rank stopped with 'bad_input'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_solve_what_one_would),
        cmocka_unit_test(asymmetry_between_ranks_is_seen),
        cmocka_unit_test(one_rank_stops_all),
    };
    return cmocka_run_group_tests(tests, open_queue, close_queue);
}
