// Packs start at consecutive loads, and spread to their users in one walk: instructions are alike
// if they have one op, and each takes the same lane of the same packs. Constants may differ, so the
// n-th such instruction of one lane goes with the n-th of the others. A loop's phis may differ too;
// if that makes a pack, they become one, and a second walk starts from them as well.
//
// The walk goes by depth, the length of the longest chain of operands. Like instructions have one
// depth, so a pack that lacks a member is dissolved before any user can take it for one.
#include "compiler/simd/packs.h"

#include <stdlib.h>

#include "compiler/analysis/origin.h"

enum {
    NARROWEST_PACK = 4,
    OPEN_RUN_LIMIT = 4,
    KEY_OPERAND_LIMIT = 3,
};

typedef struct Member {
    Pack *pack;
    unsigned lane;
} Member;

typedef struct Key {
    const IrBlock *block;
    const void *operands[KEY_OPERAND_LIMIT]; // a pack, a value that all share, or NULL for any
    uintptr_t kind;                          // the op and the type
    uintptr_t turn;
} Key;

typedef struct Family {
    ARRAY(Pack *) packs;
    uint32_t counts[LANE_LIMIT]; // of the members so far, by lane
} Family;

typedef struct Candidate {
    uint32_t depth;
    const IrInstr *instr;
} Candidate;

typedef struct Packer {
    Arena *arena;
    Plan *plan;
    Member *members; // by id
    Map families;    // by Key
    ARRAY(Candidate) candidates;
    ARRAY(Pack *) packs;
    Pack runs[OPEN_RUN_LIMIT]; // of loads, or one of stores
    unsigned packed_operands;  // a bit for each that is looked at as a lane
    bool has_conflict;         // some instruction takes different lanes
    bool has_new_phis;
} Packer;

static Pack *create_pack(Packer *packer, unsigned count)
{
    Pack *pack = ARENA_NEW(packer->plan->arena, Pack);
    pack->count = count;
    ARRAY_PUSH(packer->arena, &packer->packs, pack);
    return pack;
}

static void join_pack(Packer *packer, Pack *pack, unsigned lane, const IrInstr *instr)
{
    pack->members[lane] = instr;
    pack->last = pack->last && pack->last->id > instr->id ? pack->last : instr;
    packer->members[instr->id] = (Member){pack, lane};
}

static bool is_complete(const Pack *pack)
{
    for (unsigned lane = 0; lane < pack->count; lane++) {
        if (!pack->members[lane]) {
            return false;
        }
    }
    return true;
}

static bool may_be_packed(const Packer *packer, const IrInstr *instr)
{
    const ValuePlan *facts = &packer->plan->values[instr->id];
    return facts->residence == RESIDENCE_OWNED && facts->region && instr->type != IR_POINTER &&
           !packer->members[instr->id].pack;
}

// Accesses

static void close_run(Packer *packer, Pack *run)
{
    unsigned count = run->count >= NARROWEST_PACK ? 1U << floor_log2(run->count) : 0;
    Pack *pack = count ? create_pack(packer, count) : NULL;
    for (unsigned lane = 0; lane < count; lane++) {
        join_pack(packer, pack, lane, run->members[lane]);
    }
    run->count = 0;
}

static void close_runs(Packer *packer)
{
    for (unsigned i = 0; i < OPEN_RUN_LIMIT; i++) {
        close_run(packer, &packer->runs[i]);
    }
}

static bool continues(const Packer *packer, const Pack *run, const IrInstr *access)
{
    const IrInstr *previous = run->count ? run->members[run->count - 1] : NULL;
    int64_t before = 0;
    int64_t offset = 0;
    return previous && previous->op == access->op && previous->parent == access->parent &&
           ir_access_type(previous) == ir_access_type(access) &&
           split_address(previous->operands[0], &before) ==
               split_address(access->operands[0], &offset) &&
           offset == before + ir_type_size(packer->plan->function, ir_access_type(access));
}

static void add_access(Packer *packer, const IrInstr *access)
{
    Pack *run = NULL;
    Pack *shortest = packer->runs;
    bool has_store = access->op == IR_STORE;
    for (Pack *open = packer->runs; open < packer->runs + OPEN_RUN_LIMIT; open++) {
        run = continues(packer, open, access) ? open : run;
        shortest = open->count < shortest->count ? open : shortest;
        has_store |= open->count > 0 && open->members[0]->op == IR_STORE;
    }
    if (!run && has_store) {
        close_runs(packer);
    } else if (!run) {
        close_run(packer, shortest);
    }
    run = run ? run : shortest;
    run->members[run->count++] = access;
    if (run->count == packer->plan->target->vector_bytes / 4) {
        close_run(packer, run);
    }
}

