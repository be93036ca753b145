// What loads, stores and atomics share: the addresses of one part's lanes, and records.
#pragma once

#include "compiler/simd/tile.h"

// One part's share of a load, a store, or a bundle of them. Each lane has one record.
typedef struct Access {
    TileBuilder *tile;
    VirBuilder *builder;
    const IrInstr *instr; // the one with the lowest address
    Part part;
    VirInstr *mask; // NULL if all lanes are on
    IrType type;
    unsigned field_count;
    unsigned packed_count; // if not 0, the one field stands for so many narrow ones
    unsigned alignment;
    bool keeps_records; // all fields are in one vector, as in records.c

    // Lane i is at base + i * stride; else at base + offsets[i]; else, with no base, at offsets[i].
    VirInstr *base;
    bool is_regular;
    int64_t stride;
    VirInstr *offsets;
    const IrInstr *index;  // what the offsets are made from, if anything
    bool may_touch_others; // the lanes that are off have addresses in this thread's own memory
} Access;

Access describe_access(TileBuilder *tile, const IrInstr *instr, const Bundle *bundle, Part part);

unsigned record_size(const Access *access);

// Whether an irregular access is often regular. If so, this gives it in that form, and jumps to
// `otherwise` when it is not.
bool try_regular(const Access *access, Access *regular, VirBlock *otherwise);

VirInstr *all_pointers(const Access *access);
// Each lane's address, or the sink's if the lane is off.
void lane_pointers(const Access *access, VirInstr **pointers);

// Whether a masked, irregular access is worth a second version for when all lanes are on.
bool is_cheaper_unmasked(const Access *access);

// Whether the processor itself can mask this access.
bool has_masked_instruction(const Access *access);

// Whether records are four 32-bit fields, or may be treated so. These are best moved one by one.
bool is_quad(const Access *access);
// Each lane's record in turn, from a vector for each field. From stores.c.
VirInstr *join_records(VirBuilder *builder, VirInstr **fields, unsigned count);
// Swaps rows and columns in each block of four lanes of the four vectors.
void transpose_quads(VirBuilder *builder, VirInstr *vectors[4]);
