// Uniforms are 32-bit words, so any other argument is put together from the words that it lies in.
#include "compiler/ir/builder.h"
#include "compiler/shader/lowering.h"

static IrInstr *split_argument(IrBuilder *builder, IrInstr *instr, const void *context)
{
    (void)context;
    if (instr->op != IR_ARGUMENT || instr->type == IR_POINTER) {
        return NULL;
    }
    uint32_t offset = instr->argument_offset;
    unsigned size = ir_type_bits(instr->type) / 8;
    if (size == 4 && offset % 4 == 0) {
        return NULL;
    }
    IrType type = size > 4 ? IR_I64 : IR_I32;
    IrInstr *bits = NULL;
    for (uint32_t at = offset & ~3U; at < offset + size; at += 4) {
        IrInstr *word = ir_resize(builder, type, ir_argument(builder, IR_I32, at), false);
        word = at < offset ? ir_binary_int(builder, IR_LSHR, word, 8 * (offset - at))
                           : ir_binary_int(builder, IR_SHL, word, 8 * (at - offset));
        bits = bits ? ir_binary(builder, IR_OR, bits, word) : word;
    }
    bits = ir_resize(builder, ir_integer_type(8 * size), bits, false);
    return ir_reinterpret(builder, instr->type, bits);
}

void pass_split_arguments(IrFunction *function)
{
    ir_rewrite(function, split_argument, NULL);
}
