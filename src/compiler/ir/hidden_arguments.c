// The table of hidden arguments. runtime/launch.c fills them in.
#include "compiler/ir/module.h"

static const IrArgument descriptions[IR_HIDDEN_COUNT] = {
    [IR_HIDDEN_VARIABLES] = {.kind = IR_ARGUMENT_BUFFER,
                             .size = IR_VARIABLES_ADDRESS_OFFSET + sizeof(uint64_t),
                             .space = IR_GLOBAL,
                             .name = "program-scope variables"},
    [IR_HIDDEN_LOCAL_SIZES] = {.kind = IR_ARGUMENT_VALUE, .name = "sizes of local arguments"},
    [IR_HIDDEN_PRINTF] = {.kind = IR_ARGUMENT_BUFFER,
                          .size = IR_POINTER_SLOT_SIZE,
                          .space = IR_GLOBAL,
                          .name = "printf_buffer"},
    [IR_HIDDEN_RANGE_REST] = {.kind = IR_ARGUMENT_VALUE,
                              .size = sizeof(IrRangeRest),
                              .name = "rest of the range"},
    [IR_HIDDEN_ENQUEUE] = {.kind = IR_ARGUMENT_BUFFER,
                           .size = IR_POINTER_SLOT_SIZE,
                           .space = IR_GLOBAL,
                           .name = "device queue"},
};

void ir_add_hidden_argument(Arena *arena, IrKernel *kernel, IrHidden which)
{
    if (ir_hidden_argument(kernel, which)) {
        return;
    }
    IrArgument argument = descriptions[which];
    argument.type_name = "";
    argument.offset = (uint32_t)align_up(kernel->argument_block_size, IR_POINTER_SLOT_SIZE);
    if (which == IR_HIDDEN_LOCAL_SIZES) {
        size_t size = ir_visible_argument_count(kernel) * sizeof(uint32_t);
        argument.size = (uint32_t)align_up(size, IR_POINTER_SLOT_SIZE);
    }
    ARRAY_PUSH(arena, &kernel->arguments, argument);
    kernel->hidden[which] = (uint32_t)kernel->arguments.count;
    kernel->argument_block_size = argument.offset + argument.size;
}

size_t ir_visible_argument_count(const IrKernel *kernel)
{
    size_t count = kernel->arguments.count;
    for (int which = 0; which < IR_HIDDEN_COUNT; which++) {
        count -= kernel->hidden[which] != 0;
    }
    return count;
}
