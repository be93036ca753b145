// The vector IR: SSA values with lanes, in blocks that jump to each other. The vectoriser builds
// it, and every back end for a processor starts from it. It knows nothing of work-items.
//
// The IR's pure ops mean here what they mean there, lane by lane. A vector of bools is a mask.
// A mask has a power of two of lanes, at least 4, and they cannot be extracted or shuffled.
// A `select` may have a scalar condition, and either operand of an `offset` may be a scalar.
// `parameter`, `load`, `store`, `atomic`, `fence` and `libm` are borrowed from the IR too.
//
// Blocks are kept in order: every edge goes forward, but for the one that repeats a loop. A loop
// is the run of blocks from its header to that edge, and is entered only at its header.
#pragma once

#include "compiler/ir/ir.h"

enum {
    VIR_BEFORE_FIRST_OP = IR_OP_COUNT - 1,
#define OP(enumerator, name, operands, effect) VIR_##enumerator,
#include "compiler/codegen/ir/vector_ops.def"
#undef OP
    VIR_OP_COUNT, // a machine's own ops are numbered from here
};

enum {
    VIR_LANE_LIMIT = 64,
    VIR_ANY_LANE = 0xFF, // as a shuffle's place: the result does not matter
    VIR_STACK_ALIGNMENT = 64,
};

typedef enum VirEffect {
    VIR_PURE,   // a function of its operands, which may run wherever they are known
    VIR_READS,  // stays in its place, but goes if nothing uses it
    VIR_WRITES, // stays
} VirEffect;

typedef enum VirFence {
    VIR_FENCE_COMPILER,  // only keeps accesses from being moved or merged
    VIR_FENCE_FULL,      // sequentially consistent
    VIR_FENCE_STREAMING, // makes earlier streaming stores visible
} VirFence;

typedef enum VirLikelihood {
    VIR_EITHER_WAY,
    VIR_USUALLY_TRUE,
    VIR_USUALLY_FALSE,
} VirLikelihood;

typedef struct VirInstr VirInstr;
typedef struct VirBlock VirBlock;
typedef struct VirVariable VirVariable;
typedef struct DebugInfo DebugInfo;

// What an instruction has besides operands. It has no padding, so it can be compared as bytes.
typedef struct VirFields {
    union {
        uint64_t immediate; // of a machine's op
        uint32_t parameter;
        uint32_t stack_size;
        uint32_t first_lane;
        IrLibm libm;
        IrAtomic atomic;
        VirFence fence;
        VirLikelihood likelihood;
        VirVariable *variable;
        VirInstr *literal;
    };
    // The operands are such that the processor's own instruction gives the right result: a shift's
    // count is below the width, a division cannot trap, and a float fits the integer type.
    bool is_in_range;

    // Of a load or a store.
    bool is_invariant; // the memory never changes
    bool is_input;     // nor does this, but the address may be valid only here and later
    bool is_streaming; // bypasses the cache
    bool is_signed;    // how it extends `narrow_type`
    uint8_t alignment;
    uint8_t narrow_type; // if not IR_VOID, the elements have this smaller type in memory

    // Of a machine's op.
    uint8_t condition;
    uint8_t form;
    int32_t displacement;
    uint8_t size;      // of the operation, in bytes
    uint8_t shift;     // of its last operand, or of its address's index
    uint8_t extension; // of the same
    uint8_t lane;
} VirFields;

// An instruction, and the value that it gives. A constant lives in no block.
struct VirInstr {
    uint16_t op; // an IrOp, one of vector_ops.def, or a machine's
    IrType type : 8;
    uint8_t lanes; // 1 for a scalar
    VirEffect effect : 8;
    bool is_splat;     // of a constant: all lanes are equal
    uint32_t id;       // below the function's id_count
    uint32_t location; // of the result, once registers are allocated
    uint32_t place;    // in DebugInfo.places; 0 if it has none
    uint32_t operand_count;
    VirInstr **operands;
    VirFields fields;
    union {
        const uint64_t *elements;    // of a constant, zero-extended; only one if it is a splat
        uint32_t *operand_locations; // once registers are allocated
    };
    VirBlock *block;
    VirInstr *previous;
    VirInstr *next;
    VirInstr *replacement; // see vir_replace
};

typedef ARRAY(VirInstr *) VirInstrList;
typedef ARRAY(VirBlock *) VirBlockList;

struct VirBlock {
    uint32_t id; // its place in the function
    VirInstr *first;
    VirInstr *last;
    VirBlockList predecessors;
    VirBlock *successors[2];
    unsigned successor_count;

    // Set by vir_analyze_flow.
    VirBlock *dominator;
    uint32_t preorder;  // in the tree of dominators
    uint32_t dominated; // how many blocks it dominates, itself included
    VirBlock *loop;     // the header of the innermost loop around it, which may be itself
    VirBlock *outer;    // of a header: that of the next loop outwards
    uint32_t loop_end;  // of a header: the id of its loop's last block
    unsigned loop_depth;
    double frequency;   // how often it is thought to run, for each call of the function
    uint32_t hoisted;   // of a header: how many values have left its loop since
    uint32_t places[2]; // its index among each successor's predecessors
    bool is_cold;       // only branches that are seldom taken lead here
};

