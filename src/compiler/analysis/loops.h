// The structure of a loop: its induction variables, and the tests of them that end it. Everything
// else that reasons about loops starts from here.
#pragma once

#include "compiler/ir/ir.h"

// A loop's phi whose next value is `phi op step`, as in `i += 2`, `p++` or `k >>= 1`.
typedef struct Induction {
    const IrInstr *phi; // NULL if the value is no induction variable
    IrInstr *start;
    IrInstr *step;
    IrOp op;
    bool is_additive; // the op adds or subtracts integers, or offsets a pointer
    bool is_steady;   // the step comes from outside the loop
} Induction;

// A comparison of an induction variable with a limit, in the condition of one of the loop's exits.
typedef struct Terminator {
    Induction induction;
    IrInstr *limit;       // it may change from one iteration to the next
    int direction;        // 1 if the loop ends above the limit, -1 if below, 0 for == and !=
    bool leaves_at_limit; // it also ends when the two are equal
    bool is_unsigned;
    bool tests_next;   // what is compared is the phi's next value
    bool is_converted; // and that is first converted to another type
    bool is_decisive;  // the loop ends whatever the rest of the condition says
} Terminator;

typedef struct LoopInfo {
    ARRAY(Terminator) terminators; // at most LOOP_TERMINATOR_LIMIT, in text order
    bool has_other_tests;          // something that is not listed has a say in an exit
    bool tests_first;              // there is one exit, and nothing before it has an effect
} LoopInfo;

enum {
    LOOP_TERMINATOR_LIMIT = 16,
};

// Neither of these keeps a table by id, so a pass may ask while it changes the function.
Induction induction_of(const IrInstr *value);
// Takes time in proportion to the loop's body, without the blocks that are nested in it.
LoopInfo analyze_loop(Arena *arena, const IrInstr *loop);

unsigned count_loops_around(const IrInstr *instr);
