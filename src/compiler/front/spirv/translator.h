// What the files of the SPIR-V front end share.
//
// The types of a kernel module are those of OpenCL C, so the other front end's lowering lays them
// out, loads, stores, copies and converts them. That also makes the two agree on how functions are
// called, and so their modules link.
#pragma once

#include "compiler/front/opencl_c/lower/lowering.h"
#include "compiler/front/routines.h"
#include "compiler/front/spirv/capabilities.h"
#include "compiler/front/spirv/flow_graph.h"
#include "compiler/front/spirv/spirv.h"

typedef struct SpirvType SpirvType;

struct SpirvType {
    SpirvOp op;    // that declares it
    const Type *c; // the same in OpenCL C, with unsigned integers; void if it has no values
    // A vector's or an array's element, a pointer's target, or a function's result. NULL for a
    // pointer that is only announced so far.
    const SpirvType *element;
    ARRAY(const SpirvType *) members; // a sampled image has two; a function's parameters
    uint32_t *offsets;                // of a struct's members
    IrSpace space;                    // that a pointer points to
    const Type *dense; // as large as `c`, with integers for its padding, for copies of bytes

    unsigned odd_bits;          // of an OpTypeOddInt; see odd_integers.c
    const SpirvType *container; // of that, or of a vector of them; else NULL

    // Of an opaque type, or of a function's type that names one; else NULL. See opaque.c.
    const SpirvType *outside;
    bool holds_image; // at any depth
};

typedef struct Constant {
    const SpirvType *type;
    uint64_t bits;                    // of a scalar, or the offset from `base`
    uint64_t high_bits;               // of an integer that has more than 64
    IrVariable *base;                 // of an address
    const struct Constant **elements; // of a composite; NULL if it is all zeros
    IrVariable *storage;              // of an aggregate, once a function has used it
} Constant;

// A struct or an array is in memory that nothing else changes. Any other value is its parts.
typedef struct Value {
    const SpirvType *type; // NULL for no value
    ValueParts parts;
    Site site;
    const SpirvType *object; // what a pointer was declared to point to, before any cast
    bool is_built_in;        // it points into the private copy of a built-in variable
    // Of a built-in vector of ids or sizes, or a pointer to one: what OpenCL C gives for a fourth
    // dimension. Translators turn its functions into an index without a check.
    IrInstr *beyond;
} Value;

typedef enum Linkage {
    LINKAGE_EXPORT,
    LINKAGE_IMPORT,
    LINKAGE_ONCE,
} Linkage;

typedef struct Decorations {
    const char *name;
    const char *linkage_name; // NULL if other modules do not see it
    Linkage linkage;
    const Instruction *built_in;
    const Instruction *specialization;
    const Instruction *alignment;
    unsigned rounding; // as library.h numbers the modes
    bool saturates;
    bool may_contract;
    bool is_packed;
    bool is_by_value;
    bool is_const;
    bool is_restrict;
    bool is_volatile;
    ARRAY(const Instruction *) execution_modes;
} Decorations;

// What is known of an id. Which members are set depends on what it names.
typedef struct Meaning {
    Decorations *decorations;
    SpirvType *type;
    Constant *constant;
    IrFunction *function; // that it is, or whose value or block it is
    IrFunction *outside;  // the same function as other modules and the host call it
    Block *block;         // that it is, or that defines its value; NULL for a parameter
    Value value;
    Site phi_input;   // where a phi's predecessors leave their values
    Symbol *enqueued; // a function as the block that a kernel enqueues
} Meaning;

typedef struct Translator {
    Reader reader;
    Arena *scratch;
    const SpirvRequest *request;
    IrModule *module;
    Meaning **meanings; // by id
    Lowering *lowering;
    IrBuilder *builder; // the lowering's
    Routines *routines;
    Map wrappers;            // of library calls, by their text
    Map files;               // from a name to its place in the module's list
    Map specializations;     // those that are set, by id
    Map argument_type_names; // by the kernel's name
    Map kernel_names;
    Map local_initializers;             // from a variable of the work-group to a constant one
    const SpirvType *word_type;         // a 32-bit integer
    ARRAY(const Instruction *) pending; // functions and variables that lack their contents
    size_t finished_instr_count;
    uint64_t charged_bytes;
    uint8_t *mentions; // by id: in how many operands of functions, up to 2; NULL until it is needed
    bool has_odd_integers;
    bool has_image_members; // in any struct
    bool has_wide_handles;  // a struct has a handle that is wider than a pointer

    // The function being translated.
    Block *block;
    IrInstr *prologue_end;
    Site result;
    const SpirvType *result_type;
} Translator;

