// The host's side of barriers, fences and asynchronous copies.
#include <stdlib.h>

#include "emulator/device/run.h"
#include "support/heap.h"

// A bit for each FenceDomain that a barrier or a fence orders in this lane.
static uint32_t domains_of(const Run *run, const HostCall *call, uint32_t lane)
{
    uint32_t flags = ((const uint32_t *)call->operands[0])[lane];
    // Before images could be both read and written, the global fence was the one for them.
    if (flags & 1U << DOMAIN_GLOBAL && !run->has_read_write_image) {
        flags |= 1U << DOMAIN_IMAGE;
    }
    return flags & ((1U << DOMAIN_COUNT) - 1);
}

void call_meeting(Run *run, const HostCall *call)
{
    uint32_t arrived = 0;
    for (uint32_t blocks = call->lanes->blocks; blocks; blocks &= blocks - 1) {
        arrived += (uint32_t)__builtin_popcount(call->lanes->words[__builtin_ctz(blocks)]);
    }
    if (arrived != run->lane_count) {
        report_divergence((Culprit){run, call->callee, first_lane(call)}, "group", arrived,
                          run->lane_count);
    }
}

void call_uniform(Run *run, const HostCall *call)
{
    const uint64_t *values = call->operands[0];
    uint32_t first = first_lane(call);
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        if (values[at.lane] != values[first]) {
            report_disagreement((Culprit){run, call->callee, at.lane}, first);
        }
    }
}

void call_barrier(Run *run, const HostCall *call)
{
    uint32_t domains = domains_of(run, call, first_lane(call));
    uint32_t now = race_advance(run);
    handover_note_barrier(&run->handover, 0, run->lane_count);
    for (int domain = 0; domain < DOMAIN_COUNT; domain++) {
        if (domains & 1U << domain) {
            run->clock.orderings[domain].barrier = now;
        }
    }
}

// Of the sub-group that `first_live` is in.
static void pass_sub_group_barrier(Run *run, const HostCall *call, uint32_t first_live)
{
    uint32_t sub_group = first_live >> run->clock.sub_group_shift;
    uint32_t first = sub_group << run->clock.sub_group_shift;
    uint32_t size = MIN(run->checked->sub_group_size, run->lane_count - first);
    uint32_t arrived = 0;
    for (uint32_t lane = first; lane < first + size; lane++) {
        arrived += is_live(call->lanes, lane);
    }
    if (arrived != size) {
        report_divergence((Culprit){run, call->callee, first_live}, "sub-group", arrived, size);
    }
    handover_note_barrier(&run->handover, first, size);
    uint32_t domains = domains_of(run, call, first_live);
    for (int domain = 0; domain < DOMAIN_COUNT; domain++) {
        if (domains & 1U << domain) {
            run->clock.orderings[domain].sub_group_barriers[sub_group] = run->clock.now;
        }
    }
}

void call_sub_group_barrier(Run *run, const HostCall *call)
{
    race_advance(run);
    uint32_t previous = UINT32_MAX;
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        uint32_t sub_group = at.lane >> run->clock.sub_group_shift;
        if (sub_group != previous) {
            pass_sub_group_barrier(run, call, at.lane);
        }
        previous = sub_group;
    }
}

void call_fence(Run *run, const HostCall *call)
{
    if (run->has_read_write_image) {
        race_advance(run);
    }
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        uint32_t domains = domains_of(run, call, at.lane);
        handover_note_fence(&run->handover, at.lane, domains);
        if (domains & 1U << DOMAIN_IMAGE) {
            run->clock.image_fences[at.lane] = run->clock.now;
        }
    }
}

// Asynchronous copies. The kernel makes each at once, but it counts as pending until the wait.

static int compare_stamps(const void *stamp, const void *copy)
{
    uint32_t a = *(const uint32_t *)stamp;
    uint32_t b = ((const AsyncCopy *)copy)->stamp;
    return (a > b) - (a < b);
}

bool is_copy_pending(const Run *run, uint32_t stamp)
{
    const AsyncCopies *copies = &run->copies;
    if (stamp == 0 || copies->count == 0) {
        return false;
    }
    const AsyncCopy *copy =
        bsearch(&stamp, copies->items, copies->count, sizeof *copy, compare_stamps);
    return copy && !copy->is_complete;
}

static bool make_room_for_copy(AsyncCopies *copies)
{
    if (copies->count < copies->capacity) {
        return true;
    }
    size_t capacity = 2 * copies->capacity + 8;
    AsyncCopy *items = heap_resize(copies->items, capacity * sizeof *items);
    if (items) {
        copies->items = items;
        copies->capacity = capacity;
    }
    return items != NULL;
}

void call_copy(Run *run, const HostCall *call)
{
    AsyncCopies *copies = &run->copies;
    uint32_t lane = first_lane(call);
    uint32_t given = ((const uint32_t *)call->operands[0])[lane];
    AsyncCopy copy = {
        .stamp = race_advance(run),
        .event = given ? given : ++copies->last_event,
        .site = call->callee,
        .lane = lane,
    };
    if (make_room_for_copy(copies)) {
        copies->items[copies->count++] = copy;
    } else {
        run->lacked_memory = true;
    }
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        ((uint32_t *)call->result)[at.lane] = copy.event;
    }
}

// Completed copies stay until the next wait, since one list may name an event twice.
void call_wait(Run *run, const HostCall *call)
{
    (void)call;
    AsyncCopies *copies = &run->copies;
    size_t kept = 0;
    for (size_t i = 0; i < copies->count; i++) {
        if (!copies->items[i].is_complete) {
            copies->items[kept++] = copies->items[i];
        }
    }
    copies->count = kept;
}

void call_event(Run *run, const HostCall *call)
{
    uint32_t lane = first_lane(call);
    uint32_t event = ((const uint32_t *)call->operands[0])[lane];
    bool is_known = false;
    for (size_t i = 0; i < run->copies.count; i++) {
        if (run->copies.items[i].event == event) {
            run->copies.items[i].is_complete = true;
            is_known = true;
        }
    }
    if (!is_known) {
        report_copy_misuse((Culprit){run, call->callee, lane},
                           "it waits for an event that no copy gave, or that an earlier wait has "
                           "released");
    }
}

void finish_copies(Run *run)
{
    for (size_t i = 0; i < run->copies.count; i++) {
        const AsyncCopy *copy = &run->copies.items[i];
        if (!copy->is_complete) {
            report_copy_misuse((Culprit){run, copy->site, copy->lane},
                               "the kernel ends without waiting for this asynchronous copy");
        }
    }
    run->copies.count = 0;
    run->copies.last_event = 0;
}
