// The thread pool, with workers that are spinning, asleep, slow or gone.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fenv.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#include "devices/cpu/pool.h"

enum {
    THREAD_COUNT = 5,
    TASK_COUNT = 64,
    LONGER_THAN_A_SPIN_MICROSECONDS = 3000,
};

typedef struct Tasks {
    atomic_uint next;
    unsigned times_done[TASK_COUNT]; // plain, so that ThreadSanitizer checks the pool's ordering
} Tasks;

static void do_tasks(void *context, unsigned thread)
{
    (void)thread;
    Tasks *tasks = context;
    for (unsigned task = tasks->next++; task < TASK_COUNT; task = tasks->next++) {
        tasks->times_done[task]++;
    }
}

static bool does_each_task_once(ThreadPool *pool, unsigned thread_count)
{
    Tasks tasks = {0};
    pool_run(pool, thread_count, do_tasks, &tasks);
    bool once = true;
    for (unsigned task = 0; task < TASK_COUNT; task++) {
        once &= tasks.times_done[task] == 1;
    }
    return once;
}

static void jobs_back_to_back_are_complete(void **state)
{
    for (unsigned job = 0; job < 3000; job++) {
        assert_true(does_each_task_once(*state, job % THREAD_COUNT + 1));
    }
}

typedef struct Meeting {
    atomic_uint arrived;
    int rounding[THREAD_COUNT];
    bool finished[THREAD_COUNT];
} Meeting;

static void meet(void *context, unsigned thread)
{
    Meeting *meeting = context;
    meeting->arrived++;
    while (meeting->arrived < THREAD_COUNT) {
        sched_yield();
    }
    if (thread != 0) {
        usleep(LONGER_THAN_A_SPIN_MICROSECONDS);
    }
    meeting->rounding[thread] = fegetround();
    meeting->finished[thread] = true;
}

static void sleepers_wake_and_round_to_nearest(void **state)
{
    fesetround(FE_UPWARD);
    for (unsigned job = 0; job < 3; job++) {
        Meeting meeting = {0};
        pool_run(*state, THREAD_COUNT, meet, &meeting);
        for (unsigned thread = 1; thread < THREAD_COUNT; thread++) {
            assert_true(meeting.finished[thread]);
            assert_int_equal(meeting.rounding[thread], FE_TONEAREST);
        }
        usleep(LONGER_THAN_A_SPIN_MICROSECONDS);
    }
    fesetround(FE_TONEAREST);
}

static void a_forked_child_works_alone(void **state)
{
    assert_true(does_each_task_once(*state, THREAD_COUNT));
    usleep(LONGER_THAN_A_SPIN_MICROSECONDS);
    pid_t child = fork();
    if (child == 0) {
        bool worked = does_each_task_once(*state, THREAD_COUNT);
        pool_destroy(*state);
        _exit(!worked);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static int create_pool(void **state)
{
    *state = pool_create(THREAD_COUNT);
    return *state == NULL;
}

static int destroy_pool(void **state)
{
    pool_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(jobs_back_to_back_are_complete, create_pool, destroy_pool),
        cmocka_unit_test_setup_teardown(sleepers_wake_and_round_to_nearest, create_pool,
                                        destroy_pool),
        cmocka_unit_test_setup_teardown(a_forked_child_works_alone, create_pool, destroy_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
