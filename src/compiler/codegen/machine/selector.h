// Instruction selection goes through the function once, in order, and asks the back end for the
// machine code of each instruction. The originals stay until the end, so a pattern may look through
// an operand at what made it. What a pattern has thus made needless is removed as dead code.
#pragma once

#include "compiler/codegen/machine/machine.h"

struct Selector {
    const Machine *machine;
    VirFunction *function;
    VirInstr *current; // machine code goes before it
    MachineFrame *frame;

    // By the id of an original.
    VirInstr **selected;
    uint32_t *use_counts;
    uint32_t *epochs; // a load's is the current one as long as nothing may have written since
    uint32_t epoch;
};

void select_instructions(VirFunction *function, const Machine *machine, MachineFrame *frame);

// For back ends

// The machine value that stands for an original, or for a constant.
VirInstr *selected(Selector *selector, VirInstr *original);
VirInstr *literal(Selector *selector, IrType type, unsigned lanes, const uint64_t *elements);
VirInstr *uniform_literal(Selector *selector, const VirInstr *shape, uint64_t bits);

// Adds an instruction. The operands are machine values, and the list ends at the first NULL.
enum {
    MACHINE_OPERAND_LIMIT = 5,
};

typedef struct Emitted {
    unsigned op;
    IrType type;
    unsigned lanes;
    VirEffect effect;
    VirInstr *operands[MACHINE_OPERAND_LIMIT];
    VirFields fields;
} Emitted;

VirInstr *emit(Selector *selector, Emitted emitted);
// Adds an operand after those that it has, unless that is NULL.
Emitted with_operand(Emitted emitted, VirInstr *operand);
VirInstr *emit_with(Selector *selector, Emitted emitted, VirInstr *a, VirInstr *b);

static inline Emitted with_size(Emitted emitted, unsigned size)
{
    emitted.fields.size = (uint8_t)size;
    return emitted;
}

static inline Emitted with_immediate(Emitted emitted, uint64_t immediate)
{
    emitted.fields.immediate = immediate;
    return emitted;
}

// A comparison. It may not touch memory, since it moves with the instruction that reads its flags.
static inline Emitted setting_flags(unsigned op, unsigned size)
{
    return with_size((Emitted){op, IR_BOOL, 0, .effect = VIR_READS}, size);
}

// For each byte of a vector like this, its place within 16 bytes once each lane is rotated left.
VirInstr *byte_rotation(Selector *selector, const VirInstr *shape, unsigned bytes);

_Noreturn void refuse_selection(const Selector *selector, const VirInstr *instr);

// Returns the offset of so many bytes in the frame.
uint32_t reserve_frame(MachineFrame *frame, uint32_t size);

static inline bool is_long(IrType type)
{
    return ir_type_bits(type) == 64;
}

// Of a scalar bool: whether it is one that a machine finds in its flags.
static inline bool is_comparison(const VirInstr *value)
{
    return vir_is_test(value) || value->op == VIR_ANY || value->op == VIR_ALL;
}

static inline bool touches_memory(const VirInstr *instr)
{
    return instr->op == IR_LOAD || instr->effect != VIR_PURE;
}

// On both machines, every instruction on 32 bits clears the high half. A phi may have come from a
// truncation.
static inline bool has_clear_high_half(const VirInstr *machine_value)
{
    return machine_value->op >= VIR_OP_COUNT && !is_long(machine_value->type);
}

// Of an `extract` or a `slice`.
static inline unsigned first_lane_of(const VirInstr *instr)
{
    return instr->op == VIR_SLICE ? instr->fields.first_lane
                                  : (unsigned)vir_element(instr->operands[1], 0);
}

static inline unsigned offset_of_lanes(const VirInstr *instr)
{
    return first_lane_of(instr) * ir_type_bits(instr->type) / 8;
}

// Whether the current instruction may compute this operand itself: it has this op and no other
// user, and it does not come from outside the loop, where it is computed less often.
bool can_absorb(const Selector *selector, const VirInstr *operand, unsigned op);
// Whether it may compute the operand again though it has other users, since it is close by.
bool can_repeat(const Selector *selector, const VirInstr *operand);
// Whether it may also read from memory what this operand loaded.
bool can_absorb_load(const Selector *selector, const VirInstr *operand);

unsigned bytes_in_memory(const VirInstr *access);

// base + (index << shift) + displacement, in terms of originals. The index may be NULL.
typedef struct Address {
    VirInstr *base;
    VirInstr *index;
    unsigned shift;
    int32_t displacement;
} Address;

Address match_address(const Selector *selector, VirInstr *pointer);
// The same without an index.
Address match_displacement(VirInstr *pointer);

// Whether this `or` or `xor` rotates a value to the left by a constant distance.
bool match_rotation(const VirInstr *instr, VirInstr **value, unsigned *distance);

// Either (mask & if_on) | (~mask & if_off), or if_off ^ (mask & (if_on ^ if_off)).
typedef struct BitSelection {
    VirInstr *mask;
    VirInstr *if_on;
    VirInstr *if_off;
} BitSelection;

bool match_bit_selection(const Selector *selector, const VirInstr *instr, BitSelection *match);

enum {
    WORD_LIMIT = 16, // of a register
};

// A shuffle of whole registers as one of 32-bit lanes, whatever its type. The places of `b` start
// at `count`.
typedef struct WordShuffle {
    VirInstr *a; // machine values; `b` is `a` if only one is used
    VirInstr *b;
    unsigned count;
    unsigned places[WORD_LIMIT];
} WordShuffle;

WordShuffle shuffle_of(VirInstr *a, VirInstr *b, unsigned count, const unsigned *places);
WordShuffle match_shuffle(Selector *selector, const VirInstr *shuffle);
void swap_sources(WordShuffle *shuffle);
// Whether these places give the same result.
bool is_shuffle_like(const WordShuffle *shuffle, const unsigned *places);
