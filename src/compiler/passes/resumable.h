// Turns a kernel's body into code that an item can leave at a pause, and enter again there.
#pragma once

#include "compiler/ir/builder.h"

// A pause's number grows with its place in the text, and is odd at a barrier of the whole group.
enum {
    MODE_RUNNING = 0,
    MODE_STOPPED = 1, // any other mode is the number of the pause that the item is on its way to
    PAUSE_OF_GROUP = 1,
};

// Private words. An item that meets a pause while it is running sets both.
typedef struct Resumption {
    IrVariable *mode;
    IrVariable *pause;
} Resumption;

static inline bool is_pause(const IrInstr *instr)
{
    return instr->op == IR_BARRIER || (instr->op == IR_SUB_GROUP_BARRIER && instr->pauses);
}

// By id: whether it is a pause, or has one inside.
bool *find_pausing_instrs(Arena *arena, const IrFunction *function);

// Moves the body into a new loop, which is returned without an exit, and leaves the items running.
IrInstr *make_resumable(IrFunction *function, Resumption *resumption);

IrVariable *create_private(IrFunction *function, const char *name, IrType type);
IrInstr *read_private(IrBuilder *builder, IrVariable *variable, IrType type);
void write_private(IrBuilder *builder, IrVariable *variable, IrInstr *value);
