// The host's side of loads, stores and atomics. An access that is out of bounds never happens: a
// load gives zero, and a store is dropped.
#include <string.h>

#include "compiler/ir/evaluate.h"
#include "emulator/device/run.h"

// One access by all live lanes.
typedef struct Access {
    Run *run;
    uint32_t number;
    const Site *site;
    const uint64_t *addresses;
    Target *target; // NULL if it must be looked up
    uint16_t trace;
} Access;

static Access begin_access(Run *run, const HostCall *call)
{
    uint32_t number = call->callee;
    const Site *site = &run->checked->sites.items[number];
    const uint64_t *addresses = call->operands[0];
    if (run->counts) {
        count_access(run, number, call->lanes, addresses);
    }
    Target *target = site->object == UNKNOWN_OBJECT ? NULL : &run->targets[site->object];
    return (Access){run, number, site, addresses, target, race_trace(number)};
}

static ALWAYS_INLINE Culprit culprit(const Access *access, uint32_t lane)
{
    return (Culprit){access->run, access->number, lane};
}

// The target of a lane's access and the place in its region, or NULL if it is out of bounds.
static ALWAYS_INLINE const Target *locate(const Access *access, uint32_t lane, uint32_t size,
                                          size_t *place)
{
    uint64_t address = access->addresses[lane];
    const Target *target =
        access->target ? access->target : nearest_target(access->run, access->site->space, address);
    uint64_t offset = target ? address - target->address : 0;
    if (!target || offset >= target->size || size > target->size - offset) {
        report_outside(culprit(access, lane), target, address);
        return NULL;
    }
    if (address & (access->site->alignment - 1)) {
        report_misaligned(culprit(access, lane), target, address);
    }
    *place = target->offset + (size_t)offset + lane * target->lane_stride;
    return target;
}

// Records an access to a cell of plain_cells, unless it may have a rival there.
static ALWAYS_INLINE bool check_race_quickly(const Access *access, const Target *target,
                                             uint32_t lane, size_t index, TraceKind kind)
{
    const RaceClock *clock = &access->run->clock;
    const Ordering *ordering = &clock->orderings[target->domain];
    RaceCell *cell = &target->plain_cells[index];
    if (race_is_unordered(clock, ordering, cell, TRACE_WRITE, lane) ||
        (kind == TRACE_WRITE && race_is_unordered(clock, ordering, cell, TRACE_READ, lane))) {
        return false;
    }
    race_record(clock, ordering, cell, kind, lane, access->trace);
    return true;
}

static ALWAYS_INLINE void check_race(const Access *access, const Target *target, uint32_t lane,
                                     size_t place, uint32_t size, TraceKind kind, bool keeps_value)
{
    if (!target->is_watched) {
        return;
    }
    size_t first = place >> target->region->cell_shift;
    size_t last = (place + size - 1) >> target->region->cell_shift;
    while (target->plain_cells && check_race_quickly(access, target, lane, first, kind)) {
        if (first++ == last) {
            return;
        }
    }
    const RaceAccess whole = {
        .target = target,
        .address = access->addresses[lane],
        .site = access->number,
        .lane = lane,
        .access_class = access->site->access_class,
        .kind = kind,
        .keeps_value = keeps_value,
    };
    race_check(access->run, &whole, first, last);
}

// The shadow of the bytes at a place.
static ALWAYS_INLINE uint32_t read_marks(const Access *access, const Target *target, size_t place,
                                         uint32_t size)
{
    static const uint64_t all_set[2] = {UINT64_MAX, UINT64_MAX};
    const uint16_t *marks = target->region->marks;
    if (!marks || memcmp(marks + place, all_set, size * sizeof *marks) == 0) {
        return 0;
    }
    while (marks[place] == MARK_SET) {
        place++;
    }
    if (marks[place] != MARK_UNWRITTEN) {
        return marks[place];
    }
    access->run->read_unset[access->number] = target;
    return access->number;
}

static ALWAYS_INLINE void write_marks(Region *region, size_t place, uint32_t size, uint32_t shadow)
{
    if (!region->marks) {
        return;
    }
    uint16_t mark = shadow < MARK_SET ? (uint16_t)shadow : MARK_UNWRITTEN;
    for (uint32_t i = 0; i < size; i++) {
        region->marks[place + i] = shadow ? mark : MARK_SET;
    }
}

static ALWAYS_INLINE void check_read(const Access *access, const Target *target, uint32_t lane,
                                     size_t place, uint32_t size)
{
    if (target->why_not_read) {
        report_misuse(culprit(access, lane), target, target->why_not_read);
    }
    region_note_use(target->region, false, place, size);
    check_race(access, target, lane, place, size, TRACE_READ, false);
}

