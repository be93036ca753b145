// Packs spread from their seeds to their users in one walk: instructions are alike if they have one
// op, and each takes the same lane of the same packs. Constants may differ, so the n-th such
// instruction of one lane goes with the n-th of the others. A loop's phis may differ too; if that
// makes a pack, they become one, and another walk starts from them as well.
//
// The walk goes by depth, the length of the longest chain of operands. Like instructions have one
// depth, so a pack that lacks a member is dissolved before any user can take it for one.
#include "compiler/simd/packs.h"

#include <stdlib.h>

enum {
    KEY_OPERAND_LIMIT = 3,
    WALK_LIMIT = 8,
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
    PackList packs;
    uint32_t counts[LANE_LIMIT]; // of the members so far, by lane
} Family;

typedef struct Candidate {
    uint32_t depth;
    const IrInstr *instr;
} Candidate;

typedef struct Packer {
    Arena *arena;
    const Plan *plan;
    PackKind kind;
    Member *members; // by id
    Map families;    // by Key
    ARRAY(Candidate) candidates;
    PackList packs;
    unsigned packed_operands; // a bit for each that is looked at as a lane
    bool has_conflict;        // some instruction takes different lanes
} Packer;

static Pack *create_pack(Packer *packer, unsigned count)
{
    Pack *pack = ARENA_NEW(packer->plan->arena, Pack);
    pack->kind = packer->kind;
    pack->count = count;
    ARRAY_PUSH(packer->plan->arena, &packer->packs, pack);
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

bool may_be_packed(const Plan *plan, const IrInstr *instr)
{
    const ValuePlan *facts = &plan->values[instr->id];
    return facts->residence == RESIDENCE_OWNED && facts->region && instr->type != IR_POINTER;
}

static bool is_free(const Packer *packer, const IrInstr *instr)
{
    return may_be_packed(packer->plan, instr) && !packer->members[instr->id].pack;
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
            if (is_free(packer, candidate->instr)) {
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
        bool is_new = phi->op == IR_PHI && phi->parent == block && is_free(packer, phi);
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
}

static bool find_new_phis(Packer *packer)
{
    size_t count = packer->packs.count;
    for (size_t i = 0; i < count; i++) {
        const Pack *pack = packer->packs.items[i];
        uint32_t operand_count = ir_is_access(pack->last) ? 0 : deciding_operand_count(pack->last);
        for (uint32_t k = 0; k < operand_count; k++) {
            pack_phis(packer, pack, k);
        }
    }
    return packer->packs.count > count;
}

static bool starts_a_walk(const Pack *pack)
{
    return ir_is_access(pack->last) || pack->last->op == IR_PHI;
}

static void walk_until_stuck(Packer *packer)
{
    unsigned walks = 0;
    do {
        keep_packs(packer, 0, starts_a_walk);
        pack_users(packer);
    } while (++walks < WALK_LIMIT && find_new_phis(packer));
}

static bool has_packed_next_values(const Packer *packer, const Pack *phis)
{
    const Pack *next = NULL;
    for (unsigned lane = 0; lane < phis->count; lane++) {
        const IrInstr *value = phis->members[lane]->operands[1];
        Member member = ir_is_constant(value) ? (Member){0} : packer->members[value->id];
        if (!member.pack || member.lane != lane || (next && member.pack != next)) {
            return false;
        }
        next = member.pack;
    }
    return true;
}

static bool is_certain(const Pack *pack)
{
    return !pack->is_guess;
}

// False if there were none.
static bool drop_wrong_guesses(Packer *packer)
{
    size_t count = packer->packs.count;
    for (size_t i = 0; i < count; i++) {
        Pack *pack = packer->packs.items[i];
        pack->is_guess = pack->is_guess && !has_packed_next_values(packer, pack);
    }
    keep_packs(packer, 0, is_certain);
    return packer->packs.count < count;
}

PackList grow_packs(const Plan *plan, const PackList *seeds)
{
    if (seeds->count == 0) {
        return *seeds;
    }
    Arena *arena = arena_create_scratch(plan->arena);
    Packer packer = {arena, plan, seeds->items[0]->kind,
                     .members = ARENA_ARRAY(arena, Member, plan->function->id_count)};
    for (size_t i = 0; i < seeds->count; i++) {
        Pack *seed = seeds->items[i];
        ARRAY_PUSH(plan->arena, &packer.packs, seed);
        for (unsigned lane = 0; lane < seed->count; lane++) {
            join_pack(&packer, seed, lane, seed->members[lane]);
        }
    }
    list_candidates(&packer);
    walk_until_stuck(&packer);
    if (drop_wrong_guesses(&packer)) {
        walk_until_stuck(&packer);
    }
    arena_destroy(arena);
    return packer.packs;
}

void set_pack_published(const Plan *plan, const Pack *pack, bool is_published)
{
    for (unsigned lane = 0; lane < pack->count; lane++) {
        plan->values[pack->members[lane]->id].packs[pack->kind] = is_published ? pack : NULL;
    }
}

const Pack *source_pack(const Plan *plan, const Pack *pack, uint32_t operand)
{
    const ValuePlan *first = &plan->values[pack->members[0]->operands[operand]->id];
    const Pack *source = first->packs[pack->kind];
    bool matches = source && source->count == pack->count &&
                   first->region == plan->values[pack->last->id].region;
    for (unsigned lane = 1; matches && lane < pack->count; lane++) {
        const IrInstr *value = pack->members[lane]->operands[operand];
        matches = plan->values[value->id].packs[pack->kind] == source;
    }
    return matches ? source : NULL;
}

const Pack *operand_pack(const Plan *plan, const Pack *pack, uint32_t operand)
{
    const Pack *source = source_pack(plan, pack, operand);
    for (unsigned lane = 0; source && lane < pack->count; lane++) {
        if (source->members[lane] != pack->members[lane]->operands[operand]) {
            return NULL;
        }
    }
    return source;
}

bool shares_operand(const Pack *pack, uint32_t operand)
{
    for (unsigned lane = 1; lane < pack->count; lane++) {
        if (pack->members[lane]->operands[operand] != pack->members[0]->operands[operand]) {
            return false;
        }
    }
    return true;
}

unsigned lane_in(const Pack *pack, const IrInstr *member)
{
    unsigned lane = 0;
    while (pack->members[lane] != member) {
        lane++;
    }
    return lane;
}