static void pack_accesses(Packer *packer)
{
    for (const IrInstr *instr = packer->plan->function->body.first; instr; instr = ir_walk(instr)) {
        bool is_plain = (instr->op == IR_LOAD || instr->op == IR_STORE) && !instr->is_volatile &&
                        ir_access_type(instr) != IR_POINTER &&
                        !interleaving_of(packer->plan, instr);
        if (is_plain && may_be_packed(packer, instr)) {
            add_access(packer, instr);
        } else if (!ir_has(instr, IR_PURE)) {
            close_runs(packer);
        }
    }
    close_runs(packer);
}

// Users

// A loop's phi goes by its first value.
static uint32_t deciding_operand_count(const IrInstr *instr)
{
    return instr->op == IR_PHI ? 1 : instr->operand_count;
}

// False unless the instruction takes some lane of a pack, and no other lane.
static bool describe(const Packer *packer, const IrInstr *instr, Key *key, Member *source)
{
    const ValuePlan *values = packer->plan->values;
    *key = (Key){instr->parent, .kind = (uintptr_t)instr->op << 8 | instr->type};
    uint32_t count = deciding_operand_count(instr);
    for (uint32_t i = 0; count <= KEY_OPERAND_LIMIT && i < count; i++) {
        const IrInstr *operand = instr->operands[i];
        Member member = packer->members[operand->id];
        bool may_differ =
            (ir_is_constant(operand) || operand->op == IR_PHI) && operand->type != IR_BOOL;
        if (!member.pack || !(packer->packed_operands >> i & 1) ||
            values[operand->id].region != values[instr->id].region) {
            key->operands[i] = may_differ ? NULL : operand;
            continue;
        }
        if (source->pack &&
            (member.lane != source->lane || member.pack->count != source->pack->count)) {
            return false;
        }
        key->operands[i] = member.pack;
        *source = member;
    }
    return source->pack != NULL;
}

static void add_user(Packer *packer, Candidate candidate)
{
    const IrInstr *instr = candidate.instr;
    Key key;
    Member source = {0};
    if (!describe(packer, instr, &key, &source)) {
        packer->has_conflict |= source.pack != NULL;
        return;
    }
    key.turn = (uintptr_t)candidate.depth << KEY_OPERAND_LIMIT | packer->packed_operands;
    Family *family = map_get(&packer->families, &key, sizeof key);
    if (!family) {
        family = ARENA_NEW(packer->arena, Family);
        map_put(packer->arena, &packer->families, &key, sizeof key, family);
    }
    uint32_t place = family->counts[source.lane]++;
    if (place == family->packs.count) {
        ARRAY_PUSH(packer->arena, &family->packs, create_pack(packer, source.pack->count));
    }
    join_pack(packer, family->packs.items[place], source.lane, instr);
}

static int compare_candidates(const void *first, const void *second)
{
    const Candidate *a = first;
    const Candidate *b = second;
    if (a->depth != b->depth) {
        return a->depth < b->depth ? -1 : 1;
    }
    return a->instr->id < b->instr->id ? -1 : 1;
}

static void list_candidates(Packer *packer)
{
    const IrFunction *function = packer->plan->function;
    uint32_t *depths = ARENA_ARRAY(packer->arena, uint32_t, function->id_count);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        bool is_phi = (instr->op == IR_PHI || instr->op == IR_RESULT) && instr->type != IR_BOOL;
        if (!is_phi && (!ir_has(instr, IR_PURE) || instr->op == IR_LIBM)) {
            continue;
        }
        for (uint32_t i = 0; i < deciding_operand_count(instr); i++) {
            depths[instr->id] = MAX(depths[instr->id], depths[instr->operands[i]->id] + 1);
        }
        ARRAY_PUSH(packer->arena, &packer->candidates, ((Candidate){depths[instr->id], instr}));
    }
    if (packer->candidates.count > 0) {
        qsort(packer->candidates.items, packer->candidates.count, sizeof(Candidate),
              compare_candidates);
    }
}

