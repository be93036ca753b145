#include "compiler/shader/reachable.h"

#include "compiler/shader/lowering.h"

static IrInstr *load_field(IrBuilder *builder, IrInstr *table, IrInstr *index, size_t field)
{
    IrInstr *offset = ir_binary_int(builder, IR_MUL, index, sizeof(ReachableBuffer));
    IrInstr *entry = ir_binary(builder, IR_ADD, table, ir_resize(builder, IR_I64, offset, false));
    IrInstr *address = ir_binary_int(builder, IR_ADD, entry, (int64_t)field);
    return ir_load(builder, IR_I64, IR_CONSTANT_SPACE, ir_reinterpret(builder, IR_POINTER, address),
                   sizeof(uint64_t));
}

// The last entry that starts at or below the address, or else the first.
static IrInstr *bisect(IrBuilder *builder, IrInstr *table, IrInstr *count, IrInstr *address)
{
    IrFunction *function = builder->function;
    IrInstr *loop = ir_loop(builder);
    IrInstr *first = ir_phi(function, loop, ir_int(builder, IR_I32, 0));
    IrInstr *length = ir_phi(function, loop, count);
    IrBuilder body = ir_builder_in(builder, loop, IR_BODY);
    ir_exit(&body, ir_binary_int(&body, IR_ULE, length, 1));
    IrInstr *half = ir_binary_int(&body, IR_LSHR, length, 1);
    IrInstr *middle = ir_binary(&body, IR_ADD, first, half);
    IrInstr *start = load_field(&body, table, middle, offsetof(ReachableBuffer, start));
    IrInstr *is_reached = ir_binary(&body, IR_ULE, start, address);
    first->operands[1] = ir_ternary(&body, IR_SELECT, is_reached, middle, first);
    length->operands[1] = ir_binary(&body, IR_SUB, length, half);
    return ir_result(function, loop, IR_I32, 1, &first);
}

IrInstr *translate_if_reachable(IrBuilder *builder, const IrKernel *kernel, IrInstr **address,
                                IrInstr *is_known)
{
    uint32_t words = launch_words_offset(kernel);
    IrInstr *count = ir_argument(builder, IR_I32, words + offsetof(LaunchWords, reachable_count));
    IrInstr *has_table = ir_binary_int(builder, IR_NE, count, 0);
    IrInstr *choice =
        ir_if(builder, ir_binary(builder, IR_AND, has_table, ir_not(builder, is_known)));
    IrBuilder search = ir_builder_in(builder, choice, IR_THEN);
    IrInstr *table = ir_argument(&search, IR_I64, words + offsetof(LaunchWords, reachable_address));
    table = ir_binary_int(&search, IR_AND, table, -(int64_t)BUFFER_ADDRESS_ALIGNMENT);
    IrInstr *index = bisect(&search, table, count, *address);
    IrInstr *start = load_field(&search, table, index, offsetof(ReachableBuffer, start));
    IrInstr *size = load_field(&search, table, index, offsetof(ReachableBuffer, size));
    IrInstr *base = load_field(&search, table, index, offsetof(ReachableBuffer, device_address));
    IrInstr *offset = ir_binary(&search, IR_SUB, *address, start);
    IrInstr *addresses[] = {ir_binary(&search, IR_ADD, base, offset), *address};
    IrInstr *outcomes[] = {ir_binary(&search, IR_ULT, offset, size), is_known};
    *address = ir_result(builder->function, choice, IR_I64, 2, addresses);
    return ir_result(builder->function, choice, IR_BOOL, 2, outcomes);
}
