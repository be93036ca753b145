// The calling convention of generated code, which the interpreter follows too.
#pragma once

#include <stdint.h>

enum {
    // Program binaries store native code. Raise this with any change to what such code is given, or
    // to what a helper does, and the stored code gives way to its IR.
    GROUP_CONVENTION_VERSION = 2,

    // Native code may read, and write back unchanged, so many bytes on either side of the memory
    // behind a local argument. They must exist, and no other thread may use them.
    GROUP_LOCAL_MARGIN = 1024,
};

// One for each thread that takes part in a launch. All memory is aligned to 128 bytes.
// Every field takes 8 bytes, so code for a 32-bit machine can be made on a 64-bit one.
typedef struct GroupContext {
    uint64_t global_offset[3];
    uint64_t global_size[3];
    uint64_t local_size[3];
    uint64_t group_count[3];
    uint64_t dimensions;
    _Alignas(8) const uint8_t *arguments; // the argument block, with this thread's pointers in it
    _Alignas(8) uint8_t *scratch;         // the engine's own, of the size that it asked for
} GroupContext;

// Runs `count` groups of one row: (x, y, z) to (x + count - 1, y, z).
typedef void GroupFunction(const GroupContext *context, uint64_t x, uint64_t y, uint64_t z,
                           uint64_t count);
