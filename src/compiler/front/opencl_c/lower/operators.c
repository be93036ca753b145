// Constants, conversions and arithmetic, applied to each part of a value.
#include "compiler/front/opencl_c/arithmetic.h"
#include "compiler/front/opencl_c/lower/lowering.h"

ValueParts lower_constant(Lowering *lowering, const Expr *constant)
{
    ValueParts value = value_create(lowering, type_part_count(constant->type));
    for (unsigned i = 0; i < value.count; i++) {
        value.parts[i] = ir_constant(lowering->builder.function, type_part(constant->type, 0),
                                     expr_part(constant, i));
    }
    return value;
}

static IrInstr *convert_part(IrBuilder *builder, IrInstr *part, const Type *from, const Type *to)
{
    IrType target = type_part(to, 0);
    IrType pointer_int = builder->function->pointer_int;
    if (part->type == target) {
        return part;
    }
    if (part->type == IR_POINTER) {
        part = ir_convert(builder, IR_POINTER_TO_INT, pointer_int, part);
    }
    if (target == IR_BOOL) {
        return ir_binary(builder, type_is_float(from) ? IR_FNE : IR_NE, part,
                         ir_constant(builder->function, part->type, 0));
    }
    if (target == IR_POINTER) {
        return ir_convert(builder, IR_INT_TO_POINTER, IR_POINTER,
                          ir_resize(builder, pointer_int, part, type_is_signed(from)));
    }
    if (part->type == IR_BOOL) {
        part = ir_convert(builder, IR_ZEXT, type_is_float(to) ? IR_I32 : target, part);
    }
    return part->type == target
               ? part
               : ir_convert(builder, arithmetic_conversion(from, to), target, part);
}

// A half is stored and passed as its bits, and is an f16 only in the ops that compute with it. It
// goes through float on its way to or from any other type, but from double, which would round
// twice.
static IrInstr *convert_lane(Lowering *lowering, IrInstr *part, const Type *from, const Type *to)
{
    IrBuilder *builder = &lowering->builder;
    const Type *single = type_basic(TYPE_FLOAT);
    if ((from->kind == TYPE_HALF) == (to->kind == TYPE_HALF)) {
        return convert_part(builder, part, from, to);
    }
    if (from->kind == TYPE_HALF) {
        part = ir_convert(builder, IR_FLOAT_RESIZE, IR_F32, ir_reinterpret(builder, IR_F16, part));
        return convert_part(builder, part, single, to);
    }
    if (from->kind != TYPE_DOUBLE) {
        part = convert_part(builder, part, from, single);
    }
    return ir_reinterpret(builder, IR_I16, ir_convert(builder, IR_FLOAT_RESIZE, IR_F16, part));
}

ValueParts lower_convert(Lowering *lowering, ValueParts value, const Type *from, const Type *to)
{
    if (to->kind == TYPE_VOID) {
        return (ValueParts){0};
    }
    if (type_is_memory_object(to)) {
        return value;
    }
    if (type_is_int128(from) || type_is_int128(to)) {
        return lower_int128_convert(lowering, value, from, to);
    }
    ValueParts result = value_create(lowering, type_width(to));
    for (unsigned i = 0; i < result.count; i++) {
        result.parts[i] =
            i < value.count ? convert_lane(lowering, value.parts[i], type_lane(from), type_lane(to))
                            : result.parts[0];
    }
    return result;
}

// Part `index` as an integer. A vector of three has a fourth, which is zero.
static IrInstr *part_bits(IrBuilder *builder, ValueParts value, unsigned index, unsigned size)
{
    IrType type = ir_integer_type(8 * size);
    return index < value.count ? ir_reinterpret(builder, type, value.parts[index])
                               : ir_int(builder, type, 0);
}

// The `size` bytes at `offset` of a value whose parts have `part_size`, little-endian.
static IrInstr *bits_at(IrBuilder *builder, ValueParts value, unsigned part_size, unsigned offset,
                        unsigned size)
{
    IrType type = ir_integer_type(8 * size);
    IrInstr *bits = part_bits(builder, value, offset / part_size, part_size);
    if (offset % part_size) {
        bits = ir_binary_int(builder, IR_LSHR, bits, 8 * (offset % part_size));
    }
    bits = ir_resize(builder, type, bits, false);
    for (unsigned done = part_size; done < size; done += part_size) {
        IrInstr *next = part_bits(builder, value, (offset + done) / part_size, part_size);
        next = ir_binary_int(builder, IR_SHL, ir_resize(builder, type, next, false), 8 * done);
        bits = ir_binary(builder, IR_OR, bits, next);
    }
    return bits;
}

