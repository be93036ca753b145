// The intermediate representation: scalar SSA values in a tree of blocks, for one work-item.
//
// There are no jumps. An `if` runs one of two blocks. A `loop` repeats its body until an `exit`,
// which stands directly in that body and never in a nested block, finds its operand true.
//
// Scope is lexical, so a value leaves an `if` or a loop only through one of its `result`s:
//
//     if %c { A } else { B } results { %r = result %from_a, %from_b }
//     loop { %i = phi %first, %next } body { exit %done ... } results { %r = result %i }
//
// A loop's results have one operand for each exit, in order. Its phis change all at once.
#pragma once

#include "support/array.h"
#include "support/map.h"

typedef enum IrType {
    IR_VOID,
    IR_BOOL,
    IR_I8,
    IR_I16,
    IR_I32,
    IR_I64,
    IR_F16,
    IR_F32,
    IR_F64,
    IR_POINTER,
    IR_TYPE_COUNT,
} IrType;

typedef enum IrSpace {
    IR_PRIVATE,
    IR_GLOBAL,
    IR_CONSTANT_SPACE,
    IR_LOCAL,
    IR_GENERIC, // of an access: private, global or local; prepare_kernel finds out which
    IR_SPACE_COUNT,
} IrSpace;

typedef enum IrOp {
#define OP(enumerator, name, operands, rule, properties, field) IR_##enumerator,
#include "compiler/ir/ops.def"
#undef OP
    IR_OP_COUNT,
} IrOp;

typedef enum IrLibm {
#define LIBM(enumerator, name, arity) IR_LIBM_##enumerator,
#include "compiler/ir/libm.def"
#undef LIBM
    IR_LIBM_COUNT,
} IrLibm;

// On i32 or i64. The operands are the address and the value. Each is sequentially consistent, but
// relaxed under IR_TRAIT_RELAXED_ATOMICS.
typedef enum IrAtomic {
    IR_ATOMIC_ADD,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_SMIN,
    IR_ATOMIC_SMAX,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE_EXCHANGE, // address, expected value, new value
    IR_ATOMIC_LOAD,             // the value is 0
    IR_ATOMIC_COUNT,
} IrAtomic;

typedef enum IrFence {
    IR_FENCE_LOCAL = 1,
    IR_FENCE_GLOBAL = 2,
} IrFence;

typedef enum IrImageKind {
    IR_IMAGE_1D,
    IR_IMAGE_1D_ARRAY,
    IR_IMAGE_1D_BUFFER,
    IR_IMAGE_2D,
    IR_IMAGE_2D_ARRAY,
    IR_IMAGE_3D,
    IR_IMAGE_KIND_COUNT,
} IrImageKind;

// What the channels of a pixel are converted to or from: f32, or i32 of either signedness.
typedef enum IrTexel {
    IR_TEXEL_FLOAT,
    IR_TEXEL_SINT,
    IR_TEXEL_UINT,
    IR_TEXEL_COUNT,
} IrTexel;

// In the order of IrImageHeader.
typedef enum IrImageQuery {
    IR_QUERY_CHANNEL_ORDER,
    IR_QUERY_CHANNEL_TYPE,
    IR_QUERY_WIDTH,
    IR_QUERY_HEIGHT,
    IR_QUERY_DEPTH, // or the number of layers
    IR_QUERY_COUNT,
} IrImageQuery;

// The operands of an op that reads, samples or writes an image.
enum {
    IR_IMAGE_PIXELS = 0,      // the image's pointer `argument`, which tells which image it is
    IR_IMAGE_HEADER = 1,      // the eight i32 words of its IrImageHeader
    IR_IMAGE_COORDINATES = 9, // x, y and z, where z is also an array's layer; 0 if unused
    IR_IMAGE_SAMPLER = 12,    // of `image_sample`: an i32 of IrSamplerFlag bits
    IR_IMAGE_COLOUR = 12,     // of `image_write`: red, green, blue and alpha
    IR_CHANNEL_COUNT = 4,
};

// The operands of an op on a texture, after its unit.
enum {
    IR_TEXTURE_COORDINATES = 1,
    IR_TEXTURE_CHANNELS = 4, // of `texture_store`
};

