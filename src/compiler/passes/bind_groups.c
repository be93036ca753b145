// Settles what the library leaves open about groups until a kernel is prepared.
#include "compiler/passes/groups.h"

enum {
    LARGEST_GROUP = 1024,  // of a device that runs code for groups of any size
    SCRATCH_PARTS = 32,    // PART_LIMIT of work_group.cl
    SCRATCH_ALIGNMENT = 32 // allows wide accesses
};

IrInstr *build_linear_local_id(IrBuilder *builder)
{
    IrInstr *id = ir_launch_value(builder, IR_LOCAL_ID, IR_I32, 2);
    for (uint32_t d = 2; d-- > 0;) {
        id = ir_binary(builder, IR_MUL, id, ir_launch_value(builder, IR_LOCAL_SIZE, IR_I32, d));
        id = ir_binary(builder, IR_ADD, id, ir_launch_value(builder, IR_LOCAL_ID, IR_I32, d));
    }
    return id;
}

IrInstr *build_group_items(IrBuilder *builder)
{
    IrInstr *items = ir_launch_value(builder, IR_LOCAL_SIZE, IR_I32, 0);
    for (uint32_t d = 1; d < 3; d++) {
        items =
            ir_binary(builder, IR_MUL, items, ir_launch_value(builder, IR_LOCAL_SIZE, IR_I32, d));
    }
    return items;
}

uint32_t group_capacity(const LaunchFacts *launch)
{
    uint32_t items = launch->local_size[0] * launch->local_size[1] * launch->local_size[2];
    return items ? items : LARGEST_GROUP;
}

IrVariable *create_local_words(IrFunction *function, const char *name, uint32_t count)
{
    return ir_variable_create(function, name, IR_LOCAL, count * sizeof(uint32_t), sizeof(uint32_t));
}

IrInstr *local_word_address(IrBuilder *builder, IrVariable *words, IrInstr *index)
{
    IrInstr *bytes = ir_binary_int(builder, IR_MUL, index, sizeof(uint32_t));
    return ir_binary(builder, IR_OFFSET, ir_address(builder, words), bytes);
}

IrInstr *load_local_word(IrBuilder *builder, IrVariable *words, IrInstr *index)
{
    IrInstr *address = local_word_address(builder, words, index);
    return ir_load(builder, IR_I32, IR_LOCAL, address, sizeof(uint32_t));
}

void store_local_word(IrBuilder *builder, IrVariable *words, IrInstr *index, IrInstr *value)
{
    ir_store(builder, IR_LOCAL, local_word_address(builder, words, index), value, sizeof(uint32_t));
}

static IrInstr *shuffle_word(IrBuilder *builder, const IrInstr *shuffle, unsigned shift)
{
    IrInstr *word = ir_binary_int(builder, IR_LSHR, shuffle->operands[0], shift);
    word = ir_binary(builder, IR_SHUFFLE, ir_resize(builder, IR_I32, word, false),
                     ir_resize(builder, IR_I32, shuffle->operands[1], false));
    return ir_binary_int(builder, IR_SHL, ir_resize(builder, IR_I64, word, false), shift);
}

static IrInstr *scratch_address(IrBuilder *builder, const LaunchFacts *launch,
                                IrVariable **variable, uint32_t element_size)
{
    if (!*variable) {
        uint32_t size = (SCRATCH_PARTS + group_capacity(launch)) * element_size;
        *variable = ir_variable_create(builder->function, "work-group function", IR_LOCAL, size,
                                       SCRATCH_ALIGNMENT);
    }
    return ir_address(builder, *variable);
}

bool pass_bind_groups(IrFunction *function, const LaunchFacts *launch, uint32_t sub_group_size)
{
    IrVariable *scratch[2] = {0}; // for elements of 4 and of 8 bytes
    bool sees_sub_groups = false;
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        IrBuilder builder = ir_builder_before(function, instr);
        sees_sub_groups |= instr->op == IR_SUB_GROUP_SIZE || ir_has(instr, IR_MEETS);
        if (instr->op == IR_SUB_GROUP_SIZE) {
            ir_replace(instr, ir_int(&builder, instr->type, sub_group_size));
        } else if (instr->op == IR_SHUFFLE && instr->type == IR_I64) {
            IrInstr *low = shuffle_word(&builder, instr, 0);
            ir_replace(instr, ir_binary(&builder, IR_OR, low, shuffle_word(&builder, instr, 32)));
        } else if (instr->op == IR_GROUP_SCRATCH) {
            IrVariable **variable = &scratch[instr->element_size == sizeof(uint64_t)];
            ir_replace(instr, scratch_address(&builder, launch, variable, instr->element_size));
        }
    }
    ir_resolve_all(function);
    return sees_sub_groups;
}
