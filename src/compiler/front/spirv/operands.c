// Looks up what operands name, checks that they may be used here, and makes values.
#include "compiler/front/spirv/translator.h"

void reject_op(const Translator *translator, const char *format, ...)
{
    Text message = {.arena = translator->scratch};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    reader_fail(&translator->reader, "%s", text_string(&message));
}

void reject_unless(const Translator *translator, bool condition, const char *complaint)
{
    if (!condition) {
        reject_op(translator, "%s", complaint);
    }
}

Meaning *meaning_of(Translator *translator, SpirvId id)
{
    reader_definition(&translator->reader, id);
    if (!translator->meanings[id]) {
        translator->meanings[id] = ARENA_NEW(translator->scratch, Meaning);
    }
    return translator->meanings[id];
}

const SpirvType *type_of_id(Translator *translator, SpirvId id)
{
    const SpirvType *type = meaning_of(translator, id)->type;
    if (!type) {
        reject_op(translator, "%%%u is not a type that has been declared", id);
    }
    return type;
}

const SpirvType *result_type(Translator *translator)
{
    return type_of_id(translator, translator->reader.at->type);
}

static Value any_value_of_id(Translator *translator, SpirvId id)
{
    const Instruction *definition = reader_definition(&translator->reader, id);
    if (definition->op == OpVariable && decorations_of(translator, id)->built_in) {
        return built_in_variable(translator, definition);
    }
    Constant *constant = constant_of_id(translator, id);
    if (constant) {
        return constant_value(translator, constant);
    }
    const Meaning *meaning = meaning_of(translator, id);
    if (!meaning->value.type || meaning->function != translator->builder->function ||
        (meaning->block && !block_dominates(meaning->block, translator->block))) {
        reject_op(translator, "%%%u (%s) is not a value that is defined on every way to here", id,
                  reader_op_name(definition->op));
    }
    return meaning->value;
}

Value value_of_id(Translator *translator, SpirvId id)
{
    Value value = any_value_of_id(translator, id);
    if (value.is_built_in && value.type->space != IR_PRIVATE) {
        reject_op(translator, "%%%u points to a built-in variable, which can only be loaded", id);
    }
    return value;
}

uint32_t literal_operand(const Translator *translator, uint32_t index)
{
    return reader_word(&translator->reader, translator->reader.at, index);
}

uint64_t constant_operand(Translator *translator, uint32_t index)
{
    return integer_of_id(translator, literal_operand(translator, index));
}

Value value_operand(Translator *translator, uint32_t index)
{
    return value_of_id(translator, literal_operand(translator, index));
}

Value operand_like(Translator *translator, uint32_t index, const SpirvType *type)
{
    Value value = value_operand(translator, index);
    if (!types_match(value.type, type)) {
        reject_op(translator, "%%%u has the type '%s', and should have '%s'",
                  literal_operand(translator, index), type_name(translator->scratch, value.type->c),
                  type_name(translator->scratch, type->c));
    }
    return value;
}

IrInstr *integer_operand(Translator *translator, uint32_t index)
{
    Value value = value_operand(translator, index);
    if (value.type->op != OpTypeInt) {
        reject_op(translator, "%%%u is not an integer", literal_operand(translator, index));
    }
    return value.parts.parts[0];
}

Value pointer_operand(Translator *translator, uint32_t index)
{
    Value value = any_value_of_id(translator, literal_operand(translator, index));
    if (value.type->op != OpTypePointer) {
        reject_op(translator, "%%%u is not a pointer", literal_operand(translator, index));
    }
    return value;
}

Value value_from_parts(const SpirvType *type, ValueParts parts)
{
    return (Value){.type = type, .parts = parts};
}

Value scalar_value(Translator *translator, const SpirvType *type, IrInstr *scalar)
{
    return value_from_parts(type, value_of(translator->lowering, scalar));
}

Value word_value(Translator *translator, uint32_t number)
{
    return scalar_value(translator, translator->word_type,
                        ir_int(translator->builder, IR_I32, number));
}

Value value_at(const SpirvType *type, Site site)
{
    return (Value){.type = type, .site = site};
}

Value blank_value(Translator *translator, const SpirvType *type)
{
    Lowering *lowering = translator->lowering;
    const Type *c = sized_type(translator, type)->c;
    return is_aggregate(type) ? value_at(type, lower_temporary(lowering, c))
                              : value_from_parts(type, value_create(lowering, type_part_count(c)));
}

Value load_value(Translator *translator, Site site, const SpirvType *type)
{
    if (type->op == OpTypeOddInt) {
        return load_odd_integer(translator, site, type);
    }
    if (!is_aggregate(sized_type(translator, type))) {
        return value_from_parts(type, lower_load(translator->lowering, site, type->c));
    }
    Value copy = blank_value(translator, type);
    lower_copy(translator->lowering, copy.site, &site, type->c);
    return copy;
}

void store_value(Translator *translator, Site site, Value value)
{
    if (is_aggregate(value.type)) {
        lower_copy(translator->lowering, site, &value.site, value.type->c);
    } else if (value.type->op == OpTypeOddInt) {
        store_odd_integer(translator, site, value);
    } else {
        lower_store(translator->lowering, site, value.type->c, value.parts);
    }
}
