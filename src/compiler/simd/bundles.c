// Finds the accesses to the fields of one record, such as a float4's components. Each lane can then
// move its whole record at once. A scan of each block collects accesses with a common base until
// something in between might disturb them, then cuts them into runs of adjacent addresses.
#include <string.h>

#include "compiler/analysis/origin.h"
#include "compiler/simd/plan.h"

enum {
    OPEN_LIMIT = 8, // these keep the scan linear
    MEMBER_LIMIT = 64,
};

typedef struct Member {
    IrInstr *access;
    int64_t offset;
} Member;

typedef struct Family {
    const IrInstr *base;
    unsigned count;
    Member members[MEMBER_LIMIT]; // by offset
} Family;

typedef struct Scan {
    Plan *plan;
    Family open[OPEN_LIMIT];
    unsigned open_count;
} Scan;

static int64_t size_of(const Scan *scan, const IrInstr *access)
{
    return ir_type_size(scan->plan->function, ir_access_type(access));
}

static void make_bundle(const Scan *scan, const Member *members, unsigned count)
{
    Bundle *bundle = ARENA_NEW(scan->plan->arena, Bundle);
    bundle->count = count;
    bundle->leader = members[0].access;
    for (unsigned i = 0; i < count; i++) {
        IrInstr *access = members[i].access;
        bundle->members[i] = access;
        scan->plan->values[access->id].bundle = bundle;
        if ((access->id < bundle->leader->id) == (access->op == IR_LOAD)) {
            bundle->leader = access;
        }
    }
}

static void close_family(Scan *scan, unsigned index)
{
    const Family *family = &scan->open[index];
    int64_t size = size_of(scan, family->members[0].access);
    // What lies beyond the stride belongs to the next item's record.
    int64_t stride = scan->plan->shapes[0][family->base->id].stride;
    unsigned limit = stride >= size ? (unsigned)MIN(stride / size, BUNDLE_LIMIT) : BUNDLE_LIMIT;
    for (unsigned first = 0, count = 1; first < family->count; first += count) {
        const Member *run = &family->members[first];
        count = 1;
        while (count < limit && first + count < family->count &&
               run[count].offset - size == run[count - 1].offset) {
            count++;
        }
        if (count > 1) {
            make_bundle(scan, run, count);
        }
    }
    scan->open_count--;
    memmove(&scan->open[index], &scan->open[index + 1],
            (scan->open_count - index) * sizeof(Family));
}

static bool try_to_join(const Scan *scan, Family *family, const IrInstr *base, Member member)
{
    const IrInstr *model = family->members[0].access;
    if (family->base != base || family->count == MEMBER_LIMIT || model->op != member.access->op ||
        ir_access_type(model) != ir_access_type(member.access)) {
        return false;
    }
    uint64_t size = (uint64_t)size_of(scan, model);
    unsigned place = 0;
    for (unsigned i = 0; i < family->count; i++) {
        uint64_t gap = (uint64_t)family->members[i].offset - (uint64_t)member.offset;
        if (gap < size || 0 - gap < size) {
            return false;
        }
        place += family->members[i].offset < member.offset;
    }
    memmove(&family->members[place + 1], &family->members[place],
            (family->count++ - place) * sizeof member);
    family->members[place] = member;
    return true;
}

static bool disturbs(const Scan *scan, const Family *family, const IrInstr *base,
                     const IrInstr *access)
{
    const IrInstr *model = family->members[0].access;
    if (model->op == IR_LOAD && access->op == IR_LOAD) {
        return false;
    }
    return family->base == base ||
           may_alias(scan->plan->origins, model, access, scan->plan->launch->distinct_buffers);
}

static void visit_access(Scan *scan, IrInstr *access)
{
    Member member = {.access = access};
    const IrInstr *base = split_address(access->operands[0], &member.offset);
    bool needs_family = ir_access_type(access) != IR_POINTER &&
                        scan->plan->values[access->id].residence == RESIDENCE_OWNED &&
                        !interleaving_of(scan->plan, access);
    for (unsigned i = scan->open_count; i-- > 0;) {
        if (needs_family && try_to_join(scan, &scan->open[i], base, member)) {
            needs_family = false;
        } else if (disturbs(scan, &scan->open[i], base, access)) {
            close_family(scan, i);
        }
    }
    if (needs_family) {
        if (scan->open_count == OPEN_LIMIT) {
            close_family(scan, 0);
        }
        Family *family = &scan->open[scan->open_count++];
        family->base = base;
        family->count = 1;
        family->members[0] = member;
    }
}

static void close_all(Scan *scan)
{
    while (scan->open_count > 0) {
        close_family(scan, scan->open_count - 1);
    }
}

void plan_bundles(Plan *plan)
{
    Scan *scan = ARENA_NEW(plan->arena, Scan);
    scan->plan = plan;
    for (IrInstr *instr = plan->function->body.first; instr; instr = ir_walk(instr)) {
        if ((instr->op == IR_LOAD || instr->op == IR_STORE) && !instr->is_volatile) {
            visit_access(scan, instr);
        } else if (!ir_has(instr, IR_PURE)) {
            close_all(scan);
        }
        if (!instr->next) {
            close_all(scan);
        }
    }
}
