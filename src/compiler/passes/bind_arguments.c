// Makes plain `argument`s of the things that the runtime passes in hidden arguments.
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

static IrInstr *bind_hidden(IrBuilder *builder, IrInstr *instr, const void *kernel)
{
    if (instr->op == IR_PRINTF_BUFFER || instr->op == IR_ENQUEUE_BUFFER) {
        IrHidden which = instr->op == IR_PRINTF_BUFFER ? IR_HIDDEN_PRINTF : IR_HIDDEN_ENQUEUE;
        return ir_argument(builder, IR_POINTER, ir_hidden_argument(kernel, which)->offset);
    }
    if (instr->op == IR_KERNEL_NUMBER) {
        return ir_int(builder, IR_I32, instr->kernel);
    }
    if (instr->op == IR_RANGE_REST) {
        uint32_t start = ir_hidden_argument(kernel, IR_HIDDEN_RANGE_REST)->offset;
        return ir_argument(builder, instr->type, start + instr->rest_word * sizeof(uint64_t));
    }
    return NULL;
}

bool pass_bind_hidden_arguments(IrFunction *function, const IrKernel *kernel)
{
    return ir_rewrite(function, bind_hidden, kernel);
}

static IrInstr *bind_variable(IrBuilder *builder, IrInstr *instr, const void *kernel)
{
    if (instr->op != IR_ADDRESS || !ir_is_program_scope(instr->variable)) {
        return NULL;
    }
    uint32_t slot = ir_hidden_argument(kernel, IR_HIDDEN_VARIABLES)->offset;
    return ir_offset_by(builder, ir_argument(builder, IR_POINTER, slot), instr->variable->offset);
}

bool pass_bind_program_variables(IrFunction *function, const IrKernel *kernel)
{
    bool progress = ir_rewrite(function, bind_variable, kernel);
    bool *is_gone = ARENA_ARRAY(function->arena, bool, function->variables.count);
    for (size_t i = 0; i < function->variables.count; i++) {
        is_gone[i] = ir_is_program_scope(function->variables.items[i]);
    }
    ir_remove_variables(function, is_gone);
    return progress;
}
