#include "devices/vulkan/compilers.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "support/thread.h"

static pthread_once_t exit_once = PTHREAD_ONCE_INIT;
static _Atomic pid_t starting_process; // a forked child has none of the threads
static atomic_uint running_count;
static atomic_bool is_exiting;

static void wait_at_exit(void)
{
    is_exiting = true;
    while (running_count > 0 && getpid() == starting_process) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

// The driver has compiled a shader by now, so this runs before its compiler's own handlers.
static void watch_exit(void)
{
    atexit(wait_at_exit);
}

bool start_compiler(pthread_t *thread, void *(*work)(void *context), void *context)
{
    pthread_once(&exit_once, watch_exit);
    starting_process = getpid();
    running_count++;
    bool has_started = !is_exiting && thread_start(thread, work, context);
    if (!has_started) {
        compiler_is_done();
    }
    return has_started;
}

void compiler_is_done(void)
{
    running_count--;
}