// Of the packs from `first` on, keeps those that pass the test.
static void keep_packs(Packer *packer, size_t first, bool (*passes)(const Pack *pack))
{
    size_t kept = first;
    for (size_t i = first; i < packer->packs.count; i++) {
        Pack *pack = packer->packs.items[i];
        if (passes(pack)) {
            packer->packs.items[kept++] = pack;
            continue;
        }
        for (unsigned lane = 0; lane < pack->count; lane++) {
            if (pack->members[lane]) {
                packer->members[pack->members[lane]->id] = (Member){0};
            }
        }
    }
    packer->packs.count = kept;
}

// A member of a pack may also serve all lanes of another, so in later turns some operands count as
// plain scalars.
static void pack_depth(Packer *packer, const Candidate *first, const Candidate *end)
{
    static const unsigned turns[] = {7, 6, 5, 3, 4, 2, 1};
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        size_t first_open = packer->packs.count;
        packer->packed_operands = turns[i];
        for (const Candidate *candidate = first; candidate < end; candidate++) {
            if (may_be_packed(packer, candidate->instr)) {
                add_user(packer, *candidate);
            }
        }
        size_t count = packer->packs.count;
        keep_packs(packer, first_open, is_complete);
        if (i == 0 && count == packer->packs.count && !packer->has_conflict) {
            break;
        }
    }
    packer->has_conflict = false;
}

static void pack_users(Packer *packer)
{
    const Candidate *candidates = packer->candidates.items;
    packer->families = (Map){0};
    for (size_t first = 0, end = 0; first < packer->candidates.count; first = end) {
        while (end < packer->candidates.count && candidates[end].depth == candidates[first].depth) {
            end++;
        }
        pack_depth(packer, candidates + first, candidates + end);
    }
}

// If the members take a different phi of one loop each, those become a pack.
static void pack_phis(Packer *packer, const Pack *users, uint32_t operand)
{
    const IrBlock *block = users->members[0]->operands[operand]->parent;
    for (unsigned lane = 0; lane < users->count; lane++) {
        const IrInstr *phi = users->members[lane]->operands[operand];
        bool is_new = phi->op == IR_PHI && phi->parent == block && may_be_packed(packer, phi);
        for (unsigned earlier = 0; earlier < lane; earlier++) {
            is_new &= users->members[earlier]->operands[operand] != phi;
        }
        if (!is_new) {
            return;
        }
    }
    Pack *pack = create_pack(packer, users->count);
    for (unsigned lane = 0; lane < users->count; lane++) {
        join_pack(packer, pack, lane, users->members[lane]->operands[operand]);
    }
    packer->has_new_phis = true;
}

static bool starts_a_walk(const Pack *pack)
{
    return ir_is_access(pack->last) || pack->last->op == IR_PHI;
}

const Pack *operand_pack(const Plan *plan, const Pack *pack, uint32_t operand)
{
    const ValuePlan *first = &plan->values[pack->members[0]->operands[operand]->id];
    bool matches = first->pack && first->pack->count == pack->count &&
                   first->region == plan->values[pack->last->id].region;
    for (unsigned lane = 0; matches && lane < pack->count; lane++) {
        matches = first->pack->members[lane] == pack->members[lane]->operands[operand];
    }
    return matches ? first->pack : NULL;
}

static void publish(Plan *plan, const Pack *pack)
{
    for (unsigned lane = 0; lane < pack->count; lane++) {
        plan->values[pack->members[lane]->id].pack = pack;
    }
}

void find_packs(Plan *plan)
{
    Arena *arena = arena_create_scratch(plan->arena);
    Packer packer = {arena, plan, .members = ARENA_ARRAY(arena, Member, plan->function->id_count)};
    pack_accesses(&packer);
    if (packer.packs.count > 0) {
        list_candidates(&packer);
    }
    pack_users(&packer);
    for (size_t i = 0, count = packer.packs.count; i < count; i++) {
        const Pack *pack = packer.packs.items[i];
        for (uint32_t k = 0; ir_has(pack->last, IR_PURE) && k < pack->last->operand_count; k++) {
            pack_phis(&packer, pack, k);
        }
    }
    if (packer.has_new_phis) {
        keep_packs(&packer, 0, starts_a_walk);
        pack_users(&packer);
    }
    for (size_t i = 0; i < packer.packs.count; i++) {
        if (packer.packs.items[i]->last->op != IR_STORE) {
            publish(plan, packer.packs.items[i]);
        }
    }
    // Scalars are best stored as they are.
    for (size_t i = 0; i < packer.packs.count; i++) {
        const Pack *pack = packer.packs.items[i];
        if (pack->last->op == IR_STORE && operand_pack(plan, pack, 1)) {
            publish(plan, pack);
        }
    }
    arena_destroy(arena);
}
