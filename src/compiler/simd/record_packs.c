// The packs of a region that runs vectors of items. They start at bundles, such as the components
// of a float4, and keep each item's record as it lies in memory. That saves a transposition at each
// access, but costs one wherever a pack meets other values. So packs that feed each other form a
// web, which is kept or dropped as a whole.
#include <math.h>

#include "compiler/simd/packs.h"

// In shuffles for each member.
#define TRANSPOSITION_COST 2.5
#define PERMUTATION_COST 1.0
#define LOOP_WEIGHT 8.0

typedef struct Web {
    struct Web *merged_into;
    double gain;
    bool is_unpacked; // of its own pack: something needs a member alone
} Web;

typedef struct Weigher {
    const Plan *plan;
    unsigned axis;
    Web *webs; // by the id of a pack's last member
} Weigher;

static const Pack *pack_of(const Weigher *weigher, const IrInstr *instr)
{
    return weigher->plan->values[instr->id].packs[PACK_ALONG_X + weigher->axis];
}

static bool is_uniform_in_row(const Weigher *weigher, const IrInstr *value)
{
    return ir_is_constant(value) ||
           weigher->plan->shapes[weigher->axis][value->id].kind == SHAPE_UNIFORM;
}

// Narrower records travel as one integer.
static bool starts_a_seed(const Weigher *weigher, const IrInstr *instr)
{
    const Plan *plan = weigher->plan;
    const Bundle *bundle = plan->values[instr->id].bundle;
    if (!bundle || bundle->leader != instr || !is_power_of_two(bundle->count) ||
        bundle->count * ir_type_size(plan->function, ir_access_type(instr)) < 8) {
        return false;
    }
    return may_be_packed(plan, instr) && !is_uniform_in_row(weigher, instr->operands[0]);
}

static PackList find_seeds(const Weigher *weigher)
{
    const Plan *plan = weigher->plan;
    PackList seeds = {0};
    for (const IrInstr *instr = plan->function->body.first; instr; instr = ir_walk(instr)) {
        if (!starts_a_seed(weigher, instr)) {
            continue;
        }
        const Bundle *bundle = plan->values[instr->id].bundle;
        Pack *seed = ARENA_NEW(plan->arena, Pack);
        *seed = (Pack){.kind = PACK_ALONG_X + weigher->axis, .count = bundle->count};
        for (unsigned field = 0; field < bundle->count; field++) {
            seed->members[field] = bundle->members[field];
        }
        ARRAY_PUSH(plan->arena, &seeds, seed);
    }
    return seeds;
}

// Weighing

static Web *web_of(const Weigher *weigher, const Pack *pack)
{
    Web *web = &weigher->webs[pack->last->id];
    while (web->merged_into) {
        Web *next = web->merged_into;
        web->merged_into = next->merged_into ? next->merged_into : next;
        web = next;
    }
    return web;
}

static void merge_webs(Web *from, Web *into)
{
    if (from != into) {
        from->merged_into = into;
        into->gain += from->gain;
    }
}

static double weight_of(const IrInstr *instr)
{
    double weight = 1;
    for (const IrBlock *block = instr->parent; block && block->owner;
         block = block->owner->parent) {
        bool repeats = block->owner->op == IR_LOOP && block != &block->owner->blocks[IR_RESULTS];
        weight *= repeats ? LOOP_WEIGHT : 1;
    }
    return weight;
}

// What it takes to put the operands into the layout of records, where they are made.
static double operand_cost(const Weigher *weigher, const Pack *pack, uint32_t operand)
{
    const Plan *plan = weigher->plan;
    if (operand_pack(plan, pack, operand)) {
        return 0;
    }
    double weight = 0;
    for (unsigned field = 0; field < pack->count; field++) {
        const IrInstr *value = pack->members[field]->operands[operand];
        weight = is_uniform_in_row(weigher, value) ? weight : fmax(weight, weight_of(value));
    }
    bool is_permuted = shares_operand(pack, operand) || source_pack(plan, pack, operand);
    return weight * (is_permuted ? PERMUTATION_COST : TRANSPOSITION_COST);
}

static void weigh_pack(const Weigher *weigher, const Pack *pack)
{
    const IrInstr *last = pack->last;
    double gain = ir_is_access(last) ? TRANSPOSITION_COST * weight_of(last) : 0;
    for (uint32_t i = ir_is_access(last); i < last->operand_count; i++) {
        gain -= operand_cost(weigher, pack, i);
        const Pack *source = source_pack(weigher->plan, pack, i);
        if (source) {
            merge_webs(web_of(weigher, pack), web_of(weigher, source));
        }
    }
    web_of(weigher, pack)->gain += gain;
}

static void weigh_lone_uses(const Weigher *weigher, const IrInstr *user)
{
    const Plan *plan = weigher->plan;
    for (uint32_t i = 0; i < user->operand_count; i++) {
        const Pack *source = pack_of(weigher, user->operands[i]);
        if (!source || (pack_of(weigher, user) && source_pack(plan, pack_of(weigher, user), i))) {
            continue;
        }
        Web *own = &weigher->webs[source->last->id];
        if (!own->is_unpacked) {
            own->is_unpacked = true;
            web_of(weigher, source)->gain -= TRANSPOSITION_COST * weight_of(source->last);
        }
    }
}

void find_record_packs(const Plan *plan, unsigned axis)
{
    if (axis > 0 && plan->launch->local_size[axis] <= 1) {
        return;
    }
    Weigher weigher = {.plan = plan, .axis = axis};
    PackList seeds = find_seeds(&weigher);
    PackList packs = grow_packs(plan, &seeds);
    if (packs.count == 0) {
        return;
    }
    Arena *scratch = arena_create_scratch(plan->arena);
    weigher.webs = ARENA_ARRAY(scratch, Web, plan->function->id_count);
    for (size_t i = 0; i < packs.count; i++) {
        set_pack_published(plan, packs.items[i], true);
    }
    for (size_t i = 0; i < packs.count; i++) {
        weigh_pack(&weigher, packs.items[i]);
    }
    for (const IrInstr *instr = plan->function->body.first; instr; instr = ir_walk(instr)) {
        weigh_lone_uses(&weigher, instr);
    }
    bool is_random = (plan->target->random_seed & 64) != 0; // tests keep every web half the time
    for (size_t i = 0; i < packs.count; i++) {
        const Pack *pack = packs.items[i];
        bool is_kept = is_random || web_of(&weigher, pack)->gain > 0;
        set_pack_published(plan, pack, is_kept);
        plan->values[pack->last->id].region->has_records[axis] |= is_kept;
    }
    arena_destroy(scratch);
}
