// The packs of a region that runs one item at a time. They start at runs of accesses with evenly
// spaced addresses, and nothing between them that could conflict, and at the phis of loops.
#include "compiler/analysis/origin.h"
#include "compiler/simd/packs.h"

enum {
    OPEN_RUN_LIMIT = 4,
    PACKS_FOR_A_SCATTERED_LOAD = 8, // which pay for inserting its lanes one by one
};

typedef struct Runs {
    const Plan *plan;
    bool may_scatter;
    Pack open[OPEN_RUN_LIMIT]; // of loads, or one of stores
    PackList seeds;
} Runs;

unsigned widest_item_pack(const Plan *plan)
{
    return plan->target->vector_bytes / 4;
}

static void close_run(Runs *runs, Pack *run)
{
    if (run->count >= NARROWEST_ITEM_PACK) {
        Pack *seed = ARENA_NEW(runs->plan->arena, Pack);
        *seed = *run;
        seed->count = 1U << floor_log2(run->count);
        ARRAY_PUSH(runs->plan->arena, &runs->seeds, seed);
    }
    *run = (Pack){.kind = PACK_OF_ITEM};
}

static void close_runs(Runs *runs)
{
    for (unsigned i = 0; i < OPEN_RUN_LIMIT; i++) {
        close_run(runs, &runs->open[i]);
    }
}

// In bytes; 0 unless they are alike, and a constant apart.
static int64_t distance_between(const IrInstr *first, const IrInstr *second)
{
    int64_t from = 0;
    int64_t to = 0;
    bool are_alike =
        first->op == second->op && first->parent == second->parent &&
        ir_access_type(first) == ir_access_type(second) &&
        split_address(first->operands[0], &from) == split_address(second->operands[0], &to);
    return are_alike ? (int64_t)((uint64_t)to - (uint64_t)from) : 0;
}

static int64_t size_of(const Runs *runs, const IrInstr *access)
{
    return ir_type_size(runs->plan->function, ir_access_type(access));
}

static bool continues(const Runs *runs, const Pack *run, const IrInstr *access)
{
    int64_t step = run->count ? distance_between(run->members[run->count - 1], access) : 0;
    if (run->count > 1) {
        return step == distance_between(run->members[0], run->members[1]);
    }
    bool may_scatter = runs->may_scatter && access->op == IR_LOAD;
    return step == size_of(runs, access) || (may_scatter && step > size_of(runs, access));
}

static void add_access(Runs *runs, const IrInstr *access)
{
    Pack *run = NULL;
    Pack *shortest = runs->open;
    bool has_store = access->op == IR_STORE;
    for (Pack *open = runs->open; open < runs->open + OPEN_RUN_LIMIT; open++) {
        bool is_longer = !run || open->count > run->count;
        run = is_longer && continues(runs, open, access) ? open : run;
        shortest = open->count < shortest->count ? open : shortest;
        has_store |= open->count > 0 && open->members[0]->op == IR_STORE;
    }
    if (!run && has_store) {
        close_runs(runs);
    } else if (!run) {
        close_run(runs, shortest);
    }
    run = run ? run : shortest;
    run->is_scattered = run->count > 0 && distance_between(run->members[run->count - 1], access) !=
                                              size_of(runs, access);
    run->members[run->count++] = access;
    if (run->count == widest_item_pack(runs->plan)) {
        close_run(runs, run);
    }
}

static PackList find_seeds(const Plan *plan, bool may_scatter)
{
    Runs runs = {.plan = plan, .may_scatter = may_scatter};
    for (const IrInstr *instr = plan->function->body.first; instr; instr = ir_walk(instr)) {
        bool is_plain = (instr->op == IR_LOAD || instr->op == IR_STORE) && !instr->is_volatile &&
                        ir_access_type(instr) != IR_POINTER && !interleaving_of(plan, instr);
        if (is_plain && may_be_packed(plan, instr)) {
            add_access(&runs, instr);
        } else if (!ir_has(instr, IR_PURE)) {
            close_runs(&runs);
        }
    }
    close_runs(&runs);
    return runs.seeds;
}

static PackList grow_with_guesses(const Plan *plan, PackList *seeds)
{
    guess_phi_packs(plan, seeds);
    return grow_packs(plan, seeds);
}

static PackList find_packs(const Plan *plan)
{
    PackList seeds = find_seeds(plan, false);
    PackList packs = grow_with_guesses(plan, &seeds);
    seeds = find_seeds(plan, true);
    size_t scattered_count = 0;
    for (size_t i = 0; i < seeds.count; i++) {
        scattered_count += seeds.items[i]->is_scattered;
    }
    if (scattered_count == 0) {
        return packs;
    }
    PackList more = grow_with_guesses(plan, &seeds);
    return more.count >= packs.count + PACKS_FOR_A_SCATTERED_LOAD * scattered_count ? more : packs;
}

void find_item_packs(const Plan *plan)
{
    PackList packs = find_packs(plan);
    for (size_t i = 0; i < packs.count; i++) {
        set_pack_published(plan, packs.items[i], packs.items[i]->last->op != IR_STORE);
    }
    // Scalars are best stored as they are.
    for (size_t i = 0; i < packs.count; i++) {
        const Pack *pack = packs.items[i];
        if (pack->last->op == IR_STORE && operand_pack(plan, pack, 1)) {
            set_pack_published(plan, pack, true);
        }
    }
}
