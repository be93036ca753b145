// The order of commands, and every way in which a program can wait for them.
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "fixture.h"

static void commands_run_in_order_with_the_arguments_they_were_given(void **state)
{
    Fixture *f = *state;
    cl_kernel kernel = make_affine_kernel(f->context);
    cl_mem buffer = make_counting_buffer(f->context);
    enqueue_affine(f->queue, kernel, buffer, 2, 1, NULL, NULL);
    enqueue_affine(f->queue, kernel, buffer, 3, 0, NULL, NULL);
    for (int i = 0; i < 3000; i++) { // long enough for the worker to take over
        enqueue_affine(f->queue, kernel, buffer, 1, 1, NULL, NULL);
    }
    clReleaseKernel(kernel);
    assert_affine(f->queue, buffer, 6, 3003);
    clReleaseMemObject(buffer);
}

static void a_user_event_holds_commands_back(void **state)
{
    Fixture *f = *state;
    cl_kernel kernel = make_affine_kernel(f->context);
    cl_mem buffer = make_counting_buffer(f->context);
    cl_command_queue other = make_queue(f->context, f->device, 0);
    cl_event gate = make_user_event(f->context);
    cl_event done;
    enqueue_affine(f->queue, kernel, buffer, 2, 0, gate, NULL);
    enqueue_affine(f->queue, kernel, buffer, 1, 5, NULL, &done);
    assert_ok(clFlush(f->queue));
    assert_affine(other, buffer, 1, 0);
    assert_int_equal(event_status(done), CL_QUEUED);

    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    poll_until_ended(done);
    assert_affine(other, buffer, 2, 5);
    clReleaseEvent(gate);
    clReleaseEvent(done);
    clReleaseCommandQueue(other);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

static void failure_passes_along_wait_lists_only(void **state)
{
    Fixture *f = *state;
    cl_kernel kernel = make_affine_kernel(f->context);
    cl_mem buffer = make_counting_buffer(f->context);
    cl_event gate = make_user_event(f->context);
    cl_event events[2];
    enqueue_affine(f->queue, kernel, buffer, 2, 0, gate, &events[0]);
    enqueue_affine(f->queue, kernel, buffer, 3, 0, events[0], &events[1]);
    enqueue_affine(f->queue, kernel, buffer, 1, 7, NULL, NULL);
    assert_ok(clSetUserEventStatus(gate, -1000));
    assert_int_equal(clWaitForEvents(2, events), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(event_status(gate), -1000);
    assert_true(event_status(events[1]) < 0);
    int item;
    assert_int_equal(
        clEnqueueReadBuffer(f->queue, buffer, CL_TRUE, 0, sizeof item, &item, 1, &gate, NULL),
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_affine(f->queue, buffer, 1, 7);
    clReleaseEvent(events[0]);
    clReleaseEvent(events[1]);
    clReleaseEvent(gate);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

static void an_out_of_order_queue_overtakes_up_to_a_barrier(void **state)
{
    Fixture *f = *state;
    cl_command_queue queue =
        make_queue(f->context, f->device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel kernel = make_affine_kernel(f->context);
    cl_mem buffer = make_counting_buffer(f->context);
    cl_event gate = make_user_event(f->context);
    cl_event marker;
    cl_event overtaker;
    enqueue_affine(queue, kernel, buffer, 2, 0, gate, NULL);
    assert_ok(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    enqueue_affine(queue, kernel, buffer, 1, 1, NULL, &overtaker);
    assert_ok(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    enqueue_affine(queue, kernel, buffer, 5, 0, NULL, NULL);
    assert_ok(clWaitForEvents(1, &overtaker));
    assert_int_equal(event_status(marker), CL_QUEUED);

    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clFinish(queue));
    assert_int_equal(event_status(marker), CL_COMPLETE);
    assert_affine(queue, buffer, 10, 10);
    clReleaseEvent(marker);
    clReleaseEvent(overtaker);
    clReleaseEvent(gate);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
}

static void releasing_a_queue_finishes_its_reads_unless_they_are_blocked(void **state)
{
    const Fixture *f = *state;
    cl_mem buffer = make_counting_buffer(f->context);
    cl_command_queue queue = make_queue(f->context, f->device, 0);
    int values[ITEMS] = {0};
    assert_ok(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, values, 0, NULL, NULL));
    assert_ok(clReleaseCommandQueue(queue));
    assert_int_equal(values[ITEMS - 1], ITEMS - 1);

    queue = make_queue(f->context, f->device, 0);
    cl_event gate = make_user_event(f->context);
    cl_event read = NULL;
    assert_ok(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, values, 1, &gate, &read));
    assert_ok(clReleaseCommandQueue(queue));
    assert_int_equal(event_status(read), CL_QUEUED);
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clWaitForEvents(1, &read));
    assert_ok(clReleaseEvent(read));
    assert_ok(clReleaseEvent(gate));
    assert_ok(clReleaseMemObject(buffer));
}

static void CL_CALLBACK append_status(cl_event event, cl_int status, void *digits)
{
    (void)event;
    atomic_store((atomic_int *)digits, atomic_load((atomic_int *)digits) * 10 + status + 1);
}

static void callbacks_come_in_order_without_a_flush(void **state)
{
    Fixture *f = *state;
    cl_event gate = make_user_event(f->context);
    cl_event event;
    atomic_int digits = 0;
    assert_ok(clEnqueueMarkerWithWaitList(f->queue, 1, &gate, &event));
    assert_ok(clSetEventCallback(event, CL_RUNNING, append_status, &digits));
    assert_ok(clSetEventCallback(event, CL_COMPLETE, append_status, &digits));
    assert_ok(clSetEventCallback(event, CL_SUBMITTED, append_status, &digits));
    assert_int_equal(digits, 0);
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    while (digits < 100) {
        sched_yield();
    }
    assert_int_equal(digits, 321);
    assert_ok(clSetEventCallback(event, CL_RUNNING, append_status, &digits));
    assert_int_equal(digits, 3212);
    clReleaseEvent(event);
    clReleaseEvent(gate);
}

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate)
{
    clSetUserEventStatus(gate, status);
    clReleaseEvent(event);
}

static void a_callback_may_call_the_driver(void **state)
{
    Fixture *f = *state;
    cl_event gate = make_user_event(f->context);
    cl_event first;
    assert_ok(clEnqueueMarkerWithWaitList(f->queue, 0, NULL, &first));
    assert_ok(clEnqueueBarrierWithWaitList(f->queue, 1, &gate, NULL));
    assert_ok(clSetEventCallback(first, CL_COMPLETE, open_gate, gate));
    assert_ok(clFinish(f->queue));
    assert_int_equal(event_status(gate), CL_COMPLETE);
    clReleaseEvent(gate);
}

static void profiling_times_ascend(void **state)
{
    Fixture *f = *state;
    cl_command_queue queue = make_queue(f->context, f->device, CL_QUEUE_PROFILING_ENABLE);
    cl_kernel kernel = make_affine_kernel(f->context);
    cl_mem buffer = make_counting_buffer(f->context);
    cl_event event;
    cl_ulong previous;
    cl_ulong time;
    assert_ok(clGetHostTimer(f->device, &previous));
    enqueue_affine(queue, kernel, buffer, 1, 1, NULL, &event);
    assert_ok(clFinish(queue));
    for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE;
         name++) {
        assert_ok(clGetEventProfilingInfo(event, name, sizeof time, &time, NULL));
        assert_true(time >= previous);
        previous = time;
    }
    clReleaseEvent(event);

    enqueue_affine(f->queue, kernel, buffer, 1, 1, NULL, &event);
    assert_ok(clFinish(f->queue));
    assert_int_equal(
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL),
        CL_PROFILING_INFO_NOT_AVAILABLE);
    clReleaseEvent(event);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
}

