// Builds and launches with little stack left: on a thread, and on a coroutine, whose bounds the
// driver cannot know. Below the stack's guard page lies memory that must not change.
#include "../api/fixture.h"

#include <alloca.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "child.h"
#include "typical.h"

enum {
    NEIGHBOUR_SIZE = 4 << 20,
    GUARD_SIZE = 4096,
    STACK_SIZE = 4 << 20,
    ROOM = 48 << 10,
    LIVE_VALUES = 1000, // for each of 8 lanes or more: a frame larger than ROOM
    GROUP_SIZE = 64,
    NESTING = 240,
    SOURCE_LIMIT = 1 << 17,
};

static uint8_t *stack_bottom;
static Fixture *fixture;
static char source[SOURCE_LIMIT];
static cl_ulong values[LIVE_VALUES * GROUP_SIZE];

// The kernel reverses the rows of its buffer. Its branches keep the loads ahead of the stores.
static void write_source(void)
{
    FILE *text = fmemopen(source, sizeof source, "w");
    fprintf(text, "kernel void k(global ulong *a, int n) { a += get_global_id(0);\n");
    for (int i = 0; i < 2 * LIVE_VALUES; i++) {
        if (i % 100 == 0) {
            fprintf(text, "if (n == %d) mem_fence(CLK_GLOBAL_MEM_FENCE);\n", i);
        }
        if (i < LIVE_VALUES) {
            fprintf(text, "ulong v%d = a[%d];\n", i, i * GROUP_SIZE);
        } else {
            fprintf(text, "a[%d] = v%d;\n", (i - LIVE_VALUES) * GROUP_SIZE,
                    2 * LIVE_VALUES - 1 - i);
        }
    }
    for (int i = 0; i < NESTING; i++) {
        fprintf(text, "if (%d) { ", i + 1);
    }
    for (int i = 0; i <= NESTING; i++) {
        fputc('}', text);
    }
    fclose(text);
}

static void launch_large_kernel(void)
{
    write_source();
    for (size_t i = 0; i < LIVE_VALUES * GROUP_SIZE; i++) {
        values[i] = i;
    }
    fixture_set_up((void **)&fixture);
    cl_kernel kernel = make_kernel(fixture->context, source);
    cl_mem buffer =
        clCreateBuffer(fixture->context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    assert_ok(clSetKernelArg(kernel, 1, sizeof(int), &(int){-1}));
    const size_t items = GROUP_SIZE;
    assert_ok(
        clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    assert_ok(clEnqueueReadBuffer(fixture->queue, buffer, CL_TRUE, 0, sizeof values, values, 0,
                                  NULL, NULL));
    for (size_t i = 0; i < LIVE_VALUES * GROUP_SIZE; i++) {
        assert_int_equal(values[i],
                         (LIVE_VALUES - 1 - i / GROUP_SIZE) * GROUP_SIZE + i % GROUP_SIZE);
    }
}

static void work_near_the_bottom(void)
{
    volatile uint8_t *taken =
        alloca((size_t)((uint8_t *)__builtin_frame_address(0) - stack_bottom) - ROOM);
    taken[0] = 0;
    assert_ok(run_typical_process(1));
    if (strcmp(getenv("ANYCL_DEVICES"), "cpu") == 0) {
        launch_large_kernel();
    }
    taken[0] = 0;
}

static void *start_thread(void *unused)
{
    work_near_the_bottom();
    return unused;
}

static void run_on_thread(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    assert_ok(pthread_attr_init(&attributes));
    assert_ok(pthread_attr_setstack(&attributes, stack_bottom, STACK_SIZE));
    assert_ok(pthread_create(&thread, &attributes, start_thread, NULL));
    assert_ok(pthread_join(thread, NULL));
}

static void run_on_coroutine(void)
{
    ucontext_t caller;
    ucontext_t coroutine;
    assert_ok(getcontext(&coroutine));
    coroutine.uc_stack = (stack_t){.ss_sp = stack_bottom, .ss_size = STACK_SIZE};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, work_near_the_bottom, 0);
    assert_ok(swapcontext(&caller, &coroutine));
}

static int work_on_small_stack(long is_coroutine)
{
    uint8_t *neighbour = mmap(NULL, NEIGHBOUR_SIZE + GUARD_SIZE + STACK_SIZE,
                              PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ok(mprotect(neighbour + NEIGHBOUR_SIZE, GUARD_SIZE, PROT_NONE));
    stack_bottom = neighbour + NEIGHBOUR_SIZE + GUARD_SIZE;
    (is_coroutine ? run_on_coroutine : run_on_thread)();
    for (size_t i = 0; i < NEIGHBOUR_SIZE; i++) {
        assert_int_equal(neighbour[i], 0);
    }
    return EXIT_SUCCESS;
}

static void a_thread_needs_little_stack(void **state)
{
    (void)state;
    assert_ok(run_child(work_on_small_stack, false));
}

static void a_coroutine_needs_little_stack(void **state)
{
    (void)state;
    assert_ok(run_child(work_on_small_stack, true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_needs_little_stack),
        cmocka_unit_test(a_coroutine_needs_little_stack),
    };
    return child_finds_device() ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED_STATUS;
}
