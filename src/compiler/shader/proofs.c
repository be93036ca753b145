// Lets a device find out that a driver has dropped work without reporting an error.
#include "compiler/shader/finishing.h"

// The barrier makes the first invocation speak for its whole group.
void pass_prove_completion(IrFunction *function, const ShaderContext *context)
{
    IrBuilder builder = ir_builder_at_end(function, &function->body);
    IrInstr *id = NULL;
    for (unsigned d = 0; d < 3; d++) {
        if (context->launch->local_size[d] > 1) {
            IrInstr *part = ir_launch_value(&builder, IR_LOCAL_ID, IR_I32, d);
            id = id ? ir_binary(&builder, IR_OR, id, part) : part;
        }
    }
    if (id) {
        ir_barrier(&builder, IR_BARRIER, 0);
        IrInstr *is_first = ir_binary_int(&builder, IR_EQ, id, 0);
        builder = ir_builder_in(&builder, ir_if(&builder, is_first), IR_THEN);
    }
    IrInstr *count = status_address(&builder, offsetof(ShaderStatus, completed_groups));
    build_word_atomic(&builder, IR_ATOMIC_ADD, IR_GLOBAL, count, ir_int(&builder, IR_I32, 1), NULL);
}

static const IrInstr *find_write(const IrFunction *function)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_is_access(instr) && ir_has(instr, IR_WRITES) &&
            array_of_access(instr) < SHADER_BINDING_LIMIT) {
            return instr;
        }
    }
    return NULL;
}

// The mark is written just as the shader already writes, so that no declaration changes.
static void write_mark(IrBuilder *builder, const IrInstr *model)
{
    IrInstr *start = ir_argument(builder, IR_POINTER, array_of_access(model));
    if (model->op == IR_ATOMIC) {
        ir_store(builder, model->space, start, ir_int(builder, model->type, 1), model->alignment);
        return;
    }
    IrInstr *mark = ir_copy_access(builder, model, model->space);
    mark->operands[0] = start;
    for (uint32_t i = 1; i < mark->operand_count; i++) {
        mark->operands[i] = ir_int(builder, model->operands[i]->type, 1);
    }
}

void pass_add_dry_run(IrFunction *function, uint32_t flag_offset)
{
    const IrInstr *model = find_write(function);
    if (!model && !ir_contains(&function->body, IR_TEXTURE_STORE)) {
        return;
    }
    IrBuilder builder = ir_builder_before(function, function->body.first);
    IrInstr *flag = ir_argument(&builder, IR_I32, flag_offset);
    IrInstr *choice = ir_if(&builder, ir_binary_int(&builder, IR_EQ, flag, 0));
    while (choice->next) {
        ir_move(&choice->blocks[IR_THEN], NULL, choice->next);
    }
    IrBuilder dry = ir_builder_in(&builder, choice, IR_ELSE);
    if (model) {
        write_mark(&dry, model);
    } else {
        ir_store(&dry, IR_GLOBAL, status_address(&dry, 0), ir_int(&dry, IR_I32, 1),
                 sizeof(uint32_t));
    }
}
