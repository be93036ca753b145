// Finds accesses to one place that nothing orders, in whatever order they happen to run.
//
// A clock advances at each barrier, by as many stamps as a group has lanes. So an access's stamp
// tells which work-item made it, and whether that was before or after a given barrier. Each few
// bytes of memory have a cell for each class of access. A cell keeps one read and one write: those
// most likely to conflict with a later access.
#pragma once

#include "devices/cpu/interpreter/interpreter.h"
#include "emulator/device/region.h"

// The kinds of memory that a barrier orders separately. 1 << domain is its CLK_ flag.
typedef enum FenceDomain {
    DOMAIN_LOCAL,
    DOMAIN_GLOBAL,
    DOMAIN_IMAGE,
    DOMAIN_COUNT,
} FenceDomain;

// A trace is the number of the site that made an access, with these flags.
enum {
    TRACE_SITE_MASK = 0x3fff,
    TRACE_BY_SUB_GROUP = 0x4000, // others of its sub-group did the same, with no barrier between
    TRACE_BY_GROUP = 0x8000,     // so did others of its group
};

typedef enum TraceKind {
    TRACE_READ,
    TRACE_WRITE,
} TraceKind;

struct RaceCell {
    uint32_t stamps[2]; // by TraceKind; 0 is none
    uint16_t traces[2];
};

// The times of the last barriers that ordered one domain.
typedef struct Ordering {
    uint32_t other_groups; // the stamps from 1 up to this are theirs
    uint32_t barrier;
    uint32_t sub_group_barriers[INTERPRETER_MAX_GROUP_SIZE];
} Ordering;

typedef struct RaceClock {
    uint32_t now; // the stamp of lane 0
    uint32_t lane_count;
    uint32_t lane_mask; // the bits of a stamp that are its lane
    uint32_t sub_group_shift;
    Ordering orderings[DOMAIN_COUNT];
    uint32_t image_fences[INTERPRETER_MAX_GROUP_SIZE]; // by lane: the time of its last
} RaceClock;

// An earlier access that conflicts with a new one.
typedef struct Rival {
    uint32_t stamp;
    uint16_t trace;
    TraceKind kind;
    AccessClass access_class;
} Rival;

static inline uint16_t race_trace(uint32_t site)
{
    return (uint16_t)(site <= TRACE_SITE_MASK ? site : 0);
}

static inline bool race_is_other_group(const Ordering *ordering, uint32_t stamp)
{
    return stamp != 0 && stamp <= ordering->other_groups;
}

// The time since which the items of a lane's sub-group have not met.
static inline uint32_t race_last_meeting(const RaceClock *clock, const Ordering *ordering,
                                         uint32_t lane)
{
    uint32_t of_sub_group = ordering->sub_group_barriers[lane >> clock->sub_group_shift];
    return MAX(ordering->barrier, of_sub_group);
}

// Whether nothing orders the cell's access of this kind before one that the lane makes now.
static inline bool race_is_unordered(const RaceClock *clock, const Ordering *ordering,
                                     const RaceCell *cell, TraceKind kind, uint32_t lane)
{
    uint32_t earlier = cell->stamps[kind];
    if (earlier < ordering->barrier) {
        return race_is_other_group(ordering, earlier);
    }
    uint32_t lanes_differ = (earlier ^ lane) & clock->lane_mask;
    if (lanes_differ >> clock->sub_group_shift || cell->traces[kind] & TRACE_BY_GROUP) {
        return true;
    }
    return (lanes_differ || cell->traces[kind] & TRACE_BY_SUB_GROUP) &&
           earlier >= race_last_meeting(clock, ordering, lane);
}

// An access that is unordered with the new one stays, since whatever follows conflicts with one of
// the two.
static inline void race_record(const RaceClock *clock, const Ordering *ordering, RaceCell *cell,
                               TraceKind kind, uint32_t lane, uint16_t trace)
{
    uint32_t earlier = cell->stamps[kind];
    if (!race_is_unordered(clock, ordering, cell, kind, lane)) {
        cell->stamps[kind] = clock->now + lane;
        cell->traces[kind] = trace;
    } else if (earlier >= ordering->barrier) {
        bool is_other_sub_group = ((earlier ^ lane) & clock->lane_mask) >> clock->sub_group_shift;
        cell->traces[kind] |= is_other_sub_group ? TRACE_BY_GROUP : TRACE_BY_SUB_GROUP;
    }
}