static ALWAYS_INLINE void load_lanes(Run *run, const HostCall *call, uint32_t size)
{
    const Access access = begin_access(run, call);
    void *result = call->result;
    if (run->has_load_shadows) {
        memset(run->load_shadows, 0, run->lane_count * sizeof *run->load_shadows);
        run->has_load_shadows = false;
    }
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        size_t place = 0;
        uint64_t value = 0;
        const Target *target = locate(&access, at.lane, size, &place);
        if (target) {
            memcpy(&value, target->region->bytes + place, size);
            uint32_t shadow = read_marks(&access, target, place, size);
            if (shadow) {
                run->load_shadows[at.lane] = shadow;
                run->has_load_shadows = true;
            }
            check_read(&access, target, at.lane, place, size);
        }
        set_lane(result, at.lane, size, value);
    }
}

static ALWAYS_INLINE void check_write(const Access *access, const Target *target, uint32_t lane,
                                      size_t place, uint32_t size, bool keeps_value)
{
    if (target->why_not_write) {
        report_misuse(culprit(access, lane), target, target->why_not_write);
    }
    region_note_use(target->region, true, place, size);
    check_race(access, target, lane, place, size, TRACE_WRITE, keeps_value);
}

static ALWAYS_INLINE void store_lanes(Run *run, const HostCall *call, uint32_t size)
{
    const Access access = begin_access(run, call);
    const void *values = call->operands[1];
    const uint32_t *shadows = call->operands[2];
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        size_t place = 0;
        const Target *target = locate(&access, at.lane, size, &place);
        if (!target) {
            continue;
        }
        uint32_t shadow = shadows[at.lane];
        if (shadow && target->space != IR_PRIVATE && target->space != IR_LOCAL) {
            report_unset(culprit(&access, at.lane), target, shadow, "is written to global memory");
            shadow = 0; // so that one fault is one finding
        }
        uint8_t *bytes = target->region->bytes + place;
        uint64_t value = get_lane(values, at.lane, size);
        check_write(&access, target, at.lane, place, size, memcmp(bytes, &value, size) == 0);
        memcpy(bytes, &value, size);
        write_marks(target->region, place, size, shadow);
    }
}

static uint32_t size_of(Run *run, const HostCall *call)
{
    return run->checked->sites.items[call->callee].size;
}

// The usual size gets code of its own.
void call_load(Run *run, const HostCall *call)
{
    if (size_of(run, call) == 4) {
        load_lanes(run, call, 4);
    } else {
        load_lanes(run, call, size_of(run, call));
    }
}

void call_store(Run *run, const HostCall *call)
{
    if (size_of(run, call) == 4) {
        store_lanes(run, call, 4);
    } else {
        store_lanes(run, call, size_of(run, call));
    }
}

void call_load_shadow(Run *run, const HostCall *call)
{
    memcpy(call->result, run->load_shadows, run->lane_count * sizeof *run->load_shadows);
}

// The host may be updating fine-grained SVM meanwhile.
static uint64_t update(uint8_t *bytes, const Site *site, const uint64_t *operands)
{
    IrAtomic kind = site->atomic;
    if ((uintptr_t)bytes % site->size == 0) {
        return interpreter_update_shared(bytes, kind, site->size, operands);
    }
    uint64_t old = 0;
    memcpy(&old, bytes, site->size);
    uint64_t updated = ir_evaluate_atomic(kind, ir_integer_type(8 * site->size), old, operands);
    memcpy(bytes, &updated, site->size);
    return old;
}

void call_atomic(Run *run, const HostCall *call)
{
    const Access access = begin_access(run, call);
    uint32_t size = access.site->size;
    IrAtomic kind = access.site->atomic;
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        size_t place = 0;
        uint64_t old = 0;
        const Target *target = locate(&access, at.lane, size, &place);
        if (target) {
            uint32_t shadow = read_marks(&access, target, place, size);
            if (shadow && kind != IR_ATOMIC_EXCHANGE) {
                report_unset(culprit(&access, at.lane), target, shadow,
                             kind == IR_ATOMIC_LOAD ? "is read atomically"
                                                    : "is updated atomically");
            }
            const uint64_t operands[] = {
                get_lane(call->operands[1], at.lane, size),
                get_lane(call->operands[2], at.lane, size),
            };
            old = update(target->region->bytes + place, access.site, operands);
            if (kind == IR_ATOMIC_LOAD) {
                check_read(&access, target, at.lane, place, size);
            } else if (kind == IR_ATOMIC_COMPARE_EXCHANGE && old != operands[0]) {
                check_race(&access, target, at.lane, place, size, TRACE_READ, false);
            } else {
                check_write(&access, target, at.lane, place, size, false);
            }
            handover_note_atomic(&access.run->handover, at.lane);
            write_marks(target->region, place, size, 0);
        }
        set_lane(call->result, at.lane, size, old);
    }
}
