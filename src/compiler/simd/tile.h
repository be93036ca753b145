// Builds the code that runs one region for one tile of items.
//
// Some lane of the tile is always on, so what is the same for all can be done once, unmasked.
#pragma once

#include "compiler/simd/frame.h"
#include "compiler/simd/lanes.h"

typedef struct Mask {
    VirInstr **parts; // row after row; NULL if all lanes are on
    bool by_row;      // rows may differ, and so one may be wholly off
} Mask;

// A value's code. A varying one has a vector for each part, any other its first lane in each row.
// Only one row is held if they do not differ.
typedef struct Held {
    VirInstr **parts;
    VirInstr *step;   // if it is scaled
    VirInstr *vector; // if it is the last of a pack
} Held;

typedef struct Part {
    unsigned row;
    unsigned column;
} Part;

typedef struct TileBuilder {
    Frame *frame;
    VirBuilder *builder;
    const Plan *plan;
    Lanes *lanes;
    Lanes *likely;
    Lanes *iterations; // these two are for wide loops
    Lanes *likely_iterations;
    Tile tile;
    VirInstr *position[3]; // of the tile's first item, within the extent
    Mask mask;
    VirBlock *on_misspeculation;
    unsigned loop_depth;
    const IrInstr *full_loop; // the one that is being built without its mask, if any

    Held *held;          // by id
    IrInstrList scope;   // what is held, oldest first
    VirInstr ***records; // by the id of a pack's last member: a vector for each part
} TileBuilder;

// Whether a region's condition was true for any item, and whether it was false for any.
typedef struct Ballot {
    VirVariable *any_true;
    VirVariable *any_false;
} Ballot;

// From control.c. The tile's lanes, position and mask must be set.
void emit_tile(TileBuilder *tile, const Ballot *ballot);
void emit_in_tile(TileBuilder *tile, const IrInstr *instr); // any but an `exit`

// The variables of one phi.
typedef struct Phi {
    const IrInstr *instr;
    LaneForm form;
    VirVariable **variables;
    VirVariable *step;
    VirVariable *vector;        // if it is the last of a pack
    const Pack *records;        // if it stands for a pack of records
    VirVariable **accumulators; // by column, if it is a wide loop's reduction
} Phi;

typedef ARRAY(Phi) PhiList;

// From phis.c
PhiList create_phis(TileBuilder *tile, const IrBlock *block);
void assign_phis(TileBuilder *tile, const PhiList *phis, uint32_t operand, Mask mask);
void read_phis(TileBuilder *tile, const PhiList *phis);

// From full_loops.c: runs a divergent loop without a mask for as long as no lane leaves it, if
// that is likely to pay. The masked loop then goes on from the phis' values.
void emit_full_loop(TileBuilder *tile, const IrInstr *loop, const PhiList *phis);

// Wide loops, from iterations.c: before the scalar loop, at its head, and once it has its results.

void begin_reductions(TileBuilder *tile, PhiList *phis);
void emit_wide_loop(TileBuilder *tile, const IrInstr *loop, const PhiList *phis);
void end_reductions(TileBuilder *tile, const PhiList *phis, const PhiList *results);

// Packs of one item, from packed.c

// NULL unless the tile is one item, and the instruction is the last of a pack.
const Pack *pack_ending_at(const TileBuilder *tile, const IrInstr *instr);
VirInstr *packed_operand(TileBuilder *tile, const Pack *pack, uint32_t operand);
// The members' operands as one short vector. None of them is varying.
VirInstr *join_operands(TileBuilder *tile, const Pack *pack, uint32_t operand, unsigned row);
// These two come once all members but stores are held.
void hold_pack(TileBuilder *tile, const Pack *pack, VirInstr *vector);
void emit_pack(TileBuilder *tile, const Pack *pack);

// Packs of records, from records.c

void emit_in_records(TileBuilder *tile, const Pack *pack, const IrInstr *member); // a pure one
VirInstr **hold_records(TileBuilder *tile, const Pack *pack); // room for each part's vector
VirInstr *record_operand(TileBuilder *tile, const Pack *pack, uint32_t operand, Part part);
void unpack_member(TileBuilder *tile, const Pack *pack, const IrInstr *member);
// Repeats each item's lane for all `count` fields of its record.
VirInstr *spread_over_records(VirBuilder *builder, VirInstr *vector, unsigned count);

// Values, from values.c

static inline unsigned part_count(const TileBuilder *tile, bool by_row)
{
    return (by_row ? tile->tile.rows : 1) * tile->tile.columns;
}

static inline Part part_at(const TileBuilder *tile, unsigned index)
{
    return (Part){index / tile->tile.columns, index % tile->tile.columns};
}

unsigned held_count(const TileBuilder *tile, LaneForm form);
Held *hold(TileBuilder *tile, const IrInstr *value); // room for its code, to be filled in
void leave_scope(TileBuilder *tile, size_t count);   // forgets all but so many

// Recomputes or reloads the value if it is not at hand. The next three do that too, so call this
// first if they are to be used under a branch.
void fetch(TileBuilder *tile, const IrInstr *value);
VirInstr *first_lane(TileBuilder *tile, const IrInstr *value,
                     unsigned row);                         // not for a varying one
VirInstr *step_of(TileBuilder *tile, const IrInstr *value); // nor this
VirInstr *lanes_of(TileBuilder *tile, const IrInstr *value, Part part);

void emit_pure(TileBuilder *tile, const IrInstr *instr);

// The first lane's element in the value's spill slot.
VirInstr *spill_address(const TileBuilder *tile, const IrInstr *value, Part part);
// The first lane's copy of a private variable, or its first granule. `copies` gets how many exist.
VirInstr *private_address(const TileBuilder *tile, const IrVariable *variable, Part part,
                          VirInstr **copies);

// Masks, from masks.c

VirInstr *mask_part(const TileBuilder *tile, Mask mask, Part part); // NULL if all lanes are on
Mask mask_where(TileBuilder *tile, Mask mask, const IrInstr *condition, bool is_negated);
VirInstr *mask_any(const TileBuilder *tile, Mask mask);
VirInstr *mask_all(const TileBuilder *tile, Mask mask);

VirInstr *blend(VirBuilder *builder, VirInstr *part, VirInstr *if_on, VirInstr *if_off);

// A row's own address if some lane of it is on, else the sink.
VirInstr *safe_in_row(const TileBuilder *tile, VirInstr *pointer, unsigned row);

// A loop over the lanes of one part that are on.
typedef struct LaneLoop {
    VirInstr *lane;
    VirInstr *results; // on the stack, if the loop makes a vector
    IrType result_type;
    VirBlock *head;
    VirBlock *end;
} LaneLoop;

LaneLoop begin_lane_loop(const TileBuilder *tile, Part part, IrType result_type);
VirInstr *end_lane_loop(const TileBuilder *tile, const LaneLoop *loop, VirInstr *result);

// Memory, from loads.c, stores.c and atomics.c

void emit_load(TileBuilder *tile, const IrInstr *load);
void emit_store(TileBuilder *tile, const IrInstr *store);
void emit_atomic(TileBuilder *tile, const IrInstr *atomic);

// From sub_groups.c

void emit_shuffle(TileBuilder *tile, const IrInstr *shuffle);
void emit_ballot(TileBuilder *tile, const IrInstr *ballot);
