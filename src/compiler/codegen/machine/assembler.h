// Lays out the blocks, has the back end encode them, and puts the literals and the constant data
// after the code. The result needs no relocation but for its calls and the pointers in its data.
#pragma once

#include "compiler/codegen/machine/machine.h"
#include "support/text.h"

// A place in the code that refers to a label.
typedef struct Reference {
    uint32_t offset;
    uint32_t label;
} Reference;

// The code from here on comes from this place of the source.
typedef struct LineRow {
    uint32_t offset;
    uint32_t place;
} LineRow;

struct Assembler {
    const Machine *machine;
    const VirFunction *function;
    const MachineFrame *frame;
    // Some label was out of an instruction's reach, so this second attempt uses long forms.
    bool is_large;

    Text code;
    uint32_t last_label_offset;
    uint32_t code_size; // what follows is data
    uint32_t data_offset;
    ARRAY(uint32_t) calls; // the places that refer to LIBM_SYMBOL

    ARRAY(uint32_t) labels; // their offsets; first the blocks', and then the constant data's
    ARRAY(Reference) references;
    VirInstrList literals;    // in the order of their labels, which follow
    uint32_t *literal_labels; // by id

    ARRAY(LineRow) rows; // only under -g
    Text unwinding;      // see debug/unwind.h
    uint32_t unwound_offset;
};

enum {
    UNPLACED = INT32_MAX, // as a label's offset
};

Assembler assemble(const VirFunction *function, const Machine *machine, const MachineFrame *frame);

// For back ends

static inline uint32_t code_offset(const Assembler *assembler)
{
    return (uint32_t)assembler->code.length;
}

// Appends the value's low bytes, least significant first.
void put_bytes(Assembler *assembler, uint64_t value, unsigned count);

// Notes that Machine.patch is to be called on the place where the next bytes go.
void refer_to(Assembler *assembler, uint32_t label);
void refer_to_libm(Assembler *assembler);

uint32_t new_label(Assembler *assembler); // for the place where the next bytes go
uint32_t data_label(const Assembler *assembler);
// The constant's bytes, repeated to fill `moved_size`, and aligned to that.
uint32_t literal_label(Assembler *assembler, VirInstr *constant);

// From elf.c: a relocatable object that defines ENTRY_SYMBOL.
void write_object(const Assembler *assembler, Text *out);