typedef struct Worker {
    Fixture *fixture;
    cl_kernel kernel;
    pthread_t thread;
} Worker;

static void *work_on_own_buffers(void *context)
{
    Worker *worker = context;
    Fixture *f = worker->fixture;
    cl_command_queue own = make_queue(f->context, f->device, 0);
    for (int round = 0; round < 60; round++) {
        cl_mem buffer = make_counting_buffer(f->context);
        cl_event event;
        enqueue_affine(f->queue, worker->kernel, buffer, 2, round, NULL, &event);
        enqueue_affine(own, worker->kernel, buffer, 3, 0, event, NULL);
        if (round % 3 == 0) {
            poll_until_ended(event);
        } else if (round % 3 == 1) {
            assert_ok(clWaitForEvents(1, &event));
        }
        assert_affine(own, buffer, 6, 3 * round);
        clReleaseEvent(event);
        clReleaseMemObject(buffer);
    }
    clReleaseCommandQueue(own);
    return NULL;
}

static void threads_share_a_queue_and_a_program(void **state)
{
    Fixture *f = *state;
    cl_kernel kernel = make_affine_kernel(f->context);
    Worker workers[4];
    for (int i = 0; i < 4; i++) {
        workers[i] = (Worker){.fixture = f, .kernel = clCloneKernel(kernel, NULL)};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work_on_own_buffers, &workers[i]),
                         0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(workers[i].thread, NULL);
        clReleaseKernel(workers[i].kernel);
    }
    clReleaseKernel(kernel);
}

static void the_callers_rounding_mode_neither_counts_nor_changes(void **state)
{
    Fixture *f = *state;
    assert_int_equal(fesetround(FE_UPWARD), 0);
    cl_kernel kernel = make_kernel(f->context, "kernel void k(global float *v) {"
                                               "  v[0] += v[1]; v[1] = 1.0f + 0x1p-30f; }");
    float values[2] = {1, 0x1p-30F};
    cl_mem buffer = clCreateBuffer(f->context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    assert_ok(clEnqueueTask(f->queue, kernel, 0, NULL, NULL));
    assert_ok(
        clEnqueueReadBuffer(f->queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    assert_true(values[0] == 1 && values[1] == 1);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

// The process must still end cleanly.
static void leave_work_in_flight(void)
{
    static Fixture *f;
    fixture_set_up((void **)&f);
    cl_kernel kernel = make_affine_kernel(f->context);
    cl_mem buffer = make_counting_buffer(f->context);
    for (int i = 0; i < 500; i++) {
        enqueue_affine(f->queue, kernel, buffer, 1, 1, NULL, NULL);
    }
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clFlush(f->queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(commands_run_in_order_with_the_arguments_they_were_given),
        FIXTURE_TEST(a_user_event_holds_commands_back),
        FIXTURE_TEST(failure_passes_along_wait_lists_only),
        FIXTURE_TEST(an_out_of_order_queue_overtakes_up_to_a_barrier),
        FIXTURE_TEST(releasing_a_queue_finishes_its_reads_unless_they_are_blocked),
        FIXTURE_TEST(callbacks_come_in_order_without_a_flush),
        FIXTURE_TEST(a_callback_may_call_the_driver),
        FIXTURE_TEST(profiling_times_ascend),
        FIXTURE_TEST(threads_share_a_queue_and_a_program),
        FIXTURE_TEST(the_callers_rounding_mode_neither_counts_nor_changes),
    };
    if (!has_device()) {
        return SKIPPED_STATUS;
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    leave_work_in_flight();
    return failures;
}
