// Follows what atomics and fences may have ordered, so that locks and flags give no false races.
//
// A release is a fence and then an atomic; an acquire is an atomic and then a fence. Once any item
// has released, the accesses of one that has acquired may be ordered after any earlier ones. Which
// atomic each side used is not followed, so a race can be missed here, but none is made up.
#pragma once

#include <string.h>

#include "emulator/device/race.h"

// Each set has a bit for each FenceDomain.
typedef struct Handover {
    uint8_t fenced; // by any item of the launch
    uint8_t released;
    bool has_used_atomic[INTERPRETER_MAX_GROUP_SIZE]; // by lane of the group at hand
    uint8_t acquired[INTERPRETER_MAX_GROUP_SIZE];
} Handover;

static inline void handover_begin_group(Handover *handover, uint32_t lane_count)
{
    memset(handover->has_used_atomic, 0, lane_count);
    memset(handover->acquired, 0, lane_count);
}

static inline void handover_note_atomic(Handover *handover, uint32_t lane)
{
    handover->has_used_atomic[lane] = true;
    handover->released |= handover->fenced;
}

static inline void handover_note_fence(Handover *handover, uint32_t lane, uint32_t domains)
{
    handover->fenced |= domains;
    handover->acquired[lane] |= handover->has_used_atomic[lane] ? domains : 0;
}

// What one item has acquired passes to all that meet it at a barrier.
static inline void handover_note_barrier(Handover *handover, uint32_t first, uint32_t lane_count)
{
    uint8_t acquired = 0;
    for (uint32_t lane = first; handover->fenced && lane < first + lane_count; lane++) {
        acquired |= handover->acquired[lane];
    }
    if (acquired) {
        memset(handover->acquired + first, acquired, lane_count);
    }
}

static inline bool handover_may_order(const Handover *handover, uint32_t lane, FenceDomain domain)
{
    return handover->acquired[lane] & handover->released & 1U << domain;
}
