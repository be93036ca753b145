// One scan of each block gathers accesses with a common base into families. It keeps open those
// that later accesses may still join, and closes one when something in between may disturb it. A
// closed family then becomes a run, or is cut into bundles.
#include "compiler/analysis/runs.h"

#include <string.h>

#include "compiler/analysis/origin.h"

// These keep the scan linear.
enum {
    OPEN_LIMIT = 64,
    MEMBER_LIMIT = 64,
};

typedef struct Member {
    IrInstr *access;
    int64_t start; // in bytes from the base
    int64_t end;
} Member;

typedef struct Family {
    Place base;
    int64_t start; // of the bytes in which members may lie
    int64_t end;
    IrInstr *first;
    IrInstr *last;
    ARRAY(Member) members; // by address
} Family;

typedef struct Scan {
    Arena *arena;
    const IrFunction *function;
    const BundleRules *bundles; // NULL in a search for runs
    RangeAnalysis *ranges;
    unsigned chunk_size;
    ARRAY(Family *) families; // with several members
    Family *open[OPEN_LIMIT];
    size_t open_count;
} Scan;

static IrInstr *peel_constants(IrInstr *value, uint32_t *sum)
{
    while (value->op == IR_ADD && ir_is_constant(value->operands[1])) {
        *sum += (uint32_t)value->operands[1]->bits;
        value = value->operands[0];
    }
    if (ir_is_constant(value)) {
        *sum += (uint32_t)value->bits;
        return NULL;
    }
    return value;
}

Place place_of_access(RangeAnalysis *ranges, const IrInstr *access)
{
    Place place = {.object = access->operands[0], .alignment = RUN_SIZE_LIMIT};
    uint32_t sum = 0;
    for (; place.object->op == IR_OFFSET; place.object = place.object->operands[0]) {
        IrInstr *variable = peel_constants(place.object->operands[1], &sum);
        if (variable && place.variable) {
            place.object = NULL;
            return place;
        }
        place.variable = variable ? variable : place.variable;
    }
    place.constant = (int32_t)sum;
    if (place.variable) {
        unsigned proven = 1U << MIN(range_of(ranges, place.variable).low_zeros, 4);
        unsigned promised = MIN(access->alignment, RUN_SIZE_LIMIT);
        while (sum % promised != 0) {
            promised /= 2;
        }
        place.alignment = MAX(proven, promised);
    }
    return place;
}

static Place locate(const Scan *scan, IrInstr *access)
{
    if (!scan->bundles) {
        return place_of_access(scan->ranges, access);
    }
    int64_t bytes = 0;
    IrInstr *base = split_address(access->operands[0], &bytes);
    bool is_near = bytes == (int32_t)bytes;
    return is_near ? (Place){.object = base, .constant = (int32_t)bytes}
                   : (Place){.object = access->operands[0]};
}

static bool has_base(const Scan *scan, const Family *family, const Place *place)
{
    const Place *base = &family->base;
    bool is_same = scan->bundles || place->object->op == IR_INT_TO_POINTER
                       ? base->object == place->object
                       : same_origin(base->object, place->object);
    return is_same && base->variable == place->variable;
}

// Whether the family's members may not move past this access.
static bool is_disturbed(const Scan *scan, const Family *family, const Place *place, Member other)
{
    if (family->first->op == IR_LOAD && other.access->op == IR_LOAD) {
        return false;
    }
    if (has_base(scan, family, place)) {
        return other.start < family->end && family->start < other.end;
    }
    const BundleRules *rules = scan->bundles;
    return rules ? may_alias(rules->origins, family->first, other.access, rules->distinct_buffers)
                 : same_origin(family->base.object, place->object);
}

static bool may_be_member(const Scan *scan, Member member)
{
    if (scan->bundles) {
        return scan->bundles->most_members(scan->bundles->context, member.access) > 1;
    }
    int64_t size = member.end - member.start;
    return member.access->op != IR_ATOMIC && size < scan->chunk_size && member.start % size == 0;
}

static bool try_to_join(Scan *scan, Family *family, const Place *place, Member member)
{
    bool is_alike =
        family->first->op == member.access->op &&
        (!scan->bundles || ir_access_type(family->first) == ir_access_type(member.access));
    if (!is_alike || !has_base(scan, family, place) || member.start < family->start ||
        member.end > family->end || family->members.count == MEMBER_LIMIT) {
        return false;
    }
    size_t position = 0;
    for (size_t i = 0; i < family->members.count; i++) {
        Member other = family->members.items[i];
        if (other.start < member.end && member.start < other.end) {
            return false;
        }
        position += other.start < member.start;
    }
    ARRAY_PUSH(scan->arena, &family->members, member);
    Member *at = &family->members.items[position];
    memmove(at + 1, at, (family->members.count - 1 - position) * sizeof *at);
    *at = member;
    family->last = member.access;
    if (family->members.count == 2) {
        ARRAY_PUSH(scan->arena, &scan->families, family);
    }
    return true;
}

