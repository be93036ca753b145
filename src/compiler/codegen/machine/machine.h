// What the shared code generator needs to know of a kind of processor, and asks of its back end.
//
// Machine code is still the vector IR: selection replaces each op by the machine's own, which are
// numbered from VIR_OP_COUNT, and the same passes tidy and hoist the result. Only phis, parameters,
// jumps, branches and the values that can be made again at any time keep their shared ops.
#pragma once

#include "compiler/codegen/passes/passes.h"

typedef enum RegisterClass {
    CLASS_GENERAL, // scalar integers and bools
    CLASS_VECTOR,  // vectors, and scalar floats
    CLASS_MASK,
    CLASS_COUNT,
    CLASS_NONE = CLASS_COUNT, // no value, or the condition flags
} RegisterClass;

// Where a value is: a register, a place in the frame, or nowhere if it can be made again.
typedef uint32_t Location;

enum {
    CLASS_SIZE = 32,
    REGISTER_COUNT = CLASS_COUNT * CLASS_SIZE,
    NOWHERE = REGISTER_COUNT,
    FIRST_SLOT = 128, // plus its offset in the frame
    PARAMETER_LIMIT = 5,
};

static inline Location register_location(RegisterClass kind, unsigned number)
{
    return kind * CLASS_SIZE + number;
}

static inline bool is_register(Location location)
{
    return location < REGISTER_COUNT;
}

static inline unsigned register_number(Location location)
{
    return location % CLASS_SIZE;
}

// The flags are a bool with no lanes. They live only from a comparison to the next instruction
// that is not a move, so moves must leave them alone.
static inline RegisterClass class_of(const VirInstr *value)
{
    if (value->type == IR_VOID || value->lanes == 0) {
        return CLASS_NONE;
    }
    if (vir_is_mask(value)) {
        return CLASS_MASK;
    }
    return value->lanes > 1 || ir_type_is_float(value->type) ? CLASS_VECTOR : CLASS_GENERAL;
}

// The bytes that a move copies. Those beyond the value's own lanes are arbitrary.
static inline unsigned moved_size(const VirInstr *value)
{
    if (class_of(value) != CLASS_VECTOR) {
        return 8;
    }
    return MAX(16, value->lanes * ir_type_bits(value->type) / 8);
}

// Such a value has no instruction of its own. It is made, by a move from nowhere, where it is used.
static inline bool is_rematerialized(const VirInstr *value)
{
    return value->op == VIR_LITERAL || value->op == VIR_STACK || value->op == VIR_CONSTANT_DATA;
}

// Which of its operands' registers an instruction's result may take. Whichever it gets, the encoder
// copies an operand there first if the instruction needs that.
typedef enum Overwriting {
    OVERWRITES_NOTHING, // any will do, and so will another
    OVERWRITES_ANY,     // any will do, and saves a copy
    OVERWRITES_FIRST,   // only the first operand's will do, and saves a copy
    WRITES_EARLY,       // none will do
} Overwriting;

typedef struct Constraints {
    Overwriting overwriting;
    bool commutes;           // its first two operands
    uint8_t memory_operands; // a bit for each operand that may be in memory; only one will be
    bool reads_slot;         // its one operand must be in memory
    bool needs_temporary;    // a register that follows the operands in `operand_locations`
    RegisterClass temporary_class;
    bool is_call;
    uint8_t latency; // in cycles of an in-order processor; 0 if the machine has none
} Constraints;

// What a function needs of the stack and the registers.
typedef struct MachineFrame {
    uint32_t size; // from the stack pointer up, which is aligned to the size of a register
    uint32_t used[CLASS_COUNT];
    bool has_call;
} MachineFrame;

typedef struct Selector Selector;
typedef struct Assembler Assembler;

enum {
    ALWAYS = 0xFF, // as a condition. Any other turns into its opposite when its lowest bit flips.
};

typedef struct Machine {
    unsigned register_bytes;
    bool is_in_order; // some of its processors are
    bool has_dot_product;
    bool multiplies_by_lane; // a vector of floats by one lane of another
    unsigned features;       // the back end's own bits
    uint32_t allocatable[CLASS_COUNT];
    uint32_t kept_by_calls[CLASS_COUNT];
    uint8_t parameters[PARAMETER_LIMIT]; // their general registers

    // Its numbers in an ELF object.
    uint16_t elf_machine;
    uint32_t pointer_relocation;
    uint32_t call_relocation;
    int32_t call_addend;
    uint8_t dwarf_stack_pointer;
    uint8_t dwarf_return_address;

    // Selection; see selector.h. `has` gets the machine as its processor.
    VirHasInstr *has;
    VirInstr *(*select)(Selector *selector, VirInstr *instr);
    VirInstr *(*select_condition)(Selector *selector, VirInstr *condition, uint8_t *code);
    Constraints (*constraints)(const VirInstr *instr);

    // Encoding; see assembler.h.
    void (*enter)(Assembler *assembler);
    void (*leave)(Assembler *assembler);
    void (*encode)(Assembler *assembler, const VirInstr *instr);
    void (*jump)(Assembler *assembler, uint8_t condition, uint32_t label);
    void (*align_loop)(Assembler *assembler);
    // Puts a label's distance into the instruction that refers to it. False if it is too far.
    bool (*patch)(uint8_t *place, int64_t distance);
} Machine;
