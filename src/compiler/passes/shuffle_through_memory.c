// Each item puts its value in a word of its own, and takes the word of the item that it names. The
// barrier ahead of that keeps the last exchange's words until all have read them.
#include "compiler/passes/groups.h"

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

bool pass_shuffle_through_memory(IrFunction *function, const LaunchFacts *launch,
                                 uint32_t sub_group_size)
{
    if (!ir_contains(&function->body, IR_SHUFFLE)) {
        return false;
    }
    uint32_t count = (uint32_t)align_up(group_capacity(launch), sub_group_size);
    IrVariable *words = create_local_words(function, "shuffled", count);
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->op == IR_SHUFFLE) {
            IrBuilder builder = ir_builder_before(function, instr);
            ir_replace(instr, exchange(&builder, instr, words, sub_group_size));
        }
    }
    ir_resolve_all(function);
    return true;
}
