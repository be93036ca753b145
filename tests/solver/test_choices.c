// What the solver decides and reports, which is the same on every device.
#include <math.h>
#include <string.h>

#include "systems.h"

static const anycl_solver_options automatic;
static const anycl_solver_options only_cg = {.method = ANYCL_CG};
static const anycl_solver_options multigrid = {.preconditioner = ANYCL_MULTIGRID};

static void every_pair_reaches_the_tolerance(void **state)
{
    (void)state;
    make_system((Problem){.contrast = 1e3, .has_far_links = true});
    for (int variant = 0; variant < 4; variant++) {
        size_t before = SIZE_MAX;
        for (anycl_preconditioner kind = ANYCL_JACOBI; kind <= ANYCL_INVERSE; kind++) {
            anycl_solver_options options = {.method = ANYCL_CG + variant % 2,
                                            .preconditioner = kind,
                                            .iterate_in_float = variant / 2};
            anycl_solver_report report = assert_solves(options);
            assert_int_equal(report.method, options.method);
            assert_int_equal(report.preconditioner, kind);
            assert_true(report.iterations < before);
            before = report.iterations;
        }
    }
}

static void fix_row(int row, double diagonal)
{
    for (cl_int k = row_starts[row]; k < row_starts[row + 1]; k++) {
        values[k] = k == row_starts[row + 1] - 1 ? diagonal : 0;
    }
    b[row] = 7 * diagonal;
}

static void nearly_definite_matrices_get_conjugate_gradients(void **state)
{
    (void)state;
    make_system((Problem){.scale = -1e5}); // negated, with a replaced row that is not
    fix_row(40, 1);
    anycl_solver_report report = assert_solves(multigrid);
    assert_int_equal(report.method, ANYCL_CG);
    assert_in_range(report.iterations, 2, 14);
    assert_true(x[40] == 7);

    make_system((Problem){.contrast = 10});
    for (cl_int k = 0; k < row_starts[ROWS]; k += 3) {
        values[k] = (float)values[k];
    }
    assert_int_equal(assert_solves(automatic).method, ANYCL_CG);
}

static void other_matrices_get_bicgstab(void **state)
{
    (void)state;
    make_system((Problem){.shift = -0.5}); // indefinite, which only the iteration can tell
    anycl_solver_report report = assert_solves(automatic);
    assert_int_equal(report.method, ANYCL_BICGSTAB);
    assert_int_equal(solve(only_cg, (anycl_solve_options){0}).status,
                     ANYCL_SOLVER_NOT_POSITIVE_DEFINITE);

    make_system((Problem){.shift = -4, .convection = 0.5, .has_far_links = true});
    values[row_starts[1] - 1] = -values[row_starts[1] - 2];
    report = assert_solves(automatic);
    assert_int_equal(report.preconditioner, ANYCL_INVERSE);
    assert_non_null(strstr(report.choice, "zeros on its diagonal"));

    make_system((Problem){0});
    for (int row = 0; row < ROWS; row++) { // each equation in its own units, and sign
        for (cl_int k = row_starts[row]; k < row_starts[row + 1]; k++) {
            values[k] *= pow(-10, row * row % 5);
        }
    }
    report = assert_solves(automatic);
    assert_int_equal(report.preconditioner, ANYCL_MULTIGRID);
    assert_in_range(report.iterations, 2, 14);
}

// No row is held, so constants are in the null space.
static void make_floating_system(void)
{
    make_system((Problem){0});
    for (int row = 0; row < ROWS; row++) {
        values[row_starts[row + 1] - 2] = row_starts[row + 1] - row_starts[row] - 2;
        b[row] = row == 0 ? 1 : row == ROWS - 1 ? -1 : 0;
    }
}

static void singular_matrices_are_solved_or_named(void **state)
{
    (void)state;
    make_floating_system();
    anycl_solver_report report =
        solve(multigrid, (anycl_solve_options){.estimate_condition = true});
    assert_true(residual() <= 1e-8);
    assert_true(report.condition > 1e13);
    b[5] = 1;
    assert_int_equal(solve(automatic, (anycl_solve_options){0}).status, ANYCL_SOLVER_SINGULAR);
}

static void the_error_bound_exposes_a_useless_answer(void **state)
{
    (void)state;
    make_floating_system();
    for (int row = 0; row < ROWS; row++) { // the eigenvalues run from 1e-9 to nearly 8
        values[row_starts[row + 1] - 1] = 1e-9;
        b[row] += 1e-9 * 100; // adds 100 to every unknown
    }
    anycl_solver_report report =
        solve(automatic, (anycl_solve_options){.tolerance = 1e-4, .estimate_condition = true});
    assert_int_equal(report.status, ANYCL_SOLVER_CONVERGED);
    assert_true(fabs(x[ROWS / 2]) < 50);
    assert_true(report.condition > 4e9 && report.condition < 9e9);
    assert_true(report.error_bound > 1);
}

static cl_int copy_as_preconditioner(void *calls, cl_command_queue on, cl_mem r, cl_mem z)
{
    return ++*(int *)calls < 500
               ? clEnqueueCopyBuffer(on, r, z, 0, 0, ROWS * sizeof(cl_float), 0, NULL, NULL)
               : CL_OUT_OF_RESOURCES;
}

