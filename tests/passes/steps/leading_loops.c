// The passes of compiler/passes/leading_loops.c.
#include "../steps.h"
#include "compiler/passes/passes.h"

// unroll_partly=ITERATIONS
STEP(unroll_partly)
{
    pass_unroll_partly(test->function, test->numbers[0]);
}

// unroll_chosen_loops=ITERATIONS,LOOP takes one loop, counted from 0 in text order.
STEP(unroll_chosen_loops)
{
    bool *is_chosen = ARENA_ARRAY(test->arena, bool, test->function->id_count);
    uint32_t count = 0;
    for (const IrInstr *instr = test->function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_LOOP) {
            is_chosen[instr->id] = count++ == test->numbers[1];
        }
    }
    pass_unroll_chosen_loops(test->function, test->numbers[0], is_chosen);
}

// join_loops=DIMENSIONS, a bit for each
STEP(join_loops)
{
    pass_join_loops(test->function, test->numbers[0]);
}
