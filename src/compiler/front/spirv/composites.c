// Builds vectors, structs and arrays, takes them apart, and chooses between values.
#include <string.h>

#include "compiler/front/spirv/translator.h"

enum {
    UNDEFINED_COMPONENT = -1,
};

static Value vector_operand(Translator *translator, uint32_t index)
{
    Value vector = value_operand(translator, index);
    if (vector.type->op != OpTypeVector) {
        reject_op(translator, "%%%u is not a vector", literal_operand(translator, index));
    }
    return vector;
}

static Value copy_of_parts(Translator *translator, Value value)
{
    Value copy = blank_value(translator, value.type);
    memcpy(copy.parts.parts, value.parts.parts, value.parts.count * sizeof *value.parts.parts);
    return copy;
}

// The lanes of the operands before `end`, which are scalars and vectors of this type.
static IrInstrList gather_lanes(Translator *translator, uint32_t end, const SpirvType *lane)
{
    IrInstrList lanes = {0};
    for (uint32_t i = 0; i < end; i++) {
        Value value = value_operand(translator, i);
        if (!types_match(lane_type(value.type), lane)) {
            reject_op(translator, "%%%u has components of another type",
                      literal_operand(translator, i));
        }
        for (unsigned part = 0; part < value.parts.count; part++) {
            ARRAY_PUSH(translator->scratch, &lanes, value.parts.parts[part]);
        }
    }
    return lanes;
}

Value translate_op_construct(Translator *translator)
{
    const SpirvType *type = result_type(translator);
    if (type->op == OpTypeVector) {
        IrInstrList lanes = gather_lanes(translator, operand_count(translator), type->element);
        reject_unless(translator, lanes.count == lane_count(type),
                      "it has a wrong number of components");
        return value_from_parts(type, (ValueParts){lanes.items, (unsigned)lanes.count});
    }
    reject_unless(translator, is_aggregate(type) && operand_count(translator) == member_count(type),
                  "it does not have one operand for each member of its type");
    Value value = blank_value(translator, type);
    for (uint32_t i = 0; i < operand_count(translator); i++) {
        Member member = member_of(translator, type, i);
        store_value(translator, site_at(value.site, member.offset),
                    operand_like(translator, i, member.type));
    }
    return value;
}

// What the literal indices from `first` on lead to.
static Member follow_indices(Translator *translator, const SpirvType *type, uint32_t first)
{
    Member found = member_of(translator, type, literal_operand(translator, first));
    for (uint32_t i = first + 1; i < operand_count(translator); i++) {
        Member inner = member_of(translator, found.type, literal_operand(translator, i));
        found = (Member){inner.type, found.offset + inner.offset};
    }
    return found;
}

Value translate_op_extract(Translator *translator)
{
    Value composite = value_operand(translator, 0);
    if (composite.beyond && literal_operand(translator, 1) >= composite.parts.count) {
        return scalar_value(translator, lane_type(composite.type), composite.beyond);
    }
    Member member = follow_indices(translator, composite.type, 1);
    if (!is_aggregate(composite.type)) {
        return scalar_value(translator, member.type,
                            composite.parts.parts[literal_operand(translator, 1)]);
    }
    Site site = site_at(composite.site, member.offset);
    return is_aggregate(member.type) ? value_at(member.type, site)
                                     : load_value(translator, site, member.type);
}

// A literal counts as the id that it equals, so a count may be too high but never too low.
static uint8_t *count_mentions(Translator *translator)
{
    const Reader *reader = &translator->reader;
    uint8_t *counts = ARENA_ARRAY(translator->scratch, uint8_t, reader->id_bound);
    for (size_t i = 0; i < reader->instructions.count; i++) {
        const Instruction *user = &reader->instructions.items[i];
        uint32_t count = is_module_level(user) || user->op == OpLine ? 0 : user->operand_count;
        count = user->op == OpCompositeInsert ? MIN(count, 2) : count;
        for (uint32_t n = 0; n < count; n++) {
            uint32_t id = user->operands[n];
            if (id < reader->id_bound && counts[id] < 2) {
                counts[id]++;
            }
        }
    }
    return counts;
}

// Compilers build an aggregate by a chain of insertions, whose steps need no copies.
static bool is_step_of_chain(Translator *translator, SpirvId id)
{
    if (reader_definition(&translator->reader, id)->op != OpCompositeInsert ||
        meaning_of(translator, id)->block != translator->block) {
        return false;
    }
    if (!translator->mentions) {
        translator->mentions = count_mentions(translator);
    }
    return translator->mentions[id] == 1;
}

Value translate_op_insert(Translator *translator)
{
    Value composite = value_operand(translator, 1);
    Member member = follow_indices(translator, composite.type, 2);
    Value object = operand_like(translator, 0, member.type);
    if (!is_aggregate(composite.type)) {
        Value vector = copy_of_parts(translator, composite);
        vector.parts.parts[literal_operand(translator, 2)] = object.parts.parts[0];
        return vector;
    }
    Value copy = is_step_of_chain(translator, literal_operand(translator, 1))
                     ? composite
                     : load_value(translator, composite.site, composite.type);
    store_value(translator, site_at(copy.site, member.offset), object);
    return copy;
}

