// Copies instructions, within a function or from another one, which is only read.
#pragma once

#include "compiler/ir/builder.h"

typedef struct IrCloner {
    IrFunction *target;
    IrInstr **values; // by id in the source; an operand with no entry stands for itself

    // Where given, these choose what an `address` or a `call` names in the copy.
    IrVariable *(*map_variable)(void *context, IrVariable *variable);
    IrFunction *(*map_callee)(void *context, IrFunction *callee);
    void *context;
} IrCloner;

IrCloner ir_cloner(Arena *scratch, IrFunction *target, const IrFunction *source);

// What `value` is in the copy.
IrInstr *ir_cloned(const IrCloner *cloner, IrInstr *value);

// Leaves nested blocks empty, and does not note the copy in `values`.
IrInstr *ir_clone_shallow(const IrCloner *cloner, IrBuilder *builder, const IrInstr *instr);

// Copies nested blocks too. An instruction without a line takes the builder's.
IrInstr *ir_clone_instr(IrCloner *cloner, IrBuilder *builder, const IrInstr *instr);
void ir_clone_block(IrCloner *cloner, IrBuilder *builder, const IrBlock *block);

// Gives a function its own copy of each variable of another, once. Constants bring their contents,
// and the constants that those point to. Use it as a cloner's context, with ir_import_variable.
typedef struct IrVariableImporter {
    IrFunction *target;
    Map copies;
} IrVariableImporter;

IrVariable *ir_import_variable(void *importer, IrVariable *variable);

// An empty function with the same name and signature.
IrFunction *ir_function_create_like(Arena *arena, const IrFunction *source);

// A copy of a function, with variables of its own. Calls keep their callees.
IrFunction *ir_clone_function(Arena *arena, const IrFunction *source);
