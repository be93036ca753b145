// A system that is divided among MPI ranks: mpirun -n 4 poisson_on_ranks [SIDE]
//
// Each rank has a strip of a square grid, and a device of its own if its machine has several. The
// solver knows nothing of MPI, and calls the two hooks below. To check the answer, the first rank
// also solves the whole system alone.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <anycl/solver.h>
#include <mpi.h>

#include "common.h"

enum {
    DEFAULT_SIDE = 96,
    LARGEST_SIDE = 10000,
};

// Some lines of the grid. Its ghosts are the line before it and the line after it, in that order.
typedef struct Strip {
    int side;
    int first_line;
    int end_line;
    int rank_before; // or MPI_PROC_NULL
    int rank_after;
} Strip;

static Strip strip_of(int side, int rank, int ranks)
{
    return (Strip){side, side * rank / ranks, side * (rank + 1) / ranks,
                   rank > 0 ? rank - 1 : MPI_PROC_NULL,
                   rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL};
}

static int rows_of(const Strip *strip)
{
    return (strip->end_line - strip->first_line) * strip->side;
}

// `shared` is the strip's first line and then its last.
static void exchange(void *context, const double *shared, double *ghosts)
{
    const Strip *strip = context;
    int side = strip->side;
    MPI_Sendrecv(shared + side, side, MPI_DOUBLE, strip->rank_after, 0, ghosts, side, MPI_DOUBLE,
                 strip->rank_before, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(shared, side, MPI_DOUBLE, strip->rank_before, 0, ghosts + side, side, MPI_DOUBLE,
                 strip->rank_after, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void sum(void *context, double *values, size_t count)
{
    (void)context;
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static int column_at(const Strip *strip, int x, int line)
{
    if (line < strip->first_line || line >= strip->end_line) {
        return rows_of(strip) + (line < strip->first_line ? 0 : strip->side) + x;
    }
    return (line - strip->first_line) * strip->side + x;
}

static anycl_csr assemble(Example *example, const Strip *strip, double *b)
{
    static const int steps[5][2] = {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    int side = strip->side;
    size_t rows = (size_t)rows_of(strip);
    cl_int *starts = make_array(example, rows + 1, sizeof *starts);
    cl_int *columns = make_array(example, 5 * rows, sizeof *columns);
    double *values = make_array(example, 5 * rows, sizeof *values);
    cl_int count = 0;
    for (int row = 0; (size_t)row < rows; row++) {
        int x = row % side;
        int line = strip->first_line + row / side;
        for (int k = 0; k < 5; k++) {
            int other_x = x + steps[k][0];
            int other_line = line + steps[k][1];
            if (other_x >= 0 && other_x < side && other_line >= 0 && other_line < side) {
                columns[count] = column_at(strip, other_x, other_line);
                values[count++] = k == 0 ? 4 : -1;
            }
        }
        starts[row + 1] = count;
        b[row] = sin(0.3 * x) + cos(0.1 * line);
    }
    return (anycl_csr){rows, starts, columns, values};
}

// Returns the strip's part of the answer. `ranks` is NULL if the strip is the whole grid.
static double *solve(Example *example, const Strip *strip, const anycl_ranks *ranks,
                     anycl_solver_report *report)
{
    double *b = make_array(example, (size_t)rows_of(strip), sizeof *b);
    double *x = make_array(example, (size_t)rows_of(strip), sizeof *x);
    const anycl_csr matrix = assemble(example, strip, b);
    const anycl_solver_options options = {.queue = example->queue, .ranks = ranks};
    anycl_solver *solver = anycl_solver_for_matrix(&matrix, &options, report);
    if (solver) {
        *report = anycl_solve(solver, b, x, &(anycl_solve_options){.tolerance = 1e-10});
        anycl_solver_destroy(solver);
    }
    return x;
}

static double *solve_together(Example *example, Strip *strip, anycl_solver_report *report)
{
    size_t side = (size_t)strip->side;
    cl_int *shared = make_array(example, 2 * side, sizeof *shared);
    for (int x = 0; x < strip->side; x++) {
        shared[x] = column_at(strip, x, strip->first_line);
        shared[side + x] = column_at(strip, x, strip->end_line - 1);
    }
    const anycl_ranks ranks = {2 * side, 2 * side, shared, exchange, sum, strip};
    return solve(example, strip, &ranks, report);
}

// The largest difference between the ranks' answer and one rank's, relative to the largest value.
static double compare_with_one_rank(Example *example, const Strip *strip, const double *x, int rank)
{
    const Strip whole = strip_of(strip->side, 0, 1);
    anycl_solver_report report;
    double *alone = rank == 0 ? solve(example, &whole, NULL, &report)
                              : make_array(example, (size_t)rows_of(&whole), sizeof *alone);
    MPI_Bcast(alone, rows_of(&whole), MPI_DOUBLE, 0, MPI_COMM_WORLD);
    const double *expected = alone + (size_t)strip->first_line * strip->side;
    double largest[2] = {0}; // difference, value
    for (int row = 0; row < rows_of(strip); row++) {
        largest[0] = fmax(largest[0], fabs(x[row] - expected[row]));
        largest[1] = fmax(largest[1], fabs(expected[row]));
    }
    MPI_Allreduce(MPI_IN_PLACE, largest, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return largest[0] / largest[1];
}

static int rank_on_this_machine(void)
{
    MPI_Comm machine;
    int rank = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &rank);
    MPI_Comm_free(&machine);
    return rank;
}

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_SIDE;
    require(side >= ranks && side <= LARGEST_SIDE, "poisson_on_ranks",
            "the side must be from the number of ranks to 10,000");

    Example example = example_open("poisson_on_ranks", pick_device(rank_on_this_machine()), NULL);
    Strip strip = strip_of((int)side, rank, ranks);
    anycl_solver_report report;
    double start = seconds_now();
    const double *x = solve_together(&example, &strip, &report);
    double seconds = seconds_now() - start;

    double difference = compare_with_one_rank(&example, &strip, x, rank);
    if (rank == 0) {
        printf("%d ranks: %s after %zu iterations, within %.1e of one rank's answer\n", ranks,
               report.message, report.iterations, difference);
    }
    MPI_Finalize();
    return example_finish(&example, report.status == ANYCL_SOLVER_CONVERGED && difference < 1e-7,
                          seconds);
}
