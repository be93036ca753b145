// Runs part of a test in a process of its own.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// The child calls exit with what `work` returns, and is killed if it hangs.
pid_t start_child(int (*work)(long argument), long argument);

// Its exit status, or minus the signal that ended it.
int await_child(pid_t child);

static inline int run_child(int (*work)(long argument), long argument)
{
    return await_child(start_child(work, argument));
}

// Whether all that ANYCL_DEVICES lists are offered. It leaves this process's driver unstarted.
bool child_finds_device(void);