// What built-in functions may ask of the target. Asking in the IR keeps a module portable.
typedef enum IrTrait {
    IR_TRAIT_FMA,       // `fma` is one fast instruction
    IR_TRAIT_GPU_MATH,  // the gpu_ ops exist, and `fmad` is left to the driver
    IR_TRAIT_DENORMALS, // f32 arithmetic keeps denormals
    IR_TRAIT_FP64,      // f64 and i64 are about as fast as f32 and i32
    IR_TRAIT_CHECKED,   // accesses are checked, so a built-in function shows a fault by making one
    IR_TRAIT_RELAXED_ATOMICS,  // only fences order other accesses
    IR_TRAIT_TRUNCATES,        // f32 arithmetic may round toward zero, and so never overflows
    IR_TRAIT_CLOSE_EXP2,       // `gpu_exp2` is within 2 ULP everywhere, and keeps special values
    IR_TRAIT_HALF_CONVERSIONS, // `half_to_float` and `float_to_half` exist
    IR_TRAIT_COUNT,
} IrTrait;

typedef enum IrRule {
    IR_RULE_ANY,
    IR_RULE_VOID,
    IR_RULE_POINTER,
    IR_RULE_INTEGER, // operands and result have one integer type
    IR_RULE_BITWISE, // the same, or bool
    IR_RULE_FLOAT,
    IR_RULE_INTEGER_TEST, // two of one integer type give a bool
    IR_RULE_FLOAT_TEST,
    IR_RULE_CONVERSION,
    IR_RULE_SELECT,
    IR_RULE_OFFSET,
    IR_RULE_MEMORY,
    IR_RULE_IMAGE,
    IR_RULE_TEXTURE,
    IR_RULE_CONTROL,
    IR_RULE_PHI,
} IrRule;

typedef enum IrProperty {
    IR_PURE = 1, // a function of its operands, which may run anywhere they are in scope
    IR_COMMUTES = 2,
    IR_COSTLY = 4,
    IR_READS = 8,
    IR_WRITES = 16,
    IR_MEETS = 32,  // with the items of the sub-group that are there, so it must not move
    IR_SIGNED = 64, // arithmetic that reads its integer operands with their signs
} IrProperty;

// Which member of IrInstr says more about an op.
typedef enum IrField {
    IR_FIELD_NONE,
    IR_FIELD_PARAMETER,
    IR_FIELD_ARGUMENT_OFFSET,
    IR_FIELD_DIMENSION,
    IR_FIELD_TRAIT,
    IR_FIELD_LIBM,
    IR_FIELD_ATOMIC,
    IR_FIELD_FENCES,
    IR_FIELD_UNROLL_COUNT,
    IR_FIELD_LABEL,
    IR_FIELD_REST_WORD,
    IR_FIELD_KERNEL,
    IR_FIELD_ELEMENT_SIZE,
    IR_FIELD_IMAGE_QUERY,
    IR_FIELD_IMAGE,
} IrField;

typedef struct IrOpInfo {
    const char *name;
    int operand_count; // -1 where it varies
    IrRule rule;
    unsigned properties;
    IrField field;
} IrOpInfo;

extern const IrOpInfo ir_ops[IR_OP_COUNT];

// As the text form and the built-in library spell them.
extern const char *const ir_atomic_names[IR_ATOMIC_COUNT];
extern const char *const ir_trait_names[IR_TRAIT_COUNT];
extern const char *const ir_image_kind_names[IR_IMAGE_KIND_COUNT];
extern const char *const ir_image_query_names[IR_QUERY_COUNT];
extern const char *const ir_texel_names[IR_TEXEL_COUNT];

typedef struct IrInstr IrInstr;
typedef struct IrFunction IrFunction;
typedef struct IrVariable IrVariable;

// A pointer in a variable's initial bytes.
typedef struct IrRelocation {
    uint32_t offset;
    const IrVariable *target;
    int64_t addend;
} IrRelocation;

