// List scheduling from the end of the block. An instruction is ready once all that must follow it
// are placed: its users, and the next store if it is a load. Unless pressure or latency says
// otherwise, the latest ready one is taken, which keeps the order as it was.
#include "compiler/codegen/machine/schedule.h"

#include "compiler/codegen/ir/flow.h"
#include "compiler/codegen/ir/validate.h"

enum {
    CANDIDATE_LIMIT = 32, // of the ready instructions, those that became so last
    SOURCE_LIMIT = 8,     // of an instruction and its comparison together
    ISSUE_WIDTH = 2,      // time is counted in issue slots
    RELOADING_REGISTERS = 3,
};

// An instruction, with the comparison whose flags it reads.
typedef struct Node {
    VirInstr *instr;
    VirInstr *comparison;
    VirInstr *sources[SOURCE_LIMIT]; // each only once
    unsigned source_count;
    unsigned latency;
    uint32_t waiting;     // for so many nodes after it
    uint32_t last_writer; // before it, as 1 + its index; 0 if there is none
    uint32_t depth;       // the longest chain of latencies that leads to it
    uint32_t ready_time;  // counted from the end
} Node;

typedef struct ValueFacts {
    uint32_t last_block;     // the id of the last that needs it
    uint32_t node;           // 1 + its index in its own block
    const VirBlock *seen_in; // as a source
    bool is_live;
} ValueFacts;

typedef struct Scheduler {
    Arena *arena;
    const Machine *machine;
    ValueFacts *values; // by id

    VirBlock *block;
    ARRAY(Node) nodes;
    ARRAY(uint32_t) ready;
    ARRAY(uint32_t) order; // backwards
    int limits[CLASS_COUNT + 1];
    int pressure[CLASS_COUNT + 1];
    uint64_t excess; // of the pressure, summed over what has been placed
    uint32_t time;
} Scheduler;

// The graph

static bool is_flags(const VirInstr *value)
{
    return value->lanes == 0;
}

// Others can wait in memory, or be made again, at little cost.
static bool counts_for_pressure(const Scheduler *scheduler, const VirInstr *value)
{
    const VirBlock *loop = scheduler->block->loop;
    return !is_rematerialized(value) && (!loop || vir_is_in_loop(value->block, loop));
}

static Node *node_of(const Scheduler *scheduler, const VirInstr *value)
{
    uint32_t place = value->block == scheduler->block ? scheduler->values[value->id].node : 0;
    return place ? &scheduler->nodes.items[place - 1] : NULL;
}

static void add_sources(Node *node, VirInstr *instr)
{
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        VirInstr *operand = instr->operands[i];
        unsigned known = 0;
        while (known < node->source_count && node->sources[known] != operand) {
            known++;
        }
        if (is_flags(operand)) {
            node->comparison = operand;
            add_sources(node, operand);
        } else if (known == node->source_count) {
            node->sources[node->source_count++] = operand;
        }
    }
}

static void add_node(Scheduler *scheduler, VirInstr *instr, uint32_t last_writer)
{
    Node node = {.instr = instr, .last_writer = instr->effect == VIR_PURE ? 0 : last_writer};
    add_sources(&node, instr);
    node.latency = instr->next ? ISSUE_WIDTH * scheduler->machine->constraints(instr).latency : 0;
    for (unsigned i = 0; i < node.source_count; i++) {
        Node *source = node_of(scheduler, node.sources[i]);
        if (source) {
            source->waiting++;
            node.depth = MAX(node.depth, source->depth + source->latency);
        }
    }
    if (node.last_writer) {
        Node *writer = &scheduler->nodes.items[node.last_writer - 1];
        writer->waiting++;
        node.depth = MAX(node.depth, writer->depth);
    }
    node.waiting = instr->effect == VIR_READS; // for the next writer; the block's end is one
    ARRAY_PUSH(scheduler->arena, &scheduler->nodes, node);
    scheduler->values[instr->id].node = (uint32_t)scheduler->nodes.count;
}

static void build_graph(Scheduler *scheduler)
{
    scheduler->nodes.count = 0;
    uint32_t last_writer = 0;
    for (VirInstr *instr = scheduler->block->first; instr; instr = instr->next) {
        if ((instr->op >= VIR_OP_COUNT && !is_flags(instr)) || !instr->next) {
            add_node(scheduler, instr, last_writer);
            last_writer =
                instr->effect == VIR_WRITES ? (uint32_t)scheduler->nodes.count : last_writer;
        }
    }
}

