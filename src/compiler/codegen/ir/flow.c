#include "compiler/codegen/ir/flow.h"

#define LOOP_ITERATIONS 8.0
#define UNLIKELY_SHARE (1.0 / 64)

static bool is_forward(const VirBlock *from, const VirBlock *to)
{
    return from->id < to->id;
}

// Dominators

static VirBlock *common_dominator(VirBlock *a, VirBlock *b)
{
    while (a != b) {
        if (a->id > b->id) {
            a = a->dominator;
        } else {
            b = b->dominator;
        }
    }
    return a;
}

// One sweep is enough, since blocks are in order. A long chain of branches to one block is taken
// from its end, so that each step up the tree is made once.
static void find_dominators(const VirBlockList *blocks)
{
    for (size_t i = 0; i < blocks->count; i++) {
        VirBlock *block = blocks->items[i];
        block->dominator = NULL;
        block->dominated = 1;
        for (size_t k = block->predecessors.count; k-- > 0;) {
            VirBlock *from = block->predecessors.items[k];
            from->places[from->successors[0] != block] = (uint32_t)k;
            if (is_forward(from, block)) {
                block->dominator =
                    block->dominator ? common_dominator(block->dominator, from) : from;
            }
        }
    }
    // `preorder` is first the distance from the dominator's.
    for (size_t i = blocks->count; i-- > 1;) {
        VirBlock *block = blocks->items[i];
        block->preorder = block->dominator->dominated;
        block->dominator->dominated += block->dominated;
    }
    blocks->items[0]->preorder = 0;
    for (size_t i = 1; i < blocks->count; i++) {
        blocks->items[i]->preorder += blocks->items[i]->dominator->preorder;
    }
}

// Loops and frequencies

static void find_loops(const VirBlockList *blocks)
{
    VirBlock *open = NULL;
    for (size_t i = 0; i < blocks->count; i++) {
        VirBlock *block = blocks->items[i];
        while (open && block->id > open->loop_end) {
            open = open->outer;
        }
        block->loop_depth = open ? open->loop_depth : 0;
        block->outer = open;
        block->loop_end = 0;
        block->hoisted = 0;
        for (size_t k = 0; k < block->predecessors.count; k++) {
            const VirBlock *from = block->predecessors.items[k];
            if (!is_forward(from, block)) {
                block->loop_end = MAX(block->loop_end, from->id);
                open = block;
            }
        }
        block->loop_depth += open == block;
        block->loop = open;
    }
}

bool vir_is_unlikely_edge(const VirBlock *from, const VirBlock *to)
{
    if (from->successor_count < 2) {
        return false;
    }
    VirLikelihood away = to == from->successors[0] ? VIR_USUALLY_FALSE : VIR_USUALLY_TRUE;
    return from->last->fields.likelihood == away;
}

static bool leaves_loop(const VirBlock *from, const VirBlock *to)
{
    if (!from->loop) {
        return false;
    }
    bool only_leads_out = to->successor_count == 1 && to->predecessors.count == 1 &&
                          !vir_is_in_loop(to->successors[0], from->loop);
    return !vir_is_in_loop(to, from->loop) || only_leads_out;
}

static double share_of_edge(const VirBlock *from, const VirBlock *to)
{
    if (from->successor_count < 2) {
        return 1;
    }
    const VirBlock *other = from->successors[to == from->successors[0]];
    if (from->last->fields.likelihood != VIR_EITHER_WAY) {
        return vir_is_unlikely_edge(from, to) ? UNLIKELY_SHARE : 1;
    }
    if (leaves_loop(from, to) != leaves_loop(from, other)) {
        return leaves_loop(from, to) ? 1 / LOOP_ITERATIONS : 1;
    }
    return 0.5;
}

// Code after a loop or an `if` runs no more often than the code before it.
static double highest_frequency(const VirBlock *block)
{
    const VirBlock *above = block->dominator;
    while (above->loop && !vir_is_in_loop(block, above->loop)) {
        above = above->loop->dominator;
    }
    return above->frequency;
}

