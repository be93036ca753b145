// Two sweeps from the last block to the first are enough, however deep the loops. The first ignores
// the edges that repeat loops, and still finds all that a header needs. In the second, such an edge
// keeps alive whatever its own header needs, or any header further out.
#include "compiler/codegen/machine/liveness.h"

#include "compiler/codegen/ir/flow.h"

static LiveValue *find(const Liveness *liveness, const VirInstr *value)
{
    uint32_t place = liveness->places[value->id];
    bool is_there =
        place < liveness->working.count && liveness->working.items[place].value == value;
    return is_there ? &liveness->working.items[place] : NULL;
}

static void add(Liveness *liveness, VirInstr *value, uint64_t distance)
{
    uint32_t bounded = (uint32_t)MIN(distance, NEVER_USED / 2);
    LiveValue *known = find(liveness, value);
    if (known) {
        known->distance = MIN(known->distance, bounded);
    } else if (class_of(value) != CLASS_NONE) {
        liveness->places[value->id] = (uint32_t)liveness->working.count;
        liveness->working.items[liveness->working.count++] = (LiveValue){value, bounded};
    }
}

static void add_from_start(Liveness *liveness, const VirBlock *block, uint64_t distance)
{
    const LiveSet *live = &liveness->at_start[block->id];
    for (size_t i = 0; i < live->count; i++) {
        if (live->items[i].value->block != block) {
            add(liveness, live->items[i].value, distance + live->items[i].distance);
        }
    }
}

// A phi's operand is needed as soon as the phi itself is.
static void add_phi_operands(Liveness *liveness, const VirBlock *from, const VirBlock *to,
                             uint64_t distance)
{
    if (to->first->op != VIR_PHI) {
        return;
    }
    size_t index = vir_predecessor_index(to, from);
    const LiveSet *live = &liveness->at_start[to->id];
    for (size_t i = 0; i < live->count; i++) {
        const VirInstr *phi = live->items[i].value;
        if (phi->block == to) {
            add(liveness, phi->operands[index], distance + live->items[i].distance);
        }
    }
    for (VirInstr *phi = to->first; live->count == 0 && phi->op == VIR_PHI; phi = phi->next) {
        add(liveness, phi->operands[index], distance); // a header, in the first sweep
    }
}

LiveSet live_at_end(Liveness *liveness, const VirBlock *block)
{
    liveness->working.count = 0;
    for (unsigned k = 0; k < block->successor_count; k++) {
        const VirBlock *to = block->successors[k];
        bool is_far =
            vir_is_unlikely_edge(block, to) || (block->loop && !vir_is_in_loop(to, block->loop));
        add_from_start(liveness, to, is_far ? FAR_DISTANCE : 0);
        add_phi_operands(liveness, block, to, is_far ? FAR_DISTANCE : 0);
        for (const VirBlock *outer = to->outer; to->id <= block->id && outer;
             outer = outer->outer) {
            add_from_start(liveness, outer,
                           (uint64_t)FAR_DISTANCE * (to->loop_depth - outer->loop_depth));
        }
    }
    return liveness->working;
}

static void analyze_block(Liveness *liveness, const VirBlock *block)
{
    LiveSet *working = &liveness->working;
    live_at_end(liveness, block);
    uint32_t length = 0;
    for (const VirInstr *instr = block->first; instr; instr = instr->next) {
        length += instr->op != VIR_PHI;
    }
    for (size_t i = 0; i < working->count; i++) {
        working->items[i].distance += length;
    }
    uint32_t position = 0;
    for (const VirInstr *instr = block->first; instr; instr = instr->next) {
        for (uint32_t i = 0; instr->op != VIR_PHI && i < instr->operand_count; i++) {
            VirInstr *operand = instr->operands[i];
            if (operand->block != block || operand->op == VIR_PHI) {
                add(liveness, operand, position);
            }
        }
        position += instr->op != VIR_PHI;
    }

    LiveSet *live = &liveness->at_start[block->id];
    *live = (LiveSet){ARENA_ARRAY(liveness->arena, LiveValue, working->count), 0};
    for (size_t i = 0; i < working->count; i++) {
        const VirInstr *value = working->items[i].value;
        if (value->block != block || value->op == VIR_PHI) {
            live->items[live->count++] = working->items[i];
        }
    }
}

Liveness analyze_liveness(Arena *arena, const VirFunction *function)
{
    Liveness liveness = {
        .arena = arena,
        .at_start = ARENA_ARRAY(arena, LiveSet, function->blocks.count),
        .working.items = ARENA_ARRAY(arena, LiveValue, function->id_count),
        .places = ARENA_ARRAY(arena, uint32_t, function->id_count),
    };
    for (int sweep = 0; sweep < 2; sweep++) {
        for (size_t i = function->blocks.count; i-- > 0;) {
            if (sweep == 0 || function->blocks.items[i]->loop) {
                analyze_block(&liveness, function->blocks.items[i]);
            }
        }
    }
    return liveness;
}
