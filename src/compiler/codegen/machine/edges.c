// The moves of an edge happen all at once, so they are put in an order in which none overwrites
// what another has yet to read. A cycle is broken through a free register, or else the frame.
#include "compiler/codegen/machine/allocator.h"
#include "compiler/codegen/machine/selector.h"

typedef struct Move {
    VirInstr *value;       // the source
    const VirInstr *shape; // the value that it becomes, which may be narrower
    RegisterClass kind;
    Location from;
    Location to;
    bool is_done;
} Move;

// What the pending moves do with one location.
typedef struct Traffic {
    uint32_t readers;
    uint32_t writer; // 1 + its index, or 0
} Traffic;

typedef struct Edge {
    Allocator *allocator;
    VirInstr *jump; // the moves go before it
    ARRAY(Move) moves;
    Traffic *traffic;
    uint32_t busy[CLASS_COUNT];
    Location cycle_slot;
    Location borrowing_slot;
    Location borrowed; // a register whose value is in that slot, or NOWHERE
    Move borrower;     // the move that took it
} Edge;

// Marks what is live at the start of a block where ways meet, and where it is. Returns false for
// any other block, whose registers are its predecessor's.
static bool look_at_start(Allocator *allocator, const VirBlock *block)
{
    if (block->predecessors.count < 2 && block->first->op != VIR_PHI) {
        return false;
    }
    const LiveSet *live = &allocator->liveness.at_start[block->id];
    for (size_t i = 0; i < live->count; i++) {
        ValueState *state = state_of(allocator, live->items[i].value);
        state->live_in = block;
        state->last_register = NOWHERE;
    }
    for (Location location = 0; location < REGISTER_COUNT; location++) {
        const VirInstr *value = allocator->blocks[block->id].at_start->values[location];
        if (value) {
            state_of(allocator, value)->last_register = location;
        }
    }
    return true;
}

// Whether a value that is in a register at the end of a predecessor must be in its slot here.
static bool leaves_register(const Allocator *allocator, const VirBlock *block,
                            const VirInstr *value)
{
    if (!value || is_rematerialized(value) || value->block == block) {
        return false;
    }
    const ValueState *state = state_of(allocator, value);
    return state->live_in == block && state->last_register == NOWHERE;
}

static void forget_marks(Allocator *allocator)
{
    const VirFunction *function = allocator->function;
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        if (instr->op != VIR_MOVE) {
            state_of(allocator, instr)->live_in = NULL;
            state_of(allocator, instr)->location = NOWHERE;
        }
    }
}

void count_evictions_on_edges(Allocator *allocator)
{
    forget_marks(allocator);
    const VirBlockList *blocks = &allocator->function->blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        const VirBlock *block = blocks->items[i];
        bool is_meeting = look_at_start(allocator, block);
        for (size_t k = 0; is_meeting && k < block->predecessors.count; k++) {
            const VirBlock *from = block->predecessors.items[k];
            for (Location location = 0; location < REGISTER_COUNT; location++) {
                const VirInstr *value = allocator->blocks[from->id].at_end->values[location];
                if (leaves_register(allocator, block, value)) {
                    state_of(allocator, value)->eviction_frequency += from->frequency;
                }
            }
        }
    }
}

// Ordering moves

static Traffic *traffic_at(const Edge *edge, Location location)
{
    return &edge->traffic[location < FIRST_SLOT ? location
                                                : FIRST_SLOT + (location - FIRST_SLOT) / 8];
}

static void mark_busy(Edge *edge, Location location)
{
    if (is_register(location)) {
        edge->busy[location / CLASS_SIZE] |= 1U << register_number(location);
    }
}

static void add_move(Edge *edge, VirInstr *value, const VirInstr *shape, Location to)
{
    Allocator *allocator = edge->allocator;
    const ValueState *state = state_of(allocator, value);
    Location from = is_register(state->location) ? state->location : slot_of(allocator, value);
    mark_busy(edge, from);
    mark_busy(edge, to);
    bool is_there = !is_register(to) && state->is_stored_at_once && state->slot == to;
    if (from != to && !is_there) {
        Move move = {value, shape, class_of(shape), from, to, false};
        ARRAY_PUSH(allocator->arena, &edge->moves, move);
        traffic_at(edge, from)->readers++;
        traffic_at(edge, to)->writer = (uint32_t)edge->moves.count;
    }
}

static Location find_idle_register(const Edge *edge, RegisterClass kind)
{
    uint32_t idle = edge->allocator->machine->allocatable[kind] & ~edge->busy[kind];
    return idle ? register_location(kind, (unsigned)__builtin_ctz(idle)) : NOWHERE;
}

static void copy(const Edge *edge, const Move *move, const VirInstr *shape, Location from,
                 Location to)
{
    VirInstr *instr = insert_move(edge->allocator, edge->jump, move->value, from, to);
    instr->type = shape->type;
    instr->lanes = shape->lanes;
}

// Saves or restores all of the borrowed register.
static void copy_borrowed(const Edge *edge, Location from, Location to)
{
    VirInstr whole = *edge->borrower.shape;
    if (edge->borrower.kind == CLASS_VECTOR) {
        whole = (VirInstr){.type = IR_I32, .lanes = edge->allocator->machine->register_bytes / 4};
    }
    copy(edge, &edge->borrower, &whole, from, to);
}

