// The clock behind race.h, and the rules for asynchronous copies and images.
#include <string.h>

#include "emulator/device/run.h"

enum {
    LAST_TIME = INT32_MAX,
};

// The clock

void race_begin_launch(Run *run)
{
    RaceClock *clock = &run->clock;
    uint32_t stride = 1;
    while (stride < run->lane_count) {
        stride *= 2;
    }
    clock->lane_count = run->lane_count;
    clock->lane_mask = stride - 1;
    clock->sub_group_shift = floor_log2(run->checked->sub_group_size);
    // This passes the stamps of the range's earlier parts, whose groups may have been larger.
    clock->now = (uint32_t)align_up(clock->now + 1, INTERPRETER_MAX_GROUP_SIZE);
}

static void age_cells(RaceCell *cells, size_t count, const Ordering *ordering)
{
    for (size_t i = 0; cells && i < count; i++) {
        for (int kind = TRACE_READ; kind <= TRACE_WRITE; kind++) {
            if (cells[i].stamps[kind]) {
                cells[i].stamps[kind] = race_is_other_group(ordering, cells[i].stamps[kind]);
            }
        }
    }
}

// The clock has run out. Other groups' accesses get the stamp 1, and this group's are forgotten.
static void restart_clock(Run *run)
{
    RaceClock *clock = &run->clock;
    for (const Target *target = run->targets; target < run->targets + run->target_count; target++) {
        const Region *region = target->region;
        for (int i = 0; region && i < ACCESS_CLASS_COUNT; i++) {
            age_cells(region->cells[i], region_cell_count(region),
                      &clock->orderings[target->domain]);
        }
    }
    for (size_t i = 0; i < run->copies.count; i++) {
        run->copies.items[i].stamp = 0;
    }
    clock->now = INTERPRETER_MAX_GROUP_SIZE;
    for (int domain = 0; domain < DOMAIN_COUNT; domain++) {
        clock->orderings[domain] =
            (Ordering){.other_groups = domain != DOMAIN_LOCAL, .barrier = clock->now};
    }
    memset(clock->image_fences, 0, sizeof clock->image_fences);
}

uint32_t race_advance(Run *run)
{
    if (run->clock.now > LAST_TIME) {
        restart_clock(run);
    }
    run->clock.now += run->clock.lane_mask + 1;
    return run->clock.now;
}

// A group has local memory of its own, so earlier groups' accesses there do not count.
void race_begin_group(Run *run)
{
    uint32_t now = race_advance(run);
    for (int domain = 0; domain < DOMAIN_COUNT; domain++) {
        run->clock.orderings[domain].other_groups = domain == DOMAIN_LOCAL ? 0 : now - 1;
        run->clock.orderings[domain].barrier = now;
    }
}

// Asynchronous copies. Any of the group's items may do the work, at any time until the wait.

static bool is_unordered_copy(const Run *run, const Ordering *ordering, uint32_t stamp)
{
    return race_is_other_group(ordering, stamp) || is_copy_pending(run, stamp);
}

static bool is_unordered_with_copy(const RaceClock *clock, const Ordering *ordering, uint32_t stamp)
{
    if (stamp < ordering->barrier || clock->lane_count == 1) {
        return race_is_other_group(ordering, stamp);
    }
    bool has_several_sub_groups = (clock->lane_count - 1) >> clock->sub_group_shift;
    return has_several_sub_groups || stamp >= race_last_meeting(clock, ordering, 0);
}

static bool conflicts(const Run *run, const RaceAccess *access, const RaceCell *cell,
                      AccessClass earlier_class, TraceKind kind)
{
    const RaceClock *clock = &run->clock;
    const Ordering *ordering = &clock->orderings[access->target->domain];
    uint32_t stamp = cell->stamps[kind];
    if (earlier_class == ACCESS_COPY) {
        bool is_itself = access->access_class == ACCESS_COPY && stamp == clock->now;
        return !is_itself && is_unordered_copy(run, ordering, stamp);
    }
    if (access->access_class == ACCESS_COPY) {
        return is_unordered_with_copy(clock, ordering, stamp);
    }
    return race_is_unordered(clock, ordering, cell, kind, access->lane);
}

// Even the work-item that wrote a pixel needs a fence before it reads it.
static bool reads_unfenced_pixel(const Run *run, const RaceAccess *access, const RaceCell *cell)
{
    const RaceClock *clock = &run->clock;
    uint32_t stamp = cell->stamps[TRACE_WRITE];
    return access->target->domain == DOMAIN_IMAGE && access->kind == TRACE_READ &&
           stamp >= race_last_meeting(clock, &clock->orderings[DOMAIN_IMAGE], access->lane) &&
           stamp >= clock->image_fences[access->lane];
}

static bool find_rival(const Run *run, const RaceAccess *access, size_t index, Rival *rival)
{
    for (AccessClass other = 0; other < ACCESS_CLASS_COUNT; other++) {
        const RaceCell *cells = access->target->region->cells[other];
        if (!cells || (other == ACCESS_ATOMIC && access->access_class == ACCESS_ATOMIC)) {
            continue;
        }
        const RaceCell *cell = &cells[index];
        bool is_harmless = access->keeps_value && other != ACCESS_ATOMIC;
        bool with_write = !is_harmless && (conflicts(run, access, cell, other, TRACE_WRITE) ||
                                           reads_unfenced_pixel(run, access, cell));
        if (with_write ||
            (access->kind == TRACE_WRITE && conflicts(run, access, cell, other, TRACE_READ))) {
            TraceKind kind = with_write ? TRACE_WRITE : TRACE_READ;
            *rival = (Rival){cell->stamps[kind], cell->traces[kind], kind, other};
            return true;
        }
    }
    return false;
}

static void record(const Run *run, const RaceAccess *access, size_t index)
{
    const Ordering *ordering = &run->clock.orderings[access->target->domain];
    RaceCell *cell = &region_cells_for(access->target->region, access->access_class)[index];
    uint16_t trace = race_trace(access->site);
    if (access->access_class != ACCESS_COPY) {
        race_record(&run->clock, ordering, cell, access->kind, access->lane, trace);
    } else if (!is_unordered_copy(run, ordering, cell->stamps[access->kind])) {
        cell->stamps[access->kind] = run->clock.now;
        cell->traces[access->kind] = trace;
    }
}

void race_check(Run *run, const RaceAccess *access, size_t first_cell, size_t last_cell)
{
    bool is_found = false;
    for (size_t index = first_cell; index <= last_cell; index++) {
        Rival rival;
        if (!is_found && find_rival(run, access, index, &rival)) {
            is_found = true;
            if (!handover_may_order(&run->handover, access->lane, access->target->domain)) {
                report_race((Culprit){run, access->site, access->lane}, access->target,
                            access->address, rival);
            }
        }
        record(run, access, index);
    }
}
