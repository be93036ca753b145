// When no object reaches 2 GiB, the distance between two pointers into one fits an i32. Simplifying
// then moves each truncation up through the index arithmetic, and the 64-bit work disappears.
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

bool pass_narrow_offsets(IrFunction *function)
{
    bool progress = false;
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_OFFSET && instr->operands[1]->type != IR_I32) {
            IrBuilder builder = ir_builder_before(function, instr);
            instr->operands[1] = ir_resize(&builder, IR_I32, instr->operands[1], true);
            progress = true;
        }
    }
    return progress;
}
