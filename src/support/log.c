#include "support/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char *const level_names[] = {"error", "warn", "info", "debug"};
static pthread_once_t threshold_once = PTHREAD_ONCE_INIT;
static LogLevel threshold = LOG_WARN;

static void read_threshold(void)
{
    const char *wanted = getenv("ANYCL_LOG");
    if (!wanted || !*wanted) {
        return;
    }
    for (size_t level = 0; level < COUNT_OF(level_names); level++) {
        if (strcasecmp(wanted, level_names[level]) == 0) {
            threshold = (LogLevel)level;
            return;
        }
    }
    fprintf(stderr, "anycl: warn: ANYCL_LOG is '%s'; expected error, warn, info or debug\n",
            wanted);
}

bool log_enabled(LogLevel level)
{
    pthread_once(&threshold_once, read_threshold);
    return level <= threshold;
}

void log_message(LogLevel level, const char *format, ...)
{
    if (!log_enabled(level)) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fprintf(stderr, "anycl: %s: ", level_names[level]);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}
