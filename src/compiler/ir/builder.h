// Makes instructions at a cursor. Nothing is folded here, so that checks see what the source says.
#pragma once

#include "compiler/ir/ir.h"

typedef struct IrBuilder {
    IrFunction *function;
    IrBlock *block;
    IrInstr *before; // NULL appends
    IrLocation location;
} IrBuilder;

IrBuilder ir_builder_at_end(IrFunction *function, IrBlock *block);
IrBuilder ir_builder_before(IrFunction *function, IrInstr *instr); // takes its location too

// Equal constants are one instruction. Null is the pointer whose bits are 0.
IrInstr *ir_constant(IrFunction *function, IrType type, uint64_t bits);
IrInstr *ir_int(IrBuilder *builder, IrType type, int64_t value);
IrInstr *ir_bool(IrBuilder *builder, bool value);
IrInstr *ir_float(IrBuilder *builder, IrType type, double value);

// Any instruction. `operands` may be NULL, to be filled in later.
IrInstr *ir_build(IrBuilder *builder, IrOp op, IrType type, size_t operand_count,
                  IrInstr *const *operands);

// These take the result's type from the op and the operands.
IrInstr *ir_unary(IrBuilder *builder, IrOp op, IrInstr *a);
IrInstr *ir_binary(IrBuilder *builder, IrOp op, IrInstr *a, IrInstr *b);
IrInstr *ir_binary_int(IrBuilder *builder, IrOp op, IrInstr *a, int64_t b);
IrInstr *ir_ternary(IrBuilder *builder, IrOp op, IrInstr *a, IrInstr *b, IrInstr *c);
IrInstr *ir_not(IrBuilder *builder, IrInstr *a);

// Ops without operands.
IrInstr *ir_leaf(IrBuilder *builder, IrOp op, IrType type);
IrInstr *ir_parameter(IrBuilder *builder, IrType type, uint32_t parameter);
IrInstr *ir_argument(IrBuilder *builder, IrType type, uint32_t argument_offset);
IrInstr *ir_launch_value(IrBuilder *builder, IrOp op, IrType type, uint32_t dimension);
IrInstr *ir_barrier(IrBuilder *builder, IrOp op, uint32_t fences); // or a fence
IrInstr *ir_label(IrBuilder *builder, IrOp op, uint32_t label);    // or a goto

IrInstr *ir_convert(IrBuilder *builder, IrOp op, IrType type, IrInstr *a);
// Truncates, extends or returns `a` as it is.
IrInstr *ir_resize(IrBuilder *builder, IrType type, IrInstr *a, bool is_signed);
// The same bits as another type of the same size, pointers included.
IrInstr *ir_reinterpret(IrBuilder *builder, IrType type, IrInstr *a);

IrInstr *ir_address(IrBuilder *builder, IrVariable *variable);
IrInstr *ir_offset_by(IrBuilder *builder, IrInstr *pointer, int64_t bytes);
IrInstr *ir_load(IrBuilder *builder, IrType type, IrSpace space, IrInstr *address,
                 unsigned alignment);
IrInstr *ir_store(IrBuilder *builder, IrSpace space, IrInstr *address, IrInstr *value,
                  unsigned alignment);
IrInstr *ir_call(IrBuilder *builder, IrFunction *callee, IrInstr *const *arguments);

// These leave the cursor after the new instruction; ir_builder_in gives one inside it.
IrInstr *ir_if(IrBuilder *builder, IrInstr *condition);
IrInstr *ir_loop(IrBuilder *builder);
IrBuilder ir_builder_in(const IrBuilder *outer, IrInstr *control, int block_index);
IrInstr *ir_exit(IrBuilder *builder, IrInstr *condition);

// The next value starts as `first`; set operands[1] once the body has made it.
IrInstr *ir_phi(IrFunction *function, IrInstr *loop, IrInstr *first);
IrInstr *ir_result(IrFunction *function, IrInstr *control, IrType type, size_t operand_count,
                   IrInstr *const *operands);

// The same load, store or atomic, in this address space.
IrInstr *ir_copy_access(IrBuilder *builder, const IrInstr *access, IrSpace space);

// Replaces each instruction with the value that `rewrite` builds before it; NULL keeps it. What is
// built is not visited. Returns whether anything was replaced.
typedef IrInstr *IrRewrite(IrBuilder *builder, IrInstr *instr, const void *context);
bool ir_rewrite(IrFunction *function, IrRewrite *rewrite, const void *context);
