// Writes the code that runs one region for one tile of items.
//
// Some lane of the tile is always on, so what is the same for all can be done once, unmasked.
#pragma once

#include "compiler/simd/frame.h"
#include "compiler/simd/lanes.h"

// Varying bools are vectors of i32, 0 or -1, which LLVM keeps in registers as they are.
typedef struct Mask {
    Value *parts; // row after row; NULL if all lanes are on
    bool by_row;  // rows may differ, and so one may be wholly off
} Mask;

// A value's code. A varying one has a vector for each part, any other its first lane in each row.
// Only one row is held if they do not differ.
typedef struct Held {
    Value *parts;
    Value step; // if it is scaled
} Held;

typedef struct Part {
    unsigned row;
    unsigned column;
} Part;

typedef struct TileWriter {
    Frame *frame;
    Writer *writer;
    const Plan *plan;
    Lanes *lanes;
    Lanes *likely;
    Tile tile;
    Value position[3]; // of the tile's first item, within the extent
    Mask mask;
    Label on_wrong_guess;
    unsigned loop_depth;

    Held *held;        // by id
    IrInstrList scope; // what is held, oldest first
} TileWriter;

// Slots that gather a region's vote.
typedef struct Ballot {
    Value any_true;
    Value any_false;
} Ballot;

// From control.c. The tile's lanes, position and mask must be set.
void emit_tile(TileWriter *tile, const Ballot *ballot);

// Values, from values.c

static inline unsigned part_count(const TileWriter *tile, bool by_row)
{
    return (by_row ? tile->tile.rows : 1) * tile->tile.columns;
}

static inline Part part_at(const TileWriter *tile, unsigned index)
{
    return (Part){index / tile->tile.columns, index % tile->tile.columns};
}

unsigned held_count(const TileWriter *tile, LaneForm form);
Held *hold(TileWriter *tile, const IrInstr *value); // room for its code, to be filled in
void leave_scope(TileWriter *tile, size_t count);   // forgets all but so many

// Recomputes or reloads the value if it is not at hand. The next three do that too, so call this
// first if they are to be used under a branch.
void fetch(TileWriter *tile, const IrInstr *value);
Value first_lane(TileWriter *tile, const IrInstr *value, unsigned row); // not for a varying one
Value step_of(TileWriter *tile, const IrInstr *value);                  // nor this
Value lanes_of(TileWriter *tile, const IrInstr *value, Part part);

void emit_pure(TileWriter *tile, const IrInstr *instr);

// The first lane's element in the value's home.
Value home_address(const TileWriter *tile, const IrInstr *value, Part part);
// The first lane's copy of a private variable, or its first granule. `copies` gets how many exist.
Value private_address(const TileWriter *tile, const IrVariable *variable, Part part, Value *copies);

// Masks, from masks.c

Value mask_part(const TileWriter *tile, Mask mask, Part part); // has no name if all lanes are on
Mask mask_where(TileWriter *tile, Mask mask, const IrInstr *condition, bool is_negated);
Value mask_any(const TileWriter *tile, Mask mask);
Value mask_all(const TileWriter *tile, Mask mask);

Value is_on(Writer *writer, Value part); // as a vector of i1
Value lane_bits(Writer *writer, Value part);
Value any_lane(Writer *writer, Value part);
Value all_lanes(Writer *writer, Value part);
Value blend(Writer *writer, Value part, Value if_on, Value if_off);

// A row's own address if some lane of it is on, else the sink.
Value safe_in_row(const TileWriter *tile, Value pointer, unsigned row);

// A loop over the lanes of one part that are on.
typedef struct LaneLoop {
    Value lane;
    Value remaining;
    Value results; // a slot, if the loop makes a vector
    Label head;
    Label end;
} LaneLoop;

LaneLoop begin_lane_loop(const TileWriter *tile, Part part, IrType result_type);
Value end_lane_loop(const TileWriter *tile, const LaneLoop *loop, Value result);

// Memory, from loads.c, stores.c and atomics.c

void emit_load(TileWriter *tile, const IrInstr *load);
void emit_store(TileWriter *tile, const IrInstr *store);
void emit_atomic(TileWriter *tile, const IrInstr *atomic);

// From sub_groups.c

void emit_shuffle(TileWriter *tile, const IrInstr *shuffle);
void emit_ballot(TileWriter *tile, const IrInstr *ballot);
