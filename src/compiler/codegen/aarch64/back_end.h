// What the files of the AArch64 back end share.
//
// A machine instruction's operands are its sources, in the order of its row's roles, and then the
// flags if it reads them. Its `immediate` has the word's other fields. A bool is 0 or 1, and the
// high half of an i32's register is arbitrary. Vectors always use whole registers.
#pragma once

#include "compiler/codegen/aarch64/encoding.h"
#include "compiler/codegen/machine/selector.h"

enum {
    HAS_LSE = 1, // in Machine.features
    HAS_FP16 = 2,
    HAS_DOT_PRODUCT = 4,
};

enum {
    FORM_FRAME = 1, // of a load or a store: its base is the stack pointer, and no operand
};

// Ops that are several instructions, or none.
enum {
    A64_UPDATE = A64_AFTER_LAST, // an atomic without LSE, which keeps its `atomic` field
    A64_CALL_LIBM,
    A64_NOTHING, // only keeps accesses in their order
};

static inline unsigned lane_size(const VirInstr *value)
{
    return is_long(value->type) ? 8 : 4;
}

// From aarch64.c

// An instruction whose result is like this value, and whose size is that of its lanes.
Emitted a64_like(unsigned op, const VirInstr *value);
// The sources are originals, and `b` may be NULL.
VirInstr *a64_apply(Selector *selector, Emitted emitted, VirInstr *a, VirInstr *b);

// From the select_ files

VirInstr *a64_select_integer(Selector *selector, VirInstr *instr); // of scalars
VirInstr *a64_select_condition(Selector *selector, VirInstr *condition, uint8_t *code);
VirInstr *a64_select_choice(Selector *selector, const VirInstr *select); // of scalars
VirInstr *a64_select_arithmetic(Selector *selector, VirInstr *instr);    // in vector registers
VirInstr *a64_select_conversion(Selector *selector, VirInstr *instr);
VirInstr *a64_select_half_conversion(Selector *selector, const VirInstr *instr);
// The low 16 bits of an original's lanes, end to end.
VirInstr *a64_packed_shorts(Selector *selector, VirInstr *original);
VirInstr *a64_select_memory(Selector *selector, VirInstr *instr);
VirInstr *a64_select_lanes(Selector *selector, VirInstr *instr);
VirInstr *a64_load(Selector *selector, Emitted emitted, const VirInstr *load);
// An original pointer in one register, for the accesses that take nothing else.
VirInstr *a64_whole_address(Selector *selector, VirInstr *pointer);
// The 16 bytes of a machine value from these places; any beyond 15 gives 0.
VirInstr *a64_look_up(Selector *selector, VirInstr *table, const uint8_t places[16]);

// An i64 that an instruction can take as its last source, and extend and shift on the way.
typedef struct A64Index {
    VirInstr *value;
    A64Extension extension;
} A64Index;

A64Index a64_match_index(const Selector *selector, VirInstr *index);

// From encode.c

Constraints a64_constraints(const VirInstr *instr);
void a64_encode(Assembler *assembler, const VirInstr *instr);

// Has `to` point to a label after the code.
void a64_point_to(Assembler *assembler, unsigned to, uint32_t label);
