// A kernel that looks at its groups is run one group at a time, which leaves most lanes idle if
// the groups are tiny. Without barriers or local memory, it can compute those ids instead.
#include "compiler/analysis/observations.h"
#include "compiler/ir/builder.h"
#include "devices/cpu/interpreter/step.h"

static IrInstr *computed_id(IrBuilder *builder, IrInstr *id, const void *local_size)
{
    if (id->op != IR_LOCAL_ID && id->op != IR_GROUP_ID) {
        return NULL;
    }
    uint32_t size = ((const uint32_t *)local_size)[id->dimension];
    IrInstr *global = ir_launch_value(builder, IR_GLOBAL_ID, id->type, id->dimension);
    IrInstr *offset = ir_launch_value(builder, IR_GLOBAL_OFFSET, id->type, id->dimension);
    IrInstr *item = ir_binary(builder, IR_SUB, global, offset);
    bool is_group = id->op == IR_GROUP_ID;
    if (size == 1 && is_group) {
        return item;
    }
    if (is_power_of_two(size)) {
        return is_group ? ir_binary_int(builder, IR_LSHR, item, floor_log2(size))
                        : ir_binary_int(builder, IR_AND, item, size - 1);
    }
    return ir_binary_int(builder, is_group ? IR_UDIV : IR_UREM, item, size);
}

void interpreter_dissolve_groups(IrFunction *function, const uint32_t local_size[3],
                                 const GroupContext *launch)
{
    uint32_t items = local_size[0] * local_size[1] * local_size[2];
    if (items == 0 || items >= BLOCK_LANES || launch->global_size[0] < 4 * BLOCK_LANES ||
        cooperates_in_groups(observe_kernel(function->arena, function))) {
        return;
    }
    ir_rewrite(function, computed_id, local_size);
}
