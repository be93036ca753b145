// Structuring takes four steps, each in a file of structurize/:
//
// 1. backward.c wraps a loop around each jump that goes back, so that all jumps go forward.
// 2. tidy.c moves code into the arms of ifs, after which most jumps have nothing left to skip.
// 3. flags.c turns the rest into exits, or into a variable that names the label being sought.
// 4. scope.c mends the uses of values that those moves put out of scope.
//
// No code is ever copied.
#include "compiler/ir/structurize.h"

#include "compiler/ir/structurize/jumps.h"

// Loops then end by jumps alone, so their bodies may be rearranged like any other block.
static void turn_exits_into_jumps(Jumps *jumps)
{
    IrInstr *next = NULL;
    for (IrInstr *instr = jumps->function->body.first; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->op == IR_EXIT) {
            IrBuilder builder = ir_builder_before(jumps->function, instr);
            IrBuilder arm = ir_builder_in(&builder, ir_if(&builder, instr->operands[0]), IR_THEN);
            build_jump(jumps, &arm, label_after(jumps, instr->parent->owner));
            ir_remove(instr);
        }
    }
}

void ir_structurize(IrFunction *function)
{
    Jumps jumps = {.function = function, .scratch = arena_create_scratch(function->arena)};
    if (find_labels(&jumps)) {
        turn_exits_into_jumps(&jumps);
        make_jumps_forward(&jumps);
        tidy_jumps(&jumps);
        lower_jumps(&jumps);
    }
    repair_scopes(&jumps);
    arena_destroy(jumps.scratch);
}
