// Shuffles and ballots, for items that meet only through local memory.
#include "compiler/passes/groups.h"

// Each item puts its value in a word of its own, and takes the word of the item that it names. The
// barrier ahead of that keeps the last exchange's words until all have read them.
static IrInstr *exchange(IrBuilder *builder, const IrInstr *shuffle, IrVariable *words,
                         uint32_t size)
{
    IrInstr *item = build_linear_local_id(builder);
    ir_barrier(builder, IR_SUB_GROUP_BARRIER, IR_FENCE_LOCAL);
    store_local_word(builder, words, item, shuffle->operands[0]);
    ir_barrier(builder, IR_SUB_GROUP_BARRIER, IR_FENCE_LOCAL);
    IrInstr *first = ir_binary_int(builder, IR_AND, item, -(int64_t)size);
    IrInstr *lane = ir_binary_int(builder, IR_AND, shuffle->operands[1], size - 1);
    return load_local_word(builder, words, ir_binary(builder, IR_ADD, first, lane));
}

// The items that take part clear the word of their sub-group's first item, and set their bits in
// it.
static IrInstr *vote(IrBuilder *builder, const IrInstr *ballot, IrVariable *words, uint32_t size)
{
    IrInstr *item = build_linear_local_id(builder);
    IrInstr *first = ir_binary_int(builder, IR_AND, item, -(int64_t)size);
    ir_barrier(builder, IR_SUB_GROUP_BARRIER, IR_FENCE_LOCAL);
    store_local_word(builder, words, first, ir_int(builder, IR_I32, 0));
    ir_barrier(builder, IR_SUB_GROUP_BARRIER, IR_FENCE_LOCAL);
    IrInstr *is_set = ir_binary_int(builder, IR_NE, ballot->operands[0], 0);
    IrInstr *bit = ir_binary(builder, IR_SHL, ir_convert(builder, IR_ZEXT, IR_I32, is_set),
                             ir_binary(builder, IR_SUB, item, first));
    IrInstr *operands[] = {local_word_address(builder, words, first), bit};
    IrInstr *update = ir_build(builder, IR_ATOMIC, IR_I32, COUNT_OF(operands), operands);
    update->atomic = IR_ATOMIC_OR;
    update->space = IR_LOCAL;
    update->alignment = sizeof(uint32_t);
    ir_barrier(builder, IR_SUB_GROUP_BARRIER, IR_FENCE_LOCAL);
    return load_local_word(builder, words, first);
}

bool pass_shuffle_through_memory(IrFunction *function, const LaunchFacts *launch,
                                 uint32_t sub_group_size)
{
    if (!ir_contains(&function->body, IR_SHUFFLE) && !ir_contains(&function->body, IR_BALLOT)) {
        return false;
    }
    uint32_t count = (uint32_t)align_up(group_capacity(launch), sub_group_size);
    IrVariable *words = create_local_words(function, "shuffled", count);
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        IrBuilder builder = ir_builder_before(function, instr);
        if (instr->op == IR_SHUFFLE) {
            ir_replace(instr, exchange(&builder, instr, words, sub_group_size));
        } else if (instr->op == IR_BALLOT) {
            ir_replace(instr, vote(&builder, instr, words, sub_group_size));
        }
    }
    ir_resolve_all(function);
    return true;
}
