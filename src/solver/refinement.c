// Each refinement has the device solve for the present residual, adds that correction, and computes
// the residual afresh in double. In double, one refinement is nearly always enough. In float, one
// gains a few digits, and may get the hardest directions quite wrong. So each correction is also
// made conjugate to the earlier ones and given its best length: this is conjugate gradients again,
// with the device's solve as a preconditioner.
#include "solver/refinement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "solver/host_math.h"
#include "solver/report.h"
#include "support/util.h"

enum {
    FEWEST_STEPS_BETWEEN_LOOKS = 4,
    MOST_STEPS_BETWEEN_LOOKS = 64,
    // So many refinements that do not halve the residual count as stagnation.
    IDLE_REFINEMENTS_IN_DOUBLE = 3,
    IDLE_REFINEMENTS_IN_FLOAT = 6,
};

static const double refinement_gain_in_float = 1e-5;
static const double refinement_gain_in_double = 1e-14;
static const double safety_factor = 0.9; // the device's residual drifts from the true one

typedef struct Solve {
    anycl_solver *solver;
    const anycl_solve_options *options;
    size_t rows;
    const double *b;
    double b_norm;
    double *best; // the caller's x, whose residual is in the report
    size_t correction_count;
    anycl_solver_report report;
    bool must_stop; // the report says why
} Solve;

static void stop(Solve *solve, anycl_solver_status status, const char *reason)
{
    solve->must_stop = true;
    report_stop(&solve->report, status, "%s", reason);
}

static bool provide(Solve *solve, double **vector)
{
    if (!*vector) {
        *vector = calloc(solve->rows, sizeof **vector);
    }
    if (!*vector) {
        stop(solve, ANYCL_SOLVER_OUT_OF_MEMORY, "out of memory");
    }
    return *vector != NULL;
}

static void multiply_exactly(Solve *solve, const double *x, double *y)
{
    anycl_solver *solver = solve->solver;
    const anycl_operator *op = &solver->iteration.op;
    if (solver->matrix.rows) {
        host_multiply(&solver->matrix, x, y);
    } else if (op->apply_on_host) {
        op->apply_on_host(op->user_data, x, y);
    } else {
        iteration_multiply(&solver->iteration, x, y);
    }
}

static bool device_works(Solve *solve)
{
    bool works = device_is_sound(&solve->solver->iteration.device, &solve->report);
    solve->must_stop |= !works;
    return works;
}

// Computes the residual of the guess, and keeps the guess if it is the best so far.
static void judge_guess(Solve *solve)
{
    anycl_solver *solver = solve->solver;
    multiply_exactly(solve, solver->guess, solver->residual);
    for (size_t i = 0; i < solve->rows; i++) {
        solver->residual[i] = solve->b[i] - solver->residual[i];
    }
    double relative = host_norm(solve->rows, solver->residual) / solve->b_norm;
    if (device_works(solve) && relative < solve->report.relative_residual) {
        solve->report.relative_residual = relative;
        memcpy(solve->best, solver->guess, solve->rows * sizeof *solve->best);
    }
}

// The device found no positive curvature. That is the matrix's fault only if double agrees.
static void examine_breakdown(Solve *solve, double *direction)
{
    Iteration *iteration = &solve->solver->iteration;
    device_read(&iteration->device, direction, solve->rows, iteration->p, 1);
    if (!provide(solve, &solve->solver->corrections[0].product) || !device_works(solve)) {
        return;
    }
    double *product = solve->solver->corrections[0].product;
    solve->correction_count = 0;
    multiply_exactly(solve, direction, product);
    if (host_dot(solve->rows, direction, direction) > 0 &&
        host_dot(solve->rows, direction, product) <= 0) {
        stop(solve, ANYCL_SOLVER_NOT_POSITIVE_DEFINITE,
             "the matrix is not positive definite: the iteration found an x with x'Ax <= 0");
    }
}

// Looks again after about half the steps that the rate so far predicts, since CG speeds up.
static size_t steps_until_next_look(size_t steps_done, double residual, double goal)
{
    double most =
        (double)MIN(MAX(steps_done, FEWEST_STEPS_BETWEEN_LOOKS), MOST_STEPS_BETWEEN_LOOKS);
    double predicted =
        residual < 1 ? (double)steps_done * (log(goal) / log(residual) - 1) : INFINITY;
    return (size_t)fmin(fmax(predicted / 2, FEWEST_STEPS_BETWEEN_LOOKS), most);
}

