// Conversions between numbers, and between numbers, pointers and their bits.
#include "compiler/front/spirv/translator.h"

typedef struct Conversion {
    SpirvOp op;
    SpirvOp from;
    SpirvOp to;
    bool is_from_signed;
    bool is_to_signed;
} Conversion;

static const Conversion conversions[] = {
    {OpConvertFToU, OpTypeFloat, OpTypeInt, false, false},
    {OpConvertFToS, OpTypeFloat, OpTypeInt, false, true},
    {OpConvertSToF, OpTypeInt, OpTypeFloat, true, false},
    {OpConvertUToF, OpTypeInt, OpTypeFloat, false, false},
    {OpUConvert, OpTypeInt, OpTypeInt, false, false},
    {OpSConvert, OpTypeInt, OpTypeInt, true, true},
    {OpFConvert, OpTypeFloat, OpTypeFloat, false, false},
    {OpSatConvertSToU, OpTypeInt, OpTypeInt, true, false},
    {OpSatConvertUToS, OpTypeInt, OpTypeInt, false, true},
};

Value translate_op_conversion(Translator *translator)
{
    static const char *const roundings[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
    const Conversion *conversion = conversions;
    while (conversion->op != current_op(translator)) {
        conversion++;
    }
    const SpirvType *type = result_type(translator);
    Value value = value_operand(translator, 0);
    reject_unless(translator,
                  has_lanes_of(value.type, conversion->from) &&
                      has_lanes_of(type, conversion->to) &&
                      lane_count(value.type) == lane_count(type),
                  "it cannot convert between these types");
    const Decorations *decorations = decorations_of(translator, translator->reader.at->result);
    // The IR's conversion of a float always saturates.
    bool saturates =
        conversion->from == OpTypeInt && conversion->to == OpTypeInt &&
        (decorations->saturates || conversion->is_from_signed != conversion->is_to_signed);
    const Type *target = signed_if(conversion->is_to_signed, type);
    if (!saturates && !decorations->rounding) {
        const Type *source = signed_if(conversion->is_from_signed, value.type);
        return value_from_parts(type,
                                lower_convert(translator->lowering, value.parts, source, target));
    }
    Formula formula = {
        text_format(translator->scratch, "convert_%s%s%s(a0)", target->spelling,
                    saturates ? "_sat" : "", roundings[decorations->rounding]),
        conversion->is_from_signed ? "s" : "u",
    };
    return call_library(translator, type, formula, &value, 1);
}

// Clang's translator treats a handle as the pointer that Clang makes of it.
static bool is_address(const SpirvType *type)
{
    return type->op == OpTypePointer || type_is_handle(type->c);
}

Value translate_op_address_conversion(Translator *translator)
{
    const SpirvType *type = result_type(translator);
    Value value = value_operand(translator, 0);
    bool makes_pointer = current_op(translator) == OpConvertUToPtr;
    reject_unless(translator,
                  is_address(makes_pointer ? type : value.type) &&
                      (makes_pointer ? value.type : type)->op == OpTypeInt,
                  "it converts only between a pointer and an integer");
    return value_from_parts(
        type, lower_convert(translator->lowering, value.parts, value.type->c, type->c));
}

// LLVM casts these too, bit by bit.
static bool has_loose_bits(const SpirvType *type)
{
    return type->container || has_lanes_of(type, OpTypeBool);
}

// 0 for a type whose bits cannot be seen.
static uint32_t visible_bits(const SpirvType *type)
{
    if (has_loose_bits(type)) {
        return lane_count(type) * MAX(lane_type(type)->odd_bits, 1);
    }
    bool is_visible = type->op == OpTypePointer || has_lanes_of(type, OpTypeInt) ||
                      has_lanes_of(type, OpTypeFloat);
    return is_visible ? 8 * lane_count(type) * lane_type(type)->c->size : 0;
}

Value translate_op_bitcast(Translator *translator)
{
    const SpirvType *type = result_type(translator);
    const Instruction *source =
        reader_definition(&translator->reader, literal_operand(translator, 0));
    if (type->op == OpTypePointer && type_of_id(translator, source->type)->op == OpTypePointer) {
        return translate_op_pointer_cast(translator);
    }
    Value value = value_operand(translator, 0);
    // Clang's translator casts a null or an event between types that are the same here.
    if (types_match(value.type, type)) {
        return value;
    }
    reject_unless(translator,
                  visible_bits(type) > 0 && visible_bits(type) == visible_bits(value.type),
                  "its operand and its result are not numbers or pointers of one size");
    if (has_loose_bits(type) || has_loose_bits(value.type)) {
        return repack_bits(translator, value, type);
    }
    return value_from_parts(
        type, lower_reinterpret(translator->lowering, value.parts, value.type->c, type->c));
}