static void close_family(Scan *scan, size_t index)
{
    scan->open_count--;
    memmove(&scan->open[index], &scan->open[index + 1],
            (scan->open_count - index) * sizeof(Family *));
}

static void open_family(Scan *scan, const Place *place, Member member)
{
    if (place->alignment < scan->chunk_size) {
        return;
    }
    if (scan->open_count == OPEN_LIMIT) {
        close_family(scan, 0);
    }
    Family *family = scan->open[scan->open_count++] = ARENA_NEW(scan->arena, Family);
    *family =
        (Family){.base = *place, .start = INT64_MIN, .end = INT64_MAX, .first = member.access};
    if (!scan->bundles) {
        family->start = member.start & -(int64_t)scan->chunk_size;
        family->end = family->start + scan->chunk_size;
    }
    ARRAY_PUSH(scan->arena, &family->members, member);
}

static void visit_access(Scan *scan, IrInstr *access)
{
    Place place = locate(scan, access);
    int64_t size = ir_type_size(scan->function, ir_access_type(access));
    Member member = {access, place.constant, place.constant + size};
    bool needs_family = may_be_member(scan, member);
    for (size_t i = scan->open_count; i-- > 0;) {
        if (needs_family && try_to_join(scan, scan->open[i], &place, member)) {
            needs_family = false;
        } else if (is_disturbed(scan, scan->open[i], &place, member)) {
            close_family(scan, i);
        }
    }
    if (needs_family) {
        open_family(scan, &place, member);
    }
}

static void find_families(Scan *scan)
{
    for (IrInstr *instr = scan->function->body.first; instr; instr = ir_walk(instr)) {
        // An atomic that is not relaxed may take a lock, so nothing may pass it.
        bool is_ordered = instr->is_volatile || (instr->op == IR_ATOMIC && scan->bundles);
        if (ir_is_access(instr) && !is_ordered) {
            visit_access(scan, instr);
        } else if (!ir_has(instr, IR_PURE)) {
            scan->open_count = 0;
        }
        if (!instr->next) {
            scan->open_count = 0;
        }
    }
}

Run **analyze_runs(Arena *arena, const IrFunction *function, RangeAnalysis *ranges,
                   unsigned chunk_size)
{
    Run **runs = ARENA_ARRAY(arena, Run *, function->id_count);
    Scan scan = {.arena = arena, .function = function, .ranges = ranges, .chunk_size = chunk_size};
    find_families(&scan);
    for (size_t i = 0; i < scan.families.count; i++) {
        const Family *family = scan.families.items[i];
        Run *run = ARENA_NEW(arena, Run);
        *run = (Run){.chunk = family->base, .first = family->first, .last = family->last};
        run->chunk.constant = (int32_t)family->start;
        for (size_t k = 0; k < family->members.count; k++) {
            Member member = family->members.items[k];
            run->at[member.start - family->start] = member.access;
            run->covered |= ((1U << (member.end - member.start)) - 1)
                            << (member.start - family->start);
            runs[member.access->id] = run;
        }
    }
    return runs;
}

// The longest bundle that starts with the first of these.
static Bundle cut_bundle(const BundleRules *rules, const Member *members, size_t count)
{
    size_t limit = MIN(count, rules->most_members(rules->context, members[0].access));
    Bundle bundle = {.leader = members[0].access};
    for (size_t i = 0; i < limit && (i == 0 || members[i - 1].end == members[i].start); i++) {
        IrInstr *access = members[i].access;
        bundle.members[bundle.count++] = access;
        // Loads happen where the first is, and stores where the last is.
        if ((access->id < bundle.leader->id) == (access->op == IR_LOAD)) {
            bundle.leader = access;
        }
    }
    return bundle;
}

Bundle **analyze_bundles(Arena *arena, const IrFunction *function, const BundleRules *rules)
{
    Bundle **bundles = ARENA_ARRAY(arena, Bundle *, function->id_count);
    Scan scan = {.arena = arena, .function = function, .bundles = rules};
    find_families(&scan);
    for (size_t i = 0; i < scan.families.count; i++) {
        const Family *family = scan.families.items[i];
        for (size_t done = 0; done < family->members.count;) {
            Bundle *bundle = ARENA_NEW(arena, Bundle);
            *bundle = cut_bundle(rules, &family->members.items[done], family->members.count - done);
            for (unsigned k = 0; bundle->count > 1 && k < bundle->count; k++) {
                bundles[bundle->members[k]->id] = bundle;
            }
            done += bundle->count;
        }
    }
    return bundles;
}
