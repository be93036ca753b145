// Makes a random kernel from a seed. Every one is well defined and has one result on any device.
#pragma once

#include "support/text.h"

enum {
    SITE_LIMIT = 16384,
    SLOTS_PER_ITEM = 4, // in each buffer that the kernel writes
    COUNTER_COUNT = 32,
};

// Statements and expressions are numbered as sites. Leaving any out keeps the kernel well defined.
typedef struct Recipe {
    uint32_t seed;
    uint8_t omitted[SITE_LIMIT / 8];
} Recipe;

// kernel void run(global uint *out, global uint *twin, global uchar *bytes, global ushort *shorts,
//                 global uint *counters, global const uint *in, local uint *spare,
//                 int n, int pitch, int total, ulong wide)
typedef struct RandomKernel {
    const char *source;
    uint32_t site_count;
    unsigned dimensions;
    size_t global_size[3];
    size_t global_offset[3];
    size_t local_size[3];
    bool needs_local_size; // else the driver may choose
    bool twin_is_out;
    size_t input_words;
    int32_t n;
    int32_t pitch; // items from one row to the next
    int32_t total; // beyond every item's id
    uint64_t wide;
} RandomKernel;

RandomKernel generate_kernel(Arena *arena, const Recipe *recipe);

static inline size_t group_size_of(const RandomKernel *kernel)
{
    return kernel->local_size[0] * kernel->local_size[1] * kernel->local_size[2];
}

uint64_t next_random(uint64_t *state);
