// Finds accesses to one place that nothing orders, in whatever order they happen to run.
//
// Each stretch between two barriers takes as many stamps from a clock as the group has items, so a
// stamp tells which item made an access, and whether in this stretch, an earlier one of this group,
// or another group. A cell keeps one read and one write: those most likely to conflict later.
#pragma once

#include "emulator/device/region.h"

typedef struct RaceClock {
    uint32_t group_start; // stamps below are other groups'; 0 is none
    uint32_t stretch_start;
} RaceClock;

enum {
    TRACE_SITE_MASK = 0x3fff,
    TRACE_SHARED = 0x4000, // other items of its stretch did the same
    TRACE_ATOMIC = 0x8000, // all were atomic; a volatile read counts, as it may poll an atomic
};

typedef enum TraceKind {
    TRACE_READ,
    TRACE_WRITE,
} TraceKind;

struct RaceCell {
    uint32_t stamps[2]; // by TraceKind
    uint16_t traces[2];
};

static inline uint16_t race_trace(uint32_t site, bool is_atomic)
{
    return (uint16_t)((site <= TRACE_SITE_MASK ? site : 0) | (is_atomic ? TRACE_ATOMIC : 0));
}

static inline bool race_is_other_group(RaceClock clock, uint32_t stamp)
{
    return stamp - 1 < clock.group_start - 1;
}

// Whether the cell's access of this kind conflicts with a new one.
static inline bool race_conflicts(const RaceCell *cell, TraceKind kind, RaceClock clock,
                                  uint32_t stamp, uint16_t trace)
{
    uint32_t earlier = cell->stamps[kind];
    bool is_unordered = earlier >= clock.stretch_start
                            ? earlier != stamp || (cell->traces[kind] & TRACE_SHARED)
                            : race_is_other_group(clock, earlier);
    return is_unordered && !(cell->traces[kind] & trace & TRACE_ATOMIC);
}

static inline void race_record(RaceCell *cell, TraceKind kind, RaceClock clock, uint32_t stamp,
                               uint16_t trace)
{
    uint32_t earlier = cell->stamps[kind];
    if (earlier >= clock.stretch_start && earlier != stamp) {
        cell->traces[kind] = (cell->traces[kind] | TRACE_SHARED) & (trace | ~TRACE_ATOMIC);
    } else if (earlier == stamp) {
        cell->traces[kind] &= trace | ~TRACE_ATOMIC;
    } else if (!race_is_other_group(clock, earlier)) {
        cell->stamps[kind] = stamp;
        cell->traces[kind] = trace;
    }
}
