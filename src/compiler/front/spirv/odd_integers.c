// Integers whose width OpenCL C lacks. An optimiser makes them of bit-fields, of a switch's
// selector and of a sum's closed form.
//
// Such a value is kept zero-extended in its container, the next wider integer. An operation is done
// on containers, and its result is cut to the width again.
#include "compiler/front/spirv/translator.h"

enum {
    PART_BITS = 64,

    STD_S_ABS = 141,
    STD_S_MAX = 156,
    STD_U_MAX,
    STD_S_MIN,
    STD_U_MIN,
};

typedef struct Operation {
    uint32_t number; // an opcode, or an instruction of OpenCL.std
    Formula formula;
} Operation;

static const Operation core_operations[] = {
    {OpIAdd, {"a0 + a1", "u"}},
    {OpISub, {"a0 - a1", "u"}},
    {OpIMul, {"a0 * a1", "u"}},
    {OpUDiv, {"a0 / a1", "u"}},
    {OpSDiv, {"a0 / a1", "s"}},
    {OpUMod, {"a0 % a1", "u"}},
    {OpSRem, {"a0 % a1", "s"}},
    {OpSNegate, {"-a0", "u"}},
    {OpNot, {"~a0", "u"}},
    {OpBitwiseOr, {"a0 | a1", "u"}},
    {OpBitwiseXor, {"a0 ^ a1", "u"}},
    {OpBitwiseAnd, {"a0 & a1", "u"}},
    {OpShiftLeftLogical, {"a0 << a1", "u"}},
    {OpShiftRightLogical, {"a0 >> a1", "u"}},
    {OpShiftRightArithmetic, {"a0 >> a1", "su"}},
    {OpIEqual, {"a0 == a1", "u"}},
    {OpINotEqual, {"a0 != a1", "u"}},
    {OpULessThan, {"a0 < a1", "u"}},
    {OpSLessThan, {"a0 < a1", "s"}},
    {OpULessThanEqual, {"a0 <= a1", "u"}},
    {OpSLessThanEqual, {"a0 <= a1", "s"}},
    {OpUGreaterThan, {"a0 > a1", "u"}},
    {OpSGreaterThan, {"a0 > a1", "s"}},
    {OpUGreaterThanEqual, {"a0 >= a1", "u"}},
    {OpSGreaterThanEqual, {"a0 >= a1", "s"}},
    {OpUConvert, {"a0", "u"}},
    {OpSConvert, {"a0", "s"}},
    {OpConvertUToF, {"a0", "u"}},
    {OpConvertSToF, {"a0", "s"}},
    {OpConvertFToU, {"a0", "u"}},
    {OpConvertFToS, {"(long long)a0", "s"}},
};

static const Operation std_operations[] = {
    {STD_S_ABS, {"a0 < 0 ? -a0 : a0", "s"}}, {STD_S_MAX, {"a0 < a1 ? a1 : a0", "s"}},
    {STD_U_MAX, {"a0 < a1 ? a1 : a0", "u"}}, {STD_S_MIN, {"a0 < a1 ? a0 : a1", "s"}},
    {STD_U_MIN, {"a0 < a1 ? a0 : a1", "u"}},
};

// Some bits of a value, zero-extended in an IR integer.
typedef struct BitRun {
    IrInstr *bits;
    unsigned count;
} BitRun;

// Runs that follow each other, from the lowest bit up.
typedef struct BitString {
    BitRun runs[VECTOR_WIDTH_LIMIT];
    unsigned run_count;
} BitString;

// The bits that a part of a number or of a vector holds.
static unsigned bits_in_part(const SpirvType *type, unsigned index)
{
    if (type_is_int128(type->c)) {
        return index == 0 ? PART_BITS : type->odd_bits - PART_BITS;
    }
    if (type->container) {
        return lane_type(type)->odd_bits;
    }
    return has_lanes_of(type, OpTypeBool) ? 1 : 8 * type_part_size(type->c);
}

static IrInstr *keep_low_bits(IrBuilder *builder, IrInstr *value, unsigned count)
{
    return count >= ir_type_bits(value->type)
               ? value
               : ir_binary_int(builder, IR_AND, value, (int64_t)(((uint64_t)1 << count) - 1));
}

static IrInstr *shift_by(IrBuilder *builder, IrOp op, IrInstr *value, unsigned count)
{
    return count ? ir_binary_int(builder, op, value, count) : value;
}

// Bits beyond the string's end are zeros.
static IrInstr *cut_bits(IrBuilder *builder, const BitString *string, unsigned first,
                         unsigned count, IrType type)
{
    IrInstr *result = ir_int(builder, type, 0);
    unsigned start = 0;
    for (unsigned i = 0; i < string->run_count; start += string->runs[i++].count) {
        unsigned from = MAX(start, first);
        if (from < MIN(start + string->runs[i].count, first + count)) {
            IrInstr *bits = shift_by(builder, IR_LSHR, string->runs[i].bits, from - start);
            bits = shift_by(builder, IR_SHL, ir_resize(builder, type, bits, false), from - first);
            result = ir_binary(builder, IR_OR, result, bits);
        }
    }
    return keep_low_bits(builder, result, count);
}

static IrType integer_for_part(const SpirvType *type)
{
    return ir_integer_type(8 * type_part_size(type->c));
}

