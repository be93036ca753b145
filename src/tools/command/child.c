#include "tools/command/child.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/command/command.h"

enum {
    EXIT_SIGNAL_BASE = 128,
};

static volatile sig_atomic_t child;
static bool has_run;

static void pass_signal_on(int number)
{
    if (child > 0) {
        kill(child, number);
    }
}

// The command outlives a program that is interrupted, to tell what was found until then.
int run_child(char **program)
{
    const struct sigaction action = {.sa_handler = pass_signal_on, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    pid_t started = 0;
    int error = posix_spawnp(&started, program[0], NULL, NULL, program, environ);
    if (error) {
        return failure("cannot run %s: %s", program[0], strerror(error));
    }
    child = started;
    has_run = true;
    int status = 0;
    pid_t ended = waitpid(started, &status, 0);
    child = 0;
    if (ended < 0) {
        return failure("cannot wait for %s: %s", program[0], strerror(errno));
    }
    if (WIFSIGNALED(status)) {
        failure("%s ended with a signal: %s", program[0], strsignal(WTERMSIG(status)));
        return EXIT_SIGNAL_BASE + WTERMSIG(status);
    }
    return WEXITSTATUS(status);
}

bool child_has_run(void)
{
    return has_run;
}

// The program reaches the file through this process, so it needs no name and is never left behind.
FILE *create_shared_file(const char *variable)
{
    FILE *file = tmpfile();
    if (!file) {
        failure("cannot create a temporary file: %s", strerror(errno));
        return NULL;
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), fileno(file));
    setenv(variable, path, true);
    return file;
}
