// A program on its way from the IR to steps: a list of operations on virtual registers.
//
// Translation emits every form of a value that a user might want, and what nobody wanted is
// dropped before registers are allocated. So a strided value becomes a vector only if it must.
#pragma once

#include "devices/cpu/interpreter/steps/steps.h"

typedef struct Operation Operation;

typedef enum RegisterClass {
    CLASS_SCALAR,
    CLASS_LANE_SET,
    CLASS_VECTOR_32,
    CLASS_VECTOR_64,
    CLASS_COUNT,
} RegisterClass;

typedef struct Register {
    RegisterClass kind;
    bool is_fixed;     // in the FrameHeader, at `offset`
    bool is_constant;  // `bits`
    bool is_invariant; // the same in every batch, and set before the first
    bool is_variable;  // set in several places, or again in each iteration of a loop
    uint64_t bits;
    Operation *definition; // the last; see Operation.earlier_definition

    // For allocate.c.
    bool is_needed;
    bool has_slot;
    uint32_t first; // the positions between which it is live
    uint32_t last;
    uint32_t latest_mention;
    uint32_t slot;
    uint32_t offset;
    struct Register *merged_into;
    struct Register *next_to_expire;
} Register;

typedef enum OperationKind {
    OPERATION_STEP,
    OPERATION_COPY,        // a step that may vanish, if both registers can be one
    OPERATION_DECLARATION, // the result is live from here on
    OPERATION_LABEL,
} OperationKind;

struct Operation {
    OperationKind kind;
    unsigned op; // of a pure step; else IR_CONSTANT
    Handler *handler;
    Register *result;
    Register *mask;
    Register *operands[STEP_OPERAND_COUNT];
    int32_t immediate;
    uint32_t bias_scale;
    uint32_t index_scale;
    Operation *target;   // the label that it may jump to
    Operation *loop_end; // of a label at the head of a loop: the jump back to it
    bool has_effect;
    bool needs_own_result; // the result must not share a register with an operand
    Operation *earlier_definition;

    // For allocate.c.
    bool is_needed;
    uint32_t position;
};

typedef ARRAY(Operation *) OperationList;

typedef struct Code {
    Arena *arena;
    const PureSteps *pure_steps;
    const MemorySteps *memory_steps;
    OperationList prologue;
    OperationList body;
    Register *mask; // of the operations now being emitted
    Map constants;
} Code;

// Types here are those of lanes: bool, i32, i64, f32 and f64.

static inline bool is_scalar(const Register *reg)
{
    return reg->kind == CLASS_SCALAR;
}

static inline bool is_constant(const Register *reg, uint64_t bits)
{
    return reg->is_constant && reg->bits == bits;
}

RegisterClass vector_class(IrType type);
Register *code_register(Code *code, RegisterClass kind);
Register *code_constant(Code *code, IrType type, uint64_t bits);

// Fields of the FrameHeader: one that changes with the batch, and a scalar that does not.
Register *code_batch_field(Code *code, RegisterClass kind, size_t offset);
Register *code_launch_field(Code *code, size_t offset);

// These return a lasting copy. An operation whose result is invariant goes to the prologue.
Operation *code_emit(Code *code, Operation operation);
Operation *code_new_label(Code *code);
void code_place_label(Code *code, Operation *label);

// The operation that alone sets this register, if it is a pure step of this op.
const Operation *code_definition(const Register *reg, unsigned op);

// Operands may be scalars or vectors, and those that the op lacks are NULL.
Register *code_pure(Code *code, unsigned op, IrType type, IrType operand_type, Register *a,
                    Register *b, Register *c);
Register *code_binary(Code *code, IrOp op, IrType type, Register *a, Register *b);
Register *code_convert(Code *code, IrOp op, IrType type, IrType operand_type, Register *a);
Register *code_vector(Code *code, IrType type, Register *a);

// Sets whole blocks of a variable, dead lanes included.
void code_copy(Code *code, IrType type, Register *variable, Register *value);
// Sets only its live lanes.
void code_blend(Code *code, IrType type, Register *variable, Register *value);

typedef struct Allocation {
    uint32_t slot_count[CLASS_COUNT];
    ARRAY(Register *) constants;
} Allocation;

// Drops what is not needed, and gives each register a slot in its class.
Allocation code_allocate(Code *code);

// Writes the program's steps and constants for its lane_count. Returns the registers' size.
uint32_t code_assemble(Code *code, const Allocation *allocation, Arena *arena,
                       InterpreterProgram *program);
