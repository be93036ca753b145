// Control flow that software renderers mishandle, put in forms that they get right.
#include "compiler/analysis/loops.h"
#include "compiler/shader/finishing.h"

static bool reads_before_first_exit(const IrInstr *loop)
{
    const IrBlock *body = &loop->blocks[IR_BODY];
    bool reads = false;
    for (const IrInstr *instr = body->first; instr != ir_walk_end(body); instr = ir_walk(instr)) {
        if (instr->op == IR_EXIT && instr->parent == body) {
            return reads;
        }
        reads |= ir_has(instr, IR_READS | IR_MEETS);
    }
    return false;
}

static void add_first_exit(IrFunction *function, IrInstr *loop, IrInstr *condition)
{
    IrBuilder builder = ir_builder_before(function, loop->blocks[IR_BODY].first);
    ir_exit(&builder, condition);
    for (IrInstr *result = loop->blocks[IR_RESULTS].first; result; result = result->next) {
        IrInstr **operands = ARENA_ARRAY(function->arena, IrInstr *, result->operand_count + 1);
        operands[0] =
            outlives_loop(result) ? result->operands[0] : ir_constant(function, result->type, 0);
        for (uint32_t i = 0; i < result->operand_count; i++) {
            operands[i + 1] = result->operands[i];
        }
        result->operands = operands;
        result->operand_count++;
    }
}

// A lane that has left a loop goes on computing while the others iterate, and its loads then give
// 0. Only a phi keeps the value that it left with, and the driver's optimiser drops a phi that has
// one source. An exit that is never taken gives each a second.
void pass_add_idle_exits(IrFunction *function, const ShaderContext *context)
{
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_LOOP && reads_before_first_exit(instr)) {
            IrBuilder builder = ir_builder_before(function, instr);
            IrInstr *zero = ir_argument(&builder, IR_I32, context->zero_offset);
            add_first_exit(function, instr, ir_binary_int(&builder, IR_NE, zero, 0));
        }
    }
}

// The first arm moves to a new `if`, and the old one keeps the second arm and the results.
static IrInstr *split_arms(IrFunction *function, IrInstr *second)
{
    IrBuilder builder = ir_builder_before(function, second);
    IrInstr *first = ir_if(&builder, second->operands[0]);
    second->operands[0] = ir_not(&builder, second->operands[0]);
    ir_move_all(&first->blocks[IR_THEN], NULL, &second->blocks[IR_THEN]);
    ir_move_all(&second->blocks[IR_THEN], NULL, &second->blocks[IR_ELSE]);
    for (IrInstr *result = second->blocks[IR_RESULTS].first; result; result = result->next) {
        IrInstr *early[] = {result->operands[IR_THEN], ir_constant(function, result->type, 0)};
        result->operands[IR_THEN] = result->operands[IR_ELSE];
        result->operands[IR_ELSE] = ir_result(function, first, result->type, 2, early);
    }
    return first;
}

// SwiftShader searches a loop's blocks along every shortest path, and two arms double those.
void pass_split_arms(IrFunction *function)
{
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_IF && instr->blocks[IR_ELSE].first && count_loops_around(instr) > 0) {
            instr = split_arms(function, instr);
        }
    }
}
