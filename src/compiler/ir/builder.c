#include "compiler/ir/builder.h"

#include <string.h>

IrBuilder ir_builder_at_end(IrFunction *function, IrBlock *block)
{
    return (IrBuilder){.function = function, .block = block};
}

IrBuilder ir_builder_before(IrFunction *function, IrInstr *instr)
{
    return (IrBuilder){function, instr->parent, instr, instr->location};
}

IrBuilder ir_builder_in(const IrBuilder *outer, IrInstr *control, int block_index)
{
    return (IrBuilder){outer->function, &control->blocks[block_index], NULL, outer->location};
}

static IrInstr *create(IrFunction *function, IrOp op, IrType type, size_t operand_count)
{
    IrInstr *instr = arena_alloc(function->arena, sizeof *instr + operand_count * sizeof instr);
    instr->op = op;
    instr->type = type;
    instr->id = function->id_count++;
    instr->operand_count = (uint32_t)operand_count;
    instr->operands = (IrInstr **)(instr + 1);
    if (op == IR_IF || op == IR_LOOP) {
        instr->blocks = ARENA_ARRAY(function->arena, IrBlock, IR_BLOCK_COUNT);
        for (int i = 0; i < IR_BLOCK_COUNT; i++) {
            instr->blocks[i].owner = instr;
        }
    }
    return instr;
}

IrInstr *ir_constant(IrFunction *function, IrType type, uint64_t bits)
{
    bits &= ir_type_mask(type == IR_POINTER ? function->pointer_int : type);
    const uint64_t key[] = {type, bits};
    IrInstr *constant = map_get(&function->constants, key, sizeof key);
    if (!constant) {
        constant = create(function, IR_CONSTANT, type, 0);
        constant->bits = bits;
        map_put(function->arena, &function->constants, key, sizeof key, constant);
    }
    return constant;
}

IrInstr *ir_int(IrBuilder *builder, IrType type, int64_t value)
{
    return ir_constant(builder->function, type, (uint64_t)value);
}

IrInstr *ir_bool(IrBuilder *builder, bool value)
{
    return ir_constant(builder->function, IR_BOOL, value);
}

IrInstr *ir_float(IrBuilder *builder, IrType type, double value)
{
    return ir_constant(builder->function, type, ir_float_bits(type, value));
}

IrInstr *ir_build(IrBuilder *builder, IrOp op, IrType type, size_t operand_count,
                  IrInstr *const *operands)
{
    IrInstr *instr = create(builder->function, op, type, operand_count);
    if (operands && operand_count) {
        memcpy(instr->operands, operands, operand_count * sizeof *operands);
    }
    instr->location = builder->location;
    ir_insert(builder->block, builder->before, instr);
    return instr;
}

IrInstr *ir_unary(IrBuilder *builder, IrOp op, IrInstr *a)
{
    return ir_build(builder, op, a->type, 1, &a);
}

IrInstr *ir_binary(IrBuilder *builder, IrOp op, IrInstr *a, IrInstr *b)
{
    bool is_test = ir_ops[op].rule == IR_RULE_INTEGER_TEST || ir_ops[op].rule == IR_RULE_FLOAT_TEST;
    return ir_build(builder, op, is_test ? IR_BOOL : a->type, 2, (IrInstr *[]){a, b});
}

IrInstr *ir_binary_int(IrBuilder *builder, IrOp op, IrInstr *a, int64_t b)
{
    return ir_binary(builder, op, a, ir_int(builder, a->type, b));
}

IrInstr *ir_ternary(IrBuilder *builder, IrOp op, IrInstr *a, IrInstr *b, IrInstr *c)
{
    return ir_build(builder, op, b->type, 3, (IrInstr *[]){a, b, c});
}

IrInstr *ir_not(IrBuilder *builder, IrInstr *a)
{
    return ir_binary_int(builder, IR_XOR, a, -1);
}

IrInstr *ir_leaf(IrBuilder *builder, IrOp op, IrType type)
{
    return ir_build(builder, op, type, 0, NULL);
}

IrInstr *ir_parameter(IrBuilder *builder, IrType type, uint32_t parameter)
{
    IrInstr *instr = ir_leaf(builder, IR_PARAMETER, type);
    instr->parameter = parameter;
    return instr;
}

IrInstr *ir_argument(IrBuilder *builder, IrType type, uint32_t argument_offset)
{
    IrInstr *instr = ir_leaf(builder, IR_ARGUMENT, type);
    instr->argument_offset = argument_offset;
    return instr;
}

IrInstr *ir_launch_value(IrBuilder *builder, IrOp op, IrType type, uint32_t dimension)
{
    IrInstr *instr = ir_leaf(builder, op, type);
    instr->dimension = dimension;
    return instr;
}

IrInstr *ir_barrier(IrBuilder *builder, IrOp op, uint32_t fences)
{
    IrInstr *instr = ir_leaf(builder, op, IR_VOID);
    instr->fences = fences;
    return instr;
}

