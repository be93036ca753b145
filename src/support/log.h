// Messages to standard error, filtered by ANYCL_LOG.
#pragma once

#include "support/util.h"

typedef enum LogLevel {
    LOG_ERROR,
    LOG_WARN,
    LOG_INFO,
    LOG_DEBUG,
} LogLevel;

bool log_enabled(LogLevel level);
void log_message(LogLevel level, const char *format, ...) PRINTF_LIKE(2, 3);
