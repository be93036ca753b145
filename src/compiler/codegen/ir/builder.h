// Makes instructions of the vector IR. Each function folds what it can, so it may return a value
// that already exists.
#pragma once

#include "compiler/codegen/ir/vector_ir.h"

typedef struct VirBuilder {
    VirFunction *function;
    Arena *arena;
    VirBlock *block;
    VirInstr *before; // NULL at the block's end
} VirBuilder;

// Opens the first block of an empty function.
VirBuilder vir_builder_create(VirFunction *function);
VirBuilder vir_builder_before(VirFunction *function, VirInstr *instr);

// Takes the model's op, type, lanes, operands and fields.
VirInstr *vir_build(VirBuilder *builder, VirInstr model);

// From fold.c: a simpler value that equals the model's, or NULL. It may swap the model's operands.
VirInstr *vir_fold(VirBuilder *builder, VirInstr *model);

// Constants. A series is first, first + step, and so on.
VirInstr *vir_constant(VirBuilder *builder, IrType type, unsigned lanes, uint64_t bits);
VirInstr *vir_series(VirBuilder *builder, IrType type, unsigned lanes, uint64_t first,
                     uint64_t step);
VirInstr *vir_like(VirBuilder *builder, const VirInstr *model, uint64_t bits);
VirInstr *vir_float_like(VirBuilder *builder, const VirInstr *model, double number);

// An op whose result has as many lanes as its widest operand.
VirInstr *vir_lanewise(VirBuilder *builder, unsigned op, IrType type, uint32_t count,
                       VirInstr **operands);
VirInstr *vir_unary(VirBuilder *builder, unsigned op, VirInstr *a);
VirInstr *vir_binary(VirBuilder *builder, unsigned op, VirInstr *a, VirInstr *b); // or a test
VirInstr *vir_binary_int(VirBuilder *builder, unsigned op, VirInstr *a, uint64_t b);
VirInstr *vir_not(VirBuilder *builder, VirInstr *a);
VirInstr *vir_select(VirBuilder *builder, VirInstr *condition, VirInstr *a, VirInstr *b);
VirInstr *vir_convert(VirBuilder *builder, unsigned op, IrType type, VirInstr *a);
VirInstr *vir_resize(VirBuilder *builder, VirInstr *a, IrType type, bool is_signed);
// The same bits as another type, whose size decides the number of lanes.
VirInstr *vir_bitcast(VirBuilder *builder, IrType type, VirInstr *a);

// Moving lanes. Where a result or an operand has one lane, these use the op for scalars, or none.
VirInstr *vir_splat(VirBuilder *builder, VirInstr *scalar, unsigned lanes);
VirInstr *vir_extract(VirBuilder *builder, VirInstr *vector, unsigned lane);
VirInstr *vir_extract_at(VirBuilder *builder, VirInstr *vector, VirInstr *lane);
VirInstr *vir_shuffle(VirBuilder *builder, VirInstr *a, VirInstr *b, unsigned lanes,
                      const unsigned *places);
VirInstr *vir_pick(VirBuilder *builder, VirInstr *a, unsigned lanes, int first, int step);
VirInstr *vir_join(VirBuilder *builder, VirInstr **pieces, unsigned count);

// VIR_ANY, VIR_ALL or VIR_MASK_BITS. The mask may be a scalar.
VirInstr *vir_ask_mask(VirBuilder *builder, unsigned op, VirInstr *mask);

// Memory
VirInstr *vir_offset(VirBuilder *builder, VirInstr *pointer, VirInstr *bytes);
VirInstr *vir_offset_by(VirBuilder *builder, VirInstr *pointer, int64_t bytes);
VirInstr *vir_stack(VirBuilder *builder, unsigned size);
VirInstr *vir_load(VirBuilder *builder, IrType type, unsigned lanes, VirInstr *pointer,
                   unsigned alignment);
VirInstr *vir_store(VirBuilder *builder, VirInstr *pointer, VirInstr *value, unsigned alignment);
void vir_fence(VirBuilder *builder, VirFence fence);

// Variables hold the values that meet after a branch. One that is read before it is set holds 0.
struct VirVariable {
    IrType type;
    unsigned lanes;
    uint32_t id; // taken from the function's ids
};

VirVariable *vir_variable(VirBuilder *builder, IrType type, unsigned lanes);
VirVariable *vir_variable_with(VirBuilder *builder, VirInstr *first);
VirInstr *vir_get(VirBuilder *builder, VirVariable *variable);
void vir_set(VirBuilder *builder, VirVariable *variable, VirInstr *value);

// Control flow. A block is always open, so each of these says where the next one begins.
VirBlock *vir_block(VirBuilder *builder);
void vir_begin(VirBuilder *builder, VirBlock *block); // the open block goes on to it
void vir_jump(VirBuilder *builder, VirBlock *target, VirBlock *next);
void vir_jump_if(VirBuilder *builder, VirInstr *condition, VirBlock *target);
void vir_jump_unless(VirBuilder *builder, VirInstr *condition, VirBlock *target);
void vir_expect(VirBuilder *builder, VirInstr *condition, VirBlock *otherwise); // which is rare

// for (index = first; index < end; index += step), where first < end.
typedef struct VirCounter {
    VirInstr *index;
    VirVariable *variable;
    VirInstr *end;
    unsigned step;
    bool runs_once; // the caller may set this, and then there is no loop
    VirBlock *header;
    VirBlock *next; // `continue`
} VirCounter;

VirCounter vir_begin_counter(VirBuilder *builder, VirInstr *first, VirInstr *end, unsigned step);
void vir_end_counter(VirBuilder *builder, const VirCounter *counter);

// From variables.c: returns from the open block, and turns the variables into phis.
void vir_finish(VirBuilder *builder);
