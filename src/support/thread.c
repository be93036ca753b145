#include "support/thread.h"

#include <signal.h>

#include "support/resources.h"
#include "support/stack.h"

// A new thread inherits its creator's affinity, so a creator that is pinned is let loose meanwhile.
static bool create_unpinned(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*work)(void *context), void *context)
{
#ifdef __linux__
    cpu_set_t callers;
    cpu_set_t all;
    if (sched_getaffinity(0, sizeof callers, &callers) == 0 && find_process_affinity(&all) &&
        !CPU_EQUAL(&callers, &all) && sched_setaffinity(0, sizeof all, &all) == 0) {
        int failure = pthread_create(thread, attributes, work, context);
        sched_setaffinity(0, sizeof callers, &callers);
        return failure == 0;
    }
#endif
    return pthread_create(thread, attributes, work, context) == 0;
}

bool thread_start(pthread_t *thread, void *(*work)(void *context), void *context)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
    pthread_attr_setstacksize(&attributes, OWN_STACK_SIZE);
    // The signal of a fault must still reach the program's handler.
    sigset_t blocked;
    sigset_t callers;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &callers);
    bool has_started = create_unpinned(thread, &attributes, work, context);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

#ifdef __GLIBC__

#include <sys/syscall.h>
#include <unistd.h>

extern void *__dso_handle;
// It came with glibc 2.18.
__attribute__((weak)) int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object,
                                                   void *library);

// Exit begins with the calling thread's destructors, and the main thread's run at no other time.
void thread_call_first_at_exit(void (*handler)(void *unused))
{
    if (__cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid()) {
        __cxa_thread_atexit_impl(handler, NULL, &__dso_handle);
    }
}

#else

void thread_call_first_at_exit(void (*handler)(void *unused))
{
    (void)handler;
}

#endif
