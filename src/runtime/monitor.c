#include "runtime/monitor.h"

#include <sched.h>
#include <time.h>

enum {
    NANOSECONDS_PER_SECOND = 1000000000,
    LOCK_ATTEMPTS = 200, // the lock is held for less time than sleeping on it would take
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t monotonic_nanoseconds(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void monitor_lock(void)
{
    for (int i = 0; i < LOCK_ATTEMPTS; i++) {
        if (pthread_mutex_trylock(&lock) == 0) {
            return;
        }
    }
    pthread_mutex_lock(&lock);
}

void monitor_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static unsigned times_raised(Signal *signal)
{
    return atomic_load_explicit(&signal->count, memory_order_relaxed);
}

void signal_raise(Signal *signal)
{
    if (signal->waiters > 0) {
        atomic_store_explicit(&signal->count, times_raised(signal) + 1, memory_order_relaxed);
        pthread_cond_broadcast(&signal->condition);
    }
}

void signal_wait(Signal *signal, uint64_t spin_nanoseconds)
{
    unsigned before = times_raised(signal);
    signal->waiters++;
    if (spin_nanoseconds > 0) {
        monitor_unlock();
        uint64_t end = monotonic_nanoseconds() + spin_nanoseconds;
        while (times_raised(signal) == before && monotonic_nanoseconds() < end) {
            sched_yield();
        }
        monitor_lock();
    }
    if (times_raised(signal) == before) {
        pthread_cond_wait(&signal->condition, &lock);
    }
    signal->waiters--;
}

void signal_wait_at_most(Signal *signal, uint64_t nanoseconds)
{
    uint64_t end = read_clock(CLOCK_REALTIME) + nanoseconds;
    struct timespec deadline = {.tv_sec = (time_t)(end / NANOSECONDS_PER_SECOND),
                                .tv_nsec = (long)(end % NANOSECONDS_PER_SECOND)};
    signal->waiters++;
    pthread_cond_timedwait(&signal->condition, &lock, &deadline);
    signal->waiters--;
}

void monitor_pause(uint64_t nanoseconds)
{
    static Signal never = {.condition = PTHREAD_COND_INITIALIZER};
    signal_wait_at_most(&never, nanoseconds);
}

void signal_forget_waiters(Signal *signal)
{
    signal->condition = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    signal->waiters = 0;
}
