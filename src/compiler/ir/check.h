// A `check` tells the emulator what the source means, where other ops would lose that. Operand 0 is
// a constant IrCheck, and the comments below name the rest. Unless the target has IR_TRAIT_CHECKED,
// a check has no effect and gives operand 1.
#pragma once

// Program binaries hold these numbers, and builtins/synchronization.cl repeats them.
typedef enum IrCheck {
    IR_CHECK_INDEX,   // (address of an array, offset of the element that is accessed, array's size)
    IR_CHECK_UNIFORM, // (value) that must be the same in all of the group's work-items

    // (CLK_ flags) of the barrier just before, or of a fence.
    IR_CHECK_BARRIER,
    IR_CHECK_SUB_GROUP_BARRIER,
    IR_CHECK_FENCE,

    IR_CHECK_COPY,     // (event) gives the event of an asynchronous copy, whose accesses follow
    IR_CHECK_COPY_END, // comes after those
    IR_CHECK_WAIT,     // begins a wait
    IR_CHECK_EVENT,    // (event) that it waits for
} IrCheck;
