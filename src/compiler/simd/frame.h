// What the generated function knows outside its loops over items: the launch, the group, the
// values that all items share, and where things lie in scratch memory.
#pragma once

#include "compiler/simd/plan.h"
#include "compiler/simd/writer.h"

// Counts and positions are as wide as a pointer.
typedef struct Frame {
    Writer *writer;
    const Plan *plan;
    Value arguments;
    Value scratch;
    Value sink; // harmless memory, for lanes that are off
    Value local_memory;
    Value item_memory;
    Value capacity;      // of each array in item memory, in items
    uint64_t tile_limit; // the most items in a tile
    Value launch_items;  // as an i64
    bool has_streamed;   // some store may bypass the cache
    Value extent[3];     // the items to run: a group, or a row of groups
    Value group_id[3];
    Value first_global_id[3];
    Value *shared; // by id
    Value *slots;  // by id, for what is exported, and for uniform phis
} Frame;

// Opens the function, and its loop over groups if it needs one.
void frame_begin(Frame *frame, Counter *groups);
void frame_end(Frame *frame, const Counter *groups, LlvmProgram *program);

Value frame_count(const Frame *frame, uint64_t count);
Value frame_shared(const Frame *frame, const IrInstr *value);
void frame_emit_shared(Frame *frame, const IrInstr *instr);

// The element of an array in item memory.
Value frame_item_address(const Frame *frame, uint64_t offset, Value capacity, Value item,
                         uint64_t size);
