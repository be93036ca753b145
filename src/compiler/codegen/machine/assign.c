#include "compiler/codegen/ir/flow.h"
#include "compiler/codegen/machine/allocator.h"

enum {
    PHI_CHAIN_LIMIT = 4,
    // An operand that could be read from memory is loaded instead if it is used again so soon, and
    // a register is free.
    SOON = 64,
    LONG_REST = 12, // in instructions
};

// One instruction's turn.
typedef struct Turn {
    VirInstr *instr;
    Constraints constraints;
    uint32_t position;
    uint32_t *next_uses;          // of each operand after this instruction, and then of the result
    uint32_t locked[CLASS_COUNT]; // the registers of its operands and its temporary
} Turn;

static uint32_t bit_of(Location location)
{
    return 1U << register_number(location);
}

VirInstr *insert_move(Allocator *allocator, VirInstr *before, VirInstr *value, Location from,
                      Location to)
{
    VirInstr model = {.op = VIR_MOVE, .type = value->type, .lanes = value->lanes};
    model.effect = VIR_WRITES;
    model.operand_count = 1;
    model.operands = &value;
    VirInstr *move = vir_instr_create(allocator->function, &model);
    move->operand_locations = arena_copy(allocator->function->arena, &from, sizeof from);
    move->location = to;
    vir_insert(before->block, before, move);
    if (is_register(to)) {
        allocator->frame->used[to / CLASS_SIZE] |= bit_of(to);
    }
    return move;
}

// Registers

void occupy(Allocator *allocator, VirInstr *value, Location location)
{
    ValueState *state = state_of(allocator, value);
    state->location = location;
    state->last_register = location;
    allocator->registers.values[location] = value;
    allocator->occupied[location / CLASS_SIZE] |= bit_of(location);
    allocator->frame->used[location / CLASS_SIZE] |= bit_of(location);
}

static void release(Allocator *allocator, const VirInstr *value)
{
    ValueState *state = state_of(allocator, value);
    if (is_register(state->location)) {
        allocator->registers.values[state->location] = NULL;
        allocator->occupied[class_of(value)] &= ~bit_of(state->location);
        allocator->freed_at[state->location] = allocator->clock;
        state->location = NOWHERE;
    }
}

static void store(Allocator *allocator, VirInstr *before, VirInstr *value)
{
    ValueState *state = state_of(allocator, value);
    if (!is_rematerialized(value) && state->stored_in != allocator->block) {
        VirInstr *move = insert_move(allocator, before, value, state->location, IN_SLOT);
        ARRAY_PUSH(allocator->arena, &allocator->evictions, move);
        state->eviction_frequency += allocator->block->frequency;
        state->stored_in = allocator->block;
    }
}

static void evict(Allocator *allocator, VirInstr *before, VirInstr *value)
{
    store(allocator, before, value);
    release(allocator, value);
}

// The register that would save a move on an edge: the one where the loop's header expects the
// value, or that of the phi which takes it, or of another of that phi's operands.
static Location wanted_register(const Allocator *allocator, const VirInstr *value)
{
    const ValueState *state = state_of(allocator, value);
    const VirInstr *phi = state->phi;
    for (int step = 0; phi && step < PHI_CHAIN_LIMIT; step++) {
        if (is_register(phi->location)) {
            return phi->location;
        }
        phi = state_of(allocator, phi)->phi;
    }
    for (uint32_t i = 0; state->phi && i < MIN(state->phi->operand_count, 2); i++) {
        const VirInstr *sibling = state->phi->operands[i];
        if (!is_rematerialized(sibling) && state_of(allocator, sibling)->last_register != NOWHERE) {
            return state_of(allocator, sibling)->last_register;
        }
    }
    return state->last_register;
}

// An instruction can be moved up only as far as the last use of its result's register.
static Location rested_register(const Allocator *allocator, RegisterClass kind, uint32_t free)
{
    Location best = NOWHERE;
    for (; free; free &= free - 1) {
        Location location = register_location(kind, (unsigned)__builtin_ctz(free));
        if (allocator->clock - allocator->freed_at[location] >= LONG_REST) {
            return location;
        }
        if (best == NOWHERE || allocator->freed_at[location] < allocator->freed_at[best]) {
            best = location;
        }
    }
    return best;
}

