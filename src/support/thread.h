// The driver's own threads. They leave the program's signals to the program's threads, and have
// stack enough for any compiler.
#pragma once

#include <pthread.h>
#include <stdbool.h>

// The thread must be joined or detached.
bool thread_start(pthread_t *thread, void *(*work)(void *context), void *context);
