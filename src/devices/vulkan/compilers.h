// Threads that are inside the Vulkan driver's compiler. The process must not run the driver's exit
// handlers under them, so its exit waits for them, and no more are started from then on.
#pragma once

#include <pthread.h>
#include <stdbool.h>

// The thread must be joined, and `work` must end by calling compiler_is_done.
bool start_compiler(pthread_t *thread, void *(*work)(void *context), void *context);
void compiler_is_done(void);
