// The calling convention of generated code: how it is asked to run work-groups.
#pragma once

#include <stdint.h>

enum {
    // Native code may read, and write back unchanged, so many bytes on either side of the memory
    // behind a local argument. They must exist, and no other thread may use them.
    GROUP_LOCAL_MARGIN = 1024,
};

// One for each thread that takes part in a launch. All memory is aligned to 128 bytes.
typedef struct GroupContext {
    uint64_t global_offset[3];
    uint64_t global_size[3];
    uint64_t local_size[3];
    uint64_t group_count[3];
    uint64_t dimensions;
    const uint8_t *arguments; // the argument block, with this thread's pointers in their slots
    uint8_t *scratch;         // the engine's own, of the size that it asked for
} GroupContext;

// Runs `count` groups of one row: (x, y, z) to (x + count - 1, y, z).
typedef void GroupFunction(const GroupContext *context, uint64_t x, uint64_t y, uint64_t z,
                           uint64_t count);