Location find_free_register(const Allocator *allocator, const VirInstr *value, uint32_t allowed)
{
    RegisterClass kind = class_of(value);
    uint32_t free = allocator->machine->allocatable[kind] & ~allocator->occupied[kind] & allowed;
    Location wanted = value->op == VIR_MOVE ? NOWHERE : wanted_register(allocator, value);
    if (is_register(wanted) && free & bit_of(wanted)) {
        return wanted;
    }
    // The next values of the loop's phis will want their registers back.
    const VirBlock *loop = allocator->block->loop;
    uint32_t spare = loop ? free & ~allocator->blocks[loop->id].phi_registers[kind] : free;
    free = spare ? spare : free;
    if (free && allocator->machine->is_in_order) {
        return rested_register(allocator, kind, free);
    }
    return free ? register_location(kind, (unsigned)__builtin_ctz(free)) : NOWHERE;
}

// A value that is in memory already costs only its reload, so it counts as twice as far away.
static uint64_t eviction_score(const Allocator *allocator, const VirInstr *value, uint32_t position)
{
    const ValueState *state = state_of(allocator, value);
    const VirBlock *loop = allocator->block->loop;
    bool is_stored = is_rematerialized(value) || state->eviction_frequency > 0 ||
                     (loop && value->block->id < loop->id);
    return (uint64_t)(state->next_use - position) << is_stored;
}

static Location take_register(Allocator *allocator, const Turn *turn, const VirInstr *value,
                              uint32_t allowed)
{
    Location location = find_free_register(allocator, value, allowed);
    if (location != NOWHERE) {
        return location;
    }
    RegisterClass kind = class_of(value);
    uint64_t best = 0;
    for (uint32_t left = allocator->occupied[kind] & allowed; left; left &= left - 1) {
        Location candidate = register_location(kind, (unsigned)__builtin_ctz(left));
        uint64_t score =
            eviction_score(allocator, allocator->registers.values[candidate], turn->position);
        if (score >= best) {
            best = score;
            location = candidate;
        }
    }
    evict(allocator, turn->instr, allocator->registers.values[location]);
    return location;
}

// Operands

static Location location_of(const Allocator *allocator, const VirInstr *value)
{
    return class_of(value) == CLASS_NONE ? NOWHERE : state_of(allocator, value)->location;
}

static bool is_used_twice(const VirInstr *instr, uint32_t index)
{
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        if (i != index && instr->operands[i] == instr->operands[index]) {
            return true;
        }
    }
    return false;
}

// The first operand is best the one that dies, and the second the one that is in memory.
static void order_operands(const Allocator *allocator, Turn *turn)
{
    VirInstr **operands = turn->instr->operands;
    int merits[2];
    for (int i = 0; i < 2; i++) {
        Location location = location_of(allocator, operands[i]);
        bool dies = turn->next_uses[i] == NEVER_USED;
        bool is_wanted = location == wanted_register(allocator, turn->instr);
        merits[i] = is_register(location) ? 1 + dies + (dies && is_wanted) : 0;
    }
    if (merits[1] > merits[0]) {
        VirInstr *first = operands[0];
        uint32_t first_use = turn->next_uses[0];
        operands[0] = operands[1];
        turn->next_uses[0] = turn->next_uses[1];
        operands[1] = first;
        turn->next_uses[1] = first_use;
    }
}

static bool stays_in_memory(const Allocator *allocator, const Turn *turn, uint32_t index)
{
    const VirInstr *value = turn->instr->operands[index];
    bool has_memory =
        !is_rematerialized(value) || (value->op == VIR_LITERAL && class_of(value) == CLASS_VECTOR);
    if (!(turn->constraints.memory_operands >> index & 1) || !has_memory ||
        is_used_twice(turn->instr, index)) {
        return false;
    }
    return turn->next_uses[index] - turn->position > SOON ||
           find_free_register(allocator, value, UINT32_MAX) == NOWHERE;
}

static void load_operands(Allocator *allocator, Turn *turn)
{
    VirInstr *instr = turn->instr;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        Location location = location_of(allocator, instr->operands[i]);
        if (is_register(location)) {
            turn->locked[location / CLASS_SIZE] |= bit_of(location);
        }
    }
    bool reads_memory = false;
    for (uint32_t i = instr->operand_count; i-- > 0;) {
        VirInstr *value = instr->operands[i];
        RegisterClass kind = class_of(value);
        Location location = location_of(allocator, value);
        if (turn->constraints.reads_slot) {
            if (is_register(location)) {
                store(allocator, instr, value);
            }
            location = IN_SLOT;
        } else if (kind != CLASS_NONE && !is_register(location)) {
            state_of(allocator, value)->stored_in = allocator->block;
            if (!reads_memory && stays_in_memory(allocator, turn, i)) {
                reads_memory = true;
                location = IN_SLOT;
            } else {
                location = take_register(allocator, turn, value, ~turn->locked[kind]);
                insert_move(allocator, instr, value, IN_SLOT, location);
                occupy(allocator, value, location);
                turn->locked[kind] |= bit_of(location);
            }
        }
        instr->operand_locations[i] = location;
    }
}

