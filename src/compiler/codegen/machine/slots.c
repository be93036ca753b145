// An evicted value is stored either once, where it is defined, or at every place where it leaves
// its register, whichever happens less often. So what a loop only reads is stored before the loop,
// and what only cold code evicts costs the hot code nothing.
//
// Values of one size share a slot if they are not live at the same positions.
#include <stdlib.h>

#include "compiler/codegen/machine/allocator.h"
#include "compiler/codegen/machine/selector.h"

enum {
    SIZE_COUNT = 7, // powers of two up to a 64-byte register
};

typedef struct Event {
    uint32_t position;
    bool is_end;
    VirInstr *value;
} Event;

static int compare_events(const void *first, const void *second)
{
    const Event *a = first;
    const Event *b = second;
    if (a->position != b->position) {
        return a->position < b->position ? -1 : 1;
    }
    if (a->is_end != b->is_end) {
        return a->is_end ? 1 : -1;
    }
    return a->value->id < b->value->id ? -1 : 1;
}

static bool needs_slot(const Allocator *allocator, const VirInstr *value)
{
    return value->op != VIR_MOVE && !is_rematerialized(value) &&
           (value->location == IN_SLOT || state_of(allocator, value)->eviction_frequency > 0);
}

static void choose_store(Allocator *allocator, VirInstr *value)
{
    ValueState *state = state_of(allocator, value);
    state->is_stored_at_once =
        value->location == IN_SLOT || value->block->frequency <= state->eviction_frequency;
    state->end = MAX(state->end, state->start);
    // A phi in memory is written at the ends of its predecessors.
    for (uint32_t i = 0; value->location == IN_SLOT && i < value->operand_count; i++) {
        uint32_t end = allocator->blocks[value->block->predecessors.items[i]->id].end_position;
        state->start = MIN(state->start, end);
        state->end = MAX(state->end, end);
    }
    if (state->slot_owner) {
        ValueState *owner = state_of(allocator, state->slot_owner);
        owner->end = MAX(owner->end, state->end);
    }
}

static void pack_slots(Allocator *allocator, const VirInstrList *values)
{
    Event *events = ARENA_ARRAY(allocator->arena, Event, 2 * values->count);
    size_t count = 0;
    for (size_t i = 0; i < values->count; i++) {
        const ValueState *state = state_of(allocator, values->items[i]);
        if (!state->slot_owner) {
            events[count++] = (Event){state->start, false, values->items[i]};
            events[count++] = (Event){state->end, true, values->items[i]};
        }
    }
    qsort(events, count, sizeof *events, compare_events);
    ARRAY(Location) free[SIZE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        ValueState *state = state_of(allocator, events[i].value);
        unsigned size = moved_size(events[i].value);
        unsigned kind = floor_log2(size);
        if (events[i].is_end) {
            ARRAY_PUSH(allocator->arena, &free[kind], state->slot);
        } else if (free[kind].count > 0) {
            state->slot = free[kind].items[--free[kind].count];
        } else {
            state->slot = FIRST_SLOT + reserve_frame(allocator->frame, size);
        }
    }
}

static void store_at_definition(Allocator *allocator, VirInstr *value)
{
    VirInstr *next = value->next;
    while (next->op == VIR_PHI || next->op == IR_PARAMETER) {
        next = next->next;
    }
    insert_move(allocator, next, value, value->location, slot_of(allocator, value));
}

static void put_in_slots(const Allocator *allocator, VirInstr *instr)
{
    if (instr->location == IN_SLOT) {
        instr->location = slot_of(allocator, instr->op == VIR_MOVE ? instr->operands[0] : instr);
    }
    for (uint32_t i = 0; instr->op != VIR_PHI && i < instr->operand_count; i++) {
        if (instr->operand_locations[i] == IN_SLOT) {
            instr->operand_locations[i] = slot_of(allocator, instr->operands[i]);
        }
    }
}

void assign_slots(Allocator *allocator)
{
    VirFunction *function = allocator->function;
    VirInstrList values = {0};
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        if (needs_slot(allocator, instr)) {
            choose_store(allocator, instr);
            ARRAY_PUSH(allocator->arena, &values, instr);
        }
    }
    pack_slots(allocator, &values);
    for (size_t i = 0; i < allocator->evictions.count; i++) {
        VirInstr *store = allocator->evictions.items[i];
        if (state_of(allocator, store->operands[0])->is_stored_at_once) {
            vir_remove(store);
        }
    }
    for (size_t i = 0; i < values.count; i++) {
        VirInstr *value = values.items[i];
        ValueState *state = state_of(allocator, value);
        state->slot = state->slot_owner ? slot_of(allocator, state->slot_owner) : state->slot;
        if (state->is_stored_at_once && is_register(value->location)) {
            store_at_definition(allocator, value);
        }
    }
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        put_in_slots(allocator, instr);
    }
}
