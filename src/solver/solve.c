#include "solver/solve.h"

#include <math.h>

#include "solver/report.h"
#include "support/util.h"

enum {
    FEWEST_CHEAP_STEPS_BETWEEN_LOOKS = 4,
    MOST_STEPS_BETWEEN_LOOKS = 64,
    // So many refinements that do not halve the residual end an attempt.
    IDLE_REFINEMENTS_IN_DOUBLE = 3,
    IDLE_REFINEMENTS_IN_FLOAT = 6,
    // Steps without a new lowest residual, after which an iteration may be restarted.
    COSTLY_STEPS_OF_PATIENCE = 40,
    CHEAP_STEPS_OF_PATIENCE = 400,
};

static const double refinement_gain_in_float = 1e-5;
static const double refinement_gain_in_double = 1e-14;
static const double safety_factor = 0.9; // the device's residual drifts from the true one
// The residual of conjugate gradients can grow only by the root of the condition number.
static const double most_cg_growth = 1e9;

typedef enum Ending {
    REACHED_GOAL,
    INTERRUPTED, // by a limit, the caller or the device
    LACKS_CURVATURE,
    STALLED,
} Ending;

static void stop(Solve *solve, anycl_solver_status status, const char *reason)
{
    solve->must_stop = true;
    report_stop(&solve->report, status, "%s", reason);
}

static bool device_works(Solve *solve)
{
    bool works = system_is_sound(&solve->solver->system, &solve->report);
    solve->must_stop |= !works;
    return works;
}

static bool has_converged(const Solve *solve)
{
    return solve->report.relative_residual <= solve->options->tolerance;
}

// Looks again after about half the steps that the rate so far predicts, since the rate improves.
static size_t steps_until_next_look(const Solve *solve, size_t done, double residual, double goal)
{
    bool is_costly = preconditioner_is_costly(&solve->solver->preconditioner);
    double fewest = is_costly ? 1 : FEWEST_CHEAP_STEPS_BETWEEN_LOOKS;
    double most = fmin(fmax((double)done, fewest), MOST_STEPS_BETWEEN_LOOKS);
    double predicted = residual < 1 ? (double)done * (log(goal) / log(residual) - 1) : INFINITY;
    size_t steps = (size_t)fmin(fmax(predicted / 2, fewest), most);
    size_t end = MIN(solve->options->max_iterations, solve->attempt_end);
    return MIN(steps, end - solve->report.iterations);
}

// Conjugate gradients on a symmetric matrix get there in the end, however the residual wanders.
static size_t steps_of_patience(const anycl_solver *solver)
{
    const System *system = &solver->system;
    if (solver->krylov.method == ANYCL_CG && system->survey.symmetry == SYMMETRIC) {
        return SIZE_MAX;
    }
    size_t side = (size_t)sqrt(system->rows_of_all_ranks); // Jacobi must at least cross the mesh
    return preconditioner_is_costly(&solver->preconditioner) ? COSTLY_STEPS_OF_PATIENCE
                                                             : CHEAP_STEPS_OF_PATIENCE + 4 * side;
}

static void report_progress(Solve *solve, double relative_residual)
{
    const anycl_solve_options *options = solve->options;
    size_t iterations = solve->report.iterations;
    bool goes_on =
        !options->progress || options->progress(options->user_data, iterations, relative_residual);
    if (!ranks_all(&solve->solver->system.ranks, goes_on)) {
        stop(solve, ANYCL_SOLVER_CANCELLED, "cancelled");
    } else if (iterations == options->max_iterations || iterations == solve->attempt_end) {
        stop(solve, ANYCL_SOLVER_ITERATION_LIMIT, "stopped at the iteration limit");
    }
}

