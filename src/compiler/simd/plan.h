// How a whole group runs a kernel. Barriers cut it into regions, each a loop over the group's
// items. Control flow that holds a barrier runs once for the group, around those loops.
#pragma once

#include "compiler/analysis/private_layout.h"
#include "compiler/analysis/runs.h"
#include "compiler/analysis/shape.h"
#include "compiler/simd/vectorize.h"

enum {
    AXIS_COUNT = 2, // lanes lie along x or y, and rows along the other
    LANE_LIMIT = 16,
    CACHE_LINE_SIZE = 64,
};

typedef struct Region Region;
typedef struct Pack Pack;

// See packs.h.
typedef enum PackKind {
    PACK_OF_ITEM, // where a region runs one item at a time, the members fill a vector
    PACK_ALONG_X, // where lanes lie along x, each item's members lie side by side as a record
    PACK_ALONG_Y,
    PACK_KIND_COUNT,
} PackKind;

typedef enum Residence {
    RESIDENCE_SHARED,     // computed once for the group, ahead of its region
    RESIDENCE_RECOMPUTED, // cheap, and made from ids and shared values wherever it is needed
    RESIDENCE_OWNED,      // computed by one region; others find it in its spill slot
} Residence;

// An array in scratch memory, with an element for each item.
typedef struct SpillSlot {
    uint64_t offset; // in bytes for each item
} SpillSlot;

// See wide_loops.h.
typedef struct WideLoop {
    unsigned columns; // 0 for any other loop
    double gain;
} WideLoop;

typedef struct ValuePlan {
    Residence residence;
    bool is_uniform;  // in the whole group; if owned, it is exported rather than given a spill slot
    bool is_exported; // later regions see it as shared
    bool borrows_slot;  // of the phi that it follows
    bool is_to_output;  // a store to a buffer that the kernel never reads
    bool is_from_input; // a load that would read the same if it came later
    bool is_used;       // perhaps only by the group's control flow, which is no `last_user`
    bool is_tested;     // for equality
    unsigned weight;    // of recomputing it
    unsigned last_region_to_use;
    const IrInstr *first_nested_user; // in a later `if` or loop
    const IrInstr *last_user;
    Region *region; // NULL for the phis and results of group-level control flow
    SpillSlot *spill_slot;
    const Bundle *bundle;
    const Pack *packs[PACK_KIND_COUNT];
    WideLoop wide_loop; // for when its region runs one item at a time
} ValuePlan;

typedef struct Move {
    IrInstr *to;
    IrInstr *from;
    bool is_negated;
} Move;

typedef ARRAY(Move) MoveList;

// Where items may disagree about group-level control flow, those that meet its conditions take
// part.
typedef struct Condition {
    IrInstr *value;
    bool is_negated;
    const struct Condition *outer;
} Condition;

// Only items whose local id is below the bound, or equal to it if that is included, have work.
typedef struct Limit {
    const IrInstr *bound; // shared; NULL if there is none
    bool is_inclusive;
} Limit;

struct Region {
    unsigned number;
    Limit limits[AXIS_COUNT];
    const Condition *conditions;
    IrInstrList shared;
    IrInstrList instrs; // the outermost ones
    bool has_work;
    bool has_records[AXIS_COUNT]; // see packs.h
    bool has_meeting;             // of the items of a sub-group

    // After the instructions. All moves read before any of them writes.
    MoveList moves; // into spill slots
    IrInstrList exports;
    IrInstr *vote;         // the group learns whether it was true for any item, and false for any
    MoveList shared_moves; // once, after all items
};

typedef struct GroupStep GroupStep;
typedef ARRAY(GroupStep *) StepList;

// A region, and the `if`, `loop` or `exit` that follows it, if any.
struct GroupStep {
    Region *region;
    IrInstr *control;
    StepList arms[2]; // as the control's blocks; for an `exit`, the first is run on the way out
};

typedef struct Plan {
    Arena *arena;
    IrFunction *function;
    const LaunchFacts *launch;
    const VectorTarget *target;
    IrInstr **origins;
    RangeAnalysis *ranges;
    const Shape *shapes[AXIS_COUNT];

    StepList steps;
    ARRAY(Region *) regions;
    ValuePlan *values; // by id
    PrivateLayout privates;
    uint64_t bytes_per_item; // spill slots and private variables
    bool keeps_privates;     // for all items at once; otherwise only for those that run together
    bool joins_groups;       // nothing tells a row of groups from one wide group
    bool is_one_row;         // the group's items all lie along x; see align_sub_groups
} Plan;

Plan *plan_kernel(Arena *arena, IrFunction *function, const LaunchFacts *launch,
                  const VectorTarget *target);

// Whether the region sees this as one value for the whole group, computed before it began.
bool is_shared_in(const Plan *plan, const Region *region, const IrInstr *value);

// The granule of the private variable that this access reaches, or 0 if it is not interleaved.
unsigned interleaving_of(const Plan *plan, const IrInstr *access);

// In memory, a bool is an i32 that is 0 or -1.
static inline IrType stored_type(IrType type)
{
    return type == IR_BOOL ? IR_I32 : type;
}
