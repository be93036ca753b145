// What the generated function knows outside its loops over items: the launch, the group, the
// values that all items share, and where things lie in scratch memory.
#pragma once

#include "compiler/codegen/ir/builder.h"
#include "compiler/simd/plan.h"

// Counts and positions are as wide as a pointer.
typedef struct Frame {
    VirBuilder *builder;
    const Plan *plan;
    VirInstr *context;
    VirInstr *arguments;
    VirInstr *scratch;
    VirInstr *sink; // harmless memory, for lanes that are off
    VirInstr *local_memory;
    VirInstr *item_memory;
    VirInstr *variable_table; // see debug_info.h; NULL unless the code is stepped
    VirInstr *capacity;       // of each array in item memory, in items
    uint64_t tile_limit;      // the most items in a tile
    VirInstr *launch_items;   // as an i64
    bool has_streamed;        // some store may bypass the cache
    VirInstr *extent[3];      // the items to run: a group, or a row of groups
    VirInstr *group_id[3];
    VirInstr *first_global_id[3];
    VirInstr **shared;       // by id
    VirVariable **variables; // by id, for what is exported, and for uniform phis
} Frame;

// Opens the function, and its loop over groups if it needs one.
void frame_begin(Frame *frame, VirCounter *groups);
void frame_end(Frame *frame, const VirCounter *groups, VectorProgram *program);

// A pure op of the IR, on operands that may be vectors.
VirInstr *build_pure(VirBuilder *builder, const IrInstr *instr, VirInstr **operands);

VirInstr *frame_count(const Frame *frame, uint64_t count);
VirInstr *frame_shared(const Frame *frame, const IrInstr *value);
void frame_emit_shared(Frame *frame, const IrInstr *instr);

// The element of an array in item memory.
VirInstr *frame_item_address(const Frame *frame, uint64_t offset, VirInstr *capacity,
                             VirInstr *item, uint64_t size);
