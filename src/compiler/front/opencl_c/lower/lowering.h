// What the files of lowering share. Every variable lives in memory, and a later pass promotes it.
#pragma once

#include "compiler/front/opencl_c/lower/lower.h"
#include "compiler/ir/builder.h"

// The parts of a scalar, a vector or an image. An aggregate or void has none.
typedef struct ValueParts {
    IrInstr **parts;
    unsigned count;
} ValueParts;

// Memory that holds an object.
typedef struct Site {
    IrInstr *base;
    int64_t offset;
    uint32_t alignment; // of base + offset
    IrSpace space : 8;
    bool is_volatile : 1;
    const uint8_t *components; // of the vector there, for a swizzle; else NULL
} Site;

typedef struct NoteWriter NoteWriter;

struct Lowering {
    Arena *scratch;
    IrModule *module;
    Parser *parser;
    Sources *sources;
    const CompileTarget *target;
    SymbolList pending;        // have their IR function or variable, but not yet its contents
    Map files;                 // from the address of a name to its entry in the module's list
    ARRAY(const Expr *) chain; // a stack, of the operations that wait for their left operands
    NoteWriter *notes;         // NULL without -g

    // The function being lowered.
    const Symbol *function;
    IrBuilder builder;
    Site result;
    uint32_t label_count;
    unsigned depth; // of blocks
    size_t finished_instr_count;
    Location location;
};

// Tests that are tried in order, of which the first to hold runs its branch. Ifs nest only so
// deep: a long ladder continues in a new `if`, on a flag that says that no test has held yet.
typedef struct Ladder {
    IrBuilder outside;
    unsigned outside_depth;
    IrInstr *rung;
    bool has_flag;
    Site flag;
} Ladder;

// module.c

IrFunction *lower_function_reference(Lowering *lowering, Symbol *symbol);
IrVariable *lower_variable_reference(Lowering *lowering, Symbol *symbol);
void lower_locate(Lowering *lowering, Location location);
bool lower_returns_in_memory(const Type *result);

// debug.c. These do nothing without -g.

void note_function(Lowering *lowering, const Symbol *function);
void note_function_end(Lowering *lowering);
bool note_block(Lowering *lowering, const Stmt *block); // whether it has opened a scope
void note_block_end(Lowering *lowering);
void note_variable(Lowering *lowering, const Symbol *variable); // once it has its address
bool is_in_noted_scope(const Lowering *lowering);
uint32_t noted_file(Lowering *lowering, const char *file); // for a location in that scope

// data.c

void lower_variable_contents(Lowering *lowering, const Symbol *symbol);
// Whether a private array is better kept once, in the constant space.
bool lower_is_table(const Symbol *variable);
void lower_initializer(Lowering *lowering, Symbol *variable);

// kernels.c

void lower_kernel(Lowering *lowering, Symbol *symbol);
// The place among the module's kernels of the one that runs this block. The first use makes it.
uint32_t lower_block_kernel(Lowering *lowering, Symbol *block);

// memory.c

ValueParts value_create(Lowering *lowering, unsigned count);
ValueParts value_of(Lowering *lowering, IrInstr *part);
Site site_at(Site site, int64_t offset);
// At `bytes`, which is a multiple of `stride`.
Site site_indexed(Lowering *lowering, Site site, IrInstr *bytes, uint32_t stride);
IrInstr *site_address(Lowering *lowering, Site site);
Site lower_temporary(Lowering *lowering, const Type *type);
Site lower_variable(Lowering *lowering, Symbol *variable);
Site lower_pointee(IrInstr *pointer, const Type *type);
ValueParts lower_load(Lowering *lowering, Site site, const Type *type);
void lower_store(Lowering *lowering, Site site, const Type *type, ValueParts value);
// With no source, it stores zeros.
void lower_copy(Lowering *lowering, Site target, const Site *source, const Type *type);

// expressions.c

ValueParts lower_value(Lowering *lowering, const Expr *expr);
IrInstr *lower_scalar(Lowering *lowering, const Expr *expr);
// Of an lvalue or an aggregate. Any other value is put in a temporary.
Site lower_site(Lowering *lowering, const Expr *expr);
void lower_into(Lowering *lowering, Site target, const Expr *expr);

// operators.c

ValueParts lower_constant(Lowering *lowering, const Expr *constant);
ValueParts lower_convert(Lowering *lowering, ValueParts value, const Type *from, const Type *to);
ValueParts lower_reinterpret(Lowering *lowering, ValueParts value, const Type *from,
                             const Type *to);
ValueParts lower_negate(Lowering *lowering, ValueParts value, const Type *type);
// The operands and the result are the bits of halves. The operands are overwritten.
IrInstr *lower_half_operation(Lowering *lowering, IrOp op, ValueParts operands);
ValueParts lower_binary(Lowering *lowering, const Expr *expr, ValueParts left, ValueParts right);

// int128.c

// `op` names the operation as the IR would, though the IR has no type so wide.
ValueParts lower_int128_operation(Lowering *lowering, IrOp op, const Type *type, ValueParts a,
                                  ValueParts b);
ValueParts lower_int128_negate(Lowering *lowering, ValueParts value, const Type *type);
ValueParts lower_int128_convert(Lowering *lowering, ValueParts value, const Type *from,
                                const Type *to);

// calls.c

ValueParts lower_call(Lowering *lowering, const Expr *expr);
Site lower_call_in_memory(Lowering *lowering, const Expr *expr);
// Of a built-in function that has one overload.
ValueParts lower_library_call(Lowering *lowering, const char *name, const ValueParts *arguments,
                              size_t count);
ValueParts lower_intrinsic(Lowering *lowering, const Expr *expr);

// statements.c

void lower_statement(Lowering *lowering, Stmt *statement);
// Lowers a body after which control reaches `end`, and places that label.
void lower_body(Lowering *lowering, Stmt *body, Label *end);

// control.c

// Moves into a block of `control`, and returns what lower_leave needs to come back.
IrBuilder lower_enter(Lowering *lowering, IrInstr *control, int block_index);
void lower_leave(Lowering *lowering, IrBuilder outside);

Ladder ladder_begin(Lowering *lowering, size_t test_count);
void ladder_branch(Lowering *lowering, Ladder *ladder, IrInstr *condition);
// Ends a branch. What follows runs if no test so far has held.
void ladder_otherwise(Lowering *lowering, Ladder *ladder);
void ladder_end(Lowering *lowering, Ladder *ladder);
