// Between them these solves run every kernel and every form of slice, so they run on each device.
#include <math.h>

#include "systems.h"

static void multigrid_needs_few_iterations(void **state)
{
    (void)state;
    make_system((Problem){.scale = 1e60}); // far outside the range of floats
    anycl_solver_report report =
        assert_solves((anycl_solver_options){.preconditioner = ANYCL_MULTIGRID});
    assert_int_equal(report.method, ANYCL_CG);
    assert_in_range(report.iterations, 2, 14);
}

static void bicgstab_solves_convection(void **state)
{
    (void)state;
    make_system((Problem){.convection = 4, .has_far_links = true});
    anycl_solver_report report = assert_solves((anycl_solver_options){0});
    assert_int_equal(report.method, ANYCL_BICGSTAB);
    assert_int_equal(report.preconditioner, ANYCL_MULTIGRID);
    assert_in_range(report.iterations, 2, 30);
}

// The first row is tied to all the others, so its slice is ragged.
static void chebyshev_solves_an_arrow(void **state)
{
    (void)state;
    cl_int count = 0;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < ROWS; column++) {
            if (row == 0 || column == 0 || row == column) {
                columns[count] = column;
                values[count++] = row != column ? -1 : row == 0 ? ROWS : 1.5 + row % 5;
            }
        }
        row_starts[row + 1] = count;
        b[row] = cos(row);
    }
    assert_solves((anycl_solver_options){.preconditioner = ANYCL_CHEBYSHEV});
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

static cl_mem make_buffer(cl_mem_flags flags, float inner, float ends)
{
    float vector[ROWS];
    for (int i = 0; i < ROWS; i++) {
        vector[i] = i == 0 || i == ROWS - 1 ? ends : inner;
    }
    return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, sizeof vector, vector, NULL);
}

// Without a host form, the host may not even touch the buffers. The squares of b overflow a float.
static void solve_chain(cl_kernel kernel, bool has_host_form)
{
    const float size = 0x1p70F;
    cl_mem_flags flags = has_host_form ? 0 : CL_MEM_HOST_NO_ACCESS;
    cl_mem b_buffer = make_buffer(flags, 0.5F * size, 1.5F * size); // so that x is all `size`
    cl_mem x_buffer = make_buffer(flags, 0, 0);
    cl_mem diagonal = make_buffer(flags, 2.5F, 2.5F);
    const anycl_operator op = {ROWS,   false, enqueue_chain, has_host_form ? apply_chain : NULL,
                               kernel, NULL};
    anycl_solver *solver =
        anycl_solver_for_operator(&op, &(anycl_solver_options){.queue = queue}, NULL);
    assert_true(anycl_solver_update_operator_buffer(solver, diagonal, NULL));
    anycl_solve_options options = {.tolerance = has_host_form ? 1e-12 : 1e-5};
    assert_string_equal(anycl_solve_buffers(solver, b_buffer, x_buffer, &options).message,
                        "converged");
    options.warm_start = true;
    assert_int_equal(anycl_solve_buffers(solver, b_buffer, x_buffer, &options).iterations, 0);
    anycl_solver_destroy(solver);

    float vector[ROWS];
    cl_mem readable = make_buffer(0, 0, 0);
    clEnqueueCopyBuffer(queue, x_buffer, readable, 0, 0, sizeof vector, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, readable, CL_TRUE, 0, sizeof vector, vector, 0, NULL, NULL);
    for (int i = 0; i < ROWS; i++) {
        assert_true(fabsf(vector[i] / size - 1) <= (has_host_form ? 0 : 1e-3F));
    }
    clReleaseMemObject(readable);
    clReleaseMemObject(diagonal);
    clReleaseMemObject(x_buffer);
    clReleaseMemObject(b_buffer);
}

static void an_operator_works_on_the_callers_buffers(void **state)
{
    (void)state;
    const char *source = chain_source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    assert_int_equal(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "apply", NULL);
    solve_chain(kernel, false);
    solve_chain(kernel, true);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(multigrid_needs_few_iterations),
        cmocka_unit_test(bicgstab_solves_convection),
        cmocka_unit_test(chebyshev_solves_an_arrow),
        cmocka_unit_test(an_operator_works_on_the_callers_buffers),
    };
    return cmocka_run_group_tests(tests, open_queue, close_queue);
}
