// Global value numbering, in one sweep over the blocks in order: an instruction gives way to an
// equal one that dominates it. Loads are equal only if nothing may have written between them.
#include <string.h>

#include "compiler/codegen/ir/flow.h"
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"

enum {
    MOST_SWEEPS = 4, // a folded branch can make a phi trivial, and that can fold another branch
};

typedef struct Entry {
    VirInstr *instr;
    uint32_t hash;
    uint32_t epoch; // of memory, for a load
} Entry;

typedef struct Numbering {
    VirFunction *function;
    Entry *entries;
    size_t capacity; // a power of two
    size_t count;
    uint32_t epoch; // changes wherever memory may
    bool has_folded_branch;
} Numbering;

// Trivial phis

// The one value that a phi can have besides itself, or NULL.
static VirInstr *only_source(const VirInstr *phi)
{
    VirInstr *source = NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        VirInstr *operand = phi->operands[i];
        if (operand != phi && source && operand != source) {
            return NULL;
        }
        source = operand == phi ? source : operand;
    }
    return source;
}

// Each sweep settles one more level of nested loops.
static void remove_trivial_phis(VirFunction *function)
{
    for (bool progress = true; progress;) {
        progress = false;
        for (size_t i = 0; i < function->blocks.count; i++) {
            VirInstr *next = NULL;
            for (VirInstr *phi = function->blocks.items[i]->first; phi->op == VIR_PHI; phi = next) {
                next = phi->next;
                vir_resolve_operands(phi);
                VirInstr *source = only_source(phi);
                if (source) {
                    vir_replace(phi, source);
                    progress = true;
                }
            }
        }
    }
}

// Equal values

static uint32_t hash_of(const VirInstr *instr, uint32_t epoch)
{
    static const uint64_t multiplier = 0x9E3779B97F4A7C15;
    uint64_t hash = (uint64_t)instr->op << 48 ^ (uint64_t)instr->lanes << 40 ^ epoch;
    hash = (hash * multiplier) ^ instr->fields.immediate;
    hash = (hash * multiplier) ^ (uint32_t)instr->fields.displacement;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        hash = (hash * multiplier) ^ instr->operands[i]->id;
    }
    return (uint32_t)(hash * multiplier >> 32);
}

static bool are_equal(const VirInstr *a, const VirInstr *b)
{
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the fields have no padding
    bool have_same_fields = memcmp(&a->fields, &b->fields, sizeof a->fields) == 0;
    return have_same_fields && a->op == b->op && a->type == b->type && a->lanes == b->lanes &&
           a->operand_count == b->operand_count &&
           memcmp(a->operands, b->operands, a->operand_count * sizeof(VirInstr *)) == 0;
}

// Only the latest of equal instructions is kept. If that does not dominate, an earlier one seldom
// does, since it would have taken the latest one's place.
static VirInstr *find_or_add(Numbering *numbering, VirInstr *instr, uint32_t epoch)
{
    uint32_t hash = hash_of(instr, epoch);
    size_t place = hash & (numbering->capacity - 1);
    Entry *entry = &numbering->entries[place];
    while (entry->instr &&
           (entry->hash != hash || entry->epoch != epoch || !are_equal(entry->instr, instr))) {
        place = (place + 1) & (numbering->capacity - 1);
        entry = &numbering->entries[place];
    }
    if (entry->instr && vir_dominates(entry->instr->block, instr->block)) {
        return entry->instr;
    }
    if (entry->instr || numbering->count < numbering->capacity / 4 * 3) {
        numbering->count += !entry->instr;
        *entry = (Entry){instr, hash, epoch};
    }
    return NULL;
}

