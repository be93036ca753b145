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

// The lock is held to change these, and to call the callback.
static struct {
    pthread_mutex_t lock;
    _Atomic LogCallback callback;
    _Atomic LogLevel threshold;
    void *context;
} redirection = {.lock = PTHREAD_MUTEX_INITIALIZER};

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

void log_redirect(LogLevel level, LogCallback callback, void *context)
{
    pthread_mutex_lock(&redirection.lock);
    redirection.threshold = level;
    redirection.context = context;
    redirection.callback = callback;
    pthread_mutex_unlock(&redirection.lock);
}

bool log_enabled(LogLevel level)
{
    if (redirection.callback) {
        return level <= redirection.threshold;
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

static void call_back(LogLevel level, const char *message)
{
    pthread_mutex_lock(&redirection.lock);
    LogCallback callback = redirection.callback;
    if (callback && level <= redirection.threshold) {
        callback(level, message, redirection.context);
    }
    pthread_mutex_unlock(&redirection.lock);
}

// Without memory, a long message is cut short.
PRINTF_LIKE(2, 0) static void redirect(LogLevel level, const char *format, va_list arguments)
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
    call_back(level, whole ? whole : start);
    heap_free(whole);
}

void log_message(LogLevel level, const char *format, ...)
{
    if (!log_enabled(level)) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    if (redirection.callback) {
        redirect(level, format, arguments);
    } else {
        print(level, format, arguments);
    }
    va_end(arguments);
}
