// Each worker has a mailbox on a cache line of its own. The caller offers the job there, works,
// and then withdraws the offers that nobody took up, so it never waits for a thread to wake.
// Whoever waits spins briefly before sleeping, since launches tend to come back to back.
#include "devices/cpu/pool.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "devices/cpu/machine.h"
#include "support/heap.h"
#include "support/log.h"
#include "support/thread.h"

enum {
    SPIN_NANOSECONDS = 200000,
    SPINS_BETWEEN_YIELDS = 128,
};

typedef enum WorkerState {
    WORKER_IDLE,
    WORKER_OFFERED,
    WORKER_BUSY,
    WORKER_DISMISSED,
} WorkerState;

typedef struct Worker {
    _Alignas(FALSE_SHARING_SIZE) _Atomic(WorkerState) state;
    PoolWork *work;
    void *context;
    ThreadPool *pool;
    pthread_t thread;
    atomic_bool sleeps;        // until its state changes
    atomic_bool caller_sleeps; // likewise
    pthread_mutex_t lock;
    pthread_cond_t changed;
} Worker;

struct ThreadPool {
    pid_t process; // a forked child has none of the workers, and must not touch their locks
    unsigned capacity;
    unsigned started;
    Worker workers[];
};

static void relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__) || (defined(__arm__) && __ARM_ARCH >= 7)
    __asm__ volatile("yield");
#endif
}

static bool spin_while(Worker *worker, WorkerState state)
{
    uint64_t deadline = 0;
    for (;;) {
        for (unsigned i = 0; i < SPINS_BETWEEN_YIELDS; i++) {
            if (atomic_load(&worker->state) != state) {
                return true;
            }
            relax();
        }
        uint64_t now = machine_nanoseconds();
        if (deadline == 0) {
            deadline = now + SPIN_NANOSECONDS;
        } else if (now > deadline) {
            return false;
        }
        // The thread that we wait for may want this very core.
        sched_yield();
    }
}

static void wait_while(Worker *worker, WorkerState state, atomic_bool *sleeps)
{
    if (spin_while(worker, state)) {
        return;
    }
    pthread_mutex_lock(&worker->lock);
    atomic_store(sleeps, true);
    while (atomic_load(&worker->state) == state) {
        pthread_cond_wait(&worker->changed, &worker->lock);
    }
    atomic_store(sleeps, false);
    pthread_mutex_unlock(&worker->lock);
}

static void wake(Worker *worker, const atomic_bool *sleeps)
{
    if (atomic_load(sleeps) && worker->pool->process == getpid()) {
        pthread_mutex_lock(&worker->lock);
        pthread_mutex_unlock(&worker->lock);
        pthread_cond_broadcast(&worker->changed);
    }
}

static void *serve(void *argument)
{
    Worker *worker = argument;
    fesetenv(FE_DFL_ENV);
    for (;;) {
        wait_while(worker, WORKER_IDLE, &worker->sleeps);
        WorkerState state = WORKER_OFFERED;
        if (atomic_compare_exchange_strong(&worker->state, &state, WORKER_BUSY)) {
            worker->work(worker->context, (unsigned)(worker - worker->pool->workers) + 1);
            atomic_store(&worker->state, WORKER_IDLE);
            wake(worker, &worker->caller_sleeps);
        } else if (state == WORKER_DISMISSED) {
            return NULL;
        }
    }
}

static void start_workers(ThreadPool *pool, unsigned count)
{
    while (pool->started < MIN(count, pool->capacity)) {
        Worker *worker = &pool->workers[pool->started];
        *worker = (Worker){
            .pool = pool,
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .changed = PTHREAD_COND_INITIALIZER,
        };
        if (thread_start(&worker->thread, serve, worker)) {
            pool->started++;
        } else {
            log_message(LOG_INFO, "cpu: only %u threads could be started", pool->started + 1);
            pool->capacity = pool->started;
        }
    }
}

ThreadPool *pool_create(unsigned thread_count)
{
    size_t size = sizeof(ThreadPool) + (thread_count - 1) * sizeof(Worker);
    ThreadPool *pool = heap_alloc_aligned(size, _Alignof(ThreadPool));
    if (pool) {
        pool->process = getpid();
        pool->capacity = thread_count - 1;
        pool->started = 0;
    }
    return pool;
}

void pool_destroy(ThreadPool *pool)
{
    unsigned count = pool && pool->process == getpid() ? pool->started : 0;
    for (unsigned i = 0; i < count; i++) {
        atomic_store(&pool->workers[i].state, WORKER_DISMISSED);
        wake(&pool->workers[i], &pool->workers[i].sleeps);
    }
    for (unsigned i = 0; i < count; i++) {
        pthread_join(pool->workers[i].thread, NULL);
        pthread_cond_destroy(&pool->workers[i].changed);
        pthread_mutex_destroy(&pool->workers[i].lock);
    }
    heap_free(pool);
}

void pool_run(ThreadPool *pool, unsigned thread_count, PoolWork *work, void *context)
{
    start_workers(pool, thread_count - 1);
    unsigned count = MIN(thread_count - 1, pool->started);
    for (unsigned i = 0; i < count; i++) {
        Worker *worker = &pool->workers[i];
        worker->work = work;
        worker->context = context;
        atomic_store_explicit(&worker->state, WORKER_OFFERED, memory_order_release);
    }
    // One fence for all, so that the cache misses above overlap.
    atomic_thread_fence(memory_order_seq_cst);
    for (unsigned i = 0; i < count; i++) {
        wake(&pool->workers[i], &pool->workers[i].sleeps);
    }

    work(context, 0);

    for (unsigned i = 0; i < count; i++) {
        Worker *worker = &pool->workers[i];
        WorkerState state = atomic_load(&worker->state);
        if (state == WORKER_OFFERED) {
            atomic_compare_exchange_strong(&worker->state, &state, WORKER_IDLE);
        }
        if (state == WORKER_BUSY) {
            wait_while(worker, WORKER_BUSY, &worker->caller_sleeps);
        }
    }
}
