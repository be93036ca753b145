// Messages to standard error, filtered by ANYCL_LOG, or to a callback of the application's.
#pragma once

#include "support/util.h"

typedef enum LogLevel {
    LOG_ERROR,
    LOG_WARN,
    LOG_INFO,
    LOG_DEBUG,
} LogLevel;

typedef void (*LogCallback)(unsigned level, const char *message, void *context);

// Messages up to that level then go to the callback, one at a time. NULL undoes that.
void log_redirect(LogLevel level, LogCallback callback, void *context);

bool log_enabled(LogLevel level);
void log_message(LogLevel level, const char *format, ...) PRINTF_LIKE(2, 3);