// Iterates on a residual that was divided by `norm`.
static Ending iterate(Solve *solve, double norm)
{
    Krylov *krylov = &solve->solver->krylov;
    double goal = fmin(safety_factor * solve->options->tolerance * solve->b_norm / norm, 0.25);
    double gain =
        krylov->system->device.is_double ? refinement_gain_in_double : refinement_gain_in_float;
    goal = goal > gain / 16 ? goal : gain; // going a little further beats refining again
    size_t patience = steps_of_patience(solve->solver);
    double ceiling = krylov->method == ANYCL_CG ? most_cg_growth : INFINITY;

    krylov_begin(krylov);
    Observation seen = {.residual = 1};
    double lowest = 1;
    size_t lowest_at = 0;
    for (size_t done = 0;;) {
        size_t steps = steps_until_next_look(solve, done, seen.residual, goal);
        for (size_t i = 0; i < steps; i++) {
            krylov_step(krylov);
        }
        done += steps;
        solve->report.iterations += steps;
        seen = krylov_observe(krylov);
        if (!device_works(solve)) {
            return INTERRUPTED;
        }
        report_progress(solve,
                        (isfinite(seen.residual) ? seen.residual : lowest) * norm / solve->b_norm);
        if (seen.residual <= goal) {
            return REACHED_GOAL;
        }
        if (seen.residual < lowest) {
            lowest = seen.residual;
            lowest_at = done;
            krylov_keep_best(krylov);
        }
        bool has_stalled =
            !(seen.residual < ceiling) || done - lowest_at > MAX(patience, lowest_at);
        if (solve->must_stop || seen.lacks_curvature || has_stalled) {
            krylov_return_to_best(krylov);
            return solve->must_stop ? INTERRUPTED : has_stalled ? STALLED : LACKS_CURVATURE;
        }
    }
}

// Keeps the guess if its residual is the lowest so far.
static void judge_guess(Solve *solve, double residual_norm)
{
    double relative = residual_norm / solve->b_norm;
    if (device_works(solve) && relative < solve->report.relative_residual) {
        solve->report.relative_residual = relative;
        solve->refinement->keep_as_best(solve);
    }
}

static bool has_broken_device(const Solve *solve)
{
    return solve->must_stop && (solve->report.status == ANYCL_SOLVER_DEVICE_ERROR ||
                                solve->report.status == ANYCL_SOLVER_OUT_OF_MEMORY);
}

static Ending refine_once(Solve *solve)
{
    const Refinement *refinement = solve->refinement;
    double norm = refinement->hand_over_residual(solve);
    if (!device_works(solve)) {
        return INTERRUPTED;
    }
    Ending ending = norm > 0 ? iterate(solve, norm) : REACHED_GOAL;
    if (ending == LACKS_CURVATURE && refinement->confirms_indefinite(solve)) {
        stop(solve, ANYCL_SOLVER_NOT_POSITIVE_DEFINITE,
             "the matrix is not positive definite: the iteration found an x with x'Ax <= 0");
    }
    if (!has_broken_device(solve)) {
        double factor = norm * solve->solver->system.scale;
        double residual_norm = norm > 0 ? refinement->add_correction(solve, factor)
                                        : refinement->return_to_best(solve);
        judge_guess(solve, residual_norm);
        if (!has_converged(solve) && (ending == STALLED || !isfinite(residual_norm))) {
            refinement->return_to_best(solve);
        }
    }
    return ending;
}

static void run_attempt(Solve *solve)
{
    anycl_solver *solver = solve->solver;
    size_t allowed = solver->plan.attempts[solver->attempt].most_iterations;
    bool is_limited = allowed != SIZE_MAX && !solve->keeps_attempt;
    solve->attempt_end = is_limited ? solve->report.iterations + allowed : SIZE_MAX;
    int most_idle =
        solver->system.device.is_double ? IDLE_REFINEMENTS_IN_DOUBLE : IDLE_REFINEMENTS_IN_FLOAT;
    int idle = 0;
    int stalls = 0;
    double last_gain = solve->report.relative_residual;
    while (!has_converged(solve) && !solve->must_stop) {
        Ending ending = refine_once(solve);
        if (solve->must_stop || solve->report.relative_residual < last_gain / 2) {
            last_gain = solve->report.relative_residual;
            idle = stalls = 0;
        } else if (ending == STALLED && ++stalls == 2) {
            stop(solve, ANYCL_SOLVER_BREAKDOWN,
                 "the iteration broke down: the matrix is singular, or too far from definite for "
                 "this preconditioner");
        } else if (++idle == most_idle) {
            stop(solve, ANYCL_SOLVER_STAGNATED,
                 "stagnated: rounding errors keep the residual from falling");
        }
    }
}

