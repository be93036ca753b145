#include "runtime/log_callback.h"

#include <pthread.h>
#include <string.h>

#include "runtime/callback.h"
#include "support/heap.h"

// The lock is held to change these, and to call the callback.
static struct {
    pthread_mutex_t lock;
    LogCallback callback;
    LogLevel threshold;
    void *context;
} listener = {.lock = PTHREAD_MUTEX_INITIALIZER};

static CallbackQueue deferred = {.is_serial = true};

typedef struct Message {
    Callback call;
    LogLevel level;
    char text[];
} Message;

static void tell_listener(LogLevel level, const char *text)
{
    pthread_mutex_lock(&listener.lock);
    if (listener.callback && level <= listener.threshold) {
        listener.callback(level, text, listener.context);
    }
    pthread_mutex_unlock(&listener.lock);
}

static void deliver(void *argument)
{
    Message *message = argument;
    tell_listener(message->level, message->text);
    heap_free(message);
}

static void receive(LogLevel level, const char *text)
{
    size_t size = strlen(text) + 1;
    Message *message = callbacks_are_deferred() ? heap_alloc(sizeof *message + size) : NULL;
    if (!message) {
        tell_listener(level, text);
        return;
    }
    message->call = (Callback){.run = deliver, .argument = message};
    message->level = level;
    memcpy(message->text, text, size);
    callback_make(&deferred, &message->call);
}

void log_callback_set(LogLevel level, LogCallback callback, void *context)
{
    log_callback_await();
    pthread_mutex_lock(&listener.lock);
    listener.callback = callback;
    listener.threshold = level;
    listener.context = context;
    log_redirect(level, callback ? receive : NULL);
    pthread_mutex_unlock(&listener.lock);
}

void log_callback_await(void)
{
    callbacks_await(&deferred);
}
