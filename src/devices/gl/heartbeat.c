// A thread makes a new context every few seconds, for the boost that comes with one. Small
// dispatches do not hold the clocks.
#include "devices/gl/heartbeat.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "devices/gl/context.h"
#include "support/heap.h"
#include "support/thread.h"

enum {
    SECONDS_A_BEAT = 3,
    BEATS_BEFORE_REST = 3,
    ANY_VERSION = 20,
};

struct Heartbeat {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_bool has_worked; // since the last beat
    bool is_resting;
    bool must_stop;
};

// False if the heartbeat must stop.
static bool wait_for_next_beat(Heartbeat *heartbeat)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += SECONDS_A_BEAT;
    pthread_mutex_lock(&heartbeat->lock);
    if (!heartbeat->must_stop) {
        pthread_cond_timedwait(&heartbeat->changed, &heartbeat->lock, &until);
    }
    bool goes_on = !heartbeat->must_stop;
    pthread_mutex_unlock(&heartbeat->lock);
    return goes_on;
}

// False if the heartbeat must stop.
static bool rest(Heartbeat *heartbeat)
{
    pthread_mutex_lock(&heartbeat->lock);
    heartbeat->is_resting = true;
    while (!heartbeat->must_stop && !atomic_load(&heartbeat->has_worked)) {
        pthread_cond_wait(&heartbeat->changed, &heartbeat->lock);
    }
    heartbeat->is_resting = false;
    bool goes_on = !heartbeat->must_stop;
    pthread_mutex_unlock(&heartbeat->lock);
    return goes_on;
}

// False if the heartbeat must stop.
static bool beat(Heartbeat *heartbeat)
{
    Gl gl;
    DeviceError ignored = {0};
    if (!gl_open(&gl, ANY_VERSION, &ignored)) {
        return false;
    }
    gl.Finish();
    bool goes_on = wait_for_next_beat(heartbeat);
    gl_close(&gl);
    return goes_on;
}

static void *run(void *context)
{
    Heartbeat *heartbeat = context;
    bool goes_on = wait_for_next_beat(heartbeat); // the device's own context is the first beat
    for (unsigned quiet_beats = 0; goes_on;) {
        quiet_beats = atomic_exchange(&heartbeat->has_worked, false) ? 0 : quiet_beats + 1;
        goes_on = quiet_beats < BEATS_BEFORE_REST ? beat(heartbeat) : rest(heartbeat);
    }
    return NULL;
}

static void destroy(Heartbeat *heartbeat)
{
    pthread_cond_destroy(&heartbeat->changed);
    pthread_mutex_destroy(&heartbeat->lock);
    heap_free(heartbeat);
}

Heartbeat *heartbeat_start(void)
{
    Heartbeat *heartbeat = heap_alloc(sizeof *heartbeat);
    if (!heartbeat) {
        return NULL;
    }
    pthread_cond_init(&heartbeat->changed, NULL);
    pthread_mutex_init(&heartbeat->lock, NULL);
    if (!thread_start(&heartbeat->thread, run, heartbeat)) {
        destroy(heartbeat);
        return NULL;
    }
    return heartbeat;
}

void heartbeat_note_work(Heartbeat *heartbeat)
{
    if (!heartbeat || atomic_exchange(&heartbeat->has_worked, true)) {
        return;
    }
    pthread_mutex_lock(&heartbeat->lock);
    if (heartbeat->is_resting) {
        pthread_cond_signal(&heartbeat->changed);
    }
    pthread_mutex_unlock(&heartbeat->lock);
}

void heartbeat_stop(Heartbeat *heartbeat)
{
    if (!heartbeat) {
        return;
    }
    pthread_mutex_lock(&heartbeat->lock);
    heartbeat->must_stop = true;
    pthread_cond_signal(&heartbeat->changed);
    pthread_mutex_unlock(&heartbeat->lock);
    pthread_join(heartbeat->thread, NULL);
    destroy(heartbeat);
}
