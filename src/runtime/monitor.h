// The scheduler's lock, and the signals that threads wait for under it. Waking a thread costs as
// much as a GPU kernel of a few million items, so a waiter may spin for a while before it sleeps.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

typedef struct Signal {
    pthread_cond_t condition;
    atomic_uint count;
    unsigned waiters;
} Signal;

uint64_t monotonic_nanoseconds(void);

void monitor_lock(void);
void monitor_unlock(void);

// All need the lock. A wait may end early.
void monitor_pause(uint64_t nanoseconds); // lets go of it meanwhile
void signal_raise(Signal *signal);
void signal_wait(Signal *signal, uint64_t spin_nanoseconds);
void signal_wait_at_most(Signal *signal, uint64_t nanoseconds);
void signal_forget_waiters(Signal *signal); // in the child of a fork
