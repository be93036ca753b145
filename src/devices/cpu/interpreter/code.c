// Emits operations, and picks the handler that suits each one's mix of scalars and vectors.
#include "devices/cpu/interpreter/code.h"

RegisterClass vector_class(IrType type)
{
    if (type == IR_BOOL) {
        return CLASS_LANE_SET;
    }
    return ir_type_bits(type) == 64 ? CLASS_VECTOR_64 : CLASS_VECTOR_32;
}

Register *code_register(Code *code, RegisterClass kind)
{
    Register *reg = ARENA_NEW(code->arena, Register);
    reg->kind = kind;
    return reg;
}

Register *code_constant(Code *code, IrType type, uint64_t bits)
{
    bits &= ir_type_mask(type);
    Register *reg = map_get(&code->constants, &bits, sizeof bits);
    if (!reg) {
        reg = code_register(code, CLASS_SCALAR);
        reg->is_constant = true;
        reg->is_invariant = true;
        reg->bits = bits;
        map_put(code->arena, &code->constants, &bits, sizeof bits, reg);
    }
    return reg;
}

Register *code_batch_field(Code *code, RegisterClass kind, size_t offset)
{
    Register *reg = code_register(code, kind);
    reg->is_fixed = true;
    reg->offset = (uint32_t)offset;
    return reg;
}

Register *code_launch_field(Code *code, size_t offset)
{
    Register *reg = code_batch_field(code, CLASS_SCALAR, offset);
    reg->is_invariant = true;
    return reg;
}

Operation *code_emit(Code *code, Operation operation)
{
    Operation *kept = arena_copy(code->arena, &operation, sizeof operation);
    OperationList *list = &code->body;
    if (kept->result) {
        kept->earlier_definition = kept->result->definition;
        kept->result->definition = kept;
        list = kept->result->is_invariant ? &code->prologue : list;
    }
    ARRAY_PUSH(code->arena, list, kept);
    return kept;
}

Operation *code_new_label(Code *code)
{
    Operation *label = ARENA_NEW(code->arena, Operation);
    label->kind = OPERATION_LABEL;
    label->has_effect = true;
    return label;
}

void code_place_label(Code *code, Operation *label)
{
    ARRAY_PUSH(code->arena, &code->body, label);
}

const Operation *code_definition(const Register *reg, unsigned op)
{
    bool matches = !reg->is_variable && reg->definition && reg->definition->op == op;
    return matches ? reg->definition : NULL;
}

static const PureSteps *find_steps(Code *code, unsigned op, IrType type, IrType operand_type)
{
    bool only_moves = op == IR_SELECT || op == STEP_COPY || op == STEP_SPLAT;
    if (only_moves && ir_type_is_float(type)) {
        type = ir_integer_type(ir_type_bits(type));
        operand_type = type;
    }
    for (const PureSteps *steps = code->pure_steps; steps->type != IR_VOID; steps++) {
        if (steps->op == op && steps->type == type && steps->operand_type == operand_type) {
            return steps;
        }
    }
    arena_fail(code->arena, "the interpreter has no step for `%s` from %s to %s",
               op < IR_OP_COUNT ? ir_ops[op].name : "copy", ir_type_name(operand_type),
               ir_type_name(type));
}

static unsigned form_of(const Operation *operation)
{
    unsigned form = 0;
    for (unsigned k = 0; k < STEP_OPERAND_COUNT && operation->operands[k]; k++) {
        form |= (unsigned)!is_scalar(operation->operands[k]) << k;
    }
    return form;
}

// Where the first two operands commute, handlers want a vector first and a constant second.
static bool should_swap(unsigned op, const Register *a, const Register *b)
{
    bool commutes = op == IR_FMA || op == STEP_MULTIPLY_ADD ||
                    (op < IR_OP_COUNT && (ir_ops[op].properties & IR_COMMUTES));
    return b && commutes && is_scalar(a) && (a->is_constant || !is_scalar(b));
}

// Turns scalar operands into vectors until there is a handler.
static void choose_handler(Code *code, Operation *operation, IrType type, IrType operand_type)
{
    const PureSteps *steps = find_steps(code, operation->op, type, operand_type);
    Register **operands = operation->operands;
    for (unsigned k = 0; operands[k] && !steps->forms[form_of(operation)]; k++) {
        bool is_condition = operation->op == IR_SELECT && k == 0;
        operands[k] = code_vector(code, is_condition ? IR_BOOL : operand_type, operands[k]);
    }
    unsigned form = form_of(operation);
    operation->handler = steps->forms[form];
    operation->mask = form != 0 ? code->mask : NULL;
}

Register *code_pure(Code *code, unsigned op, IrType type, IrType operand_type, Register *a,
                    Register *b, Register *c)
{
    bool swaps = should_swap(op, a, b);
    Operation operation = {.op = op, .operands = {swaps ? b : a, swaps ? a : b, c}};
    choose_handler(code, &operation, type, operand_type);
    operation.result = code_register(code, operation.mask ? vector_class(type) : CLASS_SCALAR);
    operation.result->is_invariant =
        !operation.mask && a->is_invariant && (!b || b->is_invariant) && (!c || c->is_invariant);
    return code_emit(code, operation)->result;
}

Register *code_binary(Code *code, IrOp op, IrType type, Register *a, Register *b)
{
    // Sums that translation builds are full of zeros and ones.
    if ((op == IR_ADD || op == IR_SUB) && is_constant(b, 0)) {
        return a;
    }
    if (op == IR_ADD && is_constant(a, 0)) {
        return b;
    }
    if (op == IR_MUL && (is_constant(a, 0) || is_constant(b, 1))) {
        return a;
    }
    bool is_test = ir_ops[op].rule == IR_RULE_INTEGER_TEST || ir_ops[op].rule == IR_RULE_FLOAT_TEST;
    return code_pure(code, op, is_test ? IR_BOOL : type, type, a, b, NULL);
}

Register *code_convert(Code *code, IrOp op, IrType type, IrType operand_type, Register *a)
{
    return type == operand_type ? a : code_pure(code, op, type, operand_type, a, NULL, NULL);
}

Register *code_vector(Code *code, IrType type, Register *a)
{
    if (!is_scalar(a)) {
        return a;
    }
    Register *vector = code_register(code, vector_class(type));
    code_copy(code, type, vector, a);
    return vector;
}

void code_copy(Code *code, IrType type, Register *variable, Register *value)
{
    bool is_splat = is_scalar(value) && !is_scalar(variable);
    Operation operation = {
        .kind = is_splat ? OPERATION_STEP : OPERATION_COPY,
        .op = is_splat ? STEP_SPLAT : STEP_COPY,
        .result = variable,
        .operands = {value},
    };
    choose_handler(code, &operation, type, type);
    operation.mask = is_scalar(variable) ? NULL : code->mask;
    code_emit(code, operation);
}

void code_blend(Code *code, IrType type, Register *variable, Register *value)
{
    Operation operation = {
        .op = IR_SELECT,
        .result = variable,
        .operands = {code->mask, value, variable},
    };
    choose_handler(code, &operation, type, type);
    code_emit(code, operation);
}