static void the_callers_preconditioner_is_used(void **state)
{
    (void)state;
    make_system((Problem){0});
    int calls = 0;
    const anycl_solver_options options = {
        .iterate_in_float = true, .precondition = copy_as_preconditioner, .user_data = &calls};
    anycl_solver_report report = assert_solves(options);
    assert_int_equal(report.preconditioner, ANYCL_CALLERS);
    assert_true((size_t)calls > report.iterations);
    calls = 490;
    report = solve(options, (anycl_solve_options){0});
    assert_int_equal(report.status, ANYCL_SOLVER_DEVICE_ERROR);
    assert_string_equal(report.message, "the preconditioner failed with CL_OUT_OF_RESOURCES (-5)");
}

static cl_int overflow_once(void *calls, cl_command_queue on, cl_mem r, cl_mem z)
{
    static const cl_float infinity = INFINITY;
    cl_int status = copy_as_preconditioner(calls, on, r, z);
    if (*(int *)calls == 3) {
        status = clEnqueueWriteBuffer(on, z, CL_TRUE, 0, sizeof infinity, &infinity, 0, NULL, NULL);
    }
    return status;
}

// The NaNs that follow also reach the vectors' padding.
static void a_restart_recovers_from_an_overflow(void **state)
{
    (void)state;
    make_system((Problem){0});
    for (anycl_method method = ANYCL_CG; method <= ANYCL_BICGSTAB; method++) {
        int calls = 0;
        assert_solves((anycl_solver_options){.method = method,
                                             .iterate_in_float = true,
                                             .precondition = overflow_once,
                                             .user_data = &calls});
    }
}

static void one_solver_serves_many_right_hand_sides(void **state)
{
    (void)state;
    make_system((Problem){.contrast = 10});
    anycl_solver *solver =
        anycl_solver_for_matrix(&matrix, &(anycl_solver_options){.queue = queue}, NULL);
    const anycl_solve_options warm = {.warm_start = true};
    size_t cold_iterations = anycl_solve(solver, b, x, NULL).iterations;
    assert_int_equal(anycl_solve(solver, b, x, &warm).iterations, 0);
    b[5] += 1e-5;
    assert_true(anycl_solve(solver, b, x, &warm).iterations < cold_iterations);
    assert_true(residual() <= 1e-8);
    memset(b, 0, sizeof b);
    assert_int_equal(anycl_solve(solver, b, x, &warm).status, ANYCL_SOLVER_CONVERGED);
    assert_memory_equal(x, b, sizeof x);
    b[0] = NAN;
    assert_int_equal(anycl_solve(solver, b, x, NULL).status, ANYCL_SOLVER_BAD_INPUT);
    anycl_solver_destroy(solver);
}

static bool cancel_after_ten(void *user_data, size_t iterations, double relative_residual)
{
    *(double *)user_data = relative_residual;
    return iterations < 10;
}

static void each_way_of_stopping_is_named(void **state)
{
    (void)state;
    make_system((Problem){.contrast = 10, .has_far_links = true});
    double estimate = 0;
    anycl_solver_report report = solve(
        automatic, (anycl_solve_options){.progress = cancel_after_ten, .user_data = &estimate});
    assert_int_equal(report.status, ANYCL_SOLVER_CANCELLED);
    assert_true(fabs(estimate / residual() - 1) < 1e-3);

    report = solve(automatic, (anycl_solve_options){.max_iterations = 7});
    assert_int_equal(report.status, ANYCL_SOLVER_ITERATION_LIMIT);
    assert_int_equal(report.iterations, 7);

    report = solve(automatic, (anycl_solve_options){.tolerance = 1e-20});
    assert_int_equal(report.status, ANYCL_SOLVER_STAGNATED);
    assert_int_equal(report.preconditioner, ANYCL_JACOBI); // nothing else would do better
    assert_true(residual() < 1e-13);
}

static void assert_refused(const char *cause)
{
    assert_non_null(strstr(solve(only_cg, (anycl_solve_options){0}).message, cause));
    make_system((Problem){0});
}

static void bad_matrices_are_refused(void **state)
{
    (void)state;
    make_system((Problem){0});
    values[row_starts[8] - 1] = -9;
    assert_refused("diagonal has -5 in row 7");
    values[row_starts[40]] *= 1.001;
    assert_refused("not symmetric");
    columns[3] = ROWS;
    assert_refused("out of range");
    values[3] = INFINITY;
    assert_refused("not finite");
    fix_row(9, 0);
    assert_refused("singular: row 9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_reaches_the_tolerance),
        cmocka_unit_test(nearly_definite_matrices_get_conjugate_gradients),
        cmocka_unit_test(other_matrices_get_bicgstab),
        cmocka_unit_test(singular_matrices_are_solved_or_named),
        cmocka_unit_test(the_error_bound_exposes_a_useless_answer),
        cmocka_unit_test(the_callers_preconditioner_is_used),
        cmocka_unit_test(a_restart_recovers_from_an_overflow),
        cmocka_unit_test(one_solver_serves_many_right_hand_sides),
        cmocka_unit_test(each_way_of_stopping_is_named),
        cmocka_unit_test(bad_matrices_are_refused),
    };
    return cmocka_run_group_tests(tests, open_queue, close_queue);
}
