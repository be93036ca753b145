// A callback of any kind may block without holding up a device, or the other callbacks.
#include "fixture.h"

#include <anycl/embed.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static sem_t entered;
static sem_t may_return;
static sem_t returned;

static void block(void)
{
    sem_post(&entered);
    sem_wait(&may_return);
    sem_post(&returned);
}

static void CL_CALLBACK block_on_event(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    block();
}

static void CL_CALLBACK block_on_memory(cl_mem memory, void *unused)
{
    (void)memory, (void)unused;
    block();
}

static void CL_CALLBACK block_on_context(cl_context context, void *unused)
{
    (void)context, (void)unused;
    block();
}

static void CL_CALLBACK block_on_error(const char *text, const void *details, size_t size,
                                       void *unused)
{
    (void)text, (void)details, (void)size, (void)unused;
    block();
}

static void CL_CALLBACK block_on_log(cl_log_level_anycl level, const char *text, void *unused)
{
    (void)level, (void)text, (void)unused;
    block();
}

static void CL_CALLBACK block_on_free(cl_command_queue queue, cl_uint count, void **pointers,
                                      void *context)
{
    (void)queue, (void)count;
    clSVMFree(context, pointers[0]);
    block();
}

static void CL_CALLBACK post(cl_event event, cl_int status, void *semaphore)
{
    (void)event, (void)status;
    sem_post(semaphore);
}

// The commands that follow it wait for the user event that this returns.
static cl_event close_queue(cl_context context, cl_command_queue queue)
{
    cl_event gate = make_user_event(context);
    assert_ok(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
    return gate;
}

static void open_queue(cl_event gate)
{
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clReleaseEvent(gate));
}

static cl_event enqueue_marker(cl_command_queue queue, cl_int status,
                               void(CL_CALLBACK *callback)(cl_event, cl_int, void *), void *data)
{
    cl_event marker = NULL;
    assert_ok(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    assert_ok(clSetEventCallback(marker, status, callback, data));
    return marker;
}

// While so many callbacks block, a queue's blocking calls, flushed work and callbacks all go on.
static void assert_device_is_free(const Fixture *fixture, unsigned blocked)
{
    for (unsigned i = 0; i < blocked; i++) {
        sem_wait(&entered);
    }
    cl_command_queue queue = make_queue(fixture->context, fixture->device, 0);
    cl_mem buffer = make_counting_buffer(fixture->context);
    assert_affine(queue, buffer, 1, 0);

    static sem_t called;
    sem_init(&called, 0, 0);
    cl_event gate = close_queue(fixture->context, queue);
    assert_ok(clReleaseEvent(enqueue_marker(queue, CL_COMPLETE, post, &called)));
    open_queue(gate);
    sem_wait(&called);
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseCommandQueue(queue));

    for (unsigned i = 0; i < blocked; i++) {
        sem_post(&may_return);
        sem_wait(&returned);
    }
}

static void callbacks_of_events_may_block(void **state)
{
    const Fixture *fixture = *state;
    cl_event gate = close_queue(fixture->context, fixture->queue);
    static const cl_int statuses[] = {CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, CL_COMPLETE};
    for (size_t i = 0; i < 4; i++) {
        assert_ok(
            clReleaseEvent(enqueue_marker(fixture->queue, statuses[i], block_on_event, NULL)));
    }
    open_queue(gate);
    assert_ok(clFinish(fixture->queue));
    assert_device_is_free(fixture, 4);
}

static void a_buffers_destructor_may_block(void **state)
{
    const Fixture *fixture = *state;
    cl_event gate = close_queue(fixture->context, fixture->queue);
    cl_mem buffer = make_counting_buffer(fixture->context);
    assert_ok(clEnqueueFillBuffer(fixture->queue, buffer, "", 1, 0, BYTES, 0, NULL, NULL));
    assert_ok(clSetMemObjectDestructorCallback(buffer, block_on_memory, NULL));
    assert_ok(clReleaseMemObject(buffer));
    open_queue(gate);
    assert_device_is_free(fixture, 1);
}

// Either the user event or the command may be the last to let go of the context.
static void *release_on_another_thread(void *gate)
{
    open_queue(gate);
    return NULL;
}

static void a_contexts_destructor_may_block(void **state)
{
    const Fixture *fixture = *state;
    cl_context context = clCreateContext(NULL, 1, &fixture->device, NULL, NULL, NULL);
    cl_command_queue queue = make_queue(context, fixture->device, 0);
    cl_event gate = close_queue(context, queue);
    assert_ok(clSetContextDestructorCallback(context, block_on_context, NULL));
    assert_ok(clReleaseCommandQueue(queue));
    assert_ok(clReleaseContext(context));
    pthread_t thread;
    assert_ok(pthread_create(&thread, NULL, release_on_another_thread, gate));
    assert_device_is_free(fixture, 1);
    assert_ok(pthread_join(thread, NULL));
}

static void a_function_that_frees_shared_memory_may_block(void **state)
{
    const Fixture *fixture = *state;
    void *pointer = clSVMAlloc(fixture->context, CL_MEM_READ_WRITE, BYTES, 0);
    if (!pointer) {
        assert_string_not_equal(getenv("ANYCL_DEVICES"), "cpu");
        skip();
    }
    cl_event freed = NULL;
    assert_ok(clEnqueueSVMFree(fixture->queue, 1, &pointer, block_on_free, fixture->context, 0,
                               NULL, &freed));
    sem_wait(&entered);
    assert_true(event_status(freed) > CL_COMPLETE);
    sem_post(&entered);
    assert_device_is_free(fixture, 1);
    assert_ok(clWaitForEvents(1, &freed));
    assert_ok(clReleaseEvent(freed));
}

// No device can run a group that needs so much private memory, but only the launch finds that out.
static void fail_a_command(cl_context context, cl_device_id device)
{
    cl_command_queue queue = make_queue(context, device, 0);
    cl_kernel kernel =
        make_kernel(context, "kernel void k(global int *v) {"
                             "  int p[4 << 20]; p[v[0]] = 1; barrier(CLK_GLOBAL_MEM_FENCE);"
                             "  v[0] = p[v[1]]; }");
    cl_mem buffer = make_counting_buffer(context);
    const size_t items = 128;
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    assert_int_equal(clFinish(queue), CL_OUT_OF_RESOURCES);
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clReleaseCommandQueue(queue));
}

static void listeners_for_errors_and_the_log_may_block(void **state)
{
    const Fixture *fixture = *state;
    cl_context context = clCreateContext(NULL, 1, &fixture->device, block_on_error, NULL, NULL);
    assert_ok(clSetLogCallbackANYCL(CL_LOG_ERROR_ANYCL, block_on_log, NULL));
    fail_a_command(context, fixture->device);
    assert_device_is_free(fixture, 2);
    assert_ok(clSetLogCallbackANYCL(CL_LOG_ERROR_ANYCL, NULL, NULL));
    assert_ok(clReleaseContext(context));
}

int main(void)
{
    sem_init(&entered, 0, 0);
    sem_init(&may_return, 0, 0);
    sem_init(&returned, 0, 0);
    setenv("ANYCL_JIT", "off", true);
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(callbacks_of_events_may_block),
        FIXTURE_TEST(a_buffers_destructor_may_block),
        FIXTURE_TEST(a_contexts_destructor_may_block),
        FIXTURE_TEST(a_function_that_frees_shared_memory_may_block),
        FIXTURE_TEST(listeners_for_errors_and_the_log_may_block),
    };
    return has_device() ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED_STATUS;
}
