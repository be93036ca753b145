#include "solver/plan.h"

#include "solver/multigrid.h"
#include "solver/report.h"

enum {
    // Setting multigrid up and running it costs a few hundred of Jacobi's iterations. On a mesh
    // with fewer rows than this, Jacobi seldom needs more.
    FEWEST_MULTIGRID_ROWS = 5000,
    JACOBI_TRIAL_ITERATIONS = 1500,
    MULTIGRID_TRIAL_ITERATIONS = 300, // where the dense inverse could take over
};

static Attempt *add_attempt(Plan *plan, anycl_method method, anycl_preconditioner preconditioner,
                            const char *reason)
{
    Attempt *attempt = &plan->attempts[plan->count++];
    *attempt = (Attempt){method, preconditioner, reason, SIZE_MAX, false};
    return attempt;
}

static bool can_invert(const System *system)
{
    return system->rows <= MOST_INVERSE_ROWS && !ranks_are_several(&system->ranks);
}

static bool jacobi_comes_first(const System *system)
{
    return system->survey.is_dominant || system->rows_of_all_ranks < FEWEST_MULTIGRID_ROWS;
}

static void plan_cg(Plan *plan, const System *system)
{
    const char *reason = "the matrix is symmetric and large";
    if (jacobi_comes_first(system)) {
        add_attempt(plan, ANYCL_CG, ANYCL_JACOBI,
                    system->survey.is_dominant ? "the matrix is symmetric and diagonally dominant"
                                               : "the matrix is symmetric and small")
            ->most_iterations = JACOBI_TRIAL_ITERATIONS;
        reason = "the matrix is symmetric, and Jacobi was too slow";
    }
    add_attempt(plan, ANYCL_CG, ANYCL_MULTIGRID, reason);
    add_attempt(plan, ANYCL_CG, ANYCL_JACOBI, "the matrix is symmetric, and multigrid does not fit")
        ->only_if_set_up_failed = true;
}

// `reason` says why conjugate gradients are not used.
static void plan_bicgstab(Plan *plan, const System *system, const char *reason)
{
    const Survey *survey = &system->survey;
    bool is_tiny = system->rows <= MULTIGRID_COARSEST_ROWS;
    if (survey->has_full_diagonal && !(is_tiny && can_invert(system))) {
        if (plan->count == 0 && survey->is_dominant) {
            add_attempt(plan, ANYCL_BICGSTAB, ANYCL_JACOBI, reason)->most_iterations =
                JACOBI_TRIAL_ITERATIONS;
            reason = "Jacobi was too slow";
        }
        add_attempt(plan, ANYCL_BICGSTAB, ANYCL_MULTIGRID, reason)->most_iterations =
            can_invert(system) ? MULTIGRID_TRIAL_ITERATIONS : SIZE_MAX;
        reason = "multigrid failed on this matrix";
    }
    add_attempt(plan, ANYCL_BICGSTAB, can_invert(system) ? ANYCL_INVERSE : ANYCL_JACOBI, reason);
}

static const char *why_not_cg(const Survey *survey)
{
    if (!survey->has_full_diagonal) {
        return "the matrix has zeros on its diagonal";
    }
    if (survey->symmetry == UNSYMMETRIC) {
        return "the matrix is not symmetric";
    }
    return survey->has_one_sign ? NULL : "the matrix has both signs on its diagonal";
}

static bool refuse_cg(const Survey *survey, anycl_solver_report *report)
{
    if (!survey->has_one_sign) {
        size_t row = survey->odd_sign_row;
        return row == SIZE_MAX
                   ? report_stop(report, ANYCL_SOLVER_NOT_POSITIVE_DEFINITE,
                                 "the matrix is not positive definite, as conjugate gradients need")
                   : report_stop(
                         report, ANYCL_SOLVER_NOT_POSITIVE_DEFINITE,
                         "the matrix is not positive definite, as conjugate gradients need: "
                         "its diagonal has %g in row %zu, counted from 0",
                         survey->diagonal[row], row);
    }
    size_t row = survey->unsymmetric_row;
    return row == SIZE_MAX
               ? report_stop(report, ANYCL_SOLVER_BAD_INPUT,
                             "the matrix is not symmetric, as conjugate gradients need")
               : report_stop(report, ANYCL_SOLVER_BAD_INPUT,
                             "the matrix is not symmetric, as conjugate gradients need: row %zu "
                             "differs from column %zu, counted from 0",
                             row, row);
}

static bool check_choice(const System *system, const anycl_solver_options *options,
                         anycl_preconditioner kind, anycl_solver_report *report)
{
    const char *problem = NULL;
    if ((unsigned)options->method > ANYCL_BICGSTAB || (unsigned)kind > ANYCL_CALLERS) {
        problem = "there is no such method or preconditioner";
    } else if ((kind == ANYCL_CALLERS) != (options->precondition != NULL)) {
        problem = "`precondition` goes with ANYCL_CALLERS, and with no other preconditioner";
    } else if (system->op.enqueue && (kind == ANYCL_MULTIGRID || kind == ANYCL_INVERSE)) {
        problem = "this preconditioner needs a matrix, not an operator";
    } else if (kind == ANYCL_INVERSE && !can_invert(system)) {
        problem = "the dense inverse serves at most 1,500 rows, on one rank";
    }
    return !problem || report_stop(report, ANYCL_SOLVER_BAD_INPUT, "%s", problem);
}

bool make_plan(Plan *plan, const System *system, const anycl_solver_options *options,
               anycl_solver_report *report)
{
    anycl_method method = options->method;
    anycl_preconditioner kind = options->preconditioner;
    kind = kind == ANYCL_AUTOMATIC_PRECONDITIONER && options->precondition ? ANYCL_CALLERS : kind;
    if (!check_choice(system, options, kind, report)) {
        return false;
    }
    if (system->op.enqueue) {
        add_attempt(plan, method ? method : ANYCL_CG, kind ? kind : ANYCL_JACOBI,
                    method ? "as asked" : "an operator is taken to be positive definite");
        return true;
    }
    const char *against_cg = method == ANYCL_BICGSTAB ? "as asked" : why_not_cg(&system->survey);
    if (against_cg && method == ANYCL_CG) {
        return refuse_cg(&system->survey, report);
    }
    if (!against_cg && kind) {
        add_attempt(plan, ANYCL_CG, kind, method ? "as asked" : "the matrix is symmetric");
    } else if (!against_cg) {
        plan_cg(plan, system);
    }
    against_cg = against_cg ? against_cg : "conjugate gradients failed on this matrix";
    if (method != ANYCL_CG && kind) {
        add_attempt(plan, ANYCL_BICGSTAB, kind, against_cg);
    } else if (method != ANYCL_CG) {
        plan_bicgstab(plan, system, against_cg);
    }
    return true;
}
