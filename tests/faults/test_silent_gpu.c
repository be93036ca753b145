// A GL device on a driver that drops work and reports no error, as vc4, v3d and Panfrost do.
#include "../api/fixture.h"

#include <anycl/embed.h>
#include <string.h>

#include "mock_gl.h"
#include "typical.h"

enum {
    MANY_ITEMS = 1 << 14,
};

static atomic_int skip_warnings;

static void CL_CALLBACK count_skips(cl_log_level_anycl level, const char *message, void *unused)
{
    (void)level;
    (void)unused;
    skip_warnings += strstr(message, "runs on the CPU") && strstr(message, "does not run it");
}

static void all_is_well_while_nothing_is_dropped(void **state)
{
    const Fixture *fixture = *state;
    assert_ok(run_typical_program(fixture->context, 0));
    assert_int_equal(skip_warnings, 0);
}

// The kernel updates in place, so a trial run that touched the buffer would show.
static void a_shader_that_is_skipped_moves_to_the_cpu(void **state)
{
    const Fixture *fixture = *state;
    cl_kernel kernel = make_affine_kernel(fixture->context);
    cl_mem buffer = make_counting_buffer(fixture->context);
    assert_affine(fixture->queue, buffer, 1, 0);
    mock_gl.skips_next_program = true;
    enqueue_affine(fixture->queue, kernel, buffer, 2, 1, NULL, NULL);
    enqueue_affine(fixture->queue, kernel, buffer, 2, 1, NULL, NULL);
    assert_affine(fixture->queue, buffer, 4, 3);
    assert_int_equal(skip_warnings, 1);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

static void a_launch_that_was_cut_gives_no_results(void **state)
{
    const Fixture *fixture = *state;
    static int items[MANY_ITEMS];
    cl_kernel kernel = make_affine_kernel(fixture->context);
    for (int reads_first = 0; reads_first < 2; reads_first++) {
        cl_mem buffer =
            clCreateBuffer(fixture->context, CL_MEM_COPY_HOST_PTR, sizeof items, items, NULL);
        enqueue_affine(fixture->queue, kernel, buffer, 2, 1, NULL, NULL);
        assert_ok(clFinish(fixture->queue));

        mock_gl.cuts_next_job = true;
        cl_event event = NULL;
        enqueue_affine(fixture->queue, kernel, buffer, 2, 1, NULL, &event);
        cl_int status = reads_first ? clEnqueueReadBuffer(fixture->queue, buffer, CL_TRUE, 0,
                                                          sizeof items, items, 0, NULL, NULL)
                                    : clFinish(fixture->queue);
        assert_int_equal(status, CL_OUT_OF_RESOURCES);
        assert_int_equal(event_status(event), CL_OUT_OF_RESOURCES);
        clFinish(fixture->queue);
        clReleaseEvent(event);
        clReleaseMemObject(buffer);
    }
    clReleaseKernel(kernel);
    assert_ok(run_typical_program(fixture->context, 0));
}

int main(void)
{
    mock_gl.refuses_to_tell_of_resets = true;
    clSetLogCallbackANYCL(CL_LOG_WARN_ANYCL, count_skips, NULL);
    if (!has_device()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(all_is_well_while_nothing_is_dropped),
        FIXTURE_TEST(a_shader_that_is_skipped_moves_to_the_cpu),
        FIXTURE_TEST(a_launch_that_was_cut_gives_no_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
