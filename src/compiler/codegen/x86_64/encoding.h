// The bytes of one x86-64 instruction.
#pragma once

#include "compiler/codegen/machine/assembler.h"

typedef enum X86Op {
    X86_BEFORE_FIRST = VIR_OP_COUNT - 1,
#define X86(name, ...) X86_##name,
#include "compiler/codegen/x86_64/instructions.def"
#undef X86
    X86_AFTER_LAST,
} X86Op;

typedef enum X86Trait {
    PLAIN = 0,
    COMMUTES = 1 << 0,
    IMM8 = 1 << 1,
    IMM32 = 1 << 2,
    SHORTENS = 1 << 3, // the opcode plus 2 takes an immediate of one byte
    NO_MEMORY = 1 << 4,
    ONLY_MEMORY = 1 << 5,
    BYTE_REGISTER = 1 << 6,
    LOCKS = 1 << 7,
    MERGES = 1 << 8, // a mask chooses among the lanes of its type
    COMPARES = 1 << 9,
    GATHERS = 1 << 10,
    ONLY_128 = 1 << 11,
    ONLY_256 = 1 << 12,
    FROM_256 = 1 << 13,
    ONLY_512 = 1 << 14,
} X86Trait;

typedef enum X86Encodings {
    LEGACY,
    VEX,
    EVEX,
    BOTH, // the shorter that will do
} X86Encodings;

typedef enum X86Width {
    W0,
    W1,
    WEVEX, // 1 in an EVEX prefix
    WSIZE, // 1 for an operation of 8 bytes
} X86Width;

typedef struct X86Row {
    uint8_t encodings;
    uint8_t prefix;
    uint8_t map;
    uint8_t opcode;
    uint8_t digit;
    uint8_t width;
    int8_t memory; // bytes, or if negative, what the size is divided by
    char roles[5];
    uint16_t traits;
} X86Row;

const X86Row *x86_row(X86Op op);
unsigned x86_memory_size(X86Op op, unsigned size);

enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
};

typedef enum X86Condition {
    IF_BELOW = 2,
    IF_ABOVE_OR_EQUAL,
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_BELOW_OR_EQUAL,
    IF_ABOVE,
    IF_PARITY = 10,
    IF_NO_PARITY,
    IF_LESS,
    IF_GREATER_OR_EQUAL,
    IF_LESS_OR_EQUAL,
    IF_GREATER,
} X86Condition;

typedef enum X86Negation {
    NEGATES_ADDEND = 2,
    NEGATES_PRODUCT = 4,
} X86Negation;

typedef enum X86OperandKind {
    IN_REGISTER,
    AT_BASE,
    AT_BASE_AND_INDEX,
    AT_LABEL,
} X86OperandKind;

typedef struct X86Operand {
    X86OperandKind kind;
    uint8_t number; // of the register, or of the base
    uint8_t index;
    uint8_t shift;
    int32_t displacement;
    uint32_t label;
} X86Operand;

static inline X86Operand x86_register(unsigned number)
{
    return (X86Operand){IN_REGISTER, .number = (uint8_t)number};
}

typedef struct X86Instr {
    X86Op op;
    unsigned size; // of its widest vector, or else of its general registers
    unsigned r;
    X86Operand m;
    unsigned v;
    uint64_t immediate;
    unsigned variant; // is added to the opcode
    unsigned mask;    // 0 for none
    bool zeroes;      // the lanes that are masked off
} X86Instr;

void x86_put(Assembler *assembler, X86Instr instr);
