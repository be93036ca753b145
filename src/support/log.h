// Messages to standard error, filtered by ANYCL_LOG, or to a callback of the application's.
#pragma once

#include "support/util.h"

typedef enum LogLevel {
    LOG_ERROR,
    LOG_WARN,
    LOG_INFO,
    LOG_DEBUG,
} LogLevel;

typedef void (*LogSink)(LogLevel level, const char *message);

// Messages up to that level then go to the sink, from any thread. NULL undoes that.
void log_redirect(LogLevel level, LogSink sink);

bool log_enabled(LogLevel level);
void log_message(LogLevel level, const char *format, ...) PRINTF_LIKE(2, 3);