bool set_up_attempt(anycl_solver *solver, size_t first, anycl_solver_report *report)
{
    for (size_t i = first; i < solver->plan.count; i++) {
        const Attempt *attempt = &solver->plan.attempts[i];
        anycl_method method = solver->krylov.method;
        krylov_choose(&solver->krylov, attempt->method);
        if (system_is_sound(&solver->system, report) &&
            preconditioner_choose(&solver->preconditioner, &solver->system, attempt->preconditioner,
                                  report)) {
            solver->attempt = i;
            return true;
        }
        solver->krylov.method = method;
        if (report->status != ANYCL_SOLVER_OUT_OF_MEMORY) {
            break;
        }
    }
    return false;
}

// The attempt to turn to after the present one has failed, or the plan's count.
static size_t next_attempt(Solve *solve)
{
    const Plan *plan = &solve->solver->plan;
    anycl_solver_status status = solve->report.status;
    bool is_final =
        has_converged(solve) || has_broken_device(solve) || solve->keeps_attempt ||
        status == ANYCL_SOLVER_CANCELLED ||
        solve->report.iterations == solve->options->max_iterations ||
        (status == ANYCL_SOLVER_STAGNATED && solve->refinement->is_at_rounding_level(solve));
    size_t next = is_final ? plan->count : solve->solver->attempt + 1;
    while (next < plan->count && (plan->attempts[next].only_if_set_up_failed ||
                                  (status == ANYCL_SOLVER_NOT_POSITIVE_DEFINITE &&
                                   plan->attempts[next].method == ANYCL_CG))) {
        next++;
    }
    return next;
}

static void run_plan(Solve *solve)
{
    anycl_solver *solver = solve->solver;
    for (;;) {
        judge_guess(solve, solve->refinement->return_to_best(solve));
        run_attempt(solve);
        size_t next = next_attempt(solve);
        if (next == solver->plan.count || !set_up_attempt(solver, next, &solve->report)) {
            return;
        }
        solve->must_stop = false;
    }
}

static bool is_known_singular(const anycl_solver *solver)
{
    const Preconditioner *preconditioner = &solver->preconditioner;
    return !ranks_are_several(&solver->system.ranks) &&
           (preconditioner->inverse.is_singular || preconditioner->multigrid.is_singular);
}

void run_solve(Solve *solve)
{
    anycl_solver *solver = solve->solver;
    anycl_solver_report *report = &solve->report;
    solve->refinement =
        system_has_host_form(&solver->system) ? &refinement_on_host : &refinement_on_device;
    report->relative_residual = INFINITY;
    solve->refinement->begin(solve);
    if (!device_works(solve)) {
        return;
    }
    if (!isfinite(solve->b_norm) || !isfinite(solve->x_norm)) {
        report_stop(report, ANYCL_SOLVER_BAD_INPUT, "%s is not finite",
                    isfinite(solve->b_norm) ? "the first guess" : "the right-hand side");
        return;
    }
    if (solve->b_norm > 0) {
        run_plan(solve);
    } else {
        report->relative_residual = 0;
    }
    if (has_converged(solve)) {
        report_stop(report, ANYCL_SOLVER_CONVERGED, "converged");
    } else if (is_known_singular(solver) && (report->status == ANYCL_SOLVER_STAGNATED ||
                                             report->status == ANYCL_SOLVER_BREAKDOWN)) {
        report_stop(report, ANYCL_SOLVER_SINGULAR,
                    "the matrix is singular to double precision, and no x was found that gives b");
    }
    solve->refinement->end(solve);
    device_works(solve);
    const Attempt *attempt = &solver->plan.attempts[solver->attempt];
    report->method = attempt->method;
    report->preconditioner = attempt->preconditioner;
    report->choice = attempt->reason;
}
