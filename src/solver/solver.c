// The public functions: they check the arguments, set the solver up, and hand over to solve.c.
#include "anycl/solver.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "solver/condition.h"
#include "solver/report.h"
#include "support/util.h"

enum {
    MOST_ROWS = INT_MAX - 1024, // indices are ints, and vectors are padded
};

static const double default_tolerance = 1e-8;
static const anycl_solver_options default_options;

static bool check_size(size_t rows, size_t ghosts, anycl_solver_report *report)
{
    return (rows > 0 && rows <= MOST_ROWS && ghosts <= MOST_ROWS - rows) ||
           report_stop(report, ANYCL_SOLVER_BAD_INPUT, "a system has 1 to %d rows, not %zu",
                       MOST_ROWS, rows > 0 ? rows + ghosts : 0);
}

// `problem` is what is wrong with the caller's matrix or operator, or NULL.
static anycl_solver *create(size_t rows, const char *problem, const anycl_solver_options *options,
                            anycl_solver_report *report)
{
    Ranks ranks = {0};
    if (options->ranks && (!options->ranks->sum || !options->ranks->exchange)) {
        report_stop(report, ANYCL_SOLVER_BAD_INPUT, "ranks need both `sum` and `exchange`");
        return NULL;
    }
    ranks.hooks = options->ranks ? *options->ranks : ranks.hooks;
    anycl_solver *solver = calloc(1, sizeof *solver);
    bool succeeded = (!problem || report_stop(report, ANYCL_SOLVER_BAD_INPUT, "%s", problem)) &&
                     check_size(rows, ranks.hooks.ghost_count, report) &&
                     (solver || report_out_of_memory(report)) && ranks_open(&ranks, rows, report);
    if (!ranks_agree(&ranks, succeeded, report)) {
        ranks_close(&ranks);
        free(solver);
        return NULL;
    }
    solver->system = (System){
        .ranks = ranks,
        .rows = rows,
        .width = rows + ranks.hooks.ghost_count,
        .rows_of_all_ranks = ranks_sum(&ranks, (double)rows),
        .scale = 1,
    };
    solver->preconditioner.callers = options->precondition;
    solver->preconditioner.user_data = options->user_data;
    solver->krylov.system = &solver->system;
    solver->krylov.preconditioner = &solver->preconditioner;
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

static bool plan_and_open(anycl_solver *solver, const anycl_solver_options *options,
                          anycl_solver_report *report)
{
    System *system = &solver->system;
    if (!ranks_agree(&system->ranks, make_plan(&solver->plan, system, options, report), report)) {
        return false;
    }
    device_open(&system->device, options);
    return system_is_sound(system, report);
}

static bool set_up_matrix(anycl_solver *solver, const anycl_csr *matrix,
                          const anycl_solver_options *options, anycl_solver_report *report)
{
    System *system = &solver->system;
    system->host_matrix =
        (Sparse){system->rows, system->width, matrix->row_starts, matrix->columns, matrix->values};
    if (!survey_matrix(&system->survey, &system->host_matrix, &system->ranks, report) ||
        !plan_and_open(solver, options, report)) {
        return false;
    }
    system->scale = system->survey.scale;
    system_upload(
        system, ranks_all(&system->ranks, system->device.has_double && !options->iterate_in_float));
    return system_is_sound(system, report) && set_up_attempt(solver, 0, report);
}

anycl_solver *anycl_solver_for_matrix(const anycl_csr *matrix, const anycl_solver_options *options,
                                      anycl_solver_report *why)
{
    anycl_solver_report report = {.choice = ""};
    options = options ? options : &default_options;
    bool is_given = matrix && matrix->row_starts && matrix->columns && matrix->values;
    anycl_solver *solver =
        create(is_given ? matrix->rows : 0,
               is_given ? NULL : "the matrix or one of its arrays is NULL", options, &report);
    return finish_creating(solver, solver && set_up_matrix(solver, matrix, options, &report),
                           &report, why);
}

static bool set_up_operator(anycl_solver *solver, const anycl_operator *op,
                            const anycl_solver_options *options, anycl_solver_report *report)
{
    System *system = &solver->system;
    system->op = *op;
    if (!plan_and_open(solver, options, report)) {
        return false;
    }
    if (!ranks_all(&system->ranks, !op->is_double || system->device.has_double)) {
        return report_stop(report, ANYCL_SOLVER_BAD_INPUT,
                           "the operator works on doubles, which the device lacks");
    }
    system_upload(system, op->is_double);
    return anycl_solver_update_operator(solver, op->diagonal, report) &&
           set_up_attempt(solver, 0, report);
}

anycl_solver *anycl_solver_for_operator(const anycl_operator *op,
                                        const anycl_solver_options *options,
                                        anycl_solver_report *why)
{
    anycl_solver_report report = {.choice = ""};
    options = options ? options : &default_options;
    bool is_given = op && op->enqueue;
    anycl_solver *solver =
        create(is_given ? op->rows : 0, is_given ? NULL : "the operator or its `enqueue` is NULL",
               options, &report);
    return finish_creating(solver, solver && set_up_operator(solver, op, options, &report), &report,
                           why);
}

void anycl_solver_destroy(anycl_solver *solver)
{
    if (solver) {
        system_close(&solver->system);
        host_vectors_free(&solver->on_host);
        free(solver);
    }
}

static bool has_operator(const anycl_solver *solver, anycl_solver_report *report)
{
    return (solver && solver->system.op.enqueue) ||
           report_stop(report, ANYCL_SOLVER_BAD_INPUT, "the solver has no operator");
}

static bool check_diagonal(const anycl_solver *solver, const double *diagonal,
                           anycl_solver_report *report)
{
    bool must_be_positive = solver->plan.attempts[0].method == ANYCL_CG;
    for (size_t row = 0; diagonal && row < solver->system.rows; row++) {
        if (!isfinite(diagonal[row])) {
            return report_stop(report, ANYCL_SOLVER_BAD_INPUT,
                               "the operator's diagonal is not finite in row %zu", row);
        }
        if (must_be_positive && diagonal[row] <= 0) {
            return report_stop(
                report, ANYCL_SOLVER_NOT_POSITIVE_DEFINITE,
                "the operator is not positive definite: its diagonal has %g in row %zu",
                diagonal[row], row);
        }
    }
    return true;
}

static bool finish_update(anycl_solver *solver, bool succeeded, anycl_solver_report *report,
                          anycl_solver_report *why)
{
    if (succeeded) {
        solver->norms = (Norms){0};
        succeeded = system_is_sound(&solver->system, report);
    }
    if (!succeeded && why) {
        *why = *report;
    }
    return succeeded;
}

bool anycl_solver_update_operator(anycl_solver *solver, const double *diagonal,
                                  anycl_solver_report *why)
{
    anycl_solver_report report = {.choice = ""};
    bool is_usable =
        has_operator(solver, &report) &&
        ranks_agree(&solver->system.ranks, check_diagonal(solver, diagonal, &report), &report);
    if (is_usable) {
        preconditioner_set_diagonal(&solver->preconditioner, &solver->system, diagonal);
    }
    return finish_update(solver, is_usable, &report, why);
}

bool anycl_solver_update_operator_buffer(anycl_solver *solver, cl_mem diagonal,
                                         anycl_solver_report *why)
{
    anycl_solver_report report = {.choice = ""};
    bool is_usable = has_operator(solver, &report);
    if (is_usable) {
        preconditioner_copy_diagonal(&solver->preconditioner, &solver->system, diagonal);
    }
    return finish_update(solver, is_usable, &report, why);
}

bool anycl_solver_is_double(const anycl_solver *solver)
{
    return solver->system.device.is_double;
}

static anycl_solver_report refusal(anycl_solver_status status, const char *reason)
{
    anycl_solver_report report = {.relative_residual = INFINITY, .choice = ""};
    report_stop(&report, status, "%s", reason);
    return report;
}

static anycl_solver_report solve_operands(anycl_solver *solver, Operands operands,
                                          const anycl_solve_options *options)
{
    anycl_solve_options complete = options ? *options : (anycl_solve_options){0};
    if (isnan(complete.tolerance) || complete.tolerance < 0) {
        return refusal(ANYCL_SOLVER_BAD_INPUT, "the tolerance must be positive");
    }
    if (complete.tolerance == 0) {
        complete.tolerance = default_tolerance;
    }
    if (complete.max_iterations == 0) {
        complete.max_iterations =
            (size_t)fmin(10000 + 20 * solver->system.rows_of_all_ranks, INT_MAX);
    }
    Solve solve = {.solver = solver, .options = &complete, .operands = operands};
    solve.report.choice = "";
    run_solve(&solve);
    solver->longest_solve = MAX(solver->longest_solve, solve.report.iterations);
    if (complete.estimate_condition && (solve.report.status == ANYCL_SOLVER_CONVERGED ||
                                        solve.report.status == ANYCL_SOLVER_STAGNATED)) {
        report_condition(&solve);
    }
    return solve.report;
}

anycl_solver_report anycl_solve(anycl_solver *solver, const double *b, double *x,
                                const anycl_solve_options *options)
{
    if (!solver || !b || !x || b == x) {
        return refusal(ANYCL_SOLVER_BAD_INPUT,
                       "a solve needs a solver, and two different vectors b and x");
    }
    return solve_operands(solver, (Operands){.b = b, .x = x}, options);
}

static anycl_solver_report solve_through_host(anycl_solver *solver, cl_mem b, cl_mem x,
                                              const anycl_solve_options *options)
{
    System *system = &solver->system;
    SolverDevice *device = &system->device;
    double *host_b = calloc(system->rows, sizeof *host_b);
    double *host_x = calloc(system->rows, sizeof *host_x);
    if (!host_b || !host_x) {
        device_out_of_memory(device);
    }
    device_read(device, host_b, system->rows, b, 1);
    if (options && options->warm_start) {
        device_read(device, host_x, system->rows, x, 1);
    }
    anycl_solver_report report = {.relative_residual = INFINITY, .choice = ""};
    if (system_is_sound(system, &report)) {
        report = solve_operands(solver, (Operands){.b = host_b, .x = host_x}, options);
    }
    if (isfinite(report.relative_residual)) {
        device_write(device, x, 0, system->rows, host_x, 1);
        system_is_sound(system, &report);
    }
    free(host_b);
    free(host_x);
    return report;
}

anycl_solver_report anycl_solve_buffers(anycl_solver *solver, cl_mem b, cl_mem x,
                                        const anycl_solve_options *options)
{
    if (!solver || !b || !x) {
        return refusal(ANYCL_SOLVER_BAD_INPUT, "a solve needs a solver, and buffers b and x");
    }
    if (system_has_host_form(&solver->system)) {
        return solve_through_host(solver, b, x, options);
    }
    return solve_operands(solver, (Operands){.b_buffer = b, .x_buffer = x}, options);
}