static void give_back(Edge *edge)
{
    if (edge->borrowed != NOWHERE) {
        copy_borrowed(edge, edge->borrowing_slot, edge->borrowed);
        edge->borrowed = NOWHERE;
    }
}

// It is kept until a move needs it, since moves in memory often come in numbers.
static Location borrow_register(Edge *edge, const Move *move)
{
    RegisterClass kind = move->kind;
    uint32_t allocatable = edge->allocator->machine->allocatable[kind];
    Location location = register_location(kind, (unsigned)__builtin_ctz(allocatable));
    if (edge->borrowed != location) {
        give_back(edge);
        edge->borrowed = location;
        edge->borrower = *move;
        copy_borrowed(edge, location, edge->borrowing_slot);
    }
    return location;
}

// From memory to memory, a value passes through a register. If none is idle, one is borrowed.
static void perform(Edge *edge, const Move *move)
{
    if (is_register(move->from) || is_register(move->to)) {
        if (move->from == edge->borrowed || move->to == edge->borrowed) {
            give_back(edge);
        }
        copy(edge, move, move->shape, move->from, move->to);
        return;
    }
    Location via = find_idle_register(edge, move->kind);
    via = via == NOWHERE ? borrow_register(edge, move) : via;
    copy(edge, move, move->shape, move->from, via);
    copy(edge, move, move->shape, via, move->to);
}

// Performs the move if nothing has yet to read its target, and then the move into its source.
static void perform_chain(Edge *edge, Move *move)
{
    while (move && !move->is_done && traffic_at(edge, move->to)->readers == 0) {
        perform(edge, move);
        move->is_done = true;
        traffic_at(edge, move->to)->writer = 0;
        Traffic *source = traffic_at(edge, move->from);
        source->readers--;
        move = source->writer ? &edge->moves.items[source->writer - 1] : NULL;
    }
}

static void break_cycle(Edge *edge, Move *move)
{
    give_back(edge);
    RegisterClass kind = move->kind;
    uint32_t busy = edge->busy[kind];
    Move aside = *move;
    aside.to = find_idle_register(edge, kind);
    aside.to = aside.to == NOWHERE ? edge->cycle_slot : aside.to;
    mark_busy(edge, aside.to);
    perform(edge, &aside);
    traffic_at(edge, aside.from)->readers--;
    traffic_at(edge, aside.to)->readers++;
    move->from = aside.to;
    perform_chain(edge, &edge->moves.items[traffic_at(edge, aside.from)->writer - 1]);
    give_back(edge);
    edge->busy[kind] = busy;
}

static void perform_all(Edge *edge)
{
    for (size_t i = 0; i < edge->moves.count; i++) {
        perform_chain(edge, &edge->moves.items[i]);
    }
    for (size_t i = 0; i < edge->moves.count; i++) {
        if (!edge->moves.items[i].is_done) {
            break_cycle(edge, &edge->moves.items[i]);
        }
    }
    give_back(edge);
}

static void set_locations(Allocator *allocator, const Registers *registers, bool is_held)
{
    for (Location location = 0; location < REGISTER_COUNT; location++) {
        if (registers->values[location]) {
            state_of(allocator, registers->values[location])->location =
                is_held ? location : NOWHERE;
        }
    }
}

static void connect(Edge *edge, const VirBlock *block, size_t index)
{
    Allocator *allocator = edge->allocator;
    const VirBlock *from = block->predecessors.items[index];
    const Registers *before = allocator->blocks[from->id].at_end;
    const Registers *after = allocator->blocks[block->id].at_start;
    edge->jump = from->last;
    edge->moves.count = 0;
    for (RegisterClass kind = 0; kind < CLASS_COUNT; kind++) {
        edge->busy[kind] = 0;
    }
    set_locations(allocator, before, true);
    for (Location location = 0; location < REGISTER_COUNT; location++) {
        VirInstr *value = before->values[location];
        if (leaves_register(allocator, block, value)) {
            add_move(edge, value, value, slot_of(allocator, value));
        }
        value = after->values[location];
        if (value && value->block != block) {
            add_move(edge, value, value, location);
        }
    }
    for (const VirInstr *phi = block->first; phi->op == VIR_PHI; phi = phi->next) {
        add_move(edge, phi->operands[index], phi, phi->location);
    }
    perform_all(edge);
    set_locations(allocator, before, false);
}

void connect_blocks(Allocator *allocator)
{
    MachineFrame *frame = allocator->frame;
    Edge edge = {.allocator = allocator, .borrowed = NOWHERE};
    edge.cycle_slot = FIRST_SLOT + reserve_frame(frame, allocator->machine->register_bytes);
    edge.borrowing_slot = FIRST_SLOT + reserve_frame(frame, allocator->machine->register_bytes);
    edge.traffic = ARENA_ARRAY(allocator->arena, Traffic, FIRST_SLOT + frame->size / 8);
    forget_marks(allocator);
    const VirBlockList *blocks = &allocator->function->blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        const VirBlock *block = blocks->items[i];
        bool is_meeting = look_at_start(allocator, block);
        for (size_t k = 0; is_meeting && k < block->predecessors.count; k++) {
            connect(&edge, block, k);
        }
    }
}
