// A proof by induction, one block at a time. Assume what the allocator claims of the block's start,
// follow the values through its instructions, and check the claims of each block that comes next.
#include "compiler/codegen/machine/allocator.h"

typedef struct Held {
    const VirInstr *value;
    const VirBlock *block; // in any other, the location holds nothing known
    unsigned size;
} Held;

typedef struct Verifier {
    Allocator *allocator;
    const VirBlock *block;
    Held *locations;
} Verifier;

static Held *held_at(const Verifier *verifier, Location location)
{
    return &verifier->locations[location < FIRST_SLOT ? location
                                                      : FIRST_SLOT + (location - FIRST_SLOT) / 8];
}

static void hold(Verifier *verifier, Location location, const VirInstr *value, unsigned size)
{
    *held_at(verifier, location) = (Held){value, verifier->block, size};
}

static void expect(const Verifier *verifier, Location location, const VirInstr *value,
                   unsigned size)
{
    const Held *held = held_at(verifier, location);
    bool is_there = location == NOWHERE ? is_rematerialized(value) || class_of(value) == CLASS_NONE
                                        : held->block == verifier->block && held->value == value &&
                                              held->size >= size;
    if (!is_there) {
        arena_fail(verifier->allocator->arena,
                   "internal error after allocating registers: in b%u, value %u is not at %u",
                   verifier->block->id, value->id, location);
    }
}

// Takes the claims of a block's start as true, or checks them at the end of a predecessor.
static void claim(Verifier *verifier, const VirBlock *block, Location location,
                  const VirInstr *value, bool is_assumed)
{
    if (is_assumed) {
        hold(verifier, location, value, moved_size(value));
    } else if (value->block == block) {
        size_t index = vir_predecessor_index(block, verifier->block);
        expect(verifier, location, value->operands[index], moved_size(value));
    } else {
        expect(verifier, location, value, moved_size(value));
    }
}

static void visit_start(Verifier *verifier, const VirBlock *block, bool is_assumed)
{
    Allocator *allocator = verifier->allocator;
    const LiveSet *live = &allocator->liveness.at_start[block->id];
    for (size_t i = 0; i < live->count; i++) {
        state_of(allocator, live->items[i].value)->location = NOWHERE;
    }
    for (Location location = 0; location < REGISTER_COUNT; location++) {
        const VirInstr *value = allocator->blocks[block->id].at_start->values[location];
        if (value) {
            claim(verifier, block, location, value, is_assumed);
            state_of(allocator, value)->location = location;
        }
    }
    for (size_t i = 0; i < live->count; i++) {
        const VirInstr *value = live->items[i].value;
        const ValueState *state = state_of(allocator, value);
        bool is_stored =
            state->location == NOWHERE || (state->is_stored_at_once && value->block != block);
        if (is_stored && !is_rematerialized(value)) {
            claim(verifier, block, state->slot, value, is_assumed);
        }
    }
}

static void follow_move(Verifier *verifier, const VirInstr *move)
{
    Location from = move->operand_locations[0];
    Held held = *held_at(verifier, from);
    if (from == NOWHERE) {
        expect(verifier, from, move->operands[0], 0);
        held = (Held){move->operands[0], verifier->block, moved_size(move->operands[0])};
    }
    held.size = MIN(held.size, moved_size(move));
    *held_at(verifier, move->location) = held;
}

// The operands from `first` on are still needed after this location has been written.
static void expect_apart(Verifier *verifier, const VirInstr *instr, Location location,
                         uint32_t first)
{
    hold(verifier, location, NULL, 0);
    for (uint32_t i = first; i < instr->operand_count; i++) {
        if (first == 0 || instr->operands[i] != instr->operands[0]) {
            expect(verifier, instr->operand_locations[i], instr->operands[i], 0);
        }
    }
}

static void follow_instr(Verifier *verifier, const VirInstr *instr)
{
    const Machine *machine = verifier->allocator->machine;
    Constraints constraints =
        instr->op >= VIR_OP_COUNT ? machine->constraints(instr) : (Constraints){0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        const VirInstr *operand = instr->operands[i];
        expect(verifier, instr->operand_locations[i], operand, moved_size(operand));
    }
    if (constraints.needs_temporary) {
        expect_apart(verifier, instr, instr->operand_locations[instr->operand_count], 0);
    }
    if (constraints.overwriting >= OVERWRITES_FIRST && is_register(instr->location)) {
        expect_apart(verifier, instr, instr->location, constraints.overwriting == OVERWRITES_FIRST);
    }
    for (Location location = 0; constraints.is_call && location < REGISTER_COUNT; location++) {
        if (!(machine->kept_by_calls[location / CLASS_SIZE] >> register_number(location) & 1)) {
            hold(verifier, location, NULL, 0);
        }
    }
    if (is_register(instr->location)) {
        hold(verifier, instr->location, instr, moved_size(instr));
    }
}

void verify_allocation(Allocator *allocator)
{
    Verifier verifier = {.allocator = allocator};
    verifier.locations =
        ARENA_ARRAY(allocator->arena, Held, FIRST_SLOT + allocator->frame->size / 8);
    const VirBlockList *blocks = &allocator->function->blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        const VirBlock *block = blocks->items[i];
        verifier.block = block;
        visit_start(&verifier, block, true);
        for (const VirInstr *instr = block->first; instr; instr = instr->next) {
            if (instr->op == VIR_MOVE) {
                follow_move(&verifier, instr);
            } else if (instr->op != VIR_PHI) {
                follow_instr(&verifier, instr);
            }
        }
        for (unsigned k = 0; k < block->successor_count; k++) {
            visit_start(&verifier, block->successors[k], false);
        }
    }
}