// Pressure

static void meet_value(Scheduler *scheduler, const VirInstr *value, int *invariants)
{
    ValueFacts *facts = &scheduler->values[value->id];
    if (facts->seen_in == scheduler->block) {
        return;
    }
    facts->seen_in = scheduler->block;
    bool counts = counts_for_pressure(scheduler, value);
    facts->is_live = !counts || facts->last_block > scheduler->block->id;
    scheduler->pressure[class_of(value)] += counts && facts->is_live;
    invariants[class_of(value)] += !counts;
}

static void start_at_end(Scheduler *scheduler)
{
    int invariants[CLASS_COUNT + 1] = {0};
    for (RegisterClass kind = 0; kind <= CLASS_COUNT; kind++) {
        scheduler->pressure[kind] = 0;
    }
    for (size_t i = 0; i < scheduler->nodes.count; i++) {
        const Node *node = &scheduler->nodes.items[i];
        scheduler->values[node->instr->id].seen_in = NULL;
        for (unsigned k = 0; k < node->source_count; k++) {
            scheduler->values[node->sources[k]->id].seen_in = NULL;
        }
    }
    for (size_t i = 0; i < scheduler->nodes.count; i++) {
        const Node *node = &scheduler->nodes.items[i];
        meet_value(scheduler, node->instr, invariants);
        for (unsigned k = 0; k < node->source_count; k++) {
            meet_value(scheduler, node->sources[k], invariants);
        }
    }
    for (RegisterClass kind = 0; kind < CLASS_COUNT; kind++) {
        int count = __builtin_popcount(scheduler->machine->allocatable[kind]);
        scheduler->limits[kind] =
            count - MIN(invariants[kind], count / (kind == CLASS_GENERAL ? 2 : 4));
    }
    // Waiting for a result costs an in-order processor more than reloading a vector does.
    if (scheduler->machine->is_in_order) {
        scheduler->limits[CLASS_VECTOR] =
            __builtin_popcount(scheduler->machine->allocatable[CLASS_VECTOR]) -
            MIN(invariants[CLASS_VECTOR], RELOADING_REGISTERS);
    }
    scheduler->excess = 0;
    scheduler->time = 0;
}

static void find_changes(const Scheduler *scheduler, const Node *node, int *changes)
{
    changes[class_of(node->instr)] -= scheduler->values[node->instr->id].is_live;
    for (unsigned i = 0; i < node->source_count; i++) {
        changes[class_of(node->sources[i])] += !scheduler->values[node->sources[i]->id].is_live;
    }
}

static void pass_over(Scheduler *scheduler, const Node *node)
{
    find_changes(scheduler, node, scheduler->pressure);
    for (unsigned i = 0; i < node->source_count; i++) {
        scheduler->values[node->sources[i]->id].is_live = true;
    }
    for (RegisterClass kind = 0; kind < CLASS_COUNT; kind++) {
        scheduler->excess += (uint64_t)MAX(scheduler->pressure[kind] - scheduler->limits[kind], 0);
    }
}

// Choosing

// The lower, the better; each field decides only between equals in those before it.
typedef struct Rank {
    int pressure; // the registers that it takes, of the classes that are running out
    uint32_t stall;
    int64_t place;
} Rank;

static bool is_better(Rank a, Rank b)
{
    if (a.pressure != b.pressure) {
        return a.pressure < b.pressure;
    }
    return a.stall != b.stall ? a.stall < b.stall : a.place < b.place;
}

static Rank rank_of(const Scheduler *scheduler, uint32_t index)
{
    const Node *node = &scheduler->nodes.items[index];
    int changes[CLASS_COUNT + 1] = {0};
    find_changes(scheduler, node, changes);
    Rank rank = {.place = -(int64_t)index};
    for (RegisterClass kind = 0; kind < CLASS_COUNT; kind++) {
        bool is_short = scheduler->pressure[kind] + MAX(changes[kind], 1) > scheduler->limits[kind];
        rank.pressure += is_short ? changes[kind] : 0;
    }
    rank.stall = node->ready_time - MIN(node->ready_time, scheduler->time);
    // A chain that is longer than the rest of the block must start early, and so end late.
    uint32_t left = (uint32_t)(scheduler->nodes.count - scheduler->order.count);
    if (node->depth > ISSUE_WIDTH * left) {
        rank.place -= (int64_t)node->depth << 32;
    }
    return rank;
}