static void take_temporary(Allocator *allocator, Turn *turn)
{
    static const VirInstr shapes[CLASS_COUNT] = {
        [CLASS_GENERAL] = {.op = VIR_MOVE, .type = IR_I64, .lanes = 1},
        [CLASS_VECTOR] = {.op = VIR_MOVE, .type = IR_F32, .lanes = 1},
        [CLASS_MASK] = {.op = VIR_MOVE, .type = IR_BOOL, .lanes = 2},
    };
    RegisterClass kind = turn->constraints.temporary_class;
    Location location = take_register(allocator, turn, &shapes[kind], ~turn->locked[kind]);
    turn->instr->operand_locations[turn->instr->operand_count] = location;
    turn->locked[kind] |= bit_of(location);
    allocator->frame->used[kind] |= bit_of(location);
}

static void evict_for_call(Allocator *allocator, const Turn *turn)
{
    allocator->frame->has_call = true;
    for (Location location = 0; location < REGISTER_COUNT; location++) {
        bool is_kept = allocator->machine->kept_by_calls[location / CLASS_SIZE] & bit_of(location);
        if (allocator->registers.values[location] && !is_kept) {
            evict(allocator, turn->instr, allocator->registers.values[location]);
        }
    }
}

// The result

// The registers of so many of the first operands.
static uint32_t operand_registers(const VirInstr *instr, uint32_t count)
{
    uint32_t registers = 0;
    for (uint32_t i = 0; i < count; i++) {
        Location location = instr->operand_locations[i];
        bool is_alike = is_register(location) && location / CLASS_SIZE == class_of(instr);
        registers |= is_alike ? bit_of(location) : 0;
    }
    return registers;
}

// An operand that dies in a phi's register is probably a running sum, which had best stay there.
static uint32_t best_to_overwrite(Allocator *allocator, const VirInstr *instr, uint32_t reusable)
{
    const VirBlock *loop = allocator->block->loop;
    RegisterClass kind = class_of(instr);
    uint32_t of_phis = loop ? allocator->blocks[loop->id].phi_registers[kind] : 0;
    uint32_t sums = of_phis & reusable & ~allocator->occupied[kind];
    if (sums == 0) {
        return reusable;
    }
    Location wanted = wanted_register(allocator, instr);
    return is_register(wanted) ? sums | (bit_of(wanted) & reusable) : sums;
}

static Location choose_result(Allocator *allocator, const Turn *turn)
{
    const VirInstr *instr = turn->instr;
    Overwriting overwriting = turn->constraints.overwriting;
    uint32_t count = overwriting == OVERWRITES_FIRST ? 1 : instr->operand_count;
    uint32_t reusable = overwriting == WRITES_EARLY ? 0 : operand_registers(instr, count);
    if (overwriting != OVERWRITES_NOTHING) {
        Location location =
            find_free_register(allocator, instr, best_to_overwrite(allocator, instr, reusable));
        if (location != NOWHERE) {
            return location;
        }
    }
    return take_register(allocator, turn, instr, ~turn->locked[class_of(instr)] | reusable);
}

static bool is_live(const Allocator *allocator, const VirInstr *value)
{
    const ValueState *state = state_of(allocator, value);
    return state->live_in == allocator->block && state->next_use != NEVER_USED;
}

// A loop's phi that lives in memory takes its next value from the same slot, if it is dead by then.
static void share_slot_with_phi(Allocator *allocator, const VirInstr *value)
{
    ValueState *state = state_of(allocator, value);
    VirInstr *phi = state->phi;
    if (phi && phi->location == IN_SLOT && vir_is_header(phi->block) &&
        vir_is_in_loop(value->block, phi->block) && !is_live(allocator, phi) &&
        !state_of(allocator, phi)->lends_slot && moved_size(phi) == moved_size(value)) {
        state->slot_owner = phi;
        state_of(allocator, phi)->lends_slot = true;
    }
}

static void define_result(Allocator *allocator, const Turn *turn)
{
    VirInstr *instr = turn->instr;
    ValueState *state = state_of(allocator, instr);
    state->next_use = turn->next_uses[instr->operand_count];
    state->live_in = allocator->block;
    if (is_rematerialized(instr)) {
        return;
    }
    instr->location =
        instr->op == IR_PARAMETER
            ? register_location(CLASS_GENERAL,
                                allocator->machine->parameters[instr->fields.parameter])
            : choose_result(allocator, turn);
    occupy(allocator, instr, instr->location);
    share_slot_with_phi(allocator, instr);
    if (state->next_use == NEVER_USED) {
        release(allocator, instr);
    }
}

