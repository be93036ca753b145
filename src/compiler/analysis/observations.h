// What a kernel can observe of how its work-items are grouped. A device may regroup, join or merge
// items only in ways that the kernel cannot tell. waiting.h says whether their order matters.
#pragma once

#include "compiler/ir/ir.h"

typedef struct Observations {
    unsigned id_dimensions; // a bit for each in which it reads the local id or the group id
    bool reads_group_sizes; // the local size or the number of groups
    bool uses_local_memory;
    bool has_barrier;
    bool has_meeting;         // of the items of a sub-group
    bool has_volatile_access; // to shared memory, through which items may talk without a barrier
    bool has_loop;
} Observations;

// It follows calls, so the kernel need not be prepared. The answer may then show what optimisation
// would remove, and misses local memory that is reached only through generic pointers.
Observations observe_kernel(Arena *arena, const IrFunction *function);

// Whether this is an `if` or a loop with a group's barrier somewhere inside.
bool holds_barrier(const IrInstr *instr);

// Whether the items of a group must run as that group.
static inline bool cooperates_in_groups(Observations seen)
{
    return seen.uses_local_memory || seen.has_barrier || seen.has_meeting;
}

// Whether another local size could change its results.
static inline bool observes_groups(Observations seen)
{
    return cooperates_in_groups(seen) || seen.id_dimensions != 0 || seen.reads_group_sizes;
}