// Each handler translates the reader's current instruction, and returns its value if it has one.
#define INSTRUCTION(name, opcode, form, handler, capability)                                       \
    Value translate_op_##handler(                                                                  \
        Translator *translator); // NOLINT(readability-redundant-declaration)
#include "compiler/front/spirv/instructions.def"
#undef INSTRUCTION

// instructions.c

// Runs the handler, and checks that the value has the instruction's type.
Value run_handler(Translator *translator, const Instruction *instruction);
// The same, in a function: it also records the value.
void translate_instruction(Translator *translator, const Instruction *instruction);
void begin_instruction(Translator *translator, const Instruction *instruction);
// For work that makes no instructions, and of which a few words can ask for any amount.
void charge_bytes(Translator *translator, uint64_t bytes);
bool is_module_level(const Instruction *instruction);
bool has_no_effect(const Translator *translator, const Instruction *instruction);
void require_capability(Translator *translator, uint32_t capability);

// operands.c

_Noreturn void reject_op(const Translator *translator, const char *format, ...) PRINTF_LIKE(2, 3);
// Fails with the complaint, unless the condition holds.
void reject_unless(const Translator *translator, bool condition, const char *complaint);

static inline SpirvOp current_op(const Translator *translator)
{
    return translator->reader.at->op;
}

static inline uint32_t operand_count(const Translator *translator)
{
    return translator->reader.at->operand_count;
}

Meaning *meaning_of(Translator *translator, SpirvId id);
const SpirvType *type_of_id(Translator *translator, SpirvId id);
const SpirvType *result_type(Translator *translator);
Value value_of_id(Translator *translator, SpirvId id);

// Of the current instruction.
uint32_t literal_operand(const Translator *translator, uint32_t index);
uint64_t constant_operand(Translator *translator, uint32_t index); // an integer's bits
Value value_operand(Translator *translator, uint32_t index);
Value operand_like(Translator *translator, uint32_t index, const SpirvType *type);
IrInstr *integer_operand(Translator *translator, uint32_t index); // a scalar
Value pointer_operand(Translator *translator, uint32_t index);    // may be built in

Value value_from_parts(const SpirvType *type, ValueParts parts);
Value scalar_value(Translator *translator, const SpirvType *type, IrInstr *scalar);
Value word_value(Translator *translator, uint32_t number);
Value blank_value(Translator *translator, const SpirvType *type); // for the caller to fill in
Value value_at(const SpirvType *type, Site site);                 // an aggregate, without a copy
Value load_value(Translator *translator, Site site, const SpirvType *type);
void store_value(Translator *translator, Site site, Value value);

// annotations.c

const Decorations *decorations_of(Translator *translator, SpirvId id);
// In the module's arena: its name for the linker, or else for debugging, or else its number.
const char *name_of(Translator *translator, SpirvId id);
uint32_t alignment_of(Translator *translator, SpirvId id); // at least 1
// The name of the set that an OpExtInst belongs to.
const char *instruction_set_of(const Translator *translator, const Instruction *instruction);
void find_lines(Translator *translator);
IrLocation location_of(Translator *translator, const Instruction *instruction);

// types.c

static inline bool is_aggregate(const SpirvType *type)
{
    return type_is_aggregate(type->c);
}

static inline const SpirvType *lane_type(const SpirvType *type)
{
    return type->op == OpTypeVector ? type->element : type;
}

static inline unsigned lane_count(const SpirvType *type)
{
    return type_width(type->c);
}

// Whether it is such a scalar, or a vector of them.
static inline bool has_lanes_of(const SpirvType *type, SpirvOp scalar)
{
    return lane_type(type)->op == scalar;
}

static inline bool has_values(const SpirvType *type)
{
    return type->c->kind != TYPE_VOID;
}

static inline const SpirvType *outside_type(const SpirvType *type)
{
    return type->outside ? type->outside : type;
}

// Whether a value of one can stand for a value of the other.
bool types_match(const SpirvType *a, const SpirvType *b);
const SpirvType *sized_type(Translator *translator, const SpirvType *type); // fails otherwise
const SpirvType *pointee_of(Translator *translator, const SpirvType *pointer);
const Type *signed_if(bool is_signed, const SpirvType *type); // of a scalar or a vector
const Type *wrap_in_struct(Translator *translator, const Type *type);
const Type *pointer_in(Translator *translator, IrSpace space);

typedef struct Member {
    const SpirvType *type;
    uint32_t offset;
} Member;

uint32_t member_count(const SpirvType *type); // 0 unless it is a composite
Member member_of(Translator *translator, const SpirvType *type, uint64_t index);

