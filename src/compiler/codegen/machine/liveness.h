// Which values are live where each block starts, and how soon each is next used. Distances count
// instructions, after Braun and Hack's "Register spilling and live-range splitting for SSA-form
// programs". The function must have no critical edge, and its flow must be analysed.
#pragma once

#include "compiler/codegen/machine/machine.h"

enum {
    // Leaving a loop, or taking a branch that is seldom taken, counts as so many instructions.
    FAR_DISTANCE = 1 << 20,
    NEVER_USED = INT32_MAX,
};

typedef struct LiveValue {
    VirInstr *value;
    uint32_t distance;
} LiveValue;

typedef struct LiveSet {
    LiveValue *items;
    size_t count;
} LiveSet;

typedef struct Liveness {
    Arena *arena;
    LiveSet *at_start; // by block; the block's own phis are among them

    // Working space: a set, and each value's place in it by id.
    LiveSet working;
    uint32_t *places;
} Liveness;

Liveness analyze_liveness(Arena *arena, const VirFunction *function);

// What is live where the block ends, the operands of the next block's phis included. It holds until
// the next call.
LiveSet live_at_end(Liveness *liveness, const VirBlock *block);
