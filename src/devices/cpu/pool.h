// Worker threads that help the calling thread with one job at a time.
#pragma once

typedef struct ThreadPool ThreadPool;

// Thread 0 is the caller. Its call must not return while any work is unclaimed, because a worker
// that comes too late never calls at all.
typedef void PoolWork(void *context, unsigned thread);

// No thread starts before a job wants it. NULL when memory runs out.
ThreadPool *pool_create(unsigned thread_count);
void pool_destroy(ThreadPool *pool);

// Returns when every call of `work` has. If threads cannot be started, fewer take part.
void pool_run(ThreadPool *pool, unsigned thread_count, PoolWork *work, void *context);
