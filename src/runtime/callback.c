// While a thread makes a call, another stands by to go on with the other queues, or with the same
// queue if the call does not return. Static functions are entered with the lock held.
#include "runtime/callback.h"

#include "runtime/monitor.h"
#include "support/heap.h"
#include "support/thread.h"

enum {
    // A call that takes longer is taken to be blocked. Once one is, more are likely to be.
    PATIENCE_NANOSECONDS = 100 * 1000 * 1000,
    SHORT_PATIENCE_NANOSECONDS = 5 * 1000 * 1000,
    MOST_THREADS_FOR_A_QUEUE = 128,
    MOST_IDLE_THREADS = 2,
};

static CallbackQueue *waiting_queues; // those with calls that have not begun
static unsigned idle_threads;
static unsigned busy_threads;
static Signal work_came = {.condition = PTHREAD_COND_INITIALIZER};
static Signal call_returned = {.condition = PTHREAD_COND_INITIALIZER};

static _Thread_local unsigned deferring_depth;
static _Thread_local bool is_callback_thread;

void callbacks_begin_deferring(void)
{
    deferring_depth++;
}

void callbacks_end_deferring(void)
{
    deferring_depth--;
}

bool callbacks_are_deferred(void)
{
    return deferring_depth > 0;
}

static bool may_begin_call(const CallbackQueue *queue, uint64_t now)
{
    if (queue->running_count == 0) {
        return true;
    }
    return !queue->is_serial && queue->running_count < MOST_THREADS_FOR_A_QUEUE &&
           now - queue->busy_since >= PATIENCE_NANOSECONDS &&
           now - queue->latest_start >= SHORT_PATIENCE_NANOSECONDS;
}

static void *serve(void *unused);

static bool have_idle_thread(void)
{
    pthread_t thread;
    if (idle_threads == 0 && thread_start(&thread, serve, NULL)) {
        pthread_detach(thread);
        idle_threads++;
    }
    return idle_threads > 0;
}

static void make_next_call(CallbackQueue **link, uint64_t now)
{
    CallbackQueue *queue = *link;
    Callback *callback = queue->first;
    queue->first = callback->next;
    if (!queue->first) {
        *link = queue->next_waiting;
    }
    if (queue->running_count++ == 0) {
        queue->busy_since = now;
    }
    queue->latest_start = now;
    idle_threads--;
    busy_threads++;
    have_idle_thread();

    monitor_unlock();
    callback->run(callback->argument);
    monitor_lock();

    idle_threads++;
    busy_threads--;
    queue->running_count--;
    if (queue->latest_start == now) {
        queue->latest_start = 0; // so the next need not wait, even if an earlier one is blocked
    }
    if (++queue->returned_total == queue->queued_total) {
        heap_free(queue->holder);
    }
    signal_raise(&call_returned);
}

static void *serve(void *unused)
{
    is_callback_thread = true;
    monitor_lock();
    while (waiting_queues || idle_threads <= MOST_IDLE_THREADS) {
        uint64_t now = monotonic_nanoseconds();
        CallbackQueue **link = &waiting_queues;
        while (*link && !may_begin_call(*link, now)) {
            link = &(*link)->next_waiting;
        }
        if (*link) {
            make_next_call(link, now);
        } else if (waiting_queues) {
            signal_wait_at_most(&work_came, SHORT_PATIENCE_NANOSECONDS);
        } else {
            signal_wait(&work_came, 0);
        }
    }
    idle_threads--;
    monitor_unlock();
    return unused;
}

bool callback_defer(CallbackQueue *queue, Callback *callback)
{
    if (!callbacks_are_deferred() || !have_idle_thread()) {
        return false;
    }
    callback->next = NULL;
    if (queue->first) {
        queue->last->next = callback;
    } else {
        queue->first = callback;
        queue->next_waiting = waiting_queues;
        waiting_queues = queue;
        signal_raise(&work_came);
    }
    queue->last = callback;
    queue->queued_total++;
    return true;
}

void callback_make(CallbackQueue *queue, Callback *callback)
{
    bool is_deferred = false;
    if (callbacks_are_deferred()) {
        monitor_lock();
        is_deferred = callback_defer(queue, callback);
        monitor_unlock();
    }
    if (!is_deferred) {
        callback->run(callback->argument);
    }
}

static bool is_blocked(const CallbackQueue *queue)
{
    if (queue->running_count == 0) {
        return !have_idle_thread();
    }
    return monotonic_nanoseconds() - queue->busy_since >= PATIENCE_NANOSECONDS;
}

void callbacks_await(CallbackQueue *queue)
{
    uint32_t wanted = queue->queued_total;
    if (queue->returned_total == wanted || is_callback_thread) {
        return;
    }
    monitor_lock();
    // The totals wrap around.
    while ((int32_t)(wanted - queue->returned_total) > 0 && !is_blocked(queue)) {
        signal_wait_at_most(&call_returned, SHORT_PATIENCE_NANOSECONDS);
    }
    monitor_unlock();
}

void callback_queue_free(CallbackQueue *queue, void *holder)
{
    monitor_lock();
    queue->holder = holder;
    if (queue->returned_total == queue->queued_total) {
        heap_free(holder);
    }
    monitor_unlock();
}

bool callbacks_are_pending(void)
{
    return busy_threads > (is_callback_thread ? 1 : 0) || (waiting_queues && have_idle_thread());
}

void callbacks_forget_threads(void)
{
    signal_forget_waiters(&work_came);
    signal_forget_waiters(&call_returned);
    idle_threads = 0;
    busy_threads = is_callback_thread ? 1 : 0;
}
