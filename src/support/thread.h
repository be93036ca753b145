// The driver's own threads. They leave the program's signals to the program's threads, have stack
// enough for any compiler, and may run on any processor that the process may.
#pragma once

#include <pthread.h>
#include <stdbool.h>

// The thread must be joined or detached.
bool thread_start(pthread_t *thread, void *(*work)(void *context), void *context);

// For a library's constructor. If the main thread loads the library and later calls exit, `handler`
// runs before every exit handler, even those that are registered after it. Only glibc can do this.
void thread_call_first_at_exit(void (*handler)(void *unused));

// Once in a file, for a static mutex under which no other is taken: a fork's child finds it free.
#define TAKE_AROUND_FORKS(mutex)                                                                   \
    static void take_for_fork(void)                                                                \
    {                                                                                              \
        pthread_mutex_lock(&(mutex));                                                              \
    }                                                                                              \
    static void give_after_fork(void)                                                              \
    {                                                                                              \
        pthread_mutex_unlock(&(mutex));                                                            \
    }                                                                                              \
    __attribute__((constructor)) static void watch_forks(void)                                     \
    {                                                                                              \
        pthread_atfork(take_for_fork, give_after_fork, give_after_fork);                           \
    }