// A pointer within the constant data, to another place there.
typedef struct VirDataPointer {
    uint32_t offset;
    int64_t target;
} VirDataPointer;

typedef struct VirData {
    uint8_t *bytes;
    uint32_t size;
    uint32_t alignment;
    ARRAY(VirDataPointer) pointers; // by rising offset
} VirData;

// It returns nothing. Its parameters come first in its first block.
typedef struct VirFunction {
    Arena *arena;
    IrType pointer_int;
    VirBlockList blocks;
    uint32_t id_count;
    uint32_t id_limit; // more instructions fail the arena
    bool is_selected;  // its ops are a machine's, to which a type gives only a class and a size
    bool has_small_objects; // two offsets within one object differ by less than 2^31
    VirData data;
    Map constants;

    // For debuggers and profilers.
    bool keeps_order; // of its source, for stepping
    const char *name; // may be NULL
    DebugInfo *debug; // NULL without -g
    uint32_t place;   // that new instructions get; if 0, they take that of what they precede
} VirFunction;

VirFunction *vir_function_create(Arena *arena, IrType pointer_int, uint32_t id_limit);

const char *vir_op_name(unsigned op); // not for a machine's ops
int vir_operand_count(unsigned op);   // -1 where it varies
VirEffect vir_effect(unsigned op);

// Whether it computes each lane from the same lane of its operands.
static inline bool vir_is_lanewise(const VirInstr *instr)
{
    return instr->op == VIR_MUL_HALVES || instr->op == VIR_DOT ||
           (instr->op < IR_OP_COUNT && instr->operand_count > 0 && instr->effect == VIR_PURE &&
            instr->op != IR_LOAD);
}

static inline bool vir_is_test(const VirInstr *instr)
{
    return instr->op < IR_OP_COUNT && (ir_ops[instr->op].rule == IR_RULE_INTEGER_TEST ||
                                       ir_ops[instr->op].rule == IR_RULE_FLOAT_TEST);
}

static inline bool vir_is_conversion(const VirInstr *instr)
{
    return instr->op < IR_OP_COUNT && ir_ops[instr->op].rule == IR_RULE_CONVERSION;
}

static inline bool vir_moves_lanes(const VirInstr *instr)
{
    return instr->op >= VIR_SPLAT && instr->op <= VIR_PERMUTE;
}

static inline bool vir_is_mask(const VirInstr *value)
{
    return value->type == IR_BOOL && value->lanes > 1;
}

unsigned vir_type_size(const VirFunction *function, IrType type); // in bytes

// Constants. Equal ones are one instruction.

VirInstr *vir_constant_of(VirFunction *function, IrType type, unsigned lanes,
                          const uint64_t *elements);

static inline bool vir_is_constant(const VirInstr *value)
{
    return value->op == IR_CONSTANT;
}

static inline uint64_t vir_element(const VirInstr *constant, unsigned lane)
{
    return constant->elements[constant->is_splat ? 0 : lane];
}

// Whether it is a constant with the same bits in each lane; `bits` may be NULL.
bool vir_is_uniform_constant(const VirInstr *value, uint64_t *bits);
// Whether each lane has these bits, cut to the type.
bool vir_equals(const VirInstr *value, uint64_t bits);
// The operand of a bitwise `not`, or NULL for any other value.
VirInstr *vir_negated(const VirInstr *value);

// Editing; builder.h makes instructions.

// Copies the model's op, type, fields and operands. The result is in no block yet.
VirInstr *vir_instr_create(VirFunction *function, const VirInstr *model);

// Inserts before `before`, or at the end if that is NULL.
void vir_insert(VirBlock *block, VirInstr *before, VirInstr *instr);
void vir_remove(VirInstr *instr);

// Removes `instr`, and notes that its users mean `value`. As in the IR, values keep no list of
// their users: a pass resolves the operands of what it visits, and all of them before it returns.
void vir_replace(VirInstr *instr, VirInstr *value);
void vir_resolve_operands(VirInstr *instr);
void vir_resolve_all(VirFunction *function);

// How often each value is an operand, by id.
uint32_t *vir_count_uses(Arena *arena, const VirFunction *function);

void vir_append_block(VirFunction *function, VirBlock *block);
void vir_add_edge(VirFunction *function, VirBlock *from, VirBlock *to);
// The number of predecessors if it is none of them.
size_t vir_predecessor_index(const VirBlock *block, const VirBlock *predecessor);

// The instruction after this one in the function, or its first if this is NULL.
VirInstr *vir_walk(const VirFunction *function, const VirInstr *instr);

// All instructions in order, for a pass that must not see those that it makes.
VirInstrList vir_list_instrs(Arena *arena, const VirFunction *function);