// A named piece of memory. Each work-item has its own private ones, each group its local ones.
struct IrVariable {
    const char *name;
    IrSpace space;
    uint32_t size;
    uint32_t alignment;
    uint32_t id;             // its place in the list of the function or module that owns it
    bool is_external;        // other modules see it by name
    bool is_weak;            // and may define it too; the first definition serves
    const uint8_t *contents; // constant and global spaces; NULL if another module defines it
    uint32_t zero_tail;      // of a global one: so many zeros at its end are not in `contents`
    ARRAY(IrRelocation) relocations;
    uint32_t offset; // within its space, once ir_lay_out_variables has run
};

typedef struct IrBlock {
    IrInstr *first;
    IrInstr *last;
    IrInstr *owner; // NULL for a function's body
} IrBlock;

// Indices of IrInstr.blocks.
enum {
    IR_THEN = 0,
    IR_ELSE = 1,
    IR_PHIS = 0,
    IR_BODY = 1,
    IR_RESULTS = 2,
    IR_BLOCK_COUNT = 3,
};

enum {
    IR_NEVER_UNROLL = 1, // as an unroll count
    IR_LARGEST_ALIGNMENT = 128,
    IR_MOST_PURE_OPERANDS = 4,
    IR_DEEPEST_NESTING = 600, // of blocks; passes recurse, perhaps on a small stack
};

typedef struct IrLocation {
    uint32_t line; // 0 in a built-in function: inlining gives it the call's
    uint32_t file; // in IrModule.files
} IrLocation;

// An instruction, and the value that it gives.
struct IrInstr {
    IrOp op : 8;
    IrType type : 8;
    IrSpace space : 4; // of a memory access
    bool is_volatile : 1;
    uint8_t alignment; // of a memory access, in bytes; may exceed its size, or fall short of it
    uint32_t id;       // below the function's id_count; analyses index their arrays by it
    IrLocation location;
    uint32_t operand_count;
    IrInstr **operands;
    union {
        uint64_t bits;            // constant
        IrVariable *variable;     // address
        IrFunction *callee;       // call
        uint32_t parameter;       // its place in the function's list
        uint32_t argument_offset; // in bytes, within the argument block
        uint32_t dimension;       // of an id or a size: 0 to 2
        IrTrait trait;
        IrLibm libm;
        IrAtomic atomic;
        uint32_t label;        // its number in the function
        uint32_t kernel;       // a place in the module's kernels
        uint32_t rest_word;    // which 64-bit word of IrRangeRest
        uint32_t element_size; // group_scratch
        IrImageQuery image_query;
        struct {
            uint8_t kind;    // an IrImageKind
            uint8_t texel;   // an IrTexel
            uint8_t channel; // that a read gives: 0 for red, up to 3 for alpha
        } image;
        struct {
            uint32_t fences; // IrFence bits
            bool pauses;     // a sub-group barrier lets other sub-groups go on; see resumable.h
        };
        struct {
            uint32_t unroll_count; // that the source asks for, or 0
            bool may_stop_early;   // the next loop does whatever this one leaves undone
        };
        uint64_t fields; // all of the above at once, to copy or compare them
    };
    IrBlock *blocks; // IR_BLOCK_COUNT for `if` and `loop`, else NULL
    IrBlock *parent;
    IrInstr *previous;
    IrInstr *next;
    IrInstr *replacement; // see ir_replace
};

typedef ARRAY(IrInstr *) IrInstrList;
typedef ARRAY(IrVariable *) IrVariableList;

// Parameters and results are scalars. The front end passes the rest through private memory.
struct IrFunction {
    Arena *arena;
    const char *name;
    IrType pointer_int; // the integer as wide as a pointer
    IrType return_type;
    ARRAY(IrType) parameters;
    IrBlock body;
    IrVariableList variables; // private and local; in a prepared kernel, constants too
    uint32_t id_count;
    uint32_t sub_group_size; // of a prepared kernel in which items meet; else 0
    uint32_t id;             // its place in the module
    bool is_defined;         // false: another module has the body
    bool is_external;        // other modules see it by name
    bool is_weak;            // and may define it too; the first definition serves
    bool is_library;         // a built-in function, which is optimised whatever the options say
    Map constants;
};

// Types

const char *ir_type_name(IrType type);
unsigned ir_type_bits(IrType type); // not for pointers, whose width the function knows
unsigned ir_type_size(const IrFunction *function, IrType type); // in bytes
IrType ir_integer_type(unsigned bits);
uint64_t ir_type_mask(IrType type);
int64_t ir_sign_extend(IrType type, uint64_t bits);
uint64_t ir_float_bits(IrType type, double value); // rounds to nearest even
double ir_float_value(IrType type, uint64_t bits);

