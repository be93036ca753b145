// What the files of the x86-64 back end share.
//
// A machine instruction's operands are its sources, in the order of its row's roles. `form` says
// what else it has. rax is never allocated, so any sequence may use it. A bool is 0 or 1, and the
// high half of an i32's register is arbitrary, as are a mask register's bits beyond its lanes.
#pragma once

#include "compiler/codegen/machine/selector.h"
#include "compiler/codegen/x86_64/encoding.h"

typedef enum X86Form {
    FORM_BASE = 1 << 0,  // the M role is memory, and a register for its base follows the sources
    FORM_FRAME = 1 << 1, // the same, with the stack pointer as the base
    FORM_INDEX = 1 << 2, // an index follows
    FORM_MASK = 1 << 3,  // a mask register comes last
    FORM_ZERO = 1 << 4,  // lanes that are off become 0
    FORM_MERGE = 1 << 5, // they keep the value of an operand that comes first
    FORM_SLOT = 1 << 6,  // the M role is a part of a vector, read from its slot
    FORM_MEMORY = FORM_BASE | FORM_FRAME,
} X86Form;

// Ops that are several instructions, or none.
enum {
    X86_WIDE = X86_AFTER_LAST, // `immediate` is one of the rows that use rdx and rax
    X86_WIDE_HIGH,             // the same, for what is left in rdx
    X86_SET_BOOL,
    X86_FLOATS_EQUAL, // sets the zero flag
    X86_COMPARE_EXCHANGE,
    X86_UPDATE, // atomically, in a loop; `immediate` is a row, and a `cmov` has a condition
    X86_FENCE,
    X86_CALL_LIBM,
};

enum {
    X86_VZEROUPPER_BYTES = 0x77F8C5,
};

static inline bool has_avx512(const Machine *machine)
{
    return machine->register_bytes == 64;
}

// From the row for vectors of f32, that for this value.
static inline X86Op float_row(X86Op first, const VirInstr *value)
{
    return first + is_long(value->type) + 2 * (value->lanes == 1);
}

// From emit.c

// An instruction whose result is like this value, and whose size is that of its register.
Emitted x86_like(unsigned op, const VirInstr *value);
Emitted x86_giving(unsigned op, IrType type, unsigned lanes);

// The sources are originals. One that is a load becomes a memory operand, if the row takes it.
VirInstr *x86_apply(Selector *selector, Emitted emitted, VirInstr *a, VirInstr *b);
bool x86_takes_load(const Selector *selector, const Emitted *emitted, const VirInstr *source);
// These add operands after those that it has.
Emitted x86_at(Selector *selector, Emitted emitted, VirInstr *pointer);
Emitted x86_reading(Selector *selector, Emitted emitted, const VirInstr *load);
Emitted x86_masked(Emitted emitted, VirInstr *mask, X86Form form);

// From the select_ files

VirInstr *x86_select_integer(Selector *selector, VirInstr *instr); // of scalars
VirInstr *x86_select_condition(Selector *selector, VirInstr *condition, uint8_t *code);
VirInstr *x86_select_arithmetic(Selector *selector, VirInstr *instr); // in vector registers
VirInstr *x86_select_conversion(Selector *selector, VirInstr *instr);
VirInstr *x86_select_mask(Selector *selector, VirInstr *instr);
VirInstr *x86_select_blend(Selector *selector, VirInstr *select);
VirInstr *x86_mask_bits(Selector *selector, VirInstr *mask);
VirInstr *x86_select_memory(Selector *selector, VirInstr *instr);
// The lanes of an original vector, cut to i8 or i16 and end to end.
VirInstr *x86_narrowed(Selector *selector, VirInstr *data, IrType type);
VirInstr *x86_select_lanes(Selector *selector, VirInstr *instr);
VirInstr *x86_shuffle(Selector *selector, WordShuffle shuffle);
// The 16 bytes of an original vector that hold this byte.
VirInstr *x86_block_at(Selector *selector, VirInstr *vector, unsigned offset);
// Reads the lane of an `extract` from the vector's slot, with this instruction.
VirInstr *x86_read_lane(Selector *selector, Emitted emitted, const VirInstr *extract);

// From encode.c

Constraints x86_constraints(const VirInstr *instr);
void x86_encode(Assembler *assembler, const VirInstr *instr);
