// Functions and calls. A function is translated only once something reaches it.
#include "compiler/front/spirv/translator.h"
#include "compiler/ir/structurize.h"

static const Instruction *next_with_effect(Translator *translator, const Instruction *instruction)
{
    const Reader *reader = &translator->reader;
    const Instruction *end = reader->instructions.items + reader->instructions.count;
    do {
        instruction++;
        reject_unless(translator, instruction < end, "the module ends within the function");
    } while (has_no_effect(translator, instruction));
    return instruction;
}

const SpirvType *signature_of(Translator *translator, const Instruction *function)
{
    if (function->op != OpFunction) {
        reject_op(translator, "%%%u is not a function", function->result);
    }
    const SpirvType *signature =
        type_of_id(translator, reader_word(&translator->reader, function, 1));
    if (signature->op != OpTypeFunction) {
        reject_op(translator, "%%%u does not have a function's type", function->result);
    }
    return signature;
}

const Instruction *next_parameter(Translator *translator, const Instruction *previous,
                                  const SpirvType *type)
{
    const Instruction *parameter = next_with_effect(translator, previous);
    if (parameter->op != OpFunctionParameter ||
        !types_match(type_of_id(translator, parameter->type), type)) {
        translator->reader.at = parameter;
        reject_op(translator, "the function's type has a parameter of type '%s' here",
                  type_name(translator->scratch, type->c));
    }
    return parameter;
}

static bool returns_in_memory(const SpirvType *result)
{
    return is_aggregate(result) || lower_returns_in_memory(result->c);
}

static void add_parameters(IrFunction *function, const SpirvType *type)
{
    if (is_aggregate(type)) {
        ARRAY_PUSH(function->arena, &function->parameters, IR_POINTER);
    }
    for (unsigned i = 0; i < type_part_count(type->c); i++) {
        ARRAY_PUSH(function->arena, &function->parameters, type_part(type->c, i));
    }
}

static IrFunction *declare(Translator *translator, SpirvId id, const SpirvType *signature)
{
    IrFunction *function = ir_module_add_function(translator->module, name_of(translator, id));
    if (returns_in_memory(signature->element)) {
        ARRAY_PUSH(function->arena, &function->parameters, IR_POINTER);
    } else {
        function->return_type = type_part(signature->element->c, 0);
    }
    for (size_t i = 0; i < signature->members.count; i++) {
        add_parameters(function, signature->members.items[i]);
    }
    return function;
}

IrFunction *reach_function(Translator *translator, SpirvId id)
{
    const Instruction *definition = reader_definition(&translator->reader, id);
    const SpirvType *signature = signature_of(translator, definition);
    Meaning *meaning = meaning_of(translator, id);
    if (meaning->function) {
        return meaning->function;
    }
    const Decorations *decorations = decorations_of(translator, id);
    meaning->function = declare(translator, id, signature);
    IrFunction *outside =
        signature->outside ? declare(translator, id, signature->outside) : meaning->function;
    outside->is_external = decorations->linkage_name != NULL;
    outside->is_weak = outside->is_external && decorations->linkage == LINKAGE_ONCE;
    meaning->outside = outside;
    ARRAY_PUSH(translator->scratch, &translator->pending, definition);
    return meaning->function;
}

static IrInstr *take_parameter(IrBuilder *builder, uint32_t *index)
{
    IrType type = builder->function->parameters.items[*index];
    return ir_parameter(builder, type, (*index)++);
}

static Value take_value(Translator *translator, const SpirvType *type, uint32_t *index)
{
    if (is_aggregate(type)) {
        return value_at(type, lower_pointee(take_parameter(translator->builder, index), type->c));
    }
    Value value = blank_value(translator, type);
    for (unsigned i = 0; i < value.parts.count; i++) {
        value.parts.parts[i] = take_parameter(translator->builder, index);
    }
    return value;
}

// Moves the cursor into the function. Returns the index of the first parameter that is no result.
static uint32_t begin_function(Translator *translator, IrFunction *function,
                               const SpirvType *result)
{
    uint32_t index = 0;
    function->is_defined = true;
    *translator->builder = ir_builder_at_end(function, &function->body);
    begin_instruction(translator, translator->reader.at);
    translator->result_type = result;
    if (returns_in_memory(result)) {
        translator->result = lower_pointee(take_parameter(translator->builder, &index), result->c);
    } else if (has_values(result)) {
        translator->result = lower_temporary(translator->lowering, result->c);
    }
    return index;
}

static void end_function(Translator *translator)
{
    IrFunction *function = translator->builder->function;
    if (function->return_type != IR_VOID) {
        Value result = load_value(translator, translator->result, translator->result_type);
        ir_build(translator->builder, IR_RETURN, IR_VOID, 1, result.parts.parts);
    }
    translator->finished_instr_count += function->id_count;
}

// Makes one form of a function, inside or outside, call the other.
static void define_adapter(Translator *translator, IrFunction *adapter, const SpirvType *own,
                           IrFunction *callee, const SpirvType *other)
{
    size_t count = own->members.count;
    uint32_t index = begin_function(translator, adapter, own->element);
    Value *arguments = ARENA_ARRAY(translator->scratch, Value, count);
    for (size_t i = 0; i < count; i++) {
        Value parameter = take_value(translator, own->members.items[i], &index);
        arguments[i] = change_form(translator, parameter, other->members.items[i]);
    }
    Value result = call_function(translator, callee, other->element, arguments, count);
    if (result.type) {
        store_value(translator, translator->result, change_form(translator, result, own->element));
    }
    end_function(translator);
}

