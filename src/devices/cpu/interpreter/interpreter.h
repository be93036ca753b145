// The vector interpreter. It translates a prepared kernel once into a register program, each step
// of which serves a batch of work-items. A kernel with barriers has its whole group in one batch,
// so the items meet at every step and a barrier costs nothing. It needs no executable memory.
#pragma once

#include "compiler/group_function.h"
#include "compiler/ir/ir.h"

enum {
    INTERPRETER_MAX_GROUP_SIZE = 1024,
};

typedef struct InterpreterProgram InterpreterProgram;

typedef struct InterpreterOptions {
    uint32_t local_size[3]; // zeros if the program must serve any
    bool spans_rows;        // see interpreter_spans_rows
    bool baseline_only;     // leave the processor's optional vector instructions unused
    bool whole_groups;      // a batch is one group even without barriers
} InterpreterOptions;

// How a kernel's work-items depend on their grouping.
typedef enum GroupUse {
    GROUPS_UNSEEN,       // not at all, so neighbouring groups may share a batch
    GROUPS_SEEN,         // through ids or local memory
    GROUPS_SYNCHRONIZED, // through barriers or sub-groups
} GroupUse;

// Rewrites a kernel not to see its groups, where that is possible and pays for launches like this.
void interpreter_dissolve_groups(IrFunction *function, const uint32_t local_size[3],
                                 const GroupContext *launch);

GroupUse interpreter_group_use(const IrFunction *function);

// Whether a batch of this launch must or should hold several rows of work-items. A program for
// single rows is faster, since it knows its addresses to be consecutive.
bool interpreter_spans_rows(GroupUse use, const GroupContext *launch);

// The program lives in `arena` and keeps nothing of the function. Any number of threads may run it.
const InterpreterProgram *interpreter_translate(Arena *arena, IrFunction *function,
                                                const InterpreterOptions *options);

// For GroupContext.scratch, which holds the registers and the local and private variables.
uint64_t interpreter_scratch_size(const InterpreterProgram *program);

// Sets up a thread's scratch memory for a launch.
void interpreter_begin(const InterpreterProgram *program, const GroupContext *context);

// Runs groups as a GroupFunction does.
void interpreter_run(const InterpreterProgram *program, const GroupContext *context, uint64_t x,
                     uint64_t y, uint64_t z, uint64_t count);
