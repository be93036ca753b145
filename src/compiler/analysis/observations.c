#include "compiler/analysis/observations.h"

static void observe(Observations *seen, const IrInstr *instr)
{
    if (instr->op == IR_LOCAL_ID || instr->op == IR_GROUP_ID) {
        seen->id_dimensions |= 1U << instr->dimension;
    } else if (ir_is_access(instr)) {
        seen->uses_local_memory |= instr->space == IR_LOCAL;
        seen->has_volatile_access |= instr->is_volatile && instr->space != IR_PRIVATE;
    }
    seen->reads_group_sizes |= instr->op == IR_LOCAL_SIZE || instr->op == IR_GROUP_COUNT;
    seen->has_barrier |= instr->op == IR_BARRIER;
    seen->has_meeting |= ir_has(instr, IR_MEETS);
    seen->has_loop |= instr->op == IR_LOOP;
}

Observations observe_kernel(Arena *arena, const IrFunction *function)
{
    Observations seen = {0};
    Map is_listed = {0};
    ARRAY(const IrFunction *) callees = {0};
    while (function) {
        for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
            observe(&seen, instr);
            if (instr->op == IR_CALL &&
                !map_get(&is_listed, &instr->callee, sizeof instr->callee)) {
                map_put(arena, &is_listed, &instr->callee, sizeof instr->callee, instr->callee);
                ARRAY_PUSH(arena, &callees, instr->callee);
            }
        }
        function = callees.count > 0 ? callees.items[--callees.count] : NULL;
    }
    return seen;
}

bool holds_barrier(const IrInstr *instr)
{
    return instr->blocks && (ir_contains(&instr->blocks[0], IR_BARRIER) ||
                             ir_contains(&instr->blocks[1], IR_BARRIER));
}
