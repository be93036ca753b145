// A block starts with the registers of the predecessor that runs most often, so that any moves fall
// on the other edges. A loop's header is chosen afresh, so that stores and loads which the loop
// makes necessary happen before it and not inside: its phis come first, then the values that it
// only reads, as far as its own leave room, and last those that merely live through it.
#include <stdlib.h>

#include "compiler/codegen/ir/flow.h"
#include "compiler/codegen/machine/allocator.h"

enum {
    // A loop with more phis than registers keeps so many free to compute with.
    WORKING_REGISTERS = 3,
};

static unsigned register_count(const Allocator *allocator, RegisterClass kind)
{
    return (unsigned)__builtin_popcount(allocator->machine->allocatable[kind]);
}

// Pressure

typedef struct Pressure {
    const VirBlock *loop;
    const VirBlock **live_in; // by id
    unsigned live[CLASS_COUNT + 1];
} Pressure;

static void set_live(Pressure *pressure, const VirBlock *block, const VirInstr *value, bool is_live)
{
    bool was_live = pressure->live_in[value->id] == block;
    if (value->block->id >= pressure->loop->id && !is_rematerialized(value) &&
        was_live != is_live) {
        pressure->live_in[value->id] = is_live ? block : NULL;
        pressure->live[class_of(value)] += is_live ? 1 : -1U;
    }
}

static void measure_block(Allocator *allocator, const VirBlock *block, const VirBlock **live_in)
{
    unsigned *most = allocator->blocks[block->loop->id].pressure;
    Pressure pressure = {.loop = block->loop, .live_in = live_in};
    LiveSet live = live_at_end(&allocator->liveness, block);
    for (size_t i = 0; i < live.count; i++) {
        set_live(&pressure, block, live.items[i].value, true);
    }
    for (const VirInstr *instr = block->last; instr && instr->op != VIR_PHI;
         instr = instr->previous) {
        set_live(&pressure, block, instr, false);
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            set_live(&pressure, block, instr->operands[i], true);
        }
        Constraints constraints = {0};
        if (instr->op >= VIR_OP_COUNT) {
            constraints = allocator->machine->constraints(instr);
        }
        for (RegisterClass kind = 0; kind < CLASS_COUNT; kind++) {
            unsigned extra = (constraints.overwriting == WRITES_EARLY && class_of(instr) == kind) +
                             (constraints.needs_temporary && constraints.temporary_class == kind);
            most[kind] =
                MAX(most[kind], constraints.is_call ? CLASS_SIZE : pressure.live[kind] + extra);
        }
    }
}

// An inner loop also needs registers for what it reads.
static void add_to_outer_loop(Allocator *allocator, const VirBlock *header)
{
    unsigned reads[CLASS_COUNT + 1] = {0};
    const LiveSet *live = &allocator->liveness.at_start[header->id];
    for (size_t i = 0; i < live->count; i++) {
        const VirInstr *value = live->items[i].value;
        bool is_outer = value->block->id >= header->outer->id && !is_rematerialized(value);
        reads[class_of(value)] +=
            value->block != header && (is_outer || live->items[i].distance < FAR_DISTANCE);
    }
    unsigned *most = allocator->blocks[header->outer->id].pressure;
    for (RegisterClass kind = 0; kind < CLASS_COUNT; kind++) {
        most[kind] = MAX(most[kind], allocator->blocks[header->id].pressure[kind] + reads[kind]);
    }
}

// Code that is colder than its loop does not count.
void measure_pressure(Allocator *allocator)
{
    const VirFunction *function = allocator->function;
    const VirBlock **live_in = ARENA_ARRAY(allocator->arena, const VirBlock *, function->id_count);
    for (size_t i = function->blocks.count; i-- > 0;) {
        const VirBlock *block = function->blocks.items[i];
        if (block->loop && block->is_cold == block->loop->is_cold) {
            measure_block(allocator, block, live_in);
        }
        if (vir_is_header(block) && block->outer && block->is_cold == block->outer->is_cold) {
            add_to_outer_loop(allocator, block);
        }
    }
}

// Choosing

typedef struct Entry {
    Allocator *allocator;
    VirBlock *block;
    const VirBlock *from;       // the predecessor to agree with
    const Registers *registers; // at its end
    LiveSet wanted;             // the values that are to be in registers
} Entry;

static const VirBlock *hottest_predecessor(const VirBlock *block)
{
    const VirBlock *best = NULL;
    for (size_t k = 0; k < block->predecessors.count; k++) {
        const VirBlock *from = block->predecessors.items[k];
        if (from->id < block->id && (!best || from->frequency >= best->frequency)) {
            best = from;
        }
    }
    return best;
}

static Location find_in(const Registers *registers, const VirInstr *value)
{
    for (unsigned number = 0; number < CLASS_SIZE; number++) {
        Location location = register_location(class_of(value), number);
        if (registers->values[location] == value) {
            return location;
        }
    }
    return NOWHERE;
}

