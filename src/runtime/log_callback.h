// The application's callback for the log. It is called one message at a time.
#pragma once

#include "support/log.h"

typedef void (*LogCallback)(unsigned level, const char *message, void *context);

// NULL sends the log back to standard error. The earlier callback is not in use once this returns.
void log_callback_set(LogLevel level, LogCallback callback, void *context);

// As callbacks_await, for the messages of threads that own a device.
void log_callback_await(void);
