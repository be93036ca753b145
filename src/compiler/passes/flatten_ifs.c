// Computing both arms of a small `if` is cheaper than a branch or a mask, and no op can trap.
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

enum {
    COST_LIMIT = 12,
    COST_OF_COSTLY_OP = 8,
};

static unsigned cost_of(const IrBlock *arm)
{
    unsigned cost = 0;
    for (const IrInstr *instr = arm->first; instr && cost <= COST_LIMIT; instr = instr->next) {
        if (!ir_has(instr, IR_PURE) || instr->op == IR_LIBM) {
            return COST_LIMIT + 1;
        }
        cost += ir_has(instr, IR_COSTLY) ? COST_OF_COSTLY_OP : 1;
    }
    return cost;
}

static void flatten(IrFunction *function, IrInstr *branch)
{
    IrBuilder builder = ir_builder_before(function, branch);
    ir_move_all(branch->parent, branch, &branch->blocks[IR_THEN]);
    ir_move_all(branch->parent, branch, &branch->blocks[IR_ELSE]);
    while (branch->blocks[IR_RESULTS].first) {
        IrInstr *result = branch->blocks[IR_RESULTS].first;
        ir_replace(result, ir_ternary(&builder, IR_SELECT, branch->operands[0], result->operands[0],
                                      result->operands[1]));
    }
    ir_remove(branch);
}

static bool flatten_block(IrFunction *function, IrBlock *block)
{
    bool progress = false;
    IrInstr *next = NULL;
    for (IrInstr *instr = block->first; instr; instr = next) {
        next = instr->next;
        for (int i = 0; instr->blocks && i < IR_RESULTS; i++) {
            progress |= flatten_block(function, &instr->blocks[i]);
        }
        if (instr->op == IR_IF &&
            cost_of(&instr->blocks[IR_THEN]) + cost_of(&instr->blocks[IR_ELSE]) <= COST_LIMIT) {
            flatten(function, instr);
            progress = true;
        }
    }
    return progress;
}

bool pass_flatten_ifs(IrFunction *function)
{
    bool progress = flatten_block(function, &function->body);
    if (progress) {
        ir_resolve_all(function);
    }
    return progress;
}