static inline bool ir_type_is_integer(IrType type)
{
    return type >= IR_I8 && type <= IR_I64;
}

static inline bool ir_type_is_float(IrType type)
{
    return type >= IR_F16 && type <= IR_F64;
}

// Questions about an instruction

static inline bool ir_is_signed_op(IrOp op)
{
    return (ir_ops[op].properties & IR_SIGNED) != 0;
}

static inline bool ir_has(const IrInstr *instr, unsigned any_of_properties)
{
    return (ir_ops[instr->op].properties & any_of_properties) != 0;
}

static inline bool ir_is_constant(const IrInstr *instr)
{
    return instr->op == IR_CONSTANT;
}

static inline bool ir_is_access(const IrInstr *instr)
{
    return ir_ops[instr->op].rule == IR_RULE_MEMORY;
}

// The field that ops.def names for the op, for code that treats all ops alike. 0 if it has none.
uint32_t ir_field(const IrInstr *instr);
void ir_set_field(IrInstr *instr, uint32_t value);

IrType ir_access_type(const IrInstr *access);
bool ir_uses_type(const IrInstr *instr, IrType type); // for its value or an operand

// Whether it is arithmetic whose low 32 bits depend only on the low 32 bits of its operands.
bool ir_keeps_low_bits(const IrInstr *instr);

static inline bool ir_is_launch_value(const IrInstr *instr)
{
    return instr->op >= IR_GLOBAL_ID && instr->op <= IR_DIMENSIONS;
}

// Whether the block holds such an instruction at any depth.
bool ir_contains(const IrBlock *block, IrOp op);
size_t ir_count_instrs(const IrBlock *block);
bool ir_is_inside(const IrInstr *instr, const IrInstr *control);

// The next instruction in text order, entering nested blocks. Start at `function->body.first`.
IrInstr *ir_walk(const IrInstr *instr);
// The same, but not entering this instruction's own blocks.
IrInstr *ir_walk_past(const IrInstr *instr);
// Where a walk from `block->first` leaves the block.
IrInstr *ir_walk_end(const IrBlock *block);

// Editing; builder.h makes instructions.

IrFunction *ir_function_create(Arena *arena, const char *name, IrType pointer_int);
IrVariable *ir_variable_append(Arena *arena, IrVariableList *list, const char *name, IrSpace space,
                               uint32_t size, uint32_t alignment);
IrVariable *ir_variable_create(IrFunction *function, const char *name, IrSpace space, uint32_t size,
                               uint32_t alignment);

// Takes those marked by id out of the list, and numbers the rest anew.
void ir_remove_variables(IrFunction *function, const bool *is_gone);

static inline bool ir_is_program_scope(const IrVariable *variable)
{
    return variable->space == IR_CONSTANT_SPACE || variable->space == IR_GLOBAL;
}

// False for a variable of the module.
static inline bool ir_owns_variable(const IrFunction *function, const IrVariable *variable)
{
    return variable->id < function->variables.count &&
           function->variables.items[variable->id] == variable;
}

// Inserts before `before`, or at the end if that is NULL.
void ir_insert(IrBlock *block, IrInstr *before, IrInstr *instr);
void ir_remove(IrInstr *instr);
void ir_move(IrBlock *block, IrInstr *before, IrInstr *instr);
void ir_move_all(IrBlock *block, IrInstr *before, IrBlock *source);

// Removes `instr`, and notes that its users mean `value`. Values keep no list of their users: a
// pass calls ir_resolve_operands on what it visits, and ir_resolve_all before it returns.
void ir_replace(IrInstr *instr, IrInstr *value);
IrInstr *ir_resolve(IrInstr *instr);
void ir_resolve_operands(IrInstr *instr);
void ir_resolve_all(IrFunction *function);

// Makes ids dense again, and increasing in text order after the constants.
void ir_renumber(IrFunction *function);

// How often each value is an operand, by id.
uint32_t *ir_count_uses(Arena *arena, const IrFunction *function);