// Reloading it on a way in that is often taken would be wasted, unless it is needed soon.
static bool is_worth_keeping(const Entry *entry, LiveValue live)
{
    const VirBlockList *predecessors = &entry->block->predecessors;
    bool is_doubtful = live.distance >= FAR_DISTANCE || is_rematerialized(live.value);
    for (size_t k = 0; is_doubtful && predecessors->count == 2 && k < 2; k++) {
        const VirBlock *other = predecessors->items[k];
        if (other->frequency * 4 >= entry->from->frequency &&
            find_in(entry->allocator->blocks[other->id].at_end, live.value) == NOWHERE) {
            return false;
        }
    }
    return true;
}

static int compare_distances(const void *first, const void *second)
{
    const LiveValue *a = first;
    const LiveValue *b = second;
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    return a->value->id < b->value->id ? -1 : 1;
}

// The phis, the values that are in registers, and for a loop all that it reads; the nearest first.
static LiveSet list_candidates(const Entry *entry)
{
    Allocator *allocator = entry->allocator;
    const LiveSet *live = &allocator->liveness.at_start[entry->block->id];
    LiveSet candidates = {allocator->liveness.working.items, 0};
    bool is_header = vir_is_header(entry->block);
    for (size_t i = 0; i < live->count; i++) {
        LiveValue item = live->items[i];
        bool is_at_hand = find_in(entry->registers, item.value) != NOWHERE;
        bool is_candidate = is_header ? is_at_hand || item.distance < FAR_DISTANCE
                                      : is_at_hand && is_worth_keeping(entry, item);
        if (is_candidate || item.value->block == entry->block) {
            candidates.items[candidates.count++] = item;
        }
    }
    qsort(candidates.items, candidates.count, sizeof(LiveValue), compare_distances);
    return candidates;
}

typedef struct Room {
    unsigned phis;
    unsigned others;
    unsigned all;
} Room;

static Room room_in_loop(const Entry *entry, RegisterClass kind, LiveSet candidates)
{
    unsigned count = register_count(entry->allocator, kind);
    unsigned pressure = entry->allocator->blocks[entry->block->id].pressure[kind];
    if (pressure > count) {
        return (Room){count - MIN(count, WORKING_REGISTERS), 0, count};
    }
    unsigned reads = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        const LiveValue *item = &candidates.items[i];
        reads += class_of(item->value) == kind && item->value->block != entry->block &&
                 item->distance < FAR_DISTANCE;
    }
    // Those that do not fit need a register to pass through.
    unsigned spare = count - pressure;
    return (Room){count, spare - (reads > spare && spare > 0), count};
}

static void choose_values(Entry *entry)
{
    LiveSet candidates = list_candidates(entry);
    Room rooms[CLASS_COUNT];
    for (RegisterClass kind = 0; kind < CLASS_COUNT; kind++) {
        unsigned count = register_count(entry->allocator, kind);
        rooms[kind] = vir_is_header(entry->block) ? room_in_loop(entry, kind, candidates)
                                                  : (Room){count, count, count};
    }
    entry->wanted = (LiveSet){candidates.items, 0};
    for (size_t i = 0; i < candidates.count; i++) {
        LiveValue item = candidates.items[i];
        Room *room = &rooms[class_of(item.value)];
        unsigned *share = item.value->block == entry->block ? &room->phis : &room->others;
        if (*share > 0 && room->all > 0) {
            (*share)--;
            room->all--;
            entry->wanted.items[entry->wanted.count++] = item;
        }
    }
}

// Values stay where they are, then phis take their operands' registers, and the rest what is left.
static void place_values(const Entry *entry)
{
    Allocator *allocator = entry->allocator;
    size_t index = vir_predecessor_index(entry->block, entry->from);
    for (int turn = 0; turn < 3; turn++) {
        for (size_t i = 0; i < entry->wanted.count; i++) {
            VirInstr *value = entry->wanted.items[i].value;
            bool is_phi = value->block == entry->block;
            if (is_register(state_of(allocator, value)->location) || (turn < 2 && is_phi != turn)) {
                continue;
            }
            Location location =
                turn == 2 ? find_free_register(allocator, value, UINT32_MAX)
                          : find_in(entry->registers, is_phi ? value->operands[index] : value);
            if (location != NOWHERE && !allocator->registers.values[location]) {
                occupy(allocator, value, location);
            }
        }
    }
}

void enter_block(Allocator *allocator)
{
    VirBlock *block = allocator->block;
    Entry entry = {allocator, block, .from = hottest_predecessor(block)};
    if (!entry.from) {
        return;
    }
    entry.registers = allocator->blocks[entry.from->id].at_end;
    if (block->predecessors.count == 1 && block->first->op != VIR_PHI) {
        for (Location location = 0; location < REGISTER_COUNT; location++) {
            VirInstr *value = entry.registers->values[location];
            if (value && state_of(allocator, value)->live_in == block) {
                occupy(allocator, value, location);
            }
        }
        return;
    }
    choose_values(&entry);
    place_values(&entry);
    for (VirInstr *phi = block->first; phi->op == VIR_PHI; phi = phi->next) {
        ValueState *state = state_of(allocator, phi);
        phi->location = is_register(state->location) ? state->location : IN_SLOT;
        if (is_register(phi->location)) {
            allocator->blocks[block->id].phi_registers[class_of(phi)] |=
                1U << register_number(phi->location);
        }
    }
}
