#include "ledger.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    POOL_ROOM = 8192,
    GLANCES = 10000,
    MICROSECONDS_A_GLANCE = 1000,
};

#define WRAPPED(result, name, parameters)                                                          \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters

WRAPPED(void *, malloc, (size_t size));
WRAPPED(void *, calloc, (size_t count, size_t size));
WRAPPED(void *, realloc, (void *memory, size_t size));
WRAPPED(int, posix_memalign, (void **memory, size_t alignment, size_t size));
WRAPPED(void, free, (void *memory));
WRAPPED(void *, mmap, (void *at, size_t size, int rights, int flags, int file, off_t offset));
WRAPPED(int, munmap, (void *at, size_t size));
WRAPPED(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *attributes, void *(*work)(void *), void *data));

static atomic_long balance;
static atomic_long requests;
static atomic_long first_refused; // 0 for none
static atomic_bool refusal_lasts;
static atomic_bool refuses_threads;
static _Thread_local bool is_draining;

void ledger_refuse(long ordinal, bool lasts)
{
    requests = 0;
    refusal_lasts = lasts;
    first_refused = ordinal;
}

void ledger_refuse_threads(void)
{
    refuses_threads = true;
}

bool ledger_relent(void)
{
    long ordinal = atomic_exchange(&first_refused, 0);
    return requests >= ordinal;
}

static bool grants(long change)
{
    long ordinal = ++requests;
    long first = first_refused;
    if (is_draining || (first > 0 && (refusal_lasts ? ordinal >= first : ordinal == first))) {
        errno = ENOMEM;
        return false;
    }
    balance += change;
    return true;
}

void *__wrap_malloc(size_t size)
{
    return grants(1) ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return grants(1) ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *memory, size_t size)
{
    return grants(memory == NULL) ? __real_realloc(memory, size) : NULL;
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size)
{
    return grants(1) ? __real_posix_memalign(memory, alignment, size) : ENOMEM;
}

void __wrap_free(void *memory)
{
    balance -= memory != NULL;
    __real_free(memory);
}

void *__wrap_mmap(void *at, size_t size, int rights, int flags, int file, off_t offset)
{
    return grants(1) ? __real_mmap(at, size, rights, flags, file, offset) : MAP_FAILED;
}

int __wrap_munmap(void *at, size_t size)
{
    balance--;
    return __real_munmap(at, size);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*work)(void *), void *data)
{
    return !refuses_threads && grants(0) ? __real_pthread_create(thread, attributes, work, data)
                                         : EAGAIN;
}

// The events that can be made without memory are those kept for reuse.
long ledger_balance(cl_context context)
{
    static cl_event events[POOL_ROOM];
    long count = 0;
    is_draining = true;
    while (count < POOL_ROOM && (events[count] = clCreateUserEvent(context, NULL))) {
        count++;
    }
    is_draining = false;
    long held = balance - count;
    while (count > 0) {
        clReleaseEvent(events[--count]);
    }
    return held;
}

long ledger_await_balance(cl_context context, long wanted)
{
    long held = ledger_balance(context);
    for (int i = 0; i < GLANCES && held > wanted; i++) {
        usleep(MICROSECONDS_A_GLANCE);
        held = ledger_balance(context);
    }
    return held;
}