Value translate_op_dynamic_extract(Translator *translator)
{
    IrBuilder *builder = translator->builder;
    Value vector = vector_operand(translator, 0);
    IrInstr *index = integer_operand(translator, 1);
    IrInstr *chosen = vector.beyond ? vector.beyond : vector.parts.parts[0];
    for (unsigned i = vector.beyond ? 0 : 1; i < vector.parts.count; i++) {
        IrInstr *is_this = ir_binary_int(builder, IR_EQ, index, i);
        chosen = ir_ternary(builder, IR_SELECT, is_this, vector.parts.parts[i], chosen);
    }
    return scalar_value(translator, vector.type->element, chosen);
}

Value translate_op_dynamic_insert(Translator *translator)
{
    IrBuilder *builder = translator->builder;
    Value vector = copy_of_parts(translator, vector_operand(translator, 0));
    IrInstr *scalar = operand_like(translator, 1, vector.type->element).parts.parts[0];
    IrInstr *index = integer_operand(translator, 2);
    for (unsigned i = 0; i < vector.parts.count; i++) {
        IrInstr *is_this = ir_binary_int(builder, IR_EQ, index, i);
        vector.parts.parts[i] =
            ir_ternary(builder, IR_SELECT, is_this, scalar, vector.parts.parts[i]);
    }
    return vector;
}

Value translate_op_vector_shuffle(Translator *translator)
{
    const SpirvType *type = result_type(translator);
    reject_unless(translator,
                  type->op == OpTypeVector && operand_count(translator) == 2 + lane_count(type),
                  "it does not have one index for each component of its result");
    IrInstrList lanes = gather_lanes(translator, 2, type->element);
    Value result = blank_value(translator, type);
    for (unsigned i = 0; i < result.parts.count; i++) {
        uint32_t index = literal_operand(translator, 2 + i);
        bool is_undefined = index == (uint32_t)UNDEFINED_COMPONENT;
        reject_unless(translator, is_undefined || index < lanes.count,
                      "an index is beyond both vectors");
        result.parts.parts[i] = is_undefined ? ir_int(translator->builder, lanes.items[0]->type, 0)
                                             : lanes.items[index];
    }
    return result;
}

// Two types that match logically differ in layout only if one of them has a packed struct.
static void copy_members(Translator *translator, Value to, Value from)
{
    uint32_t count = member_count(to.type);
    reject_unless(translator, to.type->op == from.type->op && count == member_count(from.type),
                  "the two types do not match");
    if (to.type == from.type || !is_aggregate(to.type)) {
        reject_unless(translator, types_match(to.type, from.type), "the two types do not match");
        lower_copy(translator->lowering, to.site, &from.site, to.type->c);
        return;
    }
    for (uint32_t i = 0; i < count && type_size(to.type->c) > 0; i++) {
        charge_bytes(translator, sizeof(Member));
        begin_instruction(translator, translator->reader.at);
        Member target = member_of(translator, to.type, i);
        Member source = member_of(translator, from.type, i);
        copy_members(translator, value_at(target.type, site_at(to.site, target.offset)),
                     value_at(source.type, site_at(from.site, source.offset)));
    }
}

Value translate_op_copy(Translator *translator)
{
    const SpirvType *type = result_type(translator);
    Value value =
        type->op == OpTypePointer ? pointer_operand(translator, 0) : value_operand(translator, 0);
    if (current_op(translator) != OpCopyLogical || !is_aggregate(type)) {
        return value;
    }
    Value copy = blank_value(translator, type);
    copy_members(translator, copy, value);
    return copy;
}

Value translate_op_select(Translator *translator)
{
    IrBuilder *builder = translator->builder;
    const SpirvType *type = result_type(translator);
    Value condition = value_operand(translator, 0);
    const Value arms[] = {operand_like(translator, 1, type), operand_like(translator, 2, type)};
    bool is_by_lane = condition.type->op == OpTypeVector;
    reject_unless(translator,
                  has_lanes_of(condition.type, OpTypeBool) &&
                      (!is_by_lane || lane_count(condition.type) == lane_count(type)),
                  "its condition is not a bool, or one for each component");
    Value result = blank_value(translator, type);
    for (unsigned i = 0; i < result.parts.count; i++) {
        result.parts.parts[i] =
            ir_ternary(builder, IR_SELECT, condition.parts.parts[is_by_lane ? i : 0],
                       arms[0].parts.parts[i], arms[1].parts.parts[i]);
    }
    if (is_aggregate(type)) {
        IrInstr *branch = ir_if(builder, condition.parts.parts[0]);
        for (int arm = IR_THEN; arm <= IR_ELSE; arm++) {
            IrBuilder outside = lower_enter(translator->lowering, branch, arm);
            store_value(translator, result.site, arms[arm]);
            lower_leave(translator->lowering, outside);
        }
    }
    return result;
}