static void estimate_frequencies(const VirBlockList *blocks)
{
    blocks->items[0]->frequency = 1;
    for (size_t i = 1; i < blocks->count; i++) {
        VirBlock *block = blocks->items[i];
        double frequency = 0;
        block->is_cold = true;
        for (size_t k = 0; k < block->predecessors.count; k++) {
            const VirBlock *from = block->predecessors.items[k];
            if (is_forward(from, block)) {
                frequency += from->frequency * share_of_edge(from, block);
                block->is_cold &= from->is_cold || vir_is_unlikely_edge(from, block);
            }
        }
        // However many tests can fail, failing stays rare.
        bool turns_cold = block->is_cold && !block->dominator->is_cold;
        frequency = MIN(frequency, highest_frequency(block) * (turns_cold ? UNLIKELY_SHARE : 1));
        block->frequency = frequency * (vir_is_header(block) ? LOOP_ITERATIONS : 1);
    }
}

void vir_analyze_flow(VirFunction *function)
{
    find_dominators(&function->blocks);
    find_loops(&function->blocks);
    estimate_frequencies(&function->blocks);
}

// Edits

static bool leads_to(const VirBlock *from, const VirBlock *to)
{
    return (from->successor_count > 0 && from->successors[0] == to) ||
           (from->successor_count > 1 && from->successors[1] == to);
}

static void drop_lost_edges(VirBlock *block, const bool *is_reached)
{
    uint32_t kept = 0;
    for (size_t k = 0; k < block->predecessors.count; k++) {
        VirBlock *from = block->predecessors.items[k];
        if (!is_reached[from->id] || !leads_to(from, block)) {
            continue;
        }
        for (VirInstr *phi = block->first; phi->op == VIR_PHI; phi = phi->next) {
            phi->operands[kept] = phi->operands[k];
        }
        block->predecessors.items[kept++] = from;
    }
    block->predecessors.count = kept;
    for (VirInstr *phi = block->first; phi->op == VIR_PHI; phi = phi->next) {
        phi->operand_count = kept;
    }
}

// An edge takes over the place of another among its target's predecessors, and so in its phis.
static void move_edge(VirBlock *to, const VirBlock *old_source, VirBlock *new_source)
{
    to->predecessors.items[vir_predecessor_index(to, old_source)] = new_source;
}

static void absorb(VirBlock *block, VirBlock *follower)
{
    vir_remove(block->last);
    while (follower->first) {
        VirInstr *instr = follower->first;
        if (instr->op == VIR_PHI) {
            vir_replace(instr, instr->operands[0]);
        } else {
            vir_remove(instr);
            vir_insert(block, NULL, instr);
        }
    }
    block->successor_count = follower->successor_count;
    for (unsigned k = 0; k < follower->successor_count; k++) {
        block->successors[k] = follower->successors[k];
        move_edge(follower->successors[k], follower, block);
    }
}

void vir_prune_blocks(VirFunction *function)
{
    VirBlockList old = function->blocks;
    bool *is_reached = ARENA_ARRAY(function->arena, bool, old.count);
    is_reached[0] = true;
    for (size_t i = 0; i < old.count; i++) {
        for (unsigned k = 0; is_reached[i] && k < old.items[i]->successor_count; k++) {
            is_reached[old.items[i]->successors[k]->id] = true;
        }
    }
    for (size_t i = 0; i < old.count; i++) {
        drop_lost_edges(old.items[i], is_reached);
    }
    function->blocks.count = 1;
    for (size_t i = 1; i < old.count; i++) {
        VirBlock *block = old.items[i];
        VirBlock *previous = function->blocks.items[function->blocks.count - 1];
        if (!is_reached[i]) {
            continue;
        }
        if (block->predecessors.count == 1 && block->predecessors.items[0] == previous &&
            previous->successor_count == 1) {
            absorb(previous, block);
        } else {
            vir_append_block(function, block);
        }
    }
    vir_resolve_all(function);
}

void vir_split_critical_edges(VirFunction *function)
{
    VirBlockList old = function->blocks;
    function->blocks = (VirBlockList){0};
    for (size_t i = 0; i < old.count; i++) {
        VirBlock *block = old.items[i];
        vir_append_block(function, block);
        for (unsigned k = 0; block->successor_count > 1 && k < 2; k++) {
            VirBlock *to = block->successors[k];
            if (to->predecessors.count == 1) {
                continue;
            }
            VirBlock *edge = ARENA_NEW(function->arena, VirBlock);
            VirInstr jump = {.op = VIR_JUMP, .lanes = 1, .effect = VIR_WRITES};
            vir_insert(edge, NULL, vir_instr_create(function, &jump));
            ARRAY_PUSH(function->arena, &edge->predecessors, block);
            edge->successors[edge->successor_count++] = to;
            move_edge(to, block, edge);
            block->successors[k] = edge;
            vir_append_block(function, edge);
        }
    }
}
