// The host's side of a checked kernel's calls. An access that is out of bounds never happens: a
// load gives zero, and a store is dropped.
#include <string.h>

#include "compiler/ir/evaluate.h"
#include "emulator/device/run.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

// One access by all live lanes.
typedef struct Access {
    Run *run;
    uint32_t number;
    const Site *site;
    const uint64_t *addresses;
    Target *target; // NULL if it must be looked up
    uint16_t trace;
} Access;

// Goes through the live lanes of a mask.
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
        size_t block = (uint32_t)__builtin_ctz(cursor->blocks);
        cursor->blocks &= cursor->blocks - 1;
        cursor->word = cursor->mask->words[block];
        cursor->first = (uint32_t)block * BLOCK_LANES;
    }
    cursor->lane = cursor->first + (uint32_t)__builtin_ctz(cursor->word);
    cursor->word &= cursor->word - 1;
    return true;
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

static Access begin_access(Run *run, const HostCall *call)
{
    uint32_t number = call->callee;
    const Site *site = &run->checked->sites.items[number];
    const uint64_t *addresses = call->operands[0];
    if (run->counts) {
        count_access(run, number, call->lanes, addresses);
    }
    bool is_atomic = site->kind == SITE_ATOMIC || (site->kind == SITE_LOAD && site->is_volatile);
    Target *target = site->object == UNKNOWN_OBJECT ? NULL : &run->targets[site->object];
    return (Access){run, number, site, addresses, target, race_trace(number, is_atomic)};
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

// Items that all write one value to one place, as to set a flag, are let be.
static ALWAYS_INLINE void check_race(const Access *access, const Target *target, uint32_t lane,
                                     size_t place, uint32_t size, TraceKind kind, bool repeats)
{
    const Region *region = target->region;
    RaceClock clock = access->run->clocks[target->space];
    uint32_t stamp = clock.stretch_start + lane;
    RaceCell *last = &region->cells[(place + size - 1) >> region->cell_shift];
    bool is_reported = false;
    for (RaceCell *cell = &region->cells[place >> region->cell_shift]; cell <= last; cell++) {
        bool with_write =
            !repeats && race_conflicts(cell, TRACE_WRITE, clock, stamp, access->trace);
        bool with_read =
            kind == TRACE_WRITE && race_conflicts(cell, TRACE_READ, clock, stamp, access->trace);
        if ((with_write || with_read) && !is_reported) {
            report_race(culprit(access, lane), target, access->addresses[lane], cell,
                        with_write ? TRACE_WRITE : TRACE_READ);
            is_reported = true;
        }
        race_record(cell, kind, clock, stamp, access->trace);
    }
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
    if (target->region->cells) {
        check_race(access, target, lane, place, size, TRACE_READ, false);
    }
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
                                      size_t place, uint32_t size, bool repeats)
{
    if (target->why_not_write) {
        report_misuse(culprit(access, lane), target, target->why_not_write);
    }
    if (target->region->cells) {
        check_race(access, target, lane, place, size, TRACE_WRITE, repeats);
    }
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
static void call_load(Run *run, const HostCall *call)
{
    if (size_of(run, call) == 4) {
        load_lanes(run, call, 4);
    } else {
        load_lanes(run, call, size_of(run, call));
    }
}

static void call_store(Run *run, const HostCall *call)
{
    if (size_of(run, call) == 4) {
        store_lanes(run, call, 4);
    } else {
        store_lanes(run, call, size_of(run, call));
    }
}

static void call_load_shadow(Run *run, const HostCall *call)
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

static void call_atomic(Run *run, const HostCall *call)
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
            if (kind == IR_ATOMIC_LOAD) {
                check_read(&access, target, at.lane, place, size);
            } else {
                check_write(&access, target, at.lane, place, size, false);
            }
            handover_note_atomic(&access.run->handover, at.lane);
            old = update(target->region->bytes + place, access.site, operands);
            write_marks(target->region, place, size, 0);
        }
        set_lane(call->result, at.lane, size, old);
    }
}

static void call_fence(Run *run, const HostCall *call)
{
    uint32_t spaces = run->checked->sites.items[call->callee].fences;
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        handover_note_fence(&run->handover, at.lane, spaces);
    }
}

static void call_barrier(Run *run, const HostCall *call)
{
    uint32_t fences = run->checked->sites.items[call->callee].fences;
    handover_note_barrier(&run->handover, run->lane_count);
    const LaneSet *mask = call->lanes;
    uint32_t arrived = 0;
    for (uint32_t blocks = mask->blocks; blocks; blocks &= blocks - 1) {
        arrived += (uint32_t)__builtin_popcount(mask->words[(uint32_t)__builtin_ctz(blocks)]);
    }
    LaneCursor first = lanes_of(call);
    if (arrived != run->lane_count && next_lane(&first)) {
        report_divergence((Culprit){run, call->callee, first.lane}, arrived);
    }
    run_pass_barrier(run, IR_LOCAL);
    if (fences & IR_FENCE_GLOBAL) {
        run_pass_barrier(run, IR_GLOBAL);
    }
}

static void call_sub_group_barrier(Run *run, const HostCall *call)
{
    (void)call;
    handover_note_barrier(&run->handover, run->lane_count);
    run->sub_groups_have_met[IR_LOCAL] = true;
    run->sub_groups_have_met[IR_GLOBAL] = true;
}

static void call_space(Run *run, const HostCall *call)
{
    const uint64_t *addresses = call->operands[0];
    uint32_t *result = call->result;
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        const Target *target = nearest_target(run, IR_GENERIC, addresses[at.lane]);
        result[at.lane] = target ? target->space : IR_GLOBAL;
    }
}

static void call_use(Run *run, const HostCall *call)
{
    const uint32_t *shadows = call->operands[0];
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        report_unset((Culprit){run, call->callee, at.lane}, NULL, shadows[at.lane],
                     run->checked->sites.items[call->callee].name);
    }
}

static void call_zero_divisor(Run *run, const HostCall *call)
{
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        report_zero_divisor((Culprit){run, call->callee, at.lane});
    }
}

static void call_count(Run *run, const HostCall *call)
{
    count_stretch(run, call->callee, call->lanes);
}

static void (*const site_handlers[SITE_KIND_COUNT])(Run *run, const HostCall *call) = {
    [SITE_LOAD] = call_load,
    [SITE_LOAD_SHADOW] = call_load_shadow,
    [SITE_STORE] = call_store,
    [SITE_ATOMIC] = call_atomic,
    [SITE_BARRIER] = call_barrier,
    [SITE_FENCE] = call_fence,
    [SITE_SUB_GROUP_BARRIER] = call_sub_group_barrier,
    [SITE_USE] = call_use,
    [SITE_ZERO_DIVISOR] = call_zero_divisor,
    [SITE_COUNT] = call_count,
    [SITE_SPACE] = call_space,
};

void handle_call(void *host, const HostCall *call)
{
    Run *run = host;
    site_handlers[run->checked->sites.items[call->callee].kind](run, call);
}
