#include "support/thread.h"

#include <signal.h>

#include "support/stack.h"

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
    bool has_started = pthread_create(thread, &attributes, work, context) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

#ifdef __GLIBC__

#include <sys/syscall.h>
#include <unistd.h>

extern void *__dso_handle;
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);

// Exit begins with the calling thread's destructors, and the main thread's run at no other time.
void thread_call_first_at_exit(void (*handler)(void *unused))
{
    if (syscall(SYS_gettid) == getpid()) {
        __cxa_thread_atexit_impl(handler, NULL, &__dso_handle);
    }
}

#else

void thread_call_first_at_exit(void (*handler)(void *unused))
{
    (void)handler;
}

#endif
