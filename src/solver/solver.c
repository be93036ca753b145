// The public functions: check the arguments, set the solver up, and hand over to refinement.c.
#include "anycl/solver.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "solver/host_math.h"
#include "solver/refinement.h"
#include "solver/report.h"

enum {
    MOST_ROWS = INT_MAX - 1024, // indices are ints, and vectors are padded
};

static const double default_tolerance = 1e-8;
static const anycl_solver_options default_options;

static anycl_solver *create(size_t rows, const anycl_solver_options *options,
                            anycl_solver_report *report)
{
    if (rows == 0 || rows > MOST_ROWS) {
        report_stop(report, ANYCL_SOLVER_BAD_INPUT, "a system has 1 to %d rows, not %zu", MOST_ROWS,
                    rows);
        return NULL;
    }
    anycl_solver *solver = calloc(1, sizeof *solver);
    if (!solver) {
        report_out_of_memory(report);
        return NULL;
    }
    solver->iteration.rows = rows;
    solver->iteration.scale = 1;
    solver->iteration.is_chebyshev = options->preconditioner == ANYCL_CHEBYSHEV;
    return solver;
}

static anycl_solver *finish_creating(anycl_solver *solver, bool succeeded,
                                     const anycl_solver_report *report, anycl_solver_report *why)
{
    if (succeeded) {
        return solver;
    }
    if (why) {
        *why = *report;
    }
    anycl_solver_destroy(solver);
    return NULL;
}

// A power of two that brings the diagonal to either side of 1, within the range of floats.
static double choose_scale(size_t rows, const double *diagonal)
{
    double smallest = diagonal[0];
    double largest = diagonal[0];
    for (size_t i = 1; i < rows; i++) {
        smallest = diagonal[i] < smallest ? diagonal[i] : smallest;
        largest = diagonal[i] > largest ? diagonal[i] : largest;
    }
    return ldexp(1, -(ilogb(smallest) + ilogb(largest)) / 2);
}

static bool set_up_matrix(anycl_solver *solver, const anycl_solver_options *options,
                          anycl_solver_report *report)
{
    Iteration *iteration = &solver->iteration;
    SolverDevice *device = &iteration->device;
    double *diagonal = calloc(iteration->rows, sizeof *diagonal);
    solver->spare = diagonal;
    if (!diagonal) {
        return report_out_of_memory(report);
    }
    if (!host_check_matrix(&solver->matrix, diagonal, report)) {
        return false;
    }
    device_open(device, options, iteration->rows);
    device_build(device, device->has_double && !options->iterate_in_float, iteration->is_chebyshev);
    if (!device_is_sound(device, report)) {
        return false;
    }
    iteration->scale = choose_scale(iteration->rows, diagonal);
    iteration->matrix = upload_matrix(device, &solver->matrix, iteration->scale);
    iteration_create_vectors(iteration);
    iteration_set_diagonal(iteration, diagonal);
    return device_is_sound(device, report);
}

anycl_solver *anycl_solver_for_matrix(const anycl_csr *matrix, const anycl_solver_options *options,
                                      anycl_solver_report *why)
{
    anycl_solver_report report = {0};
    anycl_solver *solver = NULL;
    options = options ? options : &default_options;
    if (matrix && matrix->row_starts && matrix->columns && matrix->values) {
        solver = create(matrix->rows, options, &report);
    } else {
        report_stop(&report, ANYCL_SOLVER_BAD_INPUT, "the matrix or one of its arrays is NULL");
    }
    if (solver) {
        solver->matrix = *matrix;
    }
    return finish_creating(solver, solver && set_up_matrix(solver, options, &report), &report, why);
}

static bool set_up_operator(anycl_solver *solver, const anycl_solver_options *options,
                            anycl_solver_report *report)
{
    Iteration *iteration = &solver->iteration;
    SolverDevice *device = &iteration->device;
    device_open(device, options, iteration->rows);
    if (!device_is_sound(device, report)) {
        return false;
    }
    if (iteration->op.is_double && !device->has_double) {
        return report_stop(report, ANYCL_SOLVER_BAD_INPUT,
                           "the operator works on doubles, which the device lacks");
    }
    device_build(device, iteration->op.is_double, iteration->is_chebyshev);
    iteration_create_vectors(iteration);
    return anycl_solver_update_operator(solver, iteration->op.diagonal, report);
}

