#include "solver/parallel.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "support/resources.h"
#include "support/thread.h"
#include "support/util.h"

enum {
    FEWEST_ENTRIES_IN_SHARE = 50000,
    HUGE_PAGE_SIZE = 2 << 20,
};

typedef struct Worker {
    void (*work)(void *context, Share share);
    void *context;
    Share share;
    pthread_t thread;
    bool has_thread;
} Worker;

static void *run_worker(void *context)
{
    const Worker *worker = context;
    worker->work(worker->context, worker->share);
    return NULL;
}

size_t run_in_shares(size_t count, size_t entries, void (*work)(void *context, Share share),
                     void *context)
{
    size_t shares = MIN(MAX(entries / FEWEST_ENTRIES_IN_SHARE, 1), MOST_SHARES);
    if (shares > 1) {
        size_t processors = usable_processor_count();
        shares = MIN(shares, processors);
    }
    Worker workers[MOST_SHARES];
    for (size_t i = 0; i < shares; i++) {
        Share share = {i, (uint64_t)count * i / shares, (uint64_t)count * (i + 1) / shares};
        workers[i] = (Worker){.work = work, .context = context, .share = share};
        workers[i].has_thread = i > 0 && thread_start(&workers[i].thread, run_worker, &workers[i]);
    }
    for (size_t i = 0; i < shares; i++) {
        if (workers[i].has_thread) {
            pthread_join(workers[i].thread, NULL);
        } else {
            run_worker(&workers[i]);
        }
    }
    return shares;
}

// Most arrays of the set-up are written once, and faulting them in by small pages would take longer
// than filling them.
void *allocate_array(size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(MAX(count, 1), size, &bytes)) {
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    void *array = NULL;
    if (bytes >= HUGE_PAGE_SIZE && posix_memalign(&array, HUGE_PAGE_SIZE, bytes) == 0) {
        madvise(array, bytes, MADV_HUGEPAGE);
        return array;
    }
#endif
    return malloc(bytes);
}
