#include "systems.h"

#include <math.h>

cl_int row_starts[ROWS + 1];
cl_int columns[8 * ROWS];
double values[8 * ROWS];
const anycl_csr matrix = {ROWS, row_starts, columns, values};
double b[ROWS];
double x[ROWS];

cl_context context;
cl_command_queue queue;

void make_system(Problem problem)
{
    double scale = 1 + problem.scale;
    cl_int count = 0;
    for (int row = 0; row < ROWS; row++) {
        const int neighbours[] = {row + SIDE, row - 1, row + 1, row - SIDE, ROWS - 1 - row};
        double sum = 0;
        for (int k = 0; k < 4 + problem.has_far_links; k++) {
            int column = neighbours[k];
            int other = column < 0 ? 0 : column;
            double weight = pow(1 + problem.contrast, (row * other + row + other) % 7 / 6.0);
            sum += column == row ? 0 : weight;
            if (column >= 0 && column < ROWS && column != row) {
                double carried = k == 4         ? 0
                                 : column > row ? problem.convection
                                                : -problem.convection;
                columns[count] = column;
                values[count++] = (carried - weight) * scale;
            }
        }
        for (int part = 0; part < 2; part++) {
            columns[count] = row;
            values[count++] = scale * (part ? problem.shift : sum);
        }
        row_starts[row + 1] = count;
        b[row] = scale * sin(row);
    }
}

double residual(void)
{
    long double error = 0;
    long double size = 0;
    for (int row = 0; row < ROWS; row++) {
        long double rest = b[row];
        for (cl_int k = row_starts[row]; k < row_starts[row + 1]; k++) {
            rest -= (long double)values[k] * x[columns[k]];
        }
        error += rest * rest;
        size += (long double)b[row] * b[row];
    }
    return (double)sqrtl(error / size);
}

anycl_solver_report solve(anycl_solver_options options, anycl_solve_options solve_options)
{
    anycl_solver_report report;
    options.queue = queue;
    anycl_solver *solver = anycl_solver_for_matrix(&matrix, &options, &report);
    if (solver) {
        report = anycl_solve(solver, b, x, &solve_options);
        anycl_solver_destroy(solver);
    }
    return report;
}

anycl_solver_report assert_solves(anycl_solver_options options)
{
    anycl_solver_report report = solve(options, (anycl_solve_options){.tolerance = 1e-10});
    assert_string_equal(report.message, "converged");
    assert_true(residual() <= 1.01e-10);
    assert_true(fabs(report.relative_residual - residual()) < 1e-12);
    return report;
}

int open_queue(void **state)
{
    (void)state;
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    return queue == NULL;
}

int close_queue(void **state)
{
    (void)state;
    return clReleaseCommandQueue(queue) || clReleaseContext(context);
}
