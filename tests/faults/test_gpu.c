// A GL device on a GPU that is slow, runs out of memory, or is reset.
#include "../api/fixture.h"

#include <stdlib.h>

#include "mock_gl.h"
#include "typical.h"

enum {
    WIDTH = 328,
    HEIGHT = 203,
    MILLISECOND = 1000000,
};

static void launch_slowly(Fixture *fixture, cl_kernel kernel, cl_mem buffer, uint64_t cell_time)
{
    mock_gl.nanoseconds_a_cell = cell_time;
    mock_gl.longest_job = mock_gl.job_count = 0;
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 2, NULL, (size_t[]){WIDTH, HEIGHT},
                                     (size_t[]){8, 1}, 0, NULL, NULL));
    assert_ok(clFinish(fixture->queue));
    mock_gl.nanoseconds_a_cell = 0;
}

// The kernel adds, so an item that ran twice would show.
static void a_long_launch_is_sliced_and_right(void **state)
{
    Fixture *fixture = *state;
    cl_kernel kernel =
        make_kernel(fixture->context, "kernel void k(global int *v, global const int *rounds) {"
                                      "  int i = get_global_id(1) * get_global_size(0) +"
                                      "          get_group_id(0) * 8 + get_local_id(0);"
                                      "  int s = 0;"
                                      "  for (int k = 0; k < rounds[2]; k++) s += rounds[k] + i;"
                                      "  v[i] += s; }");
    static int items[WIDTH * HEIGHT];
    cl_mem buffer =
        clCreateBuffer(fixture->context, CL_MEM_COPY_HOST_PTR, sizeof items, items, NULL);
    cl_mem rounds = make_counting_buffer(fixture->context);
    assert_ok(clSetKernelArg(kernel, 1, sizeof rounds, &rounds));
    char name[256];
    assert_ok(clGetDeviceInfo(fixture->device, CL_DEVICE_NAME, sizeof name, name, NULL));
    uint64_t cells = WIDTH * HEIGHT / (name[4] == '2' ? 1 : 8);
    for (int launch = 0; launch < 2; launch++) {
        launch_slowly(fixture, kernel, buffer, 2000ULL * MILLISECOND / cells);
        assert_in_range(mock_gl.longest_job, 1, 125 * MILLISECOND);
        assert_in_range(mock_gl.job_count, 16, 200);
    }
    assert_ok(clEnqueueReadBuffer(fixture->queue, buffer, CL_TRUE, 0, sizeof items, items, 0, NULL,
                                  NULL));
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        assert_int_equal(items[i], 2 * (2 * i + 1));
    }
    clReleaseMemObject(buffer);
    clReleaseMemObject(rounds);
    clReleaseKernel(kernel);
}

static void arm(GlFault fault, long calls)
{
    mock_gl.fault = fault;
    mock_gl.has_faulted = false;
    mock_gl.calls_to_fault = calls;
}

static void a_shortage_fails_only_its_own_command(void **state)
{
    Fixture *fixture = *state;
    cl_kernel kernel = make_affine_kernel(fixture->context);
    cl_mem buffer = make_counting_buffer(fixture->context);
    enqueue_affine(fixture->queue, kernel, buffer, 1, 0, NULL, NULL);
    assert_affine(fixture->queue, buffer, 1, 0);

    cl_event events[3];
    arm(GL_FAULT_MEMORY, 1);
    enqueue_affine(fixture->queue, kernel, buffer, 1, 0, NULL, &events[0]);
    enqueue_affine(fixture->queue, kernel, buffer, 1, 0, events[0], &events[1]);
    enqueue_affine(fixture->queue, kernel, buffer, 2, 1, NULL, &events[2]);
    assert_int_not_equal(clFinish(fixture->queue), CL_SUCCESS);
    assert_int_equal(event_status(events[0]), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    assert_true(event_status(events[1]) < 0);
    assert_int_equal(event_status(events[2]), CL_COMPLETE);
    assert_affine(fixture->queue, buffer, 2, 1);
    for (int i = 0; i < 3; i++) {
        clReleaseEvent(events[i]);
    }
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

static void a_reset_fails_all_that_needs_the_lost_buffers(void **state)
{
    Fixture *fixture = *state;
    assert_true(mock_gl.was_asked_to_tell_of_resets);
    cl_kernel kernel = make_affine_kernel(fixture->context);
    for (GlFault fault = GL_FAULT_RESET; fault < GL_FAULT_COUNT; fault++) {
        cl_mem buffer = make_counting_buffer(fixture->context);
        cl_event events[3];
        enqueue_affine(fixture->queue, kernel, buffer, 2, 1, NULL, &events[0]);
        assert_affine(fixture->queue, buffer, 2, 1);
        arm(fault, 1);
        for (int i = 1; i < 3; i++) {
            enqueue_affine(fixture->queue, kernel, buffer, 2, 1, NULL, &events[i]);
            assert_int_equal(clFinish(fixture->queue), CL_OUT_OF_RESOURCES);
        }
        int items[ITEMS];
        assert_int_equal(
            clEnqueueReadBuffer(fixture->queue, buffer, CL_TRUE, 0, BYTES, items, 0, NULL, NULL),
            CL_OUT_OF_RESOURCES);
        for (int i = 0; i < 3; i++) {
            assert_int_equal(event_status(events[i]), i ? CL_OUT_OF_RESOURCES : CL_COMPLETE);
            clReleaseEvent(events[i]);
        }
        clReleaseMemObject(buffer);
    }
    clReleaseKernel(kernel);
    assert_ok(run_typical_program(fixture->context, 0));
}

// After a reset the device starts afresh, which takes a while, so only some are tried.
static long reset_stride = 5;

static void any_call_may_fail(void **state)
{
    Fixture *fixture = *state;
    for (GlFault fault = 0; fault < GL_FAULT_COUNT; fault++) {
        bool is_memory = fault == GL_FAULT_MEMORY;
        long calls = 1;
        do {
            arm(fault, calls);
            cl_int status = run_typical_program(fixture->context, 0);
            mock_gl.calls_to_fault = 0;
            cl_int expected = is_memory ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES;
            if (status != (mock_gl.has_faulted ? expected : CL_SUCCESS)) {
                fail_msg("fault %d at call %ld gives %d", fault, calls, status);
            }
            assert_ok(run_typical_program(fixture->context, 0));
            calls += is_memory ? 1 : reset_stride;
        } while (mock_gl.has_faulted);
        assert_true(calls > 10);
    }
}

int main(int argument_count, char **arguments)
{
    if (!has_device()) {
        return SKIPPED_STATUS;
    }
    if (argument_count > 1) {
        reset_stride = strtol(arguments[1], NULL, 10);
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_long_launch_is_sliced_and_right),
        FIXTURE_TEST(a_shortage_fails_only_its_own_command),
        FIXTURE_TEST(a_reset_fails_all_that_needs_the_lost_buffers),
        FIXTURE_TEST(any_call_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
