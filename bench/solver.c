// bench_solver A.mtx|SIDE TOLERANCE: solves a system several times on the first device, and prints
// the time of the set-up and of each solve for bench/run.
// A number gives Poisson's problem on a cube of that side.
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "common.h"
#include "solver/host_math.h"
#include "tools/command/solve/system.h"

enum {
    LEAST_SOLVES = 4,
};

static const double least_seconds = 1.5; // for the solves after the first

static anycl_csr make_poisson(Example *example, int side)
{
    size_t rows = (size_t)side * side * side;
    cl_int *starts = make_array(example, rows + 1, sizeof *starts);
    cl_int *columns = make_array(example, 7 * rows, sizeof *columns);
    double *values = make_array(example, 7 * rows, sizeof *values);
    const int steps[] = {-side * side, -side, -1, 0, 1, side, side * side};
    cl_int count = 0;
    for (cl_int row = 0; (size_t)row < rows; row++) {
        for (int k = 0; k < 7; k++) {
            int place = steps[k] ? row / abs(steps[k]) % side + (k < 3 ? -1 : 1) : 0;
            if (place >= 0 && place < side) {
                columns[count] = row + steps[k];
                values[count++] = steps[k] ? -1 : 6;
            }
        }
        starts[row + 1] = count;
    }
    return (anycl_csr){rows, starts, columns, values};
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: bench_solver A.mtx|SIDE TOLERANCE\n", stderr);
        return 2;
    }
    Example example = example_start("solver", NULL);
    int side = (int)strtol(argv[1], NULL, 10);
    anycl_csr matrix = side > 0 ? make_poisson(&example, side) : (anycl_csr){0};
    if (side <= 0 && !read_matrix(argv[1], &matrix)) {
        return EXIT_FAILURE;
    }
    double *b = make_array(&example, matrix.rows, sizeof *b);
    double *x = make_array(&example, matrix.rows, sizeof *x);
    for (size_t i = 0; i < matrix.rows; i++) {
        x[i] = fmod(0.618034 * (double)i, 1);
    }
    host_multiply(&matrix, x, b);

    double start = seconds_now();
    anycl_solver_report report;
    anycl_solver *solver =
        anycl_solver_for_matrix(&matrix, &(anycl_solver_options){.queue = example.queue}, &report);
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
    printf("%s: %zu iterations, residual %.2g, %d nonzeros, at most %ld MiB\n", report.message,
           report.iterations, report.relative_residual, matrix.row_starts[matrix.rows],
           usage.ru_maxrss >> 10);
    return example_finish(&example, report.status == ANYCL_SOLVER_CONVERGED, best);
}
