// Estimates how much a work-item has to do, from the arguments and sizes of its launch.
#pragma once

#include "compiler/analysis/loops.h"

// A function's body, a loop's, or an arm of an `if` that holds a loop.
typedef struct WorkPart {
    const IrBlock *block;
    LoopInfo loop; // if the block is a loop's body
    double steps;  // for one time through it, less its own parts
    struct WorkPart *first_part;
    struct WorkPart *next;
} WorkPart;

// It points into the function.
typedef struct WorkModel {
    WorkPart body;
    uint32_t size;                   // instructions
    bool may_wait;                   // see waiting.h
    ARRAY(const IrInstr *) deciders; // the arguments that decide how long loops run
} WorkModel;

typedef struct WorkInputs {
    const uint8_t *arguments;
    const size_t *global_offset;
    const size_t *global_size;
    const size_t *local_size; // 0 where it is open
} WorkInputs;

typedef struct Work {
    double steps;    // of the busiest item; a step is about one addition
    bool is_bounded; // else some loop's length is assumed
    bool is_even;    // no item has much more to do than the first
    bool may_wait;   // for another item
    uint64_t kind;   // equal between launches whose deciding arguments have the same magnitudes
} Work;

WorkModel model_work(Arena *arena, const IrFunction *function);

// The same, where the caller says how many steps each instruction is.
typedef double StepCounter(const IrInstr *instr, const void *context);
WorkModel model_steps(Arena *arena, const IrFunction *function, StepCounter *count,
                      const void *context);

// Allocates nothing, and takes time in proportion to the number of loops.
Work estimate_work(const WorkModel *model, const WorkInputs *inputs);
