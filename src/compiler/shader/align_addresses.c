// An access by address becomes one at a small offset from an aligned address. It then has the form
// of an access to a binding, so the later passes can cut bytes out of words and join neighbours.
#include "compiler/shader/accesses.h"
#include "compiler/shader/lowering.h"

static bool is_displaced(const IrInstr *address)
{
    const IrInstr *bytes = address->op == IR_ADD ? address->operands[1] : address;
    return address->op == IR_ADD && ir_is_constant(bytes) && bytes->bits <= INT32_MAX / 2;
}

static IrInstr *align_address(IrBuilder *builder, IrInstr *instr, const void *context)
{
    (void)context;
    if (instr->op != IR_INT_TO_POINTER) {
        return NULL;
    }
    IrInstr *address = instr->operands[0];
    int64_t displacement = 0;
    if (is_displaced(address)) {
        displacement = (int64_t)address->operands[1]->bits;
        address = address->operands[0];
    }
    IrInstr *start = ir_binary_int(builder, IR_AND, address, -RUN_SIZE_LIMIT);
    IrInstr *low = ir_resize(builder, IR_I32, address, false);
    Place place = {ir_reinterpret(builder, IR_POINTER, start),
                   ir_binary_int(builder, IR_AND, low, RUN_SIZE_LIMIT - 1), (int32_t)displacement,
                   0};
    return address_of_place(builder, &place);
}

void pass_align_addresses(IrFunction *function)
{
    ir_rewrite(function, align_address, NULL);
}
