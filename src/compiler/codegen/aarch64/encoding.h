// The word of one AArch64 instruction.
#pragma once

#include "compiler/codegen/machine/assembler.h"

typedef enum A64Op {
    A64_BEFORE_FIRST = VIR_OP_COUNT - 1,
#define A64(name, ...) A64_##name,
#include "compiler/codegen/aarch64/instructions.def"
#undef A64
    A64_AFTER_LAST,
} A64Op;

// What the size, in bytes, is of.
typedef enum A64Sizing {
    FIXED,
    GENERAL,  // the registers
    BITFIELD, // the same, in two fields
    TRANSFER, // a value that changes its class of register
    ACCESS,   // what is loaded or stored
    REAL,     // a float
    LANES,    // a lane, as are the next three, each in its own field
    SHIFT,
    ELEMENT,
    LOADED,
} A64Sizing;

typedef struct A64Row {
    uint32_t bits;
    uint8_t sizing;
    char roles[5];
    uint8_t latency;
} A64Row;

const A64Row *a64_row(A64Op op);

enum {
    SCRATCH = 16, // and the next; a linker's stubs use them too
    FRAME_POINTER = 29,
    LINK = 30,
    SP = 31,
    ZR = 31,
};

typedef enum A64Condition {
    A64_EQ,
    A64_NE,
    A64_HS,
    A64_LO,
    A64_MI,
    A64_HI = 8,
    A64_LS,
    A64_GE,
    A64_LT,
    A64_GT,
    A64_LE,
} A64Condition;

typedef struct A64Instr {
    A64Op op;
    unsigned size;
    unsigned registers[4]; // for the row's roles
    uint32_t fields;       // all others; see below
} A64Instr;

uint32_t a64_word(A64Instr instr);
void a64_put(Assembler *assembler, A64Instr instr);

// Fields

#define A64_WIDE_INTEGER (1U << 31)
#define A64_UPPER (1U << 30) // takes the upper half of narrow lanes, as `umull2` does

typedef enum A64Shift {
    A64_SHIFT_LEFT,
    A64_SHIFT_RIGHT,
    A64_SHIFT_SIGNED,
} A64Shift;

typedef enum A64Extension {
    A64_UXTW = 2,
    A64_UXTX,
    A64_SXTW = 6,
} A64Extension;

uint32_t a64_shifted(A64Shift kind, unsigned count);
uint32_t a64_extended(A64Extension extension, unsigned count);
uint32_t a64_condition(unsigned condition);
uint32_t a64_bitfield(unsigned rotation, unsigned last_bit);
uint32_t a64_lanes_left(unsigned count);
uint32_t a64_lanes_right(unsigned size, unsigned count);
uint32_t a64_element(unsigned size, unsigned lane);
uint32_t a64_source_element(unsigned size, unsigned lane); // of `ins`
uint32_t a64_factor_element(unsigned size, unsigned lane);
uint32_t a64_accessed_element(unsigned size, unsigned lane);
uint32_t a64_extracted_bytes(unsigned offset);

// These two give false if the instruction cannot hold the value.
bool a64_add_immediate(int64_t addend, uint32_t *fields); // without its sign
bool a64_logical_immediate(uint64_t value, unsigned size, uint32_t *fields);

// Sequences

typedef struct A64Address {
    unsigned base;
    int32_t displacement;
    A64Extension extension; // of the index; 0 if there is none
    unsigned index;
    bool is_scaled;
} A64Address;

bool a64_reaches(int64_t displacement, unsigned size);
// It may use SCRATCH, and may join the access before it into a pair.
void a64_put_access(Assembler *assembler, A64Op op, unsigned size, unsigned value,
                    A64Address address);
void a64_load_integer(Assembler *assembler, unsigned to, uint64_t bits);
// Either register may be SP. It may use SCRATCH.
void a64_add_offset(Assembler *assembler, unsigned to, unsigned base, int64_t offset);
// The word before, or a `nop` if something may jump past that.
uint32_t a64_last_word(const Assembler *assembler);

#define A64_NOP 0xD503201FU
#define A64_BRANCH 0x14000000U
#define A64_BRANCH_IF 0x54000000U
#define A64_BRANCH_IF_ZERO 0x34000000U // or with bit 24, if not
// In an `adr` that waits for its label: an `add` follows, which takes the high part.
#define A64_FAR_MARK 0x20000000U
