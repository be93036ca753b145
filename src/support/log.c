#include "support/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "support/heap.h"

enum {
    SHORT_MESSAGE_SIZE = 512,
};

static const char *const level_names[] = {"error", "warn", "info", "debug"};
static pthread_once_t threshold_once = PTHREAD_ONCE_INIT;
static LogLevel threshold = LOG_WARN;

static _Atomic LogSink sink;
static _Atomic LogLevel sink_threshold;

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

void log_redirect(LogLevel level, LogSink new_sink)
{
    sink_threshold = level;
    sink = new_sink;
}

bool log_enabled(LogLevel level)
{
    if (sink) {
        return level <= sink_threshold;
    }
    pthread_once(&threshold_once, read_threshold);
    return level <= threshold;
}

PRINTF_LIKE(2, 0) static void print(LogLevel level, const char *format, va_list arguments)
{
    flockfile(stderr);
    fprintf(stderr, "anycl: %s: ", level_names[level]);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
}

// Without memory, a long message is cut short.
PRINTF_LIKE(3, 0)
static void redirect(LogSink to, LogLevel level, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char start[SHORT_MESSAGE_SIZE] = "";
    int length = vsnprintf(start, sizeof start, format, arguments);
    char *whole = length >= SHORT_MESSAGE_SIZE ? heap_alloc((size_t)length + 1) : NULL;
    if (whole) {
        vsnprintf(whole, (size_t)length + 1, format, again);
    }
    va_end(again);
    to(level, whole ? whole : start);
    heap_free(whole);
}

void log_message(LogLevel level, const char *format, ...)
{
    if (!log_enabled(level)) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    LogSink current = sink;
    if (current) {
        redirect(current, level, format, arguments);
    } else {
        print(level, format, arguments);
    }
    va_end(arguments);
}
