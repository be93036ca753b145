// Register allocation, in steps that are a file each:
//
//   assign.c  goes through the blocks in order, and gives each operand and result a register. When
//             none is free it evicts the value whose next use is furthest away.
//   entry.c   chooses what is in which register where a block starts, with an eye on loops.
//   slots.c   decides where each evicted value is stored, and gives it a slot in the frame.
//   edges.c   adds the moves that make the end of each block agree with the start of the next.
//   reorder.c schedules those moves with the rest, for an in-order processor.
//
// A value may be in different registers at different places, so live ranges are split for free.
#pragma once

#include "compiler/codegen/machine/liveness.h"

// Fills in the instructions' locations, adds moves, and completes the frame.
void allocate_registers(VirFunction *function, const Machine *machine, MachineFrame *frame);

// What the steps share

enum {
    IN_SLOT = NOWHERE + 1, // as a location, until the value has its slot
};

typedef struct ValueState {
    Location location;         // now; NOWHERE if it is in no register
    Location last_register;    // or NOWHERE
    uint32_t next_use;         // as a position in the current block, or NEVER_USED
    const VirBlock *live_in;   // the last block for which `next_use` was set
    const VirBlock *stored_in; // the last block in which its slot was seen to hold it
    VirInstr *phi;             // one that takes this value, and whose register it would best have

    // Positions in the whole function, between which it is live.
    uint32_t start;
    uint32_t end;

    double eviction_frequency; // 0 if it never needs a slot
    bool is_stored_at_once;    // where it is defined, and not where it is evicted
    VirInstr *slot_owner;      // a phi whose slot it shares, or NULL
    bool lends_slot;
    Location slot;
} ValueState;

// The value in each register, or NULL.
typedef struct Registers {
    VirInstr *values[REGISTER_COUNT];
} Registers;

typedef struct BlockState {
    Registers *at_start;
    Registers *at_end;
    uint32_t end_position;
    // Of a header: the most registers that its loop needs at once for values of its own.
    unsigned pressure[CLASS_COUNT];
    uint32_t phi_registers[CLASS_COUNT];
} BlockState;

typedef struct Allocator {
    Arena *arena; // lives until allocation ends
    VirFunction *function;
    const Machine *machine;
    MachineFrame *frame;
    Liveness liveness;
    ValueState *values; // by id
    BlockState *blocks;
    VirInstrList evictions; // moves to slots, which may yet be dropped

    VirBlock *block;
    Registers registers;
    uint32_t occupied[CLASS_COUNT];
    uint32_t freed_at[REGISTER_COUNT]; // by `clock`, which counts instructions
    uint32_t clock;
} Allocator;

static inline ValueState *state_of(const Allocator *allocator, const VirInstr *value)
{
    return &allocator->values[value->id];
}

static inline Location slot_of(const Allocator *allocator, const VirInstr *value)
{
    return is_rematerialized(value) ? NOWHERE : state_of(allocator, value)->slot;
}

// From assign.c.
void assign_registers(Allocator *allocator);
void occupy(Allocator *allocator, VirInstr *value, Location location);
// A free register among those allowed, that suits the value best; or NOWHERE.
Location find_free_register(const Allocator *allocator, const VirInstr *value, uint32_t allowed);
VirInstr *insert_move(Allocator *allocator, VirInstr *before, VirInstr *value, Location from,
                      Location to);

// From entry.c.
void measure_pressure(Allocator *allocator);
void enter_block(Allocator *allocator);

// From slots.c.
void assign_slots(Allocator *allocator);

// From edges.c.
void count_evictions_on_edges(Allocator *allocator);
void connect_blocks(Allocator *allocator);

// From reorder.c.
void reorder_instructions(Allocator *allocator);

// From verify.c: follows the values through the moves, and fails the arena if an instruction could
// find another value than its operand where it looks.
void verify_allocation(Allocator *allocator);
