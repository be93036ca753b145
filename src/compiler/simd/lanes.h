// How each value of a region differs among the items of a tile, which run together.
//
// Beyond what is certain, the analysis may speculate: that `x < n` comes out alike in all lanes, or
// that min(x, n) still counts up by one. Code tests each speculation from the tile's first and last
// lane before it has changed anything, and leaves the tile to code without speculation if the test
// fails.
#pragma once

#include "compiler/simd/plan.h"

// Rows of vectors. Each vector is one part of the tile.
typedef struct Tile {
    unsigned axis; // the dimension along which a row lies
    unsigned lanes;
    unsigned columns;
    unsigned rows;
} Tile;

// A Shape along a row, and what else a tile needs to know. A scaled one has one stride in all rows.
typedef struct LaneForm {
    ShapeKind kind;
    bool by_row; // rows may differ
    bool is_speculative;
    int64_t stride;
} LaneForm;

typedef enum Speculation {
    SPECULATE_NOTHING,
    SPECULATE_EVERYTHING, // the result says only what is likely
    SPECULATE_SAFELY,     // where that is useful, and code can still start afresh
} Speculation;

typedef struct LaneFacts LaneFacts;

// One is used for many regions and tiles in turn.
typedef struct Lanes {
    const Plan *plan;
    const Region *region;
    const IrInstr *loop; // whose iterations the lanes are; NULL if they are items
    IrInstrList instrs;  // the outermost ones of the region, or of that loop
    Tile tile;
    Speculation speculation;
    unsigned speculation_count;
    IrInstrList early_speculations; // recomputed values, which must be tested ahead of the region

    LaneFacts *facts;
    unsigned generation;
    bool is_complete; // what is asked for later would be tested too late to be a speculation
} Lanes;

// An address, as base + index + constant.
typedef struct AddressParts {
    IrInstr *base;  // uniform along a row if there is an index
    IrInstr *index; // NULL unless the address is varying and has this form
    int64_t constant;
} AddressParts;

Lanes *lanes_create(const Plan *plan);

// SPECULATE_SAFELY needs `likely`: the same region and tile under SPECULATE_EVERYTHING.
void analyze_lanes(Lanes *lanes, const Region *region, Tile tile, Speculation speculation,
                   Lanes *likely);

// The same for a tile of one loop's iterations. All that comes from outside the loop is uniform.
void analyze_iterations(Lanes *lanes, const Region *region, const IrInstr *loop, Tile tile,
                        Speculation speculation, Lanes *likely);
// What each iteration adds to a loop's phi; 0 unless that is a constant.
int64_t iteration_stride(const IrInstr *phi);

// An `if` has its condition's form, and a loop the loosest of its exits'.
LaneForm form_of(Lanes *lanes, const IrInstr *value);

AddressParts split_lane_address(Lanes *lanes, const IrInstr *access);

// The access's bundle, if moving whole records suits its address.
const Bundle *useful_bundle(Lanes *lanes, const IrInstr *access);

// The instruction's pack of records, if this tile computes it as one.
const Pack *record_pack_of(Lanes *lanes, const IrInstr *instr);

// Whether each row's address is just after the row before's, as in a transposition.
bool is_adjacent_across_rows(Lanes *lanes, const IrInstr *access);
// Whether, with all lanes on, four rows' elements can then move as one record.
bool crosses_rows(Lanes *lanes, const IrInstr *access);

// From speculation.c: the form that a pure op probably has, or a varying one.
LaneForm speculate_form(Lanes *lanes, const IrInstr *instr, bool is_in_loop);

static inline bool is_same_for_all(LaneForm form)
{
    return form.kind == SHAPE_UNIFORM && !form.by_row;
}

static inline unsigned tile_width(Tile tile)
{
    return tile.lanes * tile.columns;
}
