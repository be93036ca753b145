#include "support/stack.h"

#include <stdint.h>

#include "support/thread.h"

enum {
    UNKNOWN_STACK_ROOM = 32 << 10, // what a coroutine's stack is trusted to have left
    PROBE_INTERVAL = 2048,         // less than any guard page
};

typedef struct StackBounds {
    uintptr_t low;
    size_t size; // 0 if the system does not tell
    bool was_sought;
} StackBounds;

static StackBounds find_bounds(void)
{
    StackBounds bounds = {.was_sought = true};
#ifdef __APPLE__
    bounds.size = pthread_get_stacksize_np(pthread_self());
    bounds.low = (uintptr_t)pthread_get_stackaddr_np(pthread_self()) - bounds.size;
#else
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *low = NULL;
        pthread_attr_getstack(&attributes, &low, &bounds.size);
        pthread_attr_destroy(&attributes);
        bounds.low = (uintptr_t)low;
    }
#endif
    return bounds;
}

// Touches each page in turn, so that a stack which is too short faults in its guard page. A large
// frame would step over that page, into other memory.
__attribute__((noinline)) static char probe(size_t size)
{
    volatile char bytes[PROBE_INTERVAL];
    bytes[0] = 0;
    if (size > sizeof bytes) {
        probe(size - sizeof bytes);
    }
    return bytes[0];
}

bool stack_has_room(size_t size)
{
    static _Thread_local StackBounds bounds;
    if (!bounds.was_sought) {
        bounds = find_bounds();
    }
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - bounds.low;
    if (room < bounds.size) {
        return room >= size;
    }
    // The program has switched to a stack of its own making.
    if (size > UNKNOWN_STACK_ROOM) {
        return false;
    }
    probe(size);
    return true;
}

typedef struct Call {
    void (*work)(void *context);
    void *context;
} Call;

static void *make_call(void *argument)
{
    const Call *call = argument;
    call->work(call->context);
    return NULL;
}

bool stack_call(size_t size, void (*work)(void *context), void *context)
{
    if (stack_has_room(size)) {
        work(context);
        return true;
    }
    Call call = {work, context};
    pthread_t thread;
    return thread_start(&thread, make_call, &call) && pthread_join(thread, NULL) == 0;
}
