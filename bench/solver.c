// bench_solver SYSTEM TOLERANCE [PRECONDITIONER]: solves a system several times on the first
// device, and prints the time of the set-up and of each solve for bench/run.
//
// SYSTEM is a Matrix Market file, or Poisson's problem on a grid: 700x700, 100x100x100, or 100 for
// that cube. With 700x700:0.001 the diffusion along the last axis is that much weaker.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "common.h"
#include "tools/command/solve/system.h"

enum {
    LEAST_SOLVES = 4,
    MOST_AXES = 3,
};

static const double least_seconds = 1.5; // for the solves after the first

typedef struct Grid {
    int axes;
    int sides[MOST_AXES];
    double weights[MOST_AXES];
} Grid;

// False if the text is not a grid.
static bool parse_grid(const char *text, Grid *grid)
{
    char *end = NULL;
    do {
        grid->weights[grid->axes] = 1;
        grid->sides[grid->axes] = (int)strtol(end ? end + 1 : text, &end, 10);
    } while (grid->sides[grid->axes++] > 0 && *end == 'x' && grid->axes < MOST_AXES);
    if (grid->axes == 1) {
        int side = grid->sides[0];
        *grid = (Grid){3, {side, side, side}, {1, 1, 1}};
    }
    if (*end == ':') {
        grid->weights[grid->axes - 1] = strtod(end + 1, &end);
    }
    return !*end && grid->sides[grid->axes - 1] > 0;
}

static anycl_csr make_poisson(Example *example, const Grid *grid)
{
    size_t rows = 1;
    int strides[MOST_AXES] = {0};
    double diagonal = 0;
    for (int axis = 0; axis < grid->axes; axis++) {
        strides[axis] = (int)rows;
        rows *= (size_t)grid->sides[axis];
        diagonal += 2 * grid->weights[axis];
    }
    size_t most_entries = (2 * (size_t)grid->axes + 1) * rows;
    cl_int *starts = make_array(example, rows + 1, sizeof *starts);
    cl_int *columns = make_array(example, most_entries, sizeof *columns);
    double *values = make_array(example, most_entries, sizeof *values);
    cl_int count = 0;
    for (cl_int row = 0; (size_t)row < rows; row++) {
        for (int k = -grid->axes; k <= grid->axes; k++) {
            int axis = k ? abs(k) - 1 : 0;
            int step = (k > 0) - (k < 0);
            int place = row / strides[axis] % grid->sides[axis] + step;
            if (place >= 0 && place < grid->sides[axis]) {
                columns[count] = row + step * strides[axis];
                values[count++] = k ? -grid->weights[axis] : diagonal;
            }
        }
        starts[row + 1] = count;
    }
    return (anycl_csr){rows, starts, columns, values};
}

static anycl_preconditioner preconditioner_named(const char *name)
{
    anycl_preconditioner kind = 0;
    while (kind < ANYCL_CALLERS && strcmp(name, anycl_preconditioner_name(kind)) != 0) {
        kind++;
    }
    return kind;
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 4) {
        fputs("Usage: bench_solver A.mtx|700x700|100x100x100|700x700:0.001 TOLERANCE "
              "[PRECONDITIONER]\n",
              stderr);
        return 2;
    }
    Example example = example_start("solver", NULL);
    Grid grid = {0};
    anycl_csr matrix = {0};
    if (parse_grid(argv[1], &grid)) {
        matrix = make_poisson(&example, &grid);
    } else if (!read_matrix(argv[1], &matrix)) {
        return EXIT_FAILURE;
    }
    double *b = make_array(&example, matrix.rows, sizeof *b);
    double *x = make_array(&example, matrix.rows, sizeof *x);
    make_right_hand_side(&matrix, b);

    const anycl_solver_options how = {
        .queue = example.queue,
        .preconditioner = preconditioner_named(argc > 3 ? argv[3] : "auto"),
    };
    double start = seconds_now();
    anycl_solver_report report;
    anycl_solver *solver = anycl_solver_for_matrix(&matrix, &how, &report);
    printf("set-up: %g s\n", seconds_now() - start);
    const anycl_solve_options options = {.tolerance = strtod(argv[2], NULL)};
    double best = INFINITY;
    double spent = 0;
    for (int run = 0; solver && (run < LEAST_SOLVES || spent < least_seconds); run++) {
        start = seconds_now();
        report = anycl_solve(solver, b, x, &options);
        double seconds = seconds_now() - start;
        if (report.status != ANYCL_SOLVER_CONVERGED) {
            break;
        }
        printf("solve: %g s\n", seconds);
        best = fmin(best, seconds);
        spent += run > 0 ? seconds : 0;
    }
    anycl_solver_destroy(solver);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%s: %zu iterations of %s with %s, residual %.2g, %d nonzeros, at most %ld MiB\n",
           report.message, report.iterations, anycl_method_name(report.method),
           anycl_preconditioner_name(report.preconditioner), report.relative_residual,
           matrix.row_starts[matrix.rows], usage.ru_maxrss >> 10);
    return example_finish(&example, report.status == ANYCL_SOLVER_CONVERGED, best);
}
