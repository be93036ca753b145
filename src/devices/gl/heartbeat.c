// A thread with a context of its own runs one empty invocation whenever the device has been quiet
// for a while. It gives the context up when it rests; making a new one raises the clocks at once.
#include "devices/gl/heartbeat.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "devices/gl/shader.h"
#include "support/heap.h"

enum {
    BEATS_A_SECOND = 20,
    BEATS_BEFORE_REST = 10 * BEATS_A_SECOND,
    NANOSECONDS_A_SECOND = 1000000000,
    NEEDED_VERSION = 31,
};

struct Heartbeat {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_bool has_worked; // since the last beat
    bool is_resting;
    bool must_stop;
};

static const char empty_shader[] =
    "#version 310 es\nlayout(local_size_x = 1) in;\nvoid main() {}\n";

// False if the heartbeat must stop.
static bool wait_for_next_beat(Heartbeat *heartbeat)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += NANOSECONDS_A_SECOND / BEATS_A_SECOND;
    until.tv_sec += until.tv_nsec / NANOSECONDS_A_SECOND;
    until.tv_nsec %= NANOSECONDS_A_SECOND;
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

static void beat_until_quiet(Heartbeat *heartbeat, const Gl *gl)
{
    for (unsigned beats = 0; beats < BEATS_BEFORE_REST && wait_for_next_beat(heartbeat);) {
        if (atomic_exchange(&heartbeat->has_worked, false)) {
            beats = 0;
        } else {
            beats++;
            gl->DispatchCompute(1, 1, 1);
            gl->Finish();
        }
    }
}

static void *run(void *context)
{
    Heartbeat *heartbeat = context;
    Gl gl;
    DeviceError ignored;
    for (bool works = true; works && rest(heartbeat) && gl_open(&gl, NEEDED_VERSION, &ignored);) {
        GLuint program = gl.CreateProgram();
        works = gl_link(&gl, program, GL_COMPUTE_SHADER, empty_shader, &ignored) == CL_SUCCESS;
        if (works) {
            gl.UseProgram(program);
            beat_until_quiet(heartbeat, &gl);
        }
        gl_close(&gl);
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
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&heartbeat->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&heartbeat->lock, NULL);
    atomic_init(&heartbeat->has_worked, true);
    if (pthread_create(&heartbeat->thread, NULL, run, heartbeat) != 0) {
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
