// A Vulkan driver that runs out of memory, loses its device, or drops work without a word.
#include "../api/fixture.h"

#include "../faults/typical.h"
#include "mock_vulkan.h"

static void arm(VkResult fault, long calls)
{
    mock_vulkan.fault = fault;
    mock_vulkan.has_faulted = false;
    mock_vulkan.calls_to_fault = calls;
}

static void a_shortage_fails_only_its_own_command(void **state)
{
    const Fixture *fixture = *state;
    cl_kernel kernel = make_affine_kernel(fixture->context);
    cl_mem small = make_counting_buffer(fixture->context);
    cl_mem large = clCreateBuffer(fixture->context, 0, 8 << 20, NULL, NULL);
    enqueue_affine(fixture->queue, kernel, small, 1, 0, NULL, NULL);
    assert_affine(fixture->queue, small, 1, 0);

    cl_event events[3];
    arm(VK_ERROR_OUT_OF_DEVICE_MEMORY, 2); // the buffer is made, but gets no memory
    enqueue_affine(fixture->queue, kernel, large, 1, 0, NULL, &events[0]);
    enqueue_affine(fixture->queue, kernel, small, 5, 0, events[0], &events[1]);
    enqueue_affine(fixture->queue, kernel, small, 2, 1, NULL, &events[2]);
    assert_int_not_equal(clFinish(fixture->queue), CL_SUCCESS);
    assert_int_equal(event_status(events[0]), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    assert_true(event_status(events[1]) < 0);
    assert_int_equal(event_status(events[2]), CL_COMPLETE);
    assert_affine(fixture->queue, small, 2, 1);
    for (int i = 0; i < 3; i++) {
        clReleaseEvent(events[i]);
    }
    clReleaseMemObject(small);
    clReleaseMemObject(large);
    clReleaseKernel(kernel);
}

// The device is lost at the submission, at the wait, or with nothing to show for it.
static void a_loss_fails_all_that_had_not_completed(void **state)
{
    const Fixture *fixture = *state;
    cl_kernel kernel = make_affine_kernel(fixture->context);
    for (long call = 0; call < 3; call++) {
        cl_mem buffer = make_counting_buffer(fixture->context);
        cl_event events[3];
        enqueue_affine(fixture->queue, kernel, buffer, 2, 1, NULL, &events[0]);
        assert_affine(fixture->queue, buffer, 2, 1);
        arm(VK_ERROR_DEVICE_LOST, call);
        mock_vulkan.drops_next_dispatch = call == 0;
        for (int i = 1; i < 3; i++) {
            enqueue_affine(fixture->queue, kernel, buffer, 2, 1, NULL, &events[i]);
            assert_int_equal(clFinish(fixture->queue), CL_OUT_OF_RESOURCES);
        }
        cl_int status = CL_SUCCESS;
        clEnqueueMapBuffer(fixture->queue, buffer, true, CL_MAP_READ, 0, BYTES, 0, NULL, NULL,
                           &status);
        assert_int_equal(status, CL_OUT_OF_RESOURCES);
        for (int i = 0; i < 3; i++) {
            assert_int_equal(event_status(events[i]), i ? CL_OUT_OF_RESOURCES : CL_COMPLETE);
            clReleaseEvent(events[i]);
        }
        clReleaseMemObject(buffer);
    }
    clReleaseKernel(kernel);
    assert_ok(run_typical_program(fixture->context, 0));
}

// A shortage that drops recorded commands counts as a loss, and some shortages are got round.
static void any_call_may_fail(void **state)
{
    const Fixture *fixture = *state;
    for (int loses = 0; loses < 2; loses++) {
        long calls = 1;
        do {
            arm(loses ? VK_ERROR_DEVICE_LOST : VK_ERROR_OUT_OF_DEVICE_MEMORY, calls);
            cl_int status = run_typical_program(fixture->context, 0);
            mock_vulkan.calls_to_fault = 0;
            bool is_allowed = status == CL_OUT_OF_RESOURCES ||
                              (!loses && (!status || status == CL_MEM_OBJECT_ALLOCATION_FAILURE));
            if (mock_vulkan.has_faulted ? !is_allowed : status != CL_SUCCESS) {
                fail_msg("fault %d at call %ld gives %d", mock_vulkan.fault, calls, status);
            }
            assert_ok(run_typical_program(fixture->context, 0));
            calls += 1 + calls / 8;
        } while (mock_vulkan.has_faulted);
        assert_true(calls > 4);
    }
}

int main(void)
{
    mock_vulkan.driver = VK_DRIVER_ID_MESA_V3DV;
    if (!lend_mock_vulkan() || !has_device()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_shortage_fails_only_its_own_command),
        FIXTURE_TEST(a_loss_fails_all_that_had_not_completed),
        FIXTURE_TEST(any_call_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