static BitString bits_of(IrBuilder *builder, Value value)
{
    BitString string = {.run_count = value.parts.count};
    IrType integer = integer_for_part(value.type);
    for (unsigned i = 0; i < value.parts.count; i++) {
        IrInstr *part = value.parts.parts[i];
        part = part->type == IR_BOOL ? ir_convert(builder, IR_ZEXT, integer, part)
                                     : ir_reinterpret(builder, integer, part);
        string.runs[i] = (BitRun){part, bits_in_part(value.type, i)};
    }
    return string;
}

static Value value_from_bits(Translator *translator, const SpirvType *type, const BitString *string)
{
    IrBuilder *builder = translator->builder;
    Value value = blank_value(translator, type);
    unsigned first = 0;
    for (unsigned i = 0; i < value.parts.count; first += bits_in_part(type, i++)) {
        IrType part = type_part(type->c, i);
        IrInstr *bits =
            cut_bits(builder, string, first, bits_in_part(type, i), integer_for_part(type));
        value.parts.parts[i] = part == IR_BOOL ? ir_binary_int(builder, IR_NE, bits, 0)
                                               : ir_reinterpret(builder, part, bits);
    }
    return value;
}

Value repack_bits(Translator *translator, Value value, const SpirvType *type)
{
    BitString string = bits_of(translator->builder, value);
    return value_from_bits(translator, type, &string);
}

// Memory. An access must touch only the bytes that the width needs, so it is made of several.

// The next of those, after so many bytes. NULL at the end.
static const Type *next_piece(const SpirvType *type, unsigned done)
{
    unsigned left = (type->odd_bits + 7) / 8 - done;
    unsigned size = sizeof(uint64_t);
    while (size > left) {
        size /= 2;
    }
    return size ? type_integer(size, false) : NULL;
}

Value load_odd_integer(Translator *translator, Site site, const SpirvType *type)
{
    BitString string = {0};
    const Type *piece = NULL;
    for (unsigned done = 0; (piece = next_piece(type, done)); done += piece->size) {
        IrInstr *bits = lower_load(translator->lowering, site_at(site, done), piece).parts[0];
        string.runs[string.run_count++] = (BitRun){bits, 8 * piece->size};
    }
    return value_from_bits(translator, type, &string);
}

void store_odd_integer(Translator *translator, Site site, Value value)
{
    Lowering *lowering = translator->lowering;
    BitString string = bits_of(translator->builder, value);
    const Type *piece = NULL;
    for (unsigned done = 0; (piece = next_piece(value.type, done)); done += piece->size) {
        IrInstr *bits =
            cut_bits(translator->builder, &string, 8 * done, 8 * piece->size, type_part(piece, 0));
        lower_store(lowering, site_at(site, done), piece, value_of(lowering, bits));
    }
}

// Operations

Value in_container(Translator *translator, Value value, bool is_signed)
{
    if (!value.type->container) {
        return value;
    }
    Value wide = blank_value(translator, value.type->container);
    for (unsigned i = 0; i < wide.parts.count; i++) {
        IrInstr *part = value.parts.parts[i];
        unsigned spare = is_signed ? ir_type_bits(part->type) - bits_in_part(value.type, i) : 0;
        part = shift_by(translator->builder, IR_SHL, part, spare);
        wide.parts.parts[i] = shift_by(translator->builder, IR_ASHR, part, spare);
    }
    return wide;
}

static const Operation *find_operation(const Operation *table, size_t count, uint32_t number)
{
    for (size_t i = 0; i < count; i++) {
        if (table[i].number == number) {
            return &table[i];
        }
    }
    return NULL;
}

static bool is_odd(Translator *translator, SpirvId type)
{
    return type && type_of_id(translator, type)->container;
}

static bool involves_odd_integers(Translator *translator, uint32_t first)
{
    bool involves = is_odd(translator, translator->reader.at->type);
    for (uint32_t i = first; i < operand_count(translator); i++) {
        SpirvId id = literal_operand(translator, i);
        involves |= is_odd(translator, reader_definition(&translator->reader, id)->type);
    }
    return involves;
}

Value translate_odd_operation(Translator *translator)
{
    bool is_std = current_op(translator) == OpExtInst;
    uint32_t first = is_std ? 2 : 0;
    const Operation *operation =
        is_std ? find_operation(std_operations, COUNT_OF(std_operations),
                                std_instruction_number(translator))
               : find_operation(core_operations, COUNT_OF(core_operations), current_op(translator));
    if (!operation || !involves_odd_integers(translator, first)) {
        return (Value){0};
    }
    const Decorations *decorations = decorations_of(translator, translator->reader.at->result);
    reject_unless(translator, !decorations->saturates && !decorations->rounding,
                  "an integer of this width cannot be converted with saturation or rounding");
    Value arguments[2];
    uint32_t count = MIN(operand_count(translator) - first, COUNT_OF(arguments));
    for (uint32_t i = 0; i < count; i++) {
        arguments[i] = in_container(translator, value_operand(translator, first + i),
                                    takes_signed(operation->formula, i));
    }
    const SpirvType *type = sized_type(translator, result_type(translator));
    Value result = call_library_by_lane(translator, type->container ? type->container : type,
                                        operation->formula, arguments, count);
    for (unsigned i = 0; type->container && i < result.parts.count; i++) {
        result.parts.parts[i] =
            keep_low_bits(translator->builder, result.parts.parts[i], bits_in_part(type, i));
    }
    return value_from_parts(type, result.parts);
}
