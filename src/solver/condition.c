// The coefficients of conjugate gradients would give an estimate for nothing, but of the
// preconditioned matrix, and only of the directions that b happened to hold. An answer is useless
// precisely when b barely holds the weakest direction. So this finds that direction from a vector
// that holds all of them, by inverse iteration.
#include "solver/condition.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "solver/host_vectors.h"
#include "solver/parallel.h"
#include "support/util.h"

enum {
    POWER_STEPS = 6,
    MOST_INVERSE_STEPS = 5,
    FEWEST_ITERATIONS_ALLOWED = 200,
    TIMES_THE_SOLVES_ITERATIONS = 10,
};

// A scattered unit vector holds about 1 / sqrt(rows) of any direction, and the first solve must
// resolve a small part of that. Later ones start mostly in the right direction.
static const double first_resolution = 0.03;
static const double later_tolerance = 0.1;
static const double settled_growth = 1.15; // of the estimate in a step

static void multiply(anycl_solver *solver, double *x, double *y)
{
    System *system = &solver->system;
    if (system_has_host_form(system)) {
        system_multiply_on_host(system, x, y);
        return;
    }
    device_write(&system->device, solver->on_device.guess, 0, system->rows, x, 1);
    system_multiply(system, solver->on_device.guess, solver->on_device.residual);
    device_read(&system->device, y, system->rows, solver->on_device.residual, 1);
}

// Scales `from` into a unit vector, and returns the norm that it had.
static double normalize(const System *system, double *to, const double *from)
{
    double norm = host_norm(&system->ranks, system->rows, from);
    host_scale(system->rows, to, norm > 0 ? 1 / norm : 0, from);
    return norm;
}

static void start_scattered(const System *system, double *vector, double mean)
{
    for (size_t i = 0; i < system->rows; i++) {
        vector[i] = host_scattered(i) - 1 + mean;
    }
    normalize(system, vector, vector);
}

static double estimate_norm(anycl_solver *solver, double *v, double *product)
{
    start_scattered(&solver->system, v, 0);
    double largest = 0;
    for (int step = 0; step < POWER_STEPS; step++) {
        multiply(solver, v, product);
        largest = fmax(largest, normalize(&solver->system, v, product));
    }
    return largest;
}

// Leaves in y the inverse times the unit vector v. False unless the residual fell far enough.
static bool apply_inverse(anycl_solver *solver, const double *v, double *y,
                          const anycl_solve_options *options)
{
    Solve solve = {.solver = solver, .options = options, .keeps_attempt = true};
    solve.operands = (Operands){.b = v, .x = y};
    run_solve(&solve);
    return solve.report.status == ANYCL_SOLVER_CONVERGED;
}

// `transposed` solves with the transpose, or is `solver` where that is not needed or not possible.
static double iterate_inverse(anycl_solver *solver, anycl_solver *transposed, double *v, double *y)
{
    const System *system = &solver->system;
    size_t allowed =
        FEWEST_ITERATIONS_ALLOWED + TIMES_THE_SOLVES_ITERATIONS * solver->longest_solve;
    if (!preconditioner_is_costly(&solver->preconditioner)) {
        allowed += (size_t)(100 * sqrt(system->rows_of_all_ranks));
    }
    anycl_solve_options options = {.tolerance = first_resolution / sqrt(system->rows_of_all_ranks),
                                   .max_iterations = allowed};
    start_scattered(system, v, 0.25); // the weakest direction of a diffusion has one sign
    if (!apply_inverse(solver, v, y, &options)) {
        return INFINITY;
    }
    double largest = normalize(system, v, y);
    options.tolerance = later_tolerance;
    for (int step = 1; step < MOST_INVERSE_STEPS; step++) {
        if (!apply_inverse(step % 2 ? transposed : solver, v, y, &options)) {
            break;
        }
        double before = largest;
        largest = fmax(largest, normalize(system, v, y));
        if (step > 1 && largest < settled_growth * before) {
            break;
        }
    }
    return largest;
}

// Iterating with the inverse alone finds the smallest eigenvalue, and the smallest singular value
// of an unsymmetric matrix can lie far below that. Turn about with the transpose, it finds the
// latter.
static double estimate_inverse_norm(anycl_solver *solver, double *v, double *y)
{
    const System *system = &solver->system;
    Sparse transpose = {0};
    anycl_solver *transposed = NULL;
    if (system->survey.symmetry == UNSYMMETRIC && !ranks_are_several(&system->ranks)) {
        transpose = sparse_transpose(&system->host_matrix);
        anycl_preconditioner kind = solver->preconditioner.kind;
        const anycl_solver_options alike = {
            .queue = system->device.queue,
            .preconditioner = kind == ANYCL_CALLERS ? ANYCL_AUTOMATIC_PRECONDITIONER : kind,
            .method = ANYCL_BICGSTAB,
        };
        const anycl_csr matrix = {system->rows, transpose.starts, transpose.columns,
                                  transpose.values};
        transposed = anycl_solver_for_matrix(&matrix, &alike, NULL);
    }
    double norm = iterate_inverse(solver, transposed ? transposed : solver, v, y);
    anycl_solver_destroy(transposed);
    sparse_free(&transpose);
    return norm;
}

void report_condition(Solve *solve)
{
    anycl_solver *solver = solve->solver;
    System *system = &solver->system;
    Norms *norms = &solver->norms;
    if (norms->of_inverse == 0) {
        double *v = allocate_array(system->width, sizeof *v);
        double *y = allocate_array(system->width, sizeof *y);
        if (ranks_all(&system->ranks, v && y)) {
            norms->of_matrix = estimate_norm(solver, v, y);
            norms->of_inverse = estimate_inverse_norm(solver, v, y);
        }
        free(v);
        free(y);
    }
    anycl_solver_report *report = &solve->report;
    if (!isnormal(norms->of_inverse)) {
        report->condition = report->error_bound = INFINITY;
        return;
    }
    report->condition = fmax(norms->of_matrix * norms->of_inverse, 1);
    // The residual is itself rounded, so even a zero does not prove the answer exact.
    bool is_exact = system_has_host_form(system) || system->device.is_double;
    double residual =
        (report->relative_residual + (is_exact ? DBL_EPSILON : FLT_EPSILON)) * solve->b_norm;
    report->error_bound = solve->b_norm > 0 ? norms->of_inverse * residual / solve->x_norm : 0;
}
