#include "child.h"

#include <CL/cl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 280,
};

pid_t start_child(int (*work)(long argument), long argument)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        // cmocka would catch these, and go on to the next test.
        signal(SIGSEGV, SIG_DFL);
        signal(SIGBUS, SIG_DFL);
        signal(SIGFPE, SIG_DFL);
        signal(SIGILL, SIG_DFL);
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        alarm(PATIENCE_SECONDS);
        exit(work(argument));
    }
    return child;
}

int await_child(pid_t child)
{
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        return EXIT_FAILURE;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static int count_devices(long unused)
{
    (void)unused;
    cl_uint count = 0;
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    return (int)count;
}

bool child_finds_device(void)
{
    const char *list = getenv("ANYCL_DEVICES");
    return run_child(count_devices, 0) >= (list && strchr(list, ',') ? 2 : 1);
}
