// Runs several work-groups as one, since a GPU starts only so many groups a second however small
// they are. The new z axis tells them apart, and each has its own part of every local variable.
#include "compiler/ir/builder.h"
#include "compiler/shader/lowering.h"

static uint32_t part_size(const IrVariable *variable)
{
    return (uint32_t)align_up(variable->size, variable->alignment);
}

static IrInstr *fused_value(IrBuilder *builder, const IrInstr *instr, uint32_t count)
{
    IrInstr *member = ir_launch_value(builder, IR_LOCAL_ID, IR_I32, 2);
    if (instr->op == IR_ADDRESS) {
        IrInstr *bytes = ir_binary_int(builder, IR_MUL, member, part_size(instr->variable));
        return ir_binary(builder, IR_OFFSET, ir_address(builder, instr->variable), bytes);
    }
    IrInstr *id = ir_launch_value(builder, IR_GROUP_ID, IR_I32, 0);
    return ir_binary(builder, IR_ADD, ir_binary_int(builder, IR_MUL, id, count), member);
}

void pass_fuse_groups(IrFunction *function, LaunchFacts *launch, uint32_t count)
{
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if ((instr->op == IR_GROUP_ID && instr->dimension == 0) ||
            (instr->op == IR_ADDRESS && instr->variable->space == IR_LOCAL)) {
            IrBuilder builder = ir_builder_before(function, instr);
            ir_replace(instr, fused_value(&builder, instr, count));
        }
    }
    ir_resolve_all(function);
    for (size_t i = 0; i < function->variables.count; i++) {
        IrVariable *variable = function->variables.items[i];
        if (variable->space == IR_LOCAL) {
            variable->size = part_size(variable) * count;
        }
    }
    launch->local_size[2] = count;
    launch->dimensions = 0;
}
