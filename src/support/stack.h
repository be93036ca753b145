// The program's threads may have small stacks: musl gives them 128 KiB, and a coroutine may have
// less. Work that needs more runs on a thread of the driver's instead.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    OWN_STACK_SIZE = 16 << 20,             // of each of the driver's threads
    STACK_NEED_LIMIT = OWN_STACK_SIZE / 2, // the most that work may ask for
};

// Whether the caller may use so many more bytes of stack, even in one frame that has no probes.
bool stack_has_room(size_t size);

// Calls `work` on this thread if its stack has the room. Otherwise it waits while a new thread
// does, and returns false if that cannot be started.
bool stack_call(size_t size, void (*work)(void *context), void *context);
