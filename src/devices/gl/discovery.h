// Remembers what a GL device found out about its driver, because starting EGL only to list devices
// costs tens of megabytes and milliseconds.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// `kind` names the device. Facts are plain bytes, and are forgotten when the machine's GPUs, its
// libraries or the variables that steer GL drivers change.
bool gl_recall_facts(const char *kind, void *facts, size_t size);
void gl_remember_facts(const char *kind, const void *facts, size_t size);

// Runs `work` on a thread that has no context yet, and waits for it. False if none can start.
bool gl_run_on_new_thread(void *(*work)(void *context), void *context);