static uint32_t take_best(Scheduler *scheduler)
{
    uint32_t *ready = scheduler->ready.items;
    size_t count = scheduler->ready.count--;
    size_t best = count - 1;
    Rank best_rank = rank_of(scheduler, ready[best]);
    for (size_t i = count - MIN(count, CANDIDATE_LIMIT); i + 1 < count; i++) {
        Rank rank = rank_of(scheduler, ready[i]);
        if (is_better(rank, best_rank)) {
            best = i;
            best_rank = rank;
        }
    }
    uint32_t index = ready[best];
    for (size_t i = best; i + 1 < count; i++) {
        ready[i] = ready[i + 1];
    }
    return index;
}

static void release(Scheduler *scheduler, Node *node, uint32_t time)
{
    node->ready_time = MAX(node->ready_time, time);
    if (--node->waiting == 0) {
        ARRAY_PUSH(scheduler->arena, &scheduler->ready, (uint32_t)(node - scheduler->nodes.items));
    }
}

static void place(Scheduler *scheduler, uint32_t index)
{
    Node *nodes = scheduler->nodes.items;
    const Node *node = &nodes[index];
    ARRAY_PUSH(scheduler->arena, &scheduler->order, index);
    pass_over(scheduler, node);
    uint32_t time = MAX(scheduler->time, node->ready_time);
    scheduler->time = time + (node->instr->lanes > 1 ? ISSUE_WIDTH : 1);
    if (node->last_writer) {
        release(scheduler, &nodes[node->last_writer - 1], 0);
    }
    for (uint32_t i = node->last_writer; node->instr->effect == VIR_WRITES && i < index; i++) {
        if (nodes[i].instr->effect == VIR_READS) {
            release(scheduler, &nodes[i], 0);
        }
    }
    for (unsigned i = 0; i < node->source_count; i++) {
        Node *source = node_of(scheduler, node->sources[i]);
        if (source) {
            release(scheduler, source, time + source->latency);
        }
    }
}

static void move_to_end(VirBlock *block, VirInstr *instr)
{
    if (instr) {
        vir_remove(instr);
        vir_insert(block, NULL, instr);
    }
}

static void schedule_block(Scheduler *scheduler)
{
    build_graph(scheduler);
    uint32_t last = (uint32_t)scheduler->nodes.count - 1;
    start_at_end(scheduler);
    for (uint32_t i = last + 1; i-- > 0;) {
        pass_over(scheduler, &scheduler->nodes.items[i]);
    }
    uint64_t old_excess = scheduler->excess;
    if (old_excess == 0 && !scheduler->machine->is_in_order) {
        return;
    }
    start_at_end(scheduler);
    scheduler->order.count = 0;
    for (uint32_t i = 0; i < last; i++) {
        if (scheduler->nodes.items[i].waiting == 0) {
            ARRAY_PUSH(scheduler->arena, &scheduler->ready, i);
        }
    }
    place(scheduler, last);
    while (scheduler->ready.count > 0) {
        place(scheduler, take_best(scheduler));
    }
    // Being greedy, it may have made things worse.
    if (scheduler->excess > old_excess + (scheduler->machine->is_in_order ? last : 0)) {
        return;
    }
    for (size_t i = scheduler->order.count; i-- > 0;) {
        const Node *node = &scheduler->nodes.items[scheduler->order.items[i]];
        move_to_end(scheduler->block, node->comparison);
        move_to_end(scheduler->block, node->instr);
    }
}

void schedule_instructions(VirFunction *function, const Machine *machine)
{
    Arena *arena = arena_create_scratch(function->arena);
    Scheduler scheduler = {arena, machine,
                           .values = ARENA_ARRAY(arena, ValueFacts, function->id_count)};
    vir_analyze_flow(function);
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            uint32_t *last_block = &scheduler.values[instr->operands[i]->id].last_block;
            uint32_t needed_in = instr->op == VIR_PHI ? instr->block->predecessors.items[i]->id + 1
                                                      : instr->block->id;
            *last_block = MAX(*last_block, needed_in);
        }
    }
    for (size_t i = 0; i < function->blocks.count; i++) {
        scheduler.block = function->blocks.items[i];
        schedule_block(&scheduler);
    }
    arena_destroy(arena);
    vir_check_after(function, "schedule");
}
