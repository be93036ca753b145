// What reaches Vulkan for a program's commands. The argument is the kind of GPU to pretend to be:
// `integrated` or `discrete`.
#include "../api/fixture.h"

#include <stdlib.h>
#include <string.h>

#include "mock_vulkan.h"
#include "support/util.h"

enum {
    LAUNCHES = 64,
};

static cl_bool shares_memory;

static void reset_counts(cl_command_queue queue)
{
    assert_ok(clFinish(queue));
    mock_vulkan.submissions = mock_vulkan.waits = mock_vulkan.barriers = mock_vulkan.copies = 0;
}

static void only_launches_that_conflict_have_barriers(void **state)
{
    const Fixture *fixture = *state;
    cl_kernel kernel = make_affine_kernel(fixture->context);
    cl_mem buffers[LAUNCHES];
    for (int i = 0; i < LAUNCHES; i++) {
        buffers[i] = make_counting_buffer(fixture->context);
        enqueue_affine(fixture->queue, kernel, buffers[i], 1, 0, NULL, NULL);
    }
    reset_counts(fixture->queue);
    for (int i = 0; i < LAUNCHES; i++) {
        enqueue_affine(fixture->queue, kernel, buffers[i], 2, i, NULL, NULL);
    }
    assert_ok(clFinish(fixture->queue));
    assert_in_range(mock_vulkan.barriers, 0, 1);
    assert_in_range(mock_vulkan.submissions, 1, LAUNCHES / 8);

    reset_counts(fixture->queue);
    for (int i = 0; i < LAUNCHES; i++) {
        enqueue_affine(fixture->queue, kernel, buffers[0], 1, 1, NULL, NULL);
    }
    assert_ok(clFinish(fixture->queue));
    assert_in_range(mock_vulkan.barriers, LAUNCHES - 1, LAUNCHES);
    for (int i = 0; i < LAUNCHES; i++) {
        assert_affine(fixture->queue, buffers[i], 2, i ? i : LAUNCHES);
        clReleaseMemObject(buffers[i]);
    }
    clReleaseKernel(kernel);
}

static cl_ulong time_of(cl_event event, cl_profiling_info name)
{
    cl_ulong time = 0;
    assert_ok(clGetEventProfilingInfo(event, name, sizeof time, &time, NULL));
    return time;
}

static void profiled_launches_are_not_waited_for(void **state)
{
    const Fixture *fixture = *state;
    cl_command_queue queue =
        make_queue(fixture->context, fixture->device, CL_QUEUE_PROFILING_ENABLE);
    cl_kernel kernel = make_affine_kernel(fixture->context);
    cl_mem buffer = make_counting_buffer(fixture->context);
    enqueue_affine(queue, kernel, buffer, 1, 0, NULL, NULL);
    reset_counts(queue);
    cl_event events[LAUNCHES + 1];
    for (int i = 0; i < LAUNCHES; i++) {
        enqueue_affine(queue, kernel, buffer, 1, 1, NULL, &events[i]);
    }
    int last = 0;
    assert_ok(clEnqueueReadBuffer(queue, buffer, true, 0, sizeof last, &last, 0, NULL,
                                  &events[LAUNCHES]));
    assert_int_equal(last, LAUNCHES);
    assert_in_range(mock_vulkan.waits, 0, LAUNCHES / 8);

    cl_ulong now = 0;
    assert_ok(clGetHostTimer(fixture->device, &now));
    cl_ulong previous_end = 0;
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        cl_ulong start = time_of(events[i], CL_PROFILING_COMMAND_START);
        cl_ulong submitted = time_of(events[i], CL_PROFILING_COMMAND_SUBMIT);
        assert_in_range(start, MAX(previous_end, submitted), now);
        previous_end = time_of(events[i], CL_PROFILING_COMMAND_END);
        assert_in_range(previous_end, start + 1, now);
        clReleaseEvent(events[i]);
    }
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
}

