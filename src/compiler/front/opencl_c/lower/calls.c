// Calls and primitives. Vectors are passed as their scalars. Structs, and vector results, go
// through private memory that the caller owns.
#include "compiler/front/opencl_c/lower/lowering.h"

static ValueParts *lower_arguments(Lowering *lowering, const Expr *expr)
{
    const ExprList *arguments = &expr->call->arguments;
    ValueParts *values = ARENA_ARRAY(lowering->scratch, ValueParts, arguments->count);
    for (size_t i = 0; i < arguments->count; i++) {
        const Expr *argument = arguments->items[i];
        if (type_is_record(argument->type)) {
            Site copy = lower_temporary(lowering, argument->type);
            lower_into(lowering, copy, argument);
            values[i] = value_of(lowering, copy.base);
        } else {
            values[i] = lower_value(lowering, argument);
        }
    }
    lower_locate(lowering, expr->location);
    return values;
}

// `result` is where the result goes, if it goes through memory.
static IrInstr *call_with_parts(Lowering *lowering, const Expr *expr, IrInstr *result)
{
    const ValueParts *values = lower_arguments(lowering, expr);
    IrFunction *callee = lower_function_reference(lowering, expr->call->function);
    ValueParts operands = value_create(lowering, (unsigned)callee->parameters.count);
    unsigned count = 0;
    if (result) {
        operands.parts[count++] = result;
    }
    for (size_t i = 0; i < expr->call->arguments.count; i++) {
        for (unsigned part = 0; part < values[i].count; part++) {
            operands.parts[count++] = values[i].parts[part];
        }
    }
    return ir_call(&lowering->builder, callee, operands.parts);
}

static ValueParts call_for_each_lane(Lowering *lowering, const Expr *expr)
{
    const ValueParts *values = lower_arguments(lowering, expr);
    IrFunction *callee = lower_function_reference(lowering, expr->call->function);
    ValueParts operands = value_create(lowering, (unsigned)expr->call->arguments.count);
    ValueParts result = value_create(lowering, expr->type->length);
    for (unsigned lane = 0; lane < result.count; lane++) {
        for (unsigned i = 0; i < operands.count; i++) {
            operands.parts[i] = values[i].parts[values[i].count > 1 ? lane : 0];
        }
        result.parts[lane] = ir_call(&lowering->builder, callee, operands.parts);
    }
    return result;
}

Site lower_call_in_memory(Lowering *lowering, const Expr *expr)
{
    Site result = lower_temporary(lowering, expr->type);
    call_with_parts(lowering, expr, result.base);
    return result;
}

ValueParts lower_call(Lowering *lowering, const Expr *expr)
{
    if (lower_returns_in_memory(expr->call->function->type->element)) {
        return lower_load(lowering, lower_call_in_memory(lowering, expr), expr->type);
    }
    if (expr->type->kind == TYPE_VECTOR) {
        return call_for_each_lane(lowering, expr);
    }
    IrInstr *call = call_with_parts(lowering, expr, NULL);
    return expr->type->kind == TYPE_VOID ? (ValueParts){0} : value_of(lowering, call);
}

ValueParts lower_intrinsic(Lowering *lowering, const Expr *expr)
{
    const Call *call = expr->call;
    const ValueParts *values = lower_arguments(lowering, expr);
    ValueParts operands = value_create(lowering, (unsigned)call->arguments.count);
    for (unsigned i = 0; i < operands.count; i++) {
        operands.parts[i] = values[i].parts[0];
    }
    IrType type = type_part(expr->type, 0);
    if (ir_ops[call->op].rule == IR_RULE_CONVERSION && operands.parts[0]->type == type) {
        return operands; // a template's conversion of a type to itself
    }
    IrInstr *instr = ir_build(&lowering->builder, call->op, type, operands.count, operands.parts);
    ir_set_field(instr, call->index);
    if (call->op == IR_ATOMIC) {
        instr->space = call->arguments.items[0]->type->element->qualifiers.space;
        instr->alignment = (uint8_t)expr->type->size;
    }
    return type == IR_VOID ? (ValueParts){0} : value_of(lowering, instr);
}