// Leaves in `spare` an x with Ax near the residual.
static void solve_for_residual(Solve *solve)
{
    anycl_solver *solver = solve->solver;
    Iteration *iteration = &solver->iteration;
    const anycl_solve_options *options = solve->options;
    anycl_solver_report *report = &solve->report;
    double norm = host_norm(solve->rows, solver->residual);
    double goal = fmin(safety_factor * options->tolerance * solve->b_norm / norm, 0.25);
    double gain =
        iteration->device.is_double ? refinement_gain_in_double : refinement_gain_in_float;
    goal = goal > gain / 16 ? goal : gain; // going a little further beats refining again

    iteration_begin(iteration, solver->residual, 1 / norm);
    Observation seen = {.residual = 1, .curvature = 1};
    for (size_t done = 0; seen.residual > goal && seen.curvature > 0 && !solve->must_stop;) {
        size_t steps = steps_until_next_look(done, seen.residual, goal);
        steps = MIN(steps, options->max_iterations - report->iterations);
        for (size_t i = 0; i < steps; i++) {
            iteration_step(iteration);
        }
        done += steps;
        report->iterations += steps;
        seen = iteration_observe(iteration);
        if (!device_works(solve)) {
            return;
        }
        double estimate = seen.residual * norm / solve->b_norm;
        if (options->progress &&
            !options->progress(options->user_data, report->iterations, estimate)) {
            stop(solve, ANYCL_SOLVER_CANCELLED, "cancelled");
        } else if (report->iterations == options->max_iterations) {
            stop(solve, ANYCL_SOLVER_ITERATION_LIMIT, "stopped at the iteration limit");
        }
    }
    if (seen.residual > goal && seen.curvature <= 0) {
        examine_breakdown(solve, solver->spare);
    }
    device_read(&iteration->device, solver->spare, solve->rows, iteration->x,
                norm * iteration->scale);
}

// The correction in `spare` has been added. Moves the guess to the best point along it and the
// earlier ones.
static void improve_on_corrections(Solve *solve)
{
    anycl_solver *solver = solve->solver;
    size_t rows = solve->rows;
    Correction *newest = &solver->corrections[solve->correction_count % KEPT_CORRECTIONS];
    if (!provide(solve, &newest->direction) || !provide(solve, &newest->product)) {
        return;
    }
    size_t count = MIN(solve->correction_count + 1, KEPT_CORRECTIONS);
    memcpy(newest->direction, solver->spare, rows * sizeof *newest->direction);
    for (const Correction *earlier = solver->corrections; earlier < solver->corrections + count;
         earlier++) {
        if (earlier != newest && earlier->energy > 0) {
            double overlap = host_dot(rows, newest->direction, earlier->product) / earlier->energy;
            host_add_scaled(rows, newest->direction, -overlap, earlier->direction);
        }
    }
    multiply_exactly(solve, newest->direction, newest->product);
    newest->energy = host_dot(rows, newest->direction, newest->product);
    solve->correction_count++;
    for (const Correction *kept = solver->corrections; kept < solver->corrections + count; kept++) {
        if (kept->energy > 0) {
            double length = host_dot(rows, kept->direction, solver->residual) / kept->energy;
            host_add_scaled(rows, solver->guess, length, kept->direction);
            host_add_scaled(rows, solver->residual, -length, kept->product);
        }
    }
}

static bool has_converged(const Solve *solve)
{
    return solve->report.relative_residual <= solve->options->tolerance;
}

static void refine_until_done(Solve *solve)
{
    anycl_solver *solver = solve->solver;
    bool is_double = solver->iteration.device.is_double;
    int idle_refinements = 0;
    double last_gain = solve->report.relative_residual;
    while (!has_converged(solve) && !solve->must_stop) {
        solve_for_residual(solve);
        if (!device_works(solve) || solve->report.status >= ANYCL_SOLVER_NOT_POSITIVE_DEFINITE) {
            return;
        }
        host_add_scaled(solve->rows, solver->guess, 1, solver->spare);
        judge_guess(solve);
        if (has_converged(solve) || solve->must_stop) {
            return;
        }
        if (!is_double) {
            improve_on_corrections(solve);
        }
        if (solve->report.relative_residual < last_gain / 2) {
            last_gain = solve->report.relative_residual;
            idle_refinements = 0;
        } else if (++idle_refinements ==
                   (is_double ? IDLE_REFINEMENTS_IN_DOUBLE : IDLE_REFINEMENTS_IN_FLOAT)) {
            stop(solve, ANYCL_SOLVER_STAGNATED,
                 "stagnated: rounding errors keep the residual from falling");
        }
    }
}

static bool begin_solve(Solve *solve)
{
    anycl_solver *solver = solve->solver;
    size_t size = solve->rows * sizeof(double);
    bool is_warm = solve->options->warm_start && solve->b_norm > 0;
    if (!isfinite(solve->b_norm) || (is_warm && !isfinite(host_norm(solve->rows, solve->best)))) {
        return report_stop(&solve->report, ANYCL_SOLVER_BAD_INPUT, "%s is not finite",
                           isfinite(solve->b_norm) ? "the first guess" : "the right-hand side");
    }
    if (!provide(solve, &solver->guess) || !provide(solve, &solver->residual) ||
        !provide(solve, &solver->spare)) {
        return false;
    }
    if (is_warm) {
        memcpy(solver->guess, solve->best, size);
        judge_guess(solve);
    } else {
        memset(solver->guess, 0, size);
        memset(solve->best, 0, size);
        memcpy(solver->residual, solve->b, size);
        solve->report.relative_residual = solve->b_norm > 0 ? 1 : 0;
    }
    return true;
}

anycl_solver_report refine(anycl_solver *solver, const double *b, double *x,
                           const anycl_solve_options *options)
{
    size_t rows = solver->iteration.rows;
    Solve solve = {.solver = solver, .options = options, .rows = rows, .b = b, .best = x};
    solve.b_norm = host_norm(rows, b);
    solve.report.relative_residual = INFINITY;
    if (begin_solve(&solve)) {
        refine_until_done(&solve);
    }
    if (has_converged(&solve)) {
        report_stop(&solve.report, ANYCL_SOLVER_CONVERGED, "converged");
    }
    return solve.report;
}