static void take_parameters(Translator *translator, const Instruction *function,
                            const SpirvType *signature, uint32_t index)
{
    const Instruction *parameter = function;
    for (size_t i = 0; i < signature->members.count; i++) {
        parameter = next_parameter(translator, parameter, signature->members.items[i]);
        Meaning *meaning = meaning_of(translator, parameter->result);
        meaning->value = take_value(translator, type_of_id(translator, parameter->type), &index);
        meaning->function = translator->builder->function;
    }
}

// Code that a jump skipped ends up in an `else`. A source would have it under the opposite test,
// which is where the back ends look for such patterns as `if (id < n)`.
static void fill_first_arms(IrFunction *function)
{
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_IF && !instr->blocks[IR_THEN].first) {
            IrBuilder builder = ir_builder_before(function, instr);
            instr->operands[0] = ir_not(&builder, instr->operands[0]);
            ir_move_all(&instr->blocks[IR_THEN], NULL, &instr->blocks[IR_ELSE]);
        }
    }
}

void define_function(Translator *translator, const Instruction *definition)
{
    translator->reader.at = definition;
    const SpirvType *signature = signature_of(translator, definition);
    const Instruction *body = definition;
    for (size_t i = 0; i < signature->members.count; i++) {
        body = next_parameter(translator, body, signature->members.items[i]);
    }
    body = next_with_effect(translator, body);
    const Meaning *meaning = meaning_of(translator, definition->result);
    IrFunction *function = meaning->function;
    if (body->op == OpFunctionEnd) {
        if (signature->outside) {
            define_adapter(translator, function, signature, meaning->outside, signature->outside);
        }
        return;
    }
    if (signature->outside) {
        define_adapter(translator, meaning->outside, signature->outside, function, signature);
    }
    uint32_t first = begin_function(translator, function, signature->element);
    take_parameters(translator, definition, signature, first);
    translate_body(translator, body);
    end_function(translator);
    ir_structurize(function);
    fill_first_arms(function);
}

Value call_function(Translator *translator, IrFunction *callee, const SpirvType *result,
                    const Value *arguments, size_t count)
{
    IrInstrList operands = {0};
    bool is_in_memory = result && returns_in_memory(result);
    Site site = is_in_memory ? lower_temporary(translator->lowering, result->c) : (Site){0};
    if (is_in_memory) {
        ARRAY_PUSH(translator->scratch, &operands, site.base);
    }
    for (size_t i = 0; i < count; i++) {
        if (is_aggregate(arguments[i].type)) {
            ARRAY_PUSH(translator->scratch, &operands, arguments[i].site.base);
        }
        for (unsigned part = 0; part < arguments[i].parts.count; part++) {
            ARRAY_PUSH(translator->scratch, &operands, arguments[i].parts.parts[part]);
        }
    }
    reject_unless(translator, operands.count == callee->parameters.count,
                  "its operands have wrong types");
    IrInstr *call = ir_call(translator->builder, callee, operands.items);
    if (is_in_memory) {
        return is_aggregate(result) ? value_at(result, site) : load_value(translator, site, result);
    }
    return call->type == IR_VOID ? (Value){0} : scalar_value(translator, result, call);
}

// The callee may change what it gets by value, so it gets a copy.
static Value pass_argument(Translator *translator, Value argument, const Instruction *parameter)
{
    if (is_aggregate(argument.type)) {
        return load_value(translator, argument.site, argument.type);
    }
    if (!decorations_of(translator, parameter->result)->is_by_value) {
        return argument;
    }
    const SpirvType *pointer = type_of_id(translator, parameter->type);
    const SpirvType *object = sized_type(translator, pointee_of(translator, pointer));
    reject_unless(translator, pointer->space == IR_PRIVATE || pointer->space == IR_GENERIC,
                  "only private memory can be passed by value");
    uint32_t alignment =
        MAX(type_alignment(object->c), alignment_of(translator, parameter->result));
    Site copy = lower_temporary(translator->lowering,
                                type_aligned(translator->scratch, object->c, alignment));
    Site source = site_of(translator, argument);
    lower_copy(translator->lowering, copy, &source, object->dense);
    return scalar_value(translator, pointer, copy.base);
}

Value translate_op_call(Translator *translator)
{
    SpirvId id = literal_operand(translator, 0);
    IrFunction *callee = reach_function(translator, id);
    const Instruction *parameter = reader_definition(&translator->reader, id);
    const SpirvType *signature = signature_of(translator, parameter);
    size_t count = signature->members.count;
    if (operand_count(translator) != count + 1) {
        reject_op(translator, "'%s' takes %zu arguments", callee->name, count);
    }
    Value *arguments = ARENA_ARRAY(translator->scratch, Value, count);
    for (uint32_t i = 0; i < count; i++) {
        const SpirvType *type = signature->members.items[i];
        parameter = next_parameter(translator, parameter, type);
        arguments[i] = pass_argument(translator, operand_like(translator, i + 1, type), parameter);
    }
    return call_function(translator, callee, signature->element, arguments, count);
}
