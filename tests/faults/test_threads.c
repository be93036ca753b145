// Sixteen threads in one context. They share a program, a queue and a buffer, and each also runs a
// whole program of its own.
#include "../api/fixture.h"

#include <pthread.h>
#include <stdatomic.h>

#include "typical.h"

enum {
    THREAD_COUNT = 16,
    ROUNDS = 20,
};

static Fixture *shared;
static cl_program program;
static cl_mem buffer;
static pthread_barrier_t start;
static atomic_int callback_count;

static void CL_CALLBACK count_callback(cl_event event, cl_int status, void *user_data)
{
    (void)event;
    (void)user_data;
    callback_count += status == CL_COMPLETE;
}

// Each way of waiting takes its own path through the scheduler.
static cl_int add_one(cl_kernel kernel, int round)
{
    cl_event event = NULL;
    cl_int status = clEnqueueNDRangeKernel(shared->queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL,
                                           0, NULL, &event);
    status |= clSetEventCallback(event, CL_COMPLETE, count_callback, NULL);
    int items[ITEMS];
    switch (round % 4) {
    case 0:
        status |= clWaitForEvents(1, &event);
        break;
    case 1:
        status |= clFinish(shared->queue);
        break;
    case 2:
        status |=
            clEnqueueReadBuffer(shared->queue, buffer, CL_TRUE, 0, BYTES, items, 0, NULL, NULL);
        status |= items[ITEMS - 1] - items[0] == ITEMS - 1 ? CL_SUCCESS : WRONG_RESULT;
        break;
    default:
        status |= clFlush(shared->queue);
    }
    return status | clReleaseEvent(event);
}

// cmocka's assertions are for the main thread.
static void *work(void *outcome)
{
    cl_int *status = outcome;
    int seed = *status;
    pthread_barrier_wait(&start);
    *status = run_typical_program(shared->context, seed % 2);
    for (int round = 0; round < ROUNDS; round++) {
        cl_kernel kernel = clCreateKernel(program, "k", NULL);
        *status |= clRetainMemObject(buffer);
        *status |= clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        *status |= add_one(kernel, round + seed);
        *status |= clReleaseKernel(kernel);
        *status |= clReleaseMemObject(buffer);
    }
    return NULL;
}

static void sixteen_threads_share_a_context(void **state)
{
    shared = *state;
    program =
        make_program(shared->context, "kernel void k(global int *v) { v[get_global_id(0)]++; }");
    assert_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    buffer = make_counting_buffer(shared->context);
    pthread_barrier_init(&start, NULL, THREAD_COUNT);
    pthread_t threads[THREAD_COUNT];
    cl_int outcomes[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        outcomes[i] = i;
        assert_ok(pthread_create(&threads[i], NULL, work, &outcomes[i]));
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        assert_ok(outcomes[i]);
    }
    assert_affine(shared->queue, buffer, 1, THREAD_COUNT * ROUNDS);
    while (callback_count < THREAD_COUNT * ROUNDS) {
        sched_yield();
    }
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseProgram(program));
}

int main(void)
{
    if (!has_device()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {FIXTURE_TEST(sixteen_threads_share_a_context)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