ValueParts lower_reinterpret(Lowering *lowering, ValueParts value, const Type *from, const Type *to)
{
    IrBuilder *builder = &lowering->builder;
    unsigned size = type_part_size(to);
    unsigned part_size = type_part_size(from);
    ValueParts result = value_create(lowering, type_part_count(to));
    for (unsigned i = 0; i < result.count; i++) {
        IrInstr *bits = size == part_size && i < value.count
                            ? value.parts[i]
                            : bits_at(builder, value, part_size, i * size, size);
        result.parts[i] = ir_reinterpret(builder, type_part(to, i), bits);
    }
    return result;
}

ValueParts lower_negate(Lowering *lowering, ValueParts value, const Type *type)
{
    if (type_is_int128(type)) {
        return lower_int128_negate(lowering, value, type);
    }
    IrBuilder *builder = &lowering->builder;
    ValueParts result = value_create(lowering, value.count);
    for (unsigned i = 0; i < value.count; i++) {
        IrInstr *part = value.parts[i];
        if (type_has_half_lanes(type)) {
            result.parts[i] = ir_binary_int(builder, IR_XOR, part, INT16_MIN);
        } else if (ir_type_is_float(part->type)) {
            result.parts[i] = ir_unary(builder, IR_FNEG, part);
        } else {
            result.parts[i] = ir_binary(builder, IR_SUB, ir_int(builder, part->type, 0), part);
        }
    }
    return result;
}

// Whether the expression itself multiplies to get this lane.
static bool is_product(const Expr *expr, unsigned lane)
{
    if (expr->kind != EXPR_VECTOR) {
        return expr->kind == EXPR_BINARY && expr->op == '*';
    }
    Expr *const *part = expr->call->arguments.items;
    for (; lane >= type_width((*part)->type); part++) {
        lane -= type_width((*part)->type);
    }
    return is_product(*part, lane);
}

// Makes a * b + c of an addition or subtraction. The product had no other user.
static IrInstr *contract(IrBuilder *builder, const Expr *expr, bool is_left, IrInstr *product,
                         IrInstr *addend)
{
    IrType stored = product->type;
    if (product->op == IR_BITCAST) { // of a half
        ir_remove(product);
        product = product->operands[0];
        addend = ir_reinterpret(builder, IR_F16, addend);
    }
    IrInstr *factor = product->operands[0];
    if (expr->op == '-' && is_left) {
        addend = ir_unary(builder, IR_FNEG, addend);
    } else if (expr->op == '-') {
        factor = ir_unary(builder, IR_FNEG, factor);
    }
    ir_remove(product);
    return ir_reinterpret(builder, stored,
                          ir_ternary(builder, IR_FMAD, factor, product->operands[1], addend));
}

IrInstr *lower_half_operation(Lowering *lowering, IrOp op, ValueParts operands)
{
    IrBuilder *builder = &lowering->builder;
    for (unsigned i = 0; i < operands.count; i++) {
        operands.parts[i] = ir_reinterpret(builder, IR_F16, operands.parts[i]);
    }
    bool is_test = ir_ops[op].rule == IR_RULE_FLOAT_TEST;
    IrInstr *result =
        ir_build(builder, op, is_test ? IR_BOOL : IR_F16, operands.count, operands.parts);
    return is_test ? result : ir_reinterpret(builder, IR_I16, result);
}

ValueParts lower_binary(Lowering *lowering, const Expr *expr, ValueParts left, ValueParts right)
{
    IrBuilder *builder = &lowering->builder;
    if (expr->kind == EXPR_OFFSET) {
        return value_of(lowering, ir_binary(builder, IR_OFFSET, left.parts[0], right.parts[0]));
    }
    Operation operation = arithmetic_operation(expr->op, type_lane(expr->left->type));
    if (type_is_int128(expr->left->type)) {
        return lower_int128_operation(lowering, operation.op, expr->left->type,
                                      operation.swaps_operands ? right : left,
                                      operation.swaps_operands ? left : right);
    }
    bool contracts = expr->may_contract && (operation.op == IR_FADD || operation.op == IR_FSUB);
    ValueParts result = value_create(lowering, left.count);
    for (unsigned i = 0; i < result.count; i++) {
        IrInstr *a = (operation.swaps_operands ? right : left).parts[i];
        IrInstr *b = (operation.swaps_operands ? left : right).parts[i];
        IrInstr *part = NULL;
        if (contracts && is_product(expr->left, i)) {
            part = contract(builder, expr, true, a, b);
        } else if (contracts && is_product(expr->right, i)) {
            part = contract(builder, expr, false, b, a);
        } else if (type_has_half_lanes(expr->left->type)) {
            part =
                lower_half_operation(lowering, operation.op, (ValueParts){(IrInstr *[]){a, b}, 2});
        } else {
            part = ir_binary(builder, operation.op, a, b);
        }
        if (part->type == IR_BOOL && expr->type->kind == TYPE_VECTOR) {
            part = ir_convert(builder, IR_SEXT, type_part(expr->type, i), part);
        }
        result.parts[i] = part;
    }
    return result;
}
