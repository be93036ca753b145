// The blocks of a function, their dominators and their loops: what control.c needs to nest them.
#pragma once

#include "compiler/front/spirv/reader.h"

typedef struct Block Block;
typedef ARRAY(Block *) BlockList;

// A value that a block passes to a phi of one of its successors.
typedef struct PhiInput {
    const Instruction *phi;
    SpirvId value;
} PhiInput;

struct Block {
    const Instruction *label;
    const Instruction *terminator;
    BlockList successors; // one for each way that the terminator has, in its order
    ARRAY(PhiInput) phi_inputs;

    // From flow_graph_analyze, which leaves them zero if the block cannot be reached.
    uint32_t order;         // in reverse postorder, from 1
    BlockList predecessors; // in that order
    Block *dominator;       // the immediate one; NULL for the entry
    uint32_t tree_start;    // the block's number in a preorder of the dominator tree
    uint32_t tree_size;
    Block *loop;          // the header of the innermost natural loop that it is in; may be itself
    Block *outer_loop;    // of a header
    uint32_t loop_height; // of a header: 1 if there is no loop within

    // control.c's.
    bool is_inline;       // it is written where its only jump is
    BlockList followers;  // written after it, and after what is inline in it
    BlockList after_loop; // of a header: written after its loop
    uint32_t depth;       // how many ifs and loops are around it
    struct IrInstr *case_test;
};

// Returns the blocks that can be reached, in reverse postorder. A cycle with more than one entry
// is no natural loop.
BlockList flow_graph_analyze(Reader *reader, Block *entry);

static inline bool block_dominates(const Block *a, const Block *b)
{
    return b->tree_start - a->tree_start < a->tree_size;
}

static inline bool block_is_header(const Block *block)
{
    return block->loop == block;
}

bool block_is_in_loop(const Block *block, const Block *header);