static void fold_branch(Numbering *numbering, VirInstr *branch)
{
    VirBlock *block = branch->block;
    VirInstr *opposite = vir_negated(branch->operands[0]);
    if (opposite) {
        VirBlock *if_true = block->successors[0];
        block->successors[0] = block->successors[1];
        block->successors[1] = if_true;
        branch->operands[0] = opposite;
        VirLikelihood *likelihood = &branch->fields.likelihood;
        if (*likelihood != VIR_EITHER_WAY) {
            *likelihood = *likelihood == VIR_USUALLY_TRUE ? VIR_USUALLY_FALSE : VIR_USUALLY_TRUE;
        }
    }
    if (vir_is_constant(branch->operands[0])) {
        block->successors[0] = block->successors[vir_equals(branch->operands[0], 0)];
        block->successor_count = 1;
        branch->op = VIR_JUMP;
        branch->operand_count = 0;
        branch->fields = (VirFields){0};
        numbering->has_folded_branch = true;
    }
}

// Returns the instruction to look at next. Folding may have made new ones, which come first.
static VirInstr *number_instr(Numbering *numbering, VirInstr *instr)
{
    VirBlock *block = instr->block;
    VirInstr *previous = instr->previous;
    vir_resolve_operands(instr);
    VirInstr *equal = NULL;
    if (instr->op == VIR_BRANCH) {
        fold_branch(numbering, instr);
    } else if (instr->effect == VIR_WRITES) {
        numbering->epoch += instr->next != NULL;
    } else if (instr->effect == VIR_PURE) {
        VirBuilder builder = vir_builder_before(numbering->function, instr);
        equal = vir_fold(&builder, instr);
        equal = equal ? equal : find_or_add(numbering, instr, 0);
    } else if (instr->op == IR_LOAD) {
        equal = find_or_add(numbering, instr, numbering->epoch);
    }
    if (!equal) {
        return instr->next;
    }
    vir_replace(instr, equal);
    return previous ? previous->next : block->first;
}

static bool number_values(VirFunction *function)
{
    size_t count = 0;
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        count++;
    }
    Arena *scratch = arena_create_scratch(function->arena);
    Numbering numbering = {.function = function, .capacity = (size_t)4 << floor_log2(count)};
    numbering.entries = ARENA_ARRAY(scratch, Entry, numbering.capacity);
    for (size_t i = 0; i < function->blocks.count; i++) {
        VirBlock *block = function->blocks.items[i];
        bool only_follows = block->predecessors.count == 1 && block->dominator->id + 1 == block->id;
        numbering.epoch += !only_follows;
        for (VirInstr *instr = block->first; instr;) {
            instr = number_instr(&numbering, instr);
        }
    }
    arena_destroy(scratch);
    return numbering.has_folded_branch;
}

// Dead code

static void remove_dead_code(VirFunction *function)
{
    Arena *scratch = arena_create_scratch(function->arena);
    bool *is_live = ARENA_ARRAY(scratch, bool, function->id_count);
    VirInstrList work = {0};
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        if (instr->effect == VIR_WRITES) {
            is_live[instr->id] = true;
            ARRAY_PUSH(scratch, &work, instr);
        }
    }
    while (work.count > 0) {
        VirInstr *instr = work.items[--work.count];
        vir_resolve_operands(instr);
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            VirInstr *operand = instr->operands[i];
            if (!is_live[operand->id]) {
                is_live[operand->id] = true;
                ARRAY_PUSH(scratch, &work, operand);
            }
        }
    }
    for (VirInstr *instr = vir_walk(function, NULL), *next; instr; instr = next) {
        next = vir_walk(function, instr);
        if (!is_live[instr->id]) {
            vir_remove(instr);
        }
    }
    arena_destroy(scratch);
}

void vir_tidy(VirFunction *function)
{
    bool has_folded_branch = true;
    for (int sweep = 0; has_folded_branch && sweep < MOST_SWEEPS; sweep++) {
        remove_trivial_phis(function);
        vir_analyze_flow(function);
        has_folded_branch = number_values(function);
        if (has_folded_branch) {
            vir_prune_blocks(function);
        }
    }
    remove_dead_code(function);
    vir_check_after(function, "tidy");
}