static void assign_instr(Allocator *allocator, Turn *turn, uint32_t block_start)
{
    VirInstr *instr = turn->instr;
    instr->operand_locations =
        ARENA_ARRAY(allocator->function->arena, Location, instr->operand_count + 1);
    if (instr->op >= VIR_OP_COUNT) {
        turn->constraints = allocator->machine->constraints(instr);
    }
    if (turn->constraints.commutes) {
        order_operands(allocator, turn);
    }
    load_operands(allocator, turn);
    if (turn->constraints.needs_temporary) {
        take_temporary(allocator, turn);
    }
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        ValueState *state = state_of(allocator, instr->operands[i]);
        state->next_use = turn->next_uses[i];
        state->end = MAX(state->end, block_start + turn->position);
        if (state->next_use == NEVER_USED) {
            release(allocator, instr->operands[i]);
        }
    }
    if (turn->constraints.is_call) {
        evict_for_call(allocator, turn);
    }
    if (class_of(instr) != CLASS_NONE) {
        state_of(allocator, instr)->start = block_start + turn->position;
        define_result(allocator, turn);
    }
}

// Blocks

static void note_use(Allocator *allocator, const VirInstr *value, uint32_t position)
{
    state_of(allocator, value)->next_use = position;
    state_of(allocator, value)->live_in = allocator->block;
}

static uint32_t next_use_of(const Allocator *allocator, const VirInstr *value)
{
    return is_live(allocator, value) ? state_of(allocator, value)->next_use : NEVER_USED;
}

// Goes backwards through the block. Afterwards each live value's `next_use` is its first.
static void find_next_uses(Allocator *allocator, uint32_t *next_uses, size_t count, uint32_t length)
{
    VirBlock *block = allocator->block;
    LiveSet live = live_at_end(&allocator->liveness, block);
    for (size_t i = 0; i < live.count; i++) {
        note_use(allocator, live.items[i].value, length + live.items[i].distance);
        state_of(allocator, live.items[i].value)->end = allocator->blocks[block->id].end_position;
    }
    for (const VirInstr *instr = block->last; instr && instr->op != VIR_PHI;
         instr = instr->previous) {
        length--;
        count -= instr->operand_count + 1;
        next_uses[count + instr->operand_count] = next_use_of(allocator, instr);
        note_use(allocator, instr, NEVER_USED);
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            next_uses[count + i] = next_use_of(allocator, instr->operands[i]);
        }
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            note_use(allocator, instr->operands[i], length);
        }
    }
}

static Registers *copy_registers(const Allocator *allocator)
{
    return arena_copy(allocator->arena, &allocator->registers, sizeof allocator->registers);
}

// Returns the position after the block.
static uint32_t assign_block(Allocator *allocator, uint32_t start)
{
    BlockState *state = &allocator->blocks[allocator->block->id];
    VirInstr *first = allocator->block->first;
    for (; first->op == VIR_PHI; first = first->next) {
        state_of(allocator, first)->start = start;
    }
    uint32_t length = 0;
    size_t count = 0;
    for (const VirInstr *instr = first; instr; instr = instr->next) {
        length++;
        count += instr->operand_count + 1;
    }
    state->end_position = start + length;
    uint32_t *next_uses = ARENA_ARRAY(allocator->arena, uint32_t, count);
    find_next_uses(allocator, next_uses, count, length);

    for (Location location = 0; location < REGISTER_COUNT; location++) {
        if (allocator->registers.values[location]) {
            release(allocator, allocator->registers.values[location]);
        }
    }
    enter_block(allocator);
    state->at_start = copy_registers(allocator);
    uint32_t position = 0;
    for (VirInstr *instr = first; instr; instr = instr->next) {
        Turn turn = {.instr = instr, .position = position++, .next_uses = next_uses};
        allocator->clock++;
        assign_instr(allocator, &turn, start);
        next_uses += instr->operand_count + 1;
    }
    state->at_end =
        length == 1 && first->op == VIR_JUMP ? state->at_start : copy_registers(allocator);
    return state->end_position + 1;
}

void assign_registers(Allocator *allocator)
{
    uint32_t position = 0;
    for (size_t i = 0; i < allocator->function->blocks.count; i++) {
        allocator->block = allocator->function->blocks.items[i];
        position = assign_block(allocator, position);
    }
}
