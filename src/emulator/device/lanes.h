// Goes through the lanes that make a call, and reads their operands.
#pragma once

#include "devices/cpu/interpreter/host_call.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

typedef struct LaneCursor {
    const LaneSet *mask;
    uint32_t blocks;
    uint32_t word;
    uint32_t first;
    uint32_t lane;
} LaneCursor;

static ALWAYS_INLINE LaneCursor lanes_of(const HostCall *call)
{
    return (LaneCursor){.mask = call->lanes, .blocks = call->lanes->blocks};
}

static ALWAYS_INLINE bool next_lane(LaneCursor *cursor)
{
    if (!cursor->word) {
        if (!cursor->blocks) {
            return false;
        }
        uint32_t block = (uint32_t)__builtin_ctz(cursor->blocks);
        cursor->blocks &= cursor->blocks - 1;
        cursor->word = cursor->mask->words[block];
        cursor->first = block * BLOCK_LANES;
    }
    cursor->lane = cursor->first + (uint32_t)__builtin_ctz(cursor->word);
    cursor->word &= cursor->word - 1;
    return true;
}

// The call must have one.
static inline uint32_t first_lane(const HostCall *call)
{
    LaneCursor at = lanes_of(call);
    next_lane(&at);
    return at.lane;
}

static inline bool is_live(const LaneSet *lanes, uint32_t lane)
{
    uint32_t block = lane / BLOCK_LANES;
    return (lanes->blocks >> block) & (lanes->words[block] >> (lane % BLOCK_LANES)) & 1;
}

static ALWAYS_INLINE uint64_t get_lane(const void *lanes, uint32_t lane, uint32_t size)
{
    return size == 8 ? ((const uint64_t *)lanes)[lane] : ((const uint32_t *)lanes)[lane];
}

static ALWAYS_INLINE void set_lane(void *lanes, uint32_t lane, uint32_t size, uint64_t value)
{
    if (size == 8) {
        ((uint64_t *)lanes)[lane] = value;
    } else {
        ((uint32_t *)lanes)[lane] = (uint32_t)value;
    }
}
