// The graph of blocks: dominators, loops and frequencies, and the edits that keep its order.
#pragma once

#include "compiler/codegen/ir/vector_ir.h"

// Fills in the blocks' fields. They hold until an edge changes.
void vir_analyze_flow(VirFunction *function);

static inline bool vir_dominates(const VirBlock *a, const VirBlock *b)
{
    return b->preorder - a->preorder < a->dominated;
}

static inline bool vir_is_header(const VirBlock *block)
{
    return block->loop == block;
}

static inline bool vir_is_in_loop(const VirBlock *block, const VirBlock *header)
{
    return block->id >= header->id && block->id <= header->loop_end;
}

// Whether the branch at the end of `from` seldom goes to `to`.
bool vir_is_unlikely_edge(const VirBlock *from, const VirBlock *to);

// Removes the blocks that nothing reaches, and joins those that always follow each other. Edges may
// have been taken from their sources alone; this takes them from their targets too.
void vir_prune_blocks(VirFunction *function);

// Puts a block on each edge from a branch to a place where ways meet, so that code can stand there.
void vir_split_critical_edges(VirFunction *function);
