// Calls of the program's functions. One may block, so a thread that owns a device never makes it,
// but queues it for the callback threads. Any other thread is the program's, or is one of those,
// and makes the call itself.
//
// A queue's calls are made one at a time and in order. Only when one takes long does another thread
// go on with the rest. The scheduler's lock guards every queue.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Callback {
    void (*run)(void *argument); // it may free the Callback
    void *argument;
    struct Callback *next;
} Callback;

// A zeroed one is empty.
typedef struct CallbackQueue {
    bool is_serial; // its calls never overlap, however long one takes

    Callback *first; // of those that have not begun
    Callback *last;
    struct CallbackQueue *next_waiting;
    _Atomic uint32_t queued_total;
    _Atomic uint32_t returned_total;
    unsigned running_count;
    uint64_t busy_since; // when running_count last rose from 0
    uint64_t latest_start;
    void *holder; // to be freed once the queue is idle
} CallbackQueue;

// For a thread that becomes, or ceases to be, a device's owner. They nest.
void callbacks_begin_deferring(void);
void callbacks_end_deferring(void);
bool callbacks_are_deferred(void); // on this thread

// Makes the call, now or on another thread.
void callback_make(CallbackQueue *queue, Callback *callback);
// The same for a thread that has the lock. If it returns false, the caller must make the call.
bool callback_defer(CallbackQueue *queue, Callback *callback);

// Programs count on callbacks having run once a blocking call returns, though OpenCL does not
// promise it. This waits for those that are queued, unless one takes long: it may be waiting for
// the caller.
void callbacks_await(CallbackQueue *queue);

// Frees the block that holds the queue, once its last call has returned.
void callback_queue_free(CallbackQueue *queue, void *holder);

// These two need the lock.
bool callbacks_are_pending(void);    // on any thread but this one
void callbacks_forget_threads(void); // in the child of a fork