// opaque.c

void make_opaque(Translator *translator, SpirvType *type, const Type *c);
// `type` is the value's own, its outside type, or the one whose outside type it has.
Value change_form(Translator *translator, Value value, const SpirvType *type);

// odd_integers.c

// Gives no value unless the current instruction is arithmetic on such integers.
Value translate_odd_operation(Translator *translator);
Value in_container(Translator *translator, Value value, bool is_signed); // any other stays as it is
Value load_odd_integer(Translator *translator, Site site, const SpirvType *type);
void store_odd_integer(Translator *translator, Site site, Value value);
// The bits of a scalar or a vector as another, packed without gaps. A bool is one bit.
Value repack_bits(Translator *translator, Value value, const SpirvType *type);

// constants.c

Constant *constant_of_id(Translator *translator, SpirvId id); // NULL if it is none
uint64_t integer_of_id(Translator *translator, SpirvId id);
Value constant_value(Translator *translator, Constant *constant);
IrVariable *storage_of(Translator *translator, Constant *constant); // in the constant space
void write_initializer(Translator *translator, IrVariable *variable, const Constant *constant);
// The text that a pointer is known to point to, or NULL.
const char *known_string(const IrInstr *pointer);

// variables.c

Constant *reach_variable(Translator *translator, const Instruction *variable); // its address
void define_variable(Translator *translator, const Instruction *variable);
Value built_in_variable(Translator *translator, const Instruction *variable);

// local_variables.c

// Gives each kernel the local variables that it reaches, and passes them down to its callees.
void place_local_variables(Translator *translator);

// functions.c

const SpirvType *signature_of(Translator *translator, const Instruction *function);
// The OpFunctionParameter after the function or its previous one. It must have this type.
const Instruction *next_parameter(Translator *translator, const Instruction *previous,
                                  const SpirvType *type);
IrFunction *reach_function(Translator *translator, SpirvId id); // it also sets Meaning.outside
void define_function(Translator *translator, const Instruction *definition);
// By the convention of lower/calls.c. An aggregate argument must be a private copy.
Value call_function(Translator *translator, IrFunction *callee, const SpirvType *result,
                    const Value *arguments, size_t count);

// control.c

// Writes the blocks from this label to the function's end, with labels and gotos.
void translate_body(Translator *translator, const Instruction *first_label);

// kernels.c

void note_argument_type_names(Translator *translator, const Instruction *string);
void define_kernel(Translator *translator, const Instruction *entry_point);

// enqueue.c

// Whether the function has the type of a block that can be enqueued.
bool is_block_function(Translator *translator, SpirvId id);

// captures.c

typedef struct CapturedImage {
    Member member;
    uint32_t descriptor; // its offset
} CapturedImage;

typedef struct Captures {
    uint32_t size;
    const Type *type; // of the argument that the block's kernel takes
    ARRAY(CapturedImage) images;
} Captures;

// `literal` points to the block, which has this size and alignment.
Captures describe_captures(Translator *translator, Value literal, uint64_t size,
                           uint64_t alignment);
// A pointer to the bytes that are enqueued.
Value pack_captures(Translator *translator, const Captures *captures, Value literal);
// A function that takes those bytes, and runs the block's.
IrFunction *unpack_captures(Translator *translator, const Captures *captures, IrFunction *block);

// opencl_std.c

uint32_t std_instruction_number(Translator *translator); // fails for another set's instruction

// memory.c

const SpirvType *object_of(Translator *translator, Value pointer); // as it was declared
Site site_of(Translator *translator, Value pointer); // with the alignment of its target

// synchronization.c

// Of an execution scope, which is otherwise the work-group.
bool is_sub_group_scope(Translator *translator, uint32_t index);

// library_calls.c

// An expression in the library's OpenCL C, of the arguments a0, a1 and so on. `signs` has an 's'
// or a 'u' for the integers of each argument, and its last letter also serves for the rest.
typedef struct Formula {
    const char *expression;
    const char *signs;
} Formula;

bool takes_signed(Formula formula, size_t argument);

// `result` is NULL for an expression without a value.
Value call_library(Translator *translator, const SpirvType *result, Formula formula,
                   const Value *arguments, size_t count);
// The same for each lane of the result. A scalar argument serves for all.
Value call_library_by_lane(Translator *translator, const SpirvType *result, Formula formula,
                           const Value *arguments, size_t count);
const char *format_call(Translator *translator, const char *function, size_t argument_count);
const char *spell_space(IrSpace space);
// The current instruction's operands from `first` on.
const Value *operands_from(Translator *translator, uint32_t first);
