// Dominators are found as by Cooper, Harvey and Kennedy. Nothing here recurses, since a function
// may be one long chain of blocks.
#include "compiler/front/spirv/flow_graph.h"

enum {
    DEEPEST_LOOP = 200,
};

typedef struct Visit {
    Block *block;
    size_t successors_left;
} Visit;

// Successors are visited from the last, so that the result has them in the order of the source.
static BlockList order_blocks(Arena *arena, Block *entry)
{
    BlockList order = {0};
    ARRAY(Visit) stack = {0};
    entry->order = 1;
    ARRAY_PUSH(arena, &stack, ((Visit){entry, entry->successors.count}));
    while (stack.count > 0) {
        Visit *top = &stack.items[stack.count - 1];
        if (top->successors_left == 0) {
            ARRAY_PUSH(arena, &order, top->block);
            stack.count--;
            continue;
        }
        Block *next = top->block->successors.items[--top->successors_left];
        if (!next->order) {
            next->order = 1;
            ARRAY_PUSH(arena, &stack, ((Visit){next, next->successors.count}));
        }
    }
    for (size_t i = 0; i < order.count / 2; i++) {
        Block *early = order.items[order.count - 1 - i];
        order.items[order.count - 1 - i] = order.items[i];
        order.items[i] = early;
    }
    return order;
}

static void link_predecessors(Arena *arena, BlockList order)
{
    for (size_t i = 0; i < order.count; i++) {
        Block *block = order.items[i];
        block->order = (uint32_t)i + 1;
        for (size_t way = 0; way < block->successors.count; way++) {
            ARRAY_PUSH(arena, &block->successors.items[way]->predecessors, block);
        }
    }
}

static Block *common_dominator(Block *a, Block *b)
{
    while (a != b) {
        if (a->order > b->order) {
            a = a->dominator;
        } else {
            b = b->dominator;
        }
    }
    return a;
}

// The latest predecessors come first, so that a long chain of early exits is climbed only once.
static Block *dominator_of_predecessors(const Block *block)
{
    Block *common = NULL;
    for (size_t i = block->predecessors.count; i-- > 0;) {
        Block *predecessor = block->predecessors.items[i];
        if (predecessor->dominator || predecessor->order == 1) {
            common = common ? common_dominator(common, predecessor) : predecessor;
        }
    }
    return common;
}

static void find_dominators(BlockList order)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 1; i < order.count; i++) {
            Block *dominator = dominator_of_predecessors(order.items[i]);
            has_changed |= dominator != order.items[i]->dominator;
            order.items[i]->dominator = dominator;
        }
    }
}

static void number_dominator_tree(Arena *arena, BlockList order)
{
    for (size_t i = order.count; i-- > 0;) {
        Block *block = order.items[i];
        block->tree_size++;
        if (block->dominator) {
            block->dominator->tree_size += block->tree_size;
        }
    }
    uint32_t *taken = ARENA_ARRAY(arena, uint32_t, order.count + 1); // by a parent's order
    for (size_t i = 1; i < order.count; i++) {
        Block *block = order.items[i];
        const Block *parent = block->dominator;
        block->tree_start = parent->tree_start + 1 + taken[parent->order];
        taken[parent->order] += block->tree_size;
    }
}

static void push_predecessors(Arena *arena, BlockList *pending, const Block *block,
                              const Block *header)
{
    for (size_t i = 0; i < block->predecessors.count; i++) {
        if (block_dominates(header, block->predecessors.items[i])) {
            ARRAY_PUSH(arena, pending, block->predecessors.items[i]);
        }
    }
}

// Walks back from the jumps to the header. The loops within have been found, and are taken whole.
static void find_loop(Reader *reader, Block *header, BlockList *pending)
{
    push_predecessors(reader->arena, pending, header, header);
    if (pending->count > 0) {
        header->loop = header;
        header->loop_height = 1;
    }
    while (pending->count > 0) {
        Block *block = pending->items[--pending->count];
        if (!block->loop) {
            block->loop = header;
            push_predecessors(reader->arena, pending, block, header);
            continue;
        }
        Block *inner = block->loop;
        while (inner->outer_loop) {
            inner = inner->outer_loop;
        }
        if (inner != header) {
            inner->outer_loop = header;
            header->loop_height = MAX(header->loop_height, inner->loop_height + 1);
            push_predecessors(reader->arena, pending, inner, header);
        }
    }
    if (header->loop_height > DEEPEST_LOOP) {
        reader->at = header->label;
        reader_fail(reader, "loops are nested more than %d deep", DEEPEST_LOOP);
    }
}

BlockList flow_graph_analyze(Reader *reader, Block *entry)
{
    BlockList order = order_blocks(reader->arena, entry);
    link_predecessors(reader->arena, order);
    find_dominators(order);
    number_dominator_tree(reader->arena, order);
    BlockList pending = {0};
    for (size_t i = order.count; i-- > 0;) {
        find_loop(reader, order.items[i], &pending);
    }
    return order;
}

bool block_is_in_loop(const Block *block, const Block *header)
{
    const Block *loop = block->loop;
    while (loop && loop != header) {
        loop = loop->outer_loop;
    }
    return loop == header;
}