anycl_solver *anycl_solver_for_operator(const anycl_operator *op,
                                        const anycl_solver_options *options,
                                        anycl_solver_report *why)
{
    anycl_solver_report report = {0};
    anycl_solver *solver = NULL;
    options = options ? options : &default_options;
    if (op && op->enqueue) {
        solver = create(op->rows, options, &report);
    } else {
        report_stop(&report, ANYCL_SOLVER_BAD_INPUT, "the operator or its `enqueue` is NULL");
    }
    if (solver) {
        solver->iteration.op = *op;
    }
    return finish_creating(solver, solver && set_up_operator(solver, options, &report), &report,
                           why);
}

void anycl_solver_destroy(anycl_solver *solver)
{
    if (!solver) {
        return;
    }
    device_close(&solver->iteration.device);
    for (size_t i = 0; i < KEPT_CORRECTIONS; i++) {
        free(solver->corrections[i].direction);
        free(solver->corrections[i].product);
    }
    free(solver->guess);
    free(solver->residual);
    free(solver->spare);
    free(solver);
}

bool anycl_solver_update_operator(anycl_solver *solver, const double *diagonal,
                                  anycl_solver_report *why)
{
    anycl_solver_report ignored;
    why = why ? why : &ignored;
    if (!solver || !solver->iteration.op.enqueue) {
        return report_stop(why, ANYCL_SOLVER_BAD_INPUT, "the solver has no operator");
    }
    for (size_t row = 0; diagonal && row < solver->iteration.rows; row++) {
        if (!isfinite(diagonal[row]) || diagonal[row] <= 0) {
            return report_stop(
                why, ANYCL_SOLVER_NOT_POSITIVE_DEFINITE,
                "the operator is not positive definite: its diagonal has %g in row %zu",
                diagonal[row], row);
        }
    }
    iteration_set_diagonal(&solver->iteration, diagonal);
    return device_is_sound(&solver->iteration.device, why);
}

bool anycl_solver_is_double(const anycl_solver *solver)
{
    return solver->iteration.device.is_double;
}

static anycl_solver_report bad_input(const char *reason)
{
    anycl_solver_report report = {.relative_residual = INFINITY};
    report_stop(&report, ANYCL_SOLVER_BAD_INPUT, "%s", reason);
    return report;
}

anycl_solver_report anycl_solve(anycl_solver *solver, const double *b, double *x,
                                const anycl_solve_options *options)
{
    if (!solver || !b || !x || b == x) {
        return bad_input("a solve needs a solver, and two different vectors b and x");
    }
    anycl_solve_options complete = options ? *options : (anycl_solve_options){0};
    if (isnan(complete.tolerance) || complete.tolerance < 0) {
        return bad_input("the tolerance must be positive");
    }
    if (complete.tolerance == 0) {
        complete.tolerance = default_tolerance;
    }
    if (complete.max_iterations == 0) {
        complete.max_iterations = 10000 + 20 * solver->iteration.rows;
    }
    return refine(solver, b, x, &complete);
}

anycl_solver_report anycl_solve_buffers(anycl_solver *solver, cl_mem b, cl_mem x,
                                        const anycl_solve_options *options)
{
    if (!solver || !b || !x) {
        return bad_input("a solve needs a solver, and buffers b and x");
    }
    SolverDevice *device = &solver->iteration.device;
    size_t rows = solver->iteration.rows;
    anycl_solver_report report = {.relative_residual = INFINITY};
    double *host_b = calloc(rows, 2 * sizeof *host_b);
    if (!host_b) {
        report_out_of_memory(&report);
        return report;
    }
    double *host_x = host_b + rows;
    device_read(device, host_b, rows, b, 1);
    if (options && options->warm_start) {
        device_read(device, host_x, rows, x, 1);
    }
    if (device_is_sound(device, &report)) {
        report = anycl_solve(solver, host_b, host_x, options);
    }
    if (report.status < ANYCL_SOLVER_BAD_INPUT) {
        device_write(device, x, rows, host_x, 1);
        device_is_sound(device, &report);
    }
    free(host_b);
    return report;
}