IrInstr *ir_label(IrBuilder *builder, IrOp op, uint32_t label)
{
    IrInstr *instr = ir_leaf(builder, op, IR_VOID);
    instr->label = label;
    return instr;
}

IrInstr *ir_convert(IrBuilder *builder, IrOp op, IrType type, IrInstr *a)
{
    return ir_build(builder, op, type, 1, &a);
}

IrInstr *ir_resize(IrBuilder *builder, IrType type, IrInstr *a, bool is_signed)
{
    if (a->type == type) {
        return a;
    }
    if (ir_type_bits(type) < ir_type_bits(a->type)) {
        return ir_convert(builder, IR_TRUNC, type, a);
    }
    return ir_convert(builder, is_signed ? IR_SEXT : IR_ZEXT, type, a);
}

IrInstr *ir_reinterpret(IrBuilder *builder, IrType type, IrInstr *a)
{
    if (a->type == type) {
        return a;
    }
    IrType pointer_int = builder->function->pointer_int;
    if (a->type == IR_POINTER) {
        return ir_reinterpret(builder, type,
                              ir_convert(builder, IR_POINTER_TO_INT, pointer_int, a));
    }
    if (type == IR_POINTER) {
        return ir_convert(builder, IR_INT_TO_POINTER, type,
                          ir_reinterpret(builder, pointer_int, a));
    }
    return ir_convert(builder, IR_BITCAST, type, a);
}

IrInstr *ir_address(IrBuilder *builder, IrVariable *variable)
{
    IrInstr *instr = ir_build(builder, IR_ADDRESS, IR_POINTER, 0, NULL);
    instr->variable = variable;
    return instr;
}

IrInstr *ir_offset_by(IrBuilder *builder, IrInstr *pointer, int64_t bytes)
{
    if (bytes == 0) {
        return pointer;
    }
    IrType type = bytes == (int32_t)bytes ? IR_I32 : IR_I64;
    return ir_binary(builder, IR_OFFSET, pointer, ir_int(builder, type, bytes));
}

static IrInstr *describe_access(IrInstr *access, IrSpace space, unsigned alignment)
{
    access->space = space;
    access->alignment = (uint8_t)MIN(MAX(alignment, 1), IR_LARGEST_ALIGNMENT);
    return access;
}

IrInstr *ir_load(IrBuilder *builder, IrType type, IrSpace space, IrInstr *address,
                 unsigned alignment)
{
    return describe_access(ir_build(builder, IR_LOAD, type, 1, &address), space, alignment);
}

IrInstr *ir_store(IrBuilder *builder, IrSpace space, IrInstr *address, IrInstr *value,
                  unsigned alignment)
{
    IrInstr *store = ir_build(builder, IR_STORE, IR_VOID, 2, (IrInstr *[]){address, value});
    return describe_access(store, space, alignment);
}

IrInstr *ir_call(IrBuilder *builder, IrFunction *callee, IrInstr *const *arguments)
{
    IrInstr *call =
        ir_build(builder, IR_CALL, callee->return_type, callee->parameters.count, arguments);
    call->callee = callee;
    return call;
}

IrInstr *ir_if(IrBuilder *builder, IrInstr *condition)
{
    return ir_build(builder, IR_IF, IR_VOID, 1, &condition);
}

IrInstr *ir_loop(IrBuilder *builder)
{
    return ir_build(builder, IR_LOOP, IR_VOID, 0, NULL);
}

IrInstr *ir_exit(IrBuilder *builder, IrInstr *condition)
{
    return ir_build(builder, IR_EXIT, IR_VOID, 1, &condition);
}

IrInstr *ir_phi(IrFunction *function, IrInstr *loop, IrInstr *first)
{
    IrBuilder builder = {function, &loop->blocks[IR_PHIS], NULL, loop->location};
    return ir_build(&builder, IR_PHI, first->type, 2, (IrInstr *[]){first, first});
}

IrInstr *ir_result(IrFunction *function, IrInstr *control, IrType type, size_t operand_count,
                   IrInstr *const *operands)
{
    IrBuilder builder = {function, &control->blocks[IR_RESULTS], NULL, control->location};
    return ir_build(&builder, IR_RESULT, type, operand_count, operands);
}

IrInstr *ir_copy_access(IrBuilder *builder, const IrInstr *access, IrSpace space)
{
    IrInstr *copy =
        ir_build(builder, access->op, access->type, access->operand_count, access->operands);
    copy->space = space;
    copy->is_volatile = access->is_volatile;
    copy->alignment = access->alignment;
    copy->fields = access->fields;
    return copy;
}

bool ir_rewrite(IrFunction *function, IrRewrite *rewrite, const void *context)
{
    bool progress = false;
    IrInstr *next = NULL;
    for (IrInstr *instr = function->body.first; instr; instr = next) {
        next = ir_walk(instr);
        IrBuilder builder = ir_builder_before(function, instr);
        IrInstr *value = rewrite(&builder, instr, context);
        if (value) {
            ir_replace(instr, value);
            progress = true;
        }
    }
    if (progress) {
        ir_resolve_all(function);
    }
    return progress;
}
