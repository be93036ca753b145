// What the parts of the translation share: translate.c has control flow, values.c the pure ops,
// accesses.c memory, and private.c the private variables.
#pragma once

#include "compiler/analysis/private_layout.h"
#include "compiler/analysis/shape.h"
#include "compiler/ir/layout.h"
#include "devices/cpu/interpreter/code.h"

// An IR value in registers. Integers and pointers may also be known as a sum of a uniform part and
// a multiple of one vector. Uniform terms then cost scalar steps only, and an access can tell from
// the sum how its lanes lie.
typedef struct RegisterValue {
    Register *whole; // a scalar or a vector

    // If `index` is set, an integer is base + index * scale, and a pointer is
    // base + (bias + index * scale), where the part in brackets is an i32.
    Register *index; // a vector of i32
    Register *base;
    Register *bias;
    int64_t scale;
} RegisterValue;

typedef struct Translator {
    Code code;
    const IrFunction *function;
    const InterpreterOptions *options;
    GroupUse group_use;
    const Shape *shapes;
    RegisterValue *values; // by id
    PrivateLayout privates;
    bool walks_many_lines; // in a loop, each lane may go through cache lines of its own
    IrLayout layout;
    const uint8_t *constant_memory;
    Register *coordinates[3]; // of each lane in its batch; NULL where all lanes have 0
    Register *lane_numbers;   // NULL if a batch has one lane
} Translator;

// The type of the lanes that hold a value of this type.
IrType lane_type(const Translator *translator, IrType type);

RegisterValue registers_of(Translator *translator, const IrInstr *instr);
RegisterValue plain_value(Translator *translator, IrType type, Register *whole);

// Whether strided_value can describe values of this type and stride.
bool can_keep_strided(const Translator *translator, IrType type, int64_t stride);
RegisterValue strided_value(Translator *translator, IrType type, Register *first, int64_t stride);

// `base` is a scalar, and `offset` a varying i32.
RegisterValue pointer_sum(Translator *translator, Register *base, RegisterValue offset);
// The low 32 bits of a pointer.
Register *offset_within(Translator *translator, RegisterValue pointer);

// As a scalar, what lane 0 would hold of a value whose live lanes are `stride` apart.
Register *first_lane_of(Translator *translator, IrType type, RegisterValue value, int64_t stride);

RegisterValue translate_pure(Translator *translator, const IrInstr *instr);
RegisterValue translate_argument(Translator *translator, const IrInstr *instr);
RegisterValue translate_call(Translator *translator, const IrInstr *instr);
RegisterValue translate_meeting(Translator *translator, const IrInstr *instr);
RegisterValue translate_access(Translator *translator, const IrInstr *instr);

RegisterValue translate_private_address(Translator *translator, const IrVariable *variable);
RegisterValue address_of_access(Translator *translator, const IrInstr *access);
