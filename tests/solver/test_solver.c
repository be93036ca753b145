// The solver library on generated systems, each judged by a residual computed here.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include <anycl/solver.h>

enum {
    SIDE = 19,
    ROWS = SIDE * SIDE,
    MOST_ENTRIES = 8 * ROWS
};

static cl_int row_starts[ROWS + 1];
static cl_int columns[MOST_ENTRIES];
static double values[MOST_ENTRIES];
static const anycl_csr matrix = {ROWS, row_starts, columns, values};
static double b[ROWS];
static double x[ROWS];

static cl_context context;
static cl_command_queue queue;
static anycl_solver_options on_queue;

static double weight_between(int i, int j, double contrast)
{
    return pow(contrast, (i * j + i + j) % 7 / 6.0);
}

// Diffusion on a grid, with one far link for each row so that some entries lie on no diagonal. The
// diagonal entry comes last, and in two parts.
static void make_system(double contrast, double scale, double shift)
{
    cl_int count = 0;
    for (int row = 0; row < ROWS; row++) {
        const int neighbours[] = {row + SIDE, row - 1, ROWS - 1 - row, row + 1, row - SIDE};
        double sum = 0;
        for (size_t k = 0; k < sizeof neighbours / sizeof *neighbours; k++) {
            int column = neighbours[k];
            double weight = weight_between(row, column < 0 ? 0 : column, contrast);
            sum += column == row ? 0 : weight;
            if (column >= 0 && column < ROWS && column != row) {
                columns[count] = column;
                values[count++] = -weight * scale;
            }
        }
        for (int part = 0; part < 2; part++) {
            columns[count] = row;
            values[count++] = scale * (part ? shift : sum);
        }
        row_starts[row + 1] = count;
        b[row] = scale * sin(row);
    }
}

static double residual(void)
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

static anycl_solver_report solve(anycl_solver_options options, anycl_solve_options solve_options)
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

static void every_method_reaches_the_tolerance(void **state)
{
    (void)state;
    make_system(1e3, 1e60, 0); // far outside the range of floats
    size_t iterations[4];
    for (int method = 0; method < 4; method++) {
        anycl_solver_options options = {.preconditioner = method % 2,
                                        .iterate_in_float = method / 2};
        anycl_solver_report report = solve(options, (anycl_solve_options){.tolerance = 1e-11});
        assert_int_equal(report.status, ANYCL_SOLVER_CONVERGED);
        assert_true(residual() <= 1.01e-11);
        assert_true(fabs(report.relative_residual - residual()) < 1e-13);
        iterations[method] = report.iterations;
    }
    assert_true(2 * iterations[ANYCL_CHEBYSHEV] < iterations[ANYCL_JACOBI]);
}

static void one_solver_serves_many_right_hand_sides(void **state)
{
    (void)state;
    make_system(10, 1, 0);
    anycl_solver *solver = anycl_solver_for_matrix(&matrix, &on_queue, NULL);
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
    const anycl_solver_options plain = {0};
    make_system(10, 1, 0);
    double estimate = 0;
    anycl_solver_report report =
        solve(plain, (anycl_solve_options){.progress = cancel_after_ten, .user_data = &estimate});
    assert_int_equal(report.status, ANYCL_SOLVER_CANCELLED);
    assert_true(fabs(estimate / residual() - 1) < 1e-3);

    report = solve(plain, (anycl_solve_options){.max_iterations = 7});
    assert_int_equal(report.status, ANYCL_SOLVER_ITERATION_LIMIT);
    assert_int_equal(report.iterations, 7);

    report = solve(plain, (anycl_solve_options){.tolerance = 1e-20});
    assert_int_equal(report.status, ANYCL_SOLVER_STAGNATED);
    assert_true(residual() < 1e-13);

    make_system(1, 1, -0.5);
    assert_int_equal(solve(plain, (anycl_solve_options){0}).status,
                     ANYCL_SOLVER_NOT_POSITIVE_DEFINITE);
}

static void assert_refused(const char *cause)
{
    anycl_solver_report report;
    assert_null(anycl_solver_for_matrix(&matrix, &on_queue, &report));
    assert_non_null(strstr(report.message, cause));
    make_system(1, 1, 0);
}

static void bad_matrices_are_refused(void **state)
{
    (void)state;
    make_system(1, 1, -9);
    assert_refused("not positive definite");
    values[row_starts[40]] *= 1.001;
    assert_refused("not symmetric: row 40");
    columns[3] = ROWS;
    assert_refused("out of range");
    values[3] = INFINITY;
    assert_refused("not finite");
}

static const char chain_source[] =
    "kernel void apply(global const float *x, global float *y) {"
    "    int i = get_global_id(0), last = get_global_size(0) - 1;"
    "    y[i] = 2.5f * x[i] - (i > 0 ? x[i - 1] : 0) - (i < last ? x[i + 1] : 0); }";

static cl_int enqueue_chain(void *kernel, cl_command_queue on, cl_mem from, cl_mem to)
{
    const size_t size = ROWS;
    clSetKernelArg(kernel, 0, sizeof from, &from);
    clSetKernelArg(kernel, 1, sizeof to, &to);
    return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &size, NULL, 0, NULL, NULL);
}

static void apply_chain(void *kernel, const double *from, double *to)
{
    (void)kernel;
    for (int i = 0; i < ROWS; i++) {
        to[i] = 2.5 * from[i] - (i > 0 ? from[i - 1] : 0) - (i < ROWS - 1 ? from[i + 1] : 0);
    }
}

static void an_operator_works_on_the_callers_buffers(void **state)
{
    (void)state;
    const char *source = chain_source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    assert_int_equal(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "apply", NULL);
    float vector[ROWS];
    for (int i = 0; i < ROWS; i++) { // so that x is all ones
        vector[i] = i == 0 || i == ROWS - 1 ? 1.5F : 0.5F;
    }
    cl_mem b_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof vector, vector, NULL);
    for (int has_host_form = 0; has_host_form < 2; has_host_form++) {
        cl_mem x_buffer = clCreateBuffer(context, 0, sizeof vector, NULL, NULL);
        const anycl_operator op = {ROWS,   false, enqueue_chain, has_host_form ? apply_chain : NULL,
                                   kernel, NULL};
        anycl_solver *solver = anycl_solver_for_operator(&op, &on_queue, NULL);
        const anycl_solve_options options = {.tolerance = has_host_form ? 1e-12 : 1e-5};
        assert_int_equal(anycl_solve_buffers(solver, b_buffer, x_buffer, &options).status,
                         ANYCL_SOLVER_CONVERGED);
        clEnqueueReadBuffer(queue, x_buffer, CL_TRUE, 0, sizeof vector, vector, 0, NULL, NULL);
        for (int i = 0; i < ROWS; i++) {
            assert_true(fabsf(vector[i] - 1) <= (has_host_form ? 0 : 1e-3F));
        }
        anycl_solver_destroy(solver);
        clReleaseMemObject(x_buffer);
    }
    clReleaseMemObject(b_buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

static int open_queue(void **state)
{
    (void)state;
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    on_queue.queue = queue;
    return queue == NULL;
}

static int close_queue(void **state)
{
    (void)state;
    return clReleaseCommandQueue(queue) || clReleaseContext(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_reaches_the_tolerance),
        cmocka_unit_test(one_solver_serves_many_right_hand_sides),
        cmocka_unit_test(each_way_of_stopping_is_named),
        cmocka_unit_test(bad_matrices_are_refused),
        cmocka_unit_test(an_operator_works_on_the_callers_buffers),
    };
    return cmocka_run_group_tests(tests, open_queue, close_queue);
}
