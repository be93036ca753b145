// Builds a graph of what depends on what, through values, through branches, and through private and
// local memory, each of which counts as one cell. One search from the polls then marks the rest.
#include "compiler/analysis/waiting.h"

typedef struct Node {
    ARRAY(struct Node *) dependents;
    bool depends; // on a poll
} Node;

typedef struct Facts {
    Node value;  // for a loop, its end
    Node inside; // of an `if` or a loop: whether its instructions run
    bool holds_poll;
    bool holds_barrier;
} Facts;

typedef struct Graph {
    Arena *arena;
    const uint32_t *uses;
    Facts *facts; // by id
    Node memory[IR_SPACE_COUNT];
} Graph;

static bool is_poll(const IrInstr *instr)
{
    bool sees_others = instr->op == IR_ATOMIC || (instr->op == IR_LOAD && instr->is_volatile);
    return sees_others && instr->space != IR_PRIVATE;
}

static void add_edge(const Graph *graph, Node *from, Node *to)
{
    ARRAY_PUSH(graph->arena, &from->dependents, to);
}

static void add_instr(Graph *graph, const IrInstr *instr)
{
    Facts *facts = &graph->facts[instr->id];
    Facts *owner = instr->parent->owner ? &graph->facts[instr->parent->owner->id] : NULL;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        add_edge(graph, &graph->facts[instr->operands[i]->id].value, &facts->value);
    }
    if (instr->op == IR_LOAD) {
        add_edge(graph, &graph->memory[instr->space], &facts->value);
    } else if (ir_is_access(instr) && instr->space != IR_GLOBAL) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            add_edge(graph, &graph->facts[instr->operands[i]->id].value,
                     &graph->memory[instr->space]);
        }
        if (owner) {
            add_edge(graph, &owner->inside, &graph->memory[instr->space]);
        }
    } else if (instr->blocks) {
        add_edge(graph, &facts->value, &facts->inside);
        if (owner) {
            add_edge(graph, &owner->inside, &facts->inside);
        }
    } else if (owner && instr->op == IR_RESULT) {
        add_edge(graph, &owner->value, &facts->value);
    } else if (owner && instr->op == IR_EXIT) {
        add_edge(graph, &facts->value, &owner->value);
    }
}

static void mark_dependents(const Graph *graph, Node *start)
{
    ARRAY(Node *) pending = {0};
    ARRAY_PUSH(graph->arena, &pending, start);
    while (pending.count > 0) {
        Node *node = pending.items[--pending.count];
        for (size_t i = 0; !node->depends && i < node->dependents.count; i++) {
            ARRAY_PUSH(graph->arena, &pending, node->dependents.items[i]);
        }
        node->depends = true;
    }
}

// Searches from each poll whose value is used, and tells `outer` what the block holds.
static void mark_block(const Graph *graph, const IrBlock *block, Facts *outer)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        Facts *facts = &graph->facts[instr->id];
        for (int i = 0; instr->blocks && i < IR_RESULTS; i++) {
            mark_block(graph, &instr->blocks[i], facts);
        }
        if (is_poll(instr) && graph->uses[instr->id] > 0) {
            mark_dependents(graph, &facts->value);
            facts->holds_poll = true;
        }
        outer->holds_poll |= facts->holds_poll;
        outer->holds_barrier |= facts->holds_barrier || instr->op == IR_BARRIER;
    }
}

static const IrInstr *bits_of(const IrInstr *value)
{
    return value->op == IR_BITCAST ? value->operands[0] : value;
}

// Whether the loop has read this from memory, in this iteration or the last.
static bool is_lately_read(const IrInstr *loop, const IrInstr *value)
{
    if (!ir_is_inside(value, loop)) {
        return false;
    }
    const IrInstr *read = value->op == IR_PHI ? bits_of(value->operands[1]) : value;
    if (read->op == IR_SELECT) { // as where a failed exchange updates what it expects
        read = bits_of(read->operands[bits_of(read->operands[1]) == value ? 2 : 1]);
    }
    return ir_is_access(read) && read->space != IR_PRIVATE;
}

// Whether this is an exchange that each iteration tries with a value that it has lately seen.
static bool is_retried(const IrInstr *loop, const IrInstr *exchange, const IrInstr *expected)
{
    bool is_exchange = exchange->op == IR_ATOMIC && exchange->atomic == IR_ATOMIC_COMPARE_EXCHANGE;
    return is_exchange && exchange->parent->owner == loop &&
           bits_of(exchange->operands[1]) == expected && is_lately_read(loop, expected);
}

// Such a loop ends as soon as the others leave the memory alone.
static bool only_retries(const IrInstr *loop)
{
    for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
        const IrInstr *test = instr->op == IR_EXIT ? instr->operands[0] : NULL;
        if (test && (test->op == IR_EQ || test->op == IR_FEQ)) {
            const IrInstr *a = bits_of(test->operands[0]);
            const IrInstr *b = bits_of(test->operands[1]);
            if (is_retried(loop, a, b) || is_retried(loop, b, a)) {
                return true;
            }
        }
    }
    return false;
}

static IrInstrList find_loops(Arena *arena, const IrFunction *function, bool allows_barriers)
{
    IrInstrList loops = {0};
    const IrInstr *first_poll = function->body.first;
    while (first_poll && !is_poll(first_poll)) {
        first_poll = ir_walk(first_poll);
    }
    if (!first_poll) {
        return loops;
    }
    Arena *scratch = arena_create_scratch(arena);
    Graph graph = {.arena = scratch,
                   .uses = ir_count_uses(scratch, function),
                   .facts = ARENA_ARRAY(scratch, Facts, function->id_count)};
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        add_instr(&graph, instr);
    }
    mark_block(&graph, &function->body, &(Facts){0});
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        const Facts *facts = &graph.facts[instr->id];
        if (instr->op == IR_LOOP && facts->value.depends && facts->holds_poll &&
            (allows_barriers || !facts->holds_barrier) && !only_retries(instr)) {
            ARRAY_PUSH(arena, &loops, instr);
        }
    }
    arena_destroy(scratch);
    return loops;
}

bool may_wait(Arena *arena, const IrFunction *function)
{
    return find_loops(arena, function, true).count > 0;
}

IrInstrList find_waiting_loops(Arena *arena, const IrFunction *function)
{
    return find_loops(arena, function, false);
}
