// Some drivers give all of a shader's loops one budget of iterations, and silently leave a loop
// once it is spent. A last loop that needs three iterations is then cut short too, and shows it.
#include "compiler/analysis/loop_bound.h"
#include "compiler/shader/finishing.h"

bool outlives_loop(const IrInstr *result)
{
    const IrInstr *phi = result->operand_count > 0 ? result->operands[0] : result;
    bool holds = phi->op == IR_PHI && phi->parent->owner == result->parent->owner;
    for (uint32_t i = 0; i < result->operand_count; i++) {
        holds &= result->operands[i] == phi;
    }
    return holds;
}

// Squares 2 until it reaches 256, since no optimiser can sum those steps up. Gives their number.
static IrInstr *count_squarings(IrBuilder *builder, const ShaderContext *context)
{
    IrFunction *function = builder->function;
    IrInstr *zero = ir_argument(builder, IR_I32, context->zero_offset);
    IrInstr *two = ir_binary_int(builder, IR_ADD, zero, 2);
    IrInstr *loop = ir_loop(builder);
    IrInstr *power = ir_phi(function, loop, two);
    IrInstr *count = ir_phi(function, loop, ir_int(builder, IR_I32, 0));
    IrBuilder body = ir_builder_in(builder, loop, IR_BODY);
    power->operands[1] = ir_binary(&body, IR_MUL, power, power);
    count->operands[1] = ir_binary_int(&body, IR_ADD, count, 1);
    ir_exit(&body, ir_binary(&body, IR_ULE, ir_int(&body, IR_I32, 256), power->operands[1]));

    // The phi has a value even if the driver leaves the loop without taking its exit.
    return ir_result(function, loop, IR_I32, 1, &count);
}

bool pass_check_loop_cap(IrFunction *function, const ShaderContext *context)
{
    uint32_t cap = context->target->loop_cap;
    RangeAnalysis *ranges = range_analysis_create(function->arena, context->launch->local_size);
    if (cap == 0 || bound_iterations(ranges, function) < cap / 2) {
        return false;
    }
    IrBuilder builder = ir_builder_at_end(function, &function->body);
    IrInstr *was_cut = ir_binary_int(&builder, IR_NE, count_squarings(&builder, context), 2);
    IrBuilder report = ir_builder_in(&builder, ir_if(&builder, was_cut), IR_THEN);
    IrInstr *status = status_address(&report, offsetof(ShaderStatus, faults.met_loop_cap));
    ir_store(&report, IR_GLOBAL, status, ir_int(&report, IR_I32, 1), sizeof(uint32_t));
    return true;
}
