// test_faults_memory STRIDE LAUNCHES BUILDS
//
// Refuses every STRIDEth of the driver's requests for memory or a thread, in turn, and checks that
// repeated work leaves nothing behind. The driver starts only in child processes.
#include "../api/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "busy.h"
#include "child.h"
#include "ledger.h"
#include "typical.h"

enum {
    NOTHING_REFUSED = 9,
    LAUNCHES_A_WAIT = 500,
    MILESTONES = 4,
};

static long stride;
static long launch_count;
static long build_count;

// A driver may do without what it was refused, such as native code. A buffer's own bytes have their
// own code.
static void check_outcome(cl_int status, bool was_refused, long ordinal)
{
    bool is_shortage =
        status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (status != CL_SUCCESS && !(was_refused && is_shortage)) {
        fail_msg("refusing request %ld gives %d", ordinal, status);
    }
}

static cl_context make_context(cl_int *status)
{
    return clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, status);
}

static int refuse_while_starting(long ordinal)
{
    cl_int status = CL_SUCCESS;
    ledger_refuse(ordinal, false);
    cl_context context = make_context(&status);
    bool was_refused = ledger_relent();
    check_outcome(status, was_refused, ordinal);
    if (context) {
        assert_ok(clReleaseContext(context));
    }
    if (has_device()) {
        assert_ok(run_typical_process(0));
    }
    return was_refused ? EXIT_SUCCESS : NOTHING_REFUSED;
}

// Starting a GL driver takes a while, so fewer of these are tried.
static void starting_may_run_short(void **state)
{
    (void)state;
    int outcome = EXIT_SUCCESS;
    for (long ordinal = 1; outcome == EXIT_SUCCESS; ordinal += stride * stride) {
        outcome = run_child(refuse_while_starting, ordinal);
    }
    assert_int_equal(outcome, NOTHING_REFUSED);
}

// Only a process's first program starts threads and makes events afresh.
static int refuse_in_first_program(long ordinal)
{
    cl_context context = make_context(NULL);
    ledger_refuse(ordinal, false);
    cl_int status = run_typical_program(context, 0);
    bool was_refused = ledger_relent();
    check_outcome(status, was_refused, ordinal);
    assert_ok(run_typical_program(context, 0));
    assert_ok(clReleaseContext(context));
    return was_refused ? EXIT_SUCCESS : NOTHING_REFUSED;
}

static void a_first_program_may_run_short(void **state)
{
    (void)state;
    int outcome = EXIT_SUCCESS;
    for (long ordinal = 1; outcome == EXIT_SUCCESS; ordinal += stride * stride) {
        outcome = run_child(refuse_in_first_program, ordinal);
    }
    assert_int_equal(outcome, NOTHING_REFUSED);
}

static int work_without_threads(long unused)
{
    (void)unused;
    setenv("ANYCL_DEVICES", "cpu", 1);
    setenv("ANYCL_THREADS", "4", 1);
    ledger_refuse_threads();
    Busy busy = start_long_launch(100);
    assert_ok(finish_long_launch(&busy));
    return run_typical_process(0);
}

static void cpu_needs_no_thread(void **state)
{
    (void)state;
    assert_ok(run_child(work_without_threads, 0));
}

static void assert_no_more_than(cl_context context, long balance, long ordinal)
{
    long held = ledger_await_balance(context, balance);
    if (held > balance) {
        fail_msg("%ld blocks have leaked at %ld", held - balance, ordinal);
    }
}

// A program's last releases reach a GPU's thread before a new buffer does.
static long settled_balance(cl_context context, cl_command_queue queue)
{
    assert_ok(clFinish(queue));
    assert_ok(clReleaseMemObject(make_counting_buffer(context)));
    assert_ok(clFinish(queue));
    return ledger_balance(context);
}

// Each further thread would keep some room of its own, from whenever it first ran a group.
static int refuse_each_in_turn(long lasts)
{
    setenv("ANYCL_THREADS", "1", 1);
    void *state = NULL;
    fixture_set_up(&state);
    Fixture *fixture = state;
    assert_ok(run_typical_process(0));
    long balance = settled_balance(fixture->context, fixture->queue);
    long ordinal = 1 + lasts;
    for (bool was_refused = true; was_refused; ordinal += stride) {
        ledger_refuse(ordinal, lasts);
        cl_int status = run_typical_process(0);
        was_refused = ledger_relent();
        check_outcome(status, was_refused, ordinal);
        assert_no_more_than(fixture->context, balance, ordinal);
    }
    printf("a program makes about %ld requests\n", ordinal);
    assert_true(ordinal > 100);
    return fixture_tear_down(&state);
}

static void any_request_may_be_refused(void **state)
{
    (void)state;
    assert_ok(run_child(refuse_each_in_turn, false));
}

static void memory_may_run_out_for_good(void **state)
{
    (void)state;
    assert_ok(run_child(refuse_each_in_turn, true));
}

static void launch_many(const Fixture *fixture, long count)
{
    cl_kernel kernel = make_affine_kernel(fixture->context);
    cl_mem buffer = make_counting_buffer(fixture->context);
    int total = 0;
    for (long i = 0; i < count; i++) {
        cl_event event = NULL;
        int addend = (int)(i % 100);
        enqueue_affine(fixture->queue, kernel, buffer, 1, addend, NULL, &event);
        assert_ok(clReleaseEvent(event));
        total += addend;
        if (i % LAUNCHES_A_WAIT == 0) {
            assert_affine(fixture->queue, buffer, 1, total);
        }
    }
    assert_affine(fixture->queue, buffer, 1, total);
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseKernel(kernel));
}

static int repeat_work(long unused)
{
    (void)unused;
    setenv("ANYCL_THREADS", "1", 1);
    void *state = NULL;
    fixture_set_up(&state);
    Fixture *fixture = state;
    long balance = 0;
    int seed = 0;
    for (long milestone = 1; milestone <= MILESTONES; milestone++) {
        launch_many(fixture, launch_count / MILESTONES);
        // Each builds twice.
        for (; 2 * seed < build_count * milestone / MILESTONES; seed++) {
            assert_ok(run_typical_process(seed));
        }
        balance = milestone == 1 ? settled_balance(fixture->context, fixture->queue) : balance;
        assert_no_more_than(fixture->context, balance, milestone);
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("%ld launches and %d builds: %ld blocks, at most %ld KiB\n",
               launch_count / MILESTONES * milestone, 2 * seed, balance, usage.ru_maxrss);
    }
    return fixture_tear_down(&state);
}

static void launches_and_builds_leave_nothing_behind(void **state)
{
    (void)state;
    assert_ok(run_child(repeat_work, 0));
}

int main(int argument_count, char **arguments)
{
    assert_int_equal(argument_count, 4);
    stride = strtol(arguments[1], NULL, 10);
    launch_count = strtol(arguments[2], NULL, 10);
    build_count = strtol(arguments[3], NULL, 10);
    if (!child_finds_device()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starting_may_run_short),
        cmocka_unit_test(a_first_program_may_run_short),
        cmocka_unit_test(cpu_needs_no_thread),
        cmocka_unit_test(any_request_may_be_refused),
        cmocka_unit_test(memory_may_run_out_for_good),
        cmocka_unit_test(launches_and_builds_leave_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