// A program may not look at a mapping after it has ended. Here that shows whose bytes they are.
static void a_mapping_of_shared_memory_is_the_buffer_itself(void **state)
{
    const Fixture *fixture = *state;
    cl_command_queue queue = fixture->queue;
    cl_kernel kernel = make_affine_kernel(fixture->context);
    cl_mem buffer = make_counting_buffer(fixture->context);
    enqueue_affine(queue, kernel, buffer, 3, 0, NULL, NULL);
    mock_vulkan.copies = 0;
    int *items = clEnqueueMapBuffer(queue, buffer, true, CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 0,
                                    NULL, NULL, NULL);
    for (int i = 0; i < ITEMS; i++) {
        assert_int_equal(items[i]++, 3 * i);
    }
    assert_ok(clEnqueueUnmapMemObject(queue, buffer, items, 0, NULL, NULL));
    enqueue_affine(queue, kernel, buffer, 2, 0, NULL, NULL);
    assert_ok(clFinish(queue));
    assert_int_equal(items[5], shares_memory ? 32 : 16);
    assert_int_equal(mock_vulkan.copies == 0, shares_memory);
    assert_affine(queue, buffer, 6, 2);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

static void a_mapping_can_feed_the_next_command(void **state)
{
    const Fixture *fixture = *state;
    cl_command_queue queue = fixture->queue;
    cl_kernel kernel = make_affine_kernel(fixture->context);
    cl_mem source = make_counting_buffer(fixture->context);
    cl_mem target = make_counting_buffer(fixture->context);
    enqueue_affine(queue, kernel, source, 3, 1, NULL, NULL);
    void *items =
        clEnqueueMapBuffer(queue, source, false, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL);
    assert_ok(clEnqueueWriteBuffer(queue, target, false, 0, BYTES, items, 0, NULL, NULL));
    assert_ok(clEnqueueUnmapMemObject(queue, source, items, 0, NULL, NULL));
    assert_affine(queue, target, 3, 1);
    clReleaseMemObject(source);
    clReleaseMemObject(target);
    clReleaseKernel(kernel);
}

// The size is more than all the staging memory, and no multiple of anything.
static void long_transfers_keep_their_order(void **state)
{
    const Fixture *fixture = *state;
    cl_command_queue queue = fixture->queue;
    const size_t size = (21 << 20) + 5;
    uint8_t *sent = malloc(size);
    uint8_t *back = malloc(size);
    for (size_t i = 0; i < size; i++) {
        sent[i] = (uint8_t)(i ^ i >> 11 ^ i >> 19);
    }
    cl_mem first = clCreateBuffer(fixture->context, 0, size + 3, NULL, NULL);
    cl_mem second = clCreateBuffer(fixture->context, 0, size + 1, NULL, NULL);
    assert_ok(clEnqueueWriteBuffer(queue, first, false, 3, size, sent, 0, NULL, NULL));
    assert_ok(clEnqueueCopyBuffer(queue, first, second, 3, 1, size, 0, NULL, NULL));
    assert_ok(clEnqueueWriteBuffer(queue, first, false, 3, 100, sent + 1, 0, NULL, NULL));
    assert_ok(clEnqueueReadBuffer(queue, second, true, 1, size, back, 0, NULL, NULL));
    assert_true(memcmp(sent, back, size) == 0);
    clReleaseMemObject(first);
    clReleaseMemObject(second);
    free(sent);
    free(back);
}

// They fit no driver's push constants, and there are more launches than a batch has room for.
static void large_arguments_reach_each_launch(void **state)
{
    const Fixture *fixture = *state;
    enum {
        TERMS = 80,
        ROUNDS = 600
    };
    cl_kernel kernel = make_kernel(
        fixture->context,
        "typedef struct { int16 part[5]; } Terms;"
        "kernel void k(global int16 *v, Terms t) {"
        "  v[get_global_id(0)] += t.part[0] - t.part[1] + t.part[2] - t.part[3] + t.part[4]; }");
    cl_mem buffer = make_counting_buffer(fixture->context);
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    for (int round = 0; round < ROUNDS; round++) {
        int terms[TERMS];
        for (int i = 0; i < TERMS; i++) {
            terms[i] = round + i / 16;
        }
        assert_ok(clSetKernelArg(kernel, 1, sizeof terms, terms));
        assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &(size_t){ITEMS / 16},
                                         NULL, 0, NULL, NULL));
    }
    assert_affine(fixture->queue, buffer, 1, ROUNDS * (ROUNDS - 1) / 2 + 2 * ROUNDS);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

static void released_buffers_are_freed_once_their_launches_end(void **state)
{
    const Fixture *fixture = *state;
    cl_kernel kernel = make_affine_kernel(fixture->context);
    assert_ok(clFinish(fixture->queue));
    long before = mock_vulkan.allocations;
    for (int i = 0; i < 8; i++) {
        cl_mem buffer = clCreateBuffer(fixture->context, 0, 5 << 20, NULL, NULL);
        enqueue_affine(fixture->queue, kernel, buffer, 1, 1, NULL, NULL);
        clReleaseMemObject(buffer);
    }
    assert_ok(clFinish(fixture->queue));
    assert_ok(clFinish(fixture->queue)); // the last was released as its launch was issued
    assert_in_range(mock_vulkan.allocations, 0, before + 1);
    clReleaseKernel(kernel);
}

int main(int argument_count, char **arguments)
{
    mock_vulkan.is_hardware = true;
    shares_memory = argument_count > 1 && strcmp(arguments[1], "integrated") == 0;
    mock_vulkan.type = shares_memory ? VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU
                                     : VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    if (!lend_mock_vulkan() || !has_device()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(only_launches_that_conflict_have_barriers),
        FIXTURE_TEST(profiled_launches_are_not_waited_for),
        FIXTURE_TEST(a_mapping_of_shared_memory_is_the_buffer_itself),
        FIXTURE_TEST(a_mapping_can_feed_the_next_command),
        FIXTURE_TEST(long_transfers_keep_their_order),
        FIXTURE_TEST(large_arguments_reach_each_launch),
        FIXTURE_TEST(released_buffers_are_freed_once_their_launches_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
