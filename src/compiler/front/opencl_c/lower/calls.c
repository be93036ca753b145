// Calls and primitives. Vectors are passed as their scalars. Structs, and results of several
// parts, go through private memory that the caller owns.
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
static IrInstr *call_with_parts(Lowering *lowering, Symbol *function, const ValueParts *arguments,
                                size_t argument_count, IrInstr *result)
{
    IrFunction *callee = lower_function_reference(lowering, function);
    ValueParts operands = value_create(lowering, (unsigned)callee->parameters.count);
    unsigned count = 0;
    if (result) {
        operands.parts[count++] = result;
    }
    for (size_t i = 0; i < argument_count; i++) {
        for (unsigned part = 0; part < arguments[i].count; part++) {
            operands.parts[count++] = arguments[i].parts[part];
        }
    }
    return ir_call(&lowering->builder, callee, operands.parts);
}

static ValueParts call_for_value(Lowering *lowering, Symbol *function, const ValueParts *arguments,
                                 size_t count)
{
    const Type *type = function->type->element;
    if (lower_returns_in_memory(type)) {
        Site result = lower_temporary(lowering, type);
        call_with_parts(lowering, function, arguments, count, result.base);
        return lower_load(lowering, result, type);
    }
    IrInstr *call = call_with_parts(lowering, function, arguments, count, NULL);
    return type->kind == TYPE_VOID ? (ValueParts){0} : value_of(lowering, call);
}

ValueParts lower_library_call(Lowering *lowering, const char *name, const ValueParts *arguments,
                              size_t count)
{
    return call_for_value(lowering, parse_library_function(lowering->parser, name), arguments,
                          count);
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
    call_with_parts(lowering, expr->call->function, lower_arguments(lowering, expr),
                    expr->call->arguments.count, result.base);
    return result;
}

ValueParts lower_call(Lowering *lowering, const Expr *expr)
{
    const Call *call = expr->call;
    if (type_width(expr->type) > type_width(call->function->type->element)) {
        return call_for_each_lane(lowering, expr);
    }
    return call_for_value(lowering, call->function, lower_arguments(lowering, expr),
                          call->arguments.count);
}

static ValueParts lower_image_op(Lowering *lowering, const Expr *expr, const ValueParts *values)
{
    const Call *call = expr->call;
    if (call->op == IR_IMAGE_QUERY) {
        IrInstr *operands[] = {values[0].parts[IR_IMAGE_PIXELS],
                               values[0].parts[IR_IMAGE_HEADER + call->index]};
        IrInstr *query = ir_build(&lowering->builder, call->op, IR_I32, 2, operands);
        query->image_query = (IrImageQuery)call->index;
        return value_of(lowering, query);
    }
    IrInstrList operands = {0};
    for (size_t i = 0; i < call->arguments.count; i++) {
        for (unsigned part = 0; part < values[i].count; part++) {
            ARRAY_PUSH(lowering->scratch, &operands, values[i].parts[part]);
        }
    }
    bool is_write = call->op == IR_IMAGE_WRITE;
    ValueParts result = value_create(lowering, is_write ? 1 : IR_CHANNEL_COUNT);
    for (unsigned channel = 0; channel < result.count; channel++) {
        IrInstr *instr = ir_build(&lowering->builder, call->op, type_part(expr->type, 0),
                                  operands.count, operands.items);
        instr->image.kind = (uint8_t)call->arguments.items[0]->type->image_kind;
        instr->image.texel = (uint8_t)call->index;
        instr->image.channel = (uint8_t)channel;
        result.parts[channel] = instr;
    }
    return is_write ? (ValueParts){0} : result;
}

ValueParts lower_intrinsic(Lowering *lowering, const Expr *expr)
{
    const Call *call = expr->call;
    const ValueParts *values = lower_arguments(lowering, expr);
    if (ir_ops[call->op].rule == IR_RULE_IMAGE) {
        return lower_image_op(lowering, expr, values);
    }
    ValueParts operands = value_create(lowering, (unsigned)call->arguments.count);
    for (unsigned i = 0; i < operands.count; i++) {
        operands.parts[i] = values[i].parts[0];
    }
    IrType type = type_part(expr->type, 0);
    if (ir_ops[call->op].rule == IR_RULE_CONVERSION && operands.parts[0]->type == type) {
        return operands; // a template's conversion of a type to itself
    }
    if (ir_ops[call->op].rule == IR_RULE_FLOAT && type_has_half_lanes(expr->type)) {
        return value_of(lowering, lower_half_operation(lowering, call->op, operands));
    }
    IrInstr *instr = ir_build(&lowering->builder, call->op, type, operands.count, operands.parts);
    ir_set_field(instr, call->op == IR_KERNEL_NUMBER ? lower_block_kernel(lowering, call->function)
                                                     : call->index);
    if (call->op == IR_ATOMIC) {
        instr->space = call->arguments.items[0]->type->element->qualifiers.space;
        instr->alignment = (uint8_t)expr->type->size;
    }
    return type == IR_VOID ? (ValueParts){0} : value_of(lowering, instr);
}
