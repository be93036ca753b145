// NVIDIA's driver picks the wrong bound for some chains such as max(min(x, 0), 1), whose bounds
// cross. Such a chain has a constant value, so the driver need not see it.
#include "compiler/ir/builder.h"
#include "compiler/shader/lowering.h"

enum {
    SEARCH_DEPTH = 6,
};

// Whether `op`, a minimum or a maximum, always prefers the bound to the value.
static bool loses_to(IrOp op, const IrInstr *value, double bound, int depth)
{
    if (ir_is_constant(value)) {
        double number = ir_float_value(value->type, value->bits);
        return op == IR_FMAX ? number < bound : number > bound;
    }
    if (depth == 0 || (value->op != IR_FMIN && value->op != IR_FMAX)) {
        return false;
    }
    bool first = loses_to(op, value->operands[0], bound, depth - 1);
    bool second = loses_to(op, value->operands[1], bound, depth - 1);
    return value->op == op ? first && second : first || second;
}

static IrInstr *fold(IrBuilder *builder, IrInstr *instr, const void *context)
{
    (void)builder;
    (void)context;
    if (instr->op != IR_FMIN && instr->op != IR_FMAX) {
        return NULL;
    }
    ir_resolve_operands(instr);
    unsigned side = ir_is_constant(instr->operands[1]);
    IrInstr *bound = instr->operands[side];
    if (!ir_is_constant(bound)) {
        return NULL;
    }
    double number = ir_float_value(bound->type, bound->bits);
    return loses_to(instr->op, instr->operands[!side], number, SEARCH_DEPTH) ? bound : NULL;
}

bool pass_fold_crossing_bounds(IrFunction *function)
{
    return ir_rewrite(function, fold, NULL);
}
