// Arithmetic, comparisons and logic, lane by lane.
#include "compiler/front/spirv/translator.h"

typedef struct Binary {
    SpirvOp op;
    SpirvOp lanes; // of the operands
    IrOp ir;
    bool swaps_operands;
    bool negates_result; // an unordered comparison is the negation of the opposite ordered one
} Binary;

static const Binary binaries[] = {
    {OpIAdd, OpTypeInt, IR_ADD, false, false},
    {OpISub, OpTypeInt, IR_SUB, false, false},
    {OpIMul, OpTypeInt, IR_MUL, false, false},
    {OpUDiv, OpTypeInt, IR_UDIV, false, false},
    {OpSDiv, OpTypeInt, IR_SDIV, false, false},
    {OpUMod, OpTypeInt, IR_UREM, false, false},
    {OpSRem, OpTypeInt, IR_SREM, false, false},
    {OpBitwiseOr, OpTypeInt, IR_OR, false, false},
    {OpBitwiseXor, OpTypeInt, IR_XOR, false, false},
    {OpBitwiseAnd, OpTypeInt, IR_AND, false, false},
    {OpFAdd, OpTypeFloat, IR_FADD, false, false},
    {OpFSub, OpTypeFloat, IR_FSUB, false, false},
    {OpFMul, OpTypeFloat, IR_FMUL, false, false},
    {OpFDiv, OpTypeFloat, IR_FDIV, false, false},
    {OpVectorTimesScalar, OpTypeFloat, IR_FMUL, false, false},
    {OpLogicalOr, OpTypeBool, IR_OR, false, false},
    {OpLogicalAnd, OpTypeBool, IR_AND, false, false},
    {OpLogicalEqual, OpTypeBool, IR_XOR, false, true},
    {OpLogicalNotEqual, OpTypeBool, IR_XOR, false, false},
    {OpIEqual, OpTypeInt, IR_EQ, false, false},
    {OpINotEqual, OpTypeInt, IR_NE, false, false},
    {OpUGreaterThan, OpTypeInt, IR_ULT, true, false},
    {OpSGreaterThan, OpTypeInt, IR_SLT, true, false},
    {OpUGreaterThanEqual, OpTypeInt, IR_ULE, true, false},
    {OpSGreaterThanEqual, OpTypeInt, IR_SLE, true, false},
    {OpULessThan, OpTypeInt, IR_ULT, false, false},
    {OpSLessThan, OpTypeInt, IR_SLT, false, false},
    {OpULessThanEqual, OpTypeInt, IR_ULE, false, false},
    {OpSLessThanEqual, OpTypeInt, IR_SLE, false, false},
    {OpFOrdEqual, OpTypeFloat, IR_FEQ, false, false},
    {OpFUnordNotEqual, OpTypeFloat, IR_FNE, false, false},
    {OpFOrdLessThan, OpTypeFloat, IR_FLT, false, false},
    {OpFOrdGreaterThan, OpTypeFloat, IR_FLT, true, false},
    {OpFOrdLessThanEqual, OpTypeFloat, IR_FLE, false, false},
    {OpFOrdGreaterThanEqual, OpTypeFloat, IR_FLE, true, false},
    {OpFUnordLessThan, OpTypeFloat, IR_FLE, true, true},
    {OpFUnordGreaterThan, OpTypeFloat, IR_FLE, false, true},
    {OpFUnordLessThanEqual, OpTypeFloat, IR_FLT, true, true},
    {OpFUnordGreaterThanEqual, OpTypeFloat, IR_FLT, false, true},
};

// What the library does for each lane.
static const struct {
    SpirvOp op;
    SpirvOp lanes; // of the first operand
    Formula formula;
} lane_functions[] = {
    {OpFRem, OpTypeFloat, {"fmod(a0, a1)", "s"}},
    {OpFMod, OpTypeFloat, {"__floored_remainder(a0, a1)", "s"}},
    {OpIsNan, OpTypeFloat, {"isnan(a0)", "s"}},
    {OpIsInf, OpTypeFloat, {"isinf(a0)", "s"}},
    {OpIsFinite, OpTypeFloat, {"isfinite(a0)", "s"}},
    {OpIsNormal, OpTypeFloat, {"isnormal(a0)", "s"}},
    {OpSignBitSet, OpTypeFloat, {"signbit(a0)", "s"}},
    {OpLessOrGreater, OpTypeFloat, {"islessgreater(a0, a1)", "s"}},
    {OpFOrdNotEqual, OpTypeFloat, {"islessgreater(a0, a1)", "s"}},
    {OpFUnordEqual, OpTypeFloat, {"!islessgreater(a0, a1)", "s"}},
    {OpOrdered, OpTypeFloat, {"isordered(a0, a1)", "s"}},
    {OpUnordered, OpTypeFloat, {"isunordered(a0, a1)", "s"}},
    {OpBitCount, OpTypeInt, {"popcount(a0)", "u"}},
    {OpBitReverse, OpTypeInt, {"bit_reverse(a0)", "u"}},
    {OpBitFieldInsert, OpTypeInt, {"bitfield_insert(a0, a1, (uint)a2, (uint)a3)", "u"}},
    {OpBitFieldSExtract, OpTypeInt, {"bitfield_extract_signed(a0, (uint)a1, (uint)a2)", "u"}},
    {OpBitFieldUExtract, OpTypeInt, {"bitfield_extract_unsigned(a0, (uint)a1, (uint)a2)", "u"}},
};

static Value operand_with_lanes(Translator *translator, uint32_t index, SpirvOp lanes)
{
    Value value = value_operand(translator, index);
    if (!has_lanes_of(value.type, lanes)) {
        reject_op(translator, "%%%u has the type '%s', and not an %s or a vector of them",
                  literal_operand(translator, index), type_name(translator->scratch, value.type->c),
                  reader_op_name(lanes));
    }
    return value;
}

static IrInstr *apply(Translator *translator, const SpirvType *type, IrOp op, ValueParts operands)
{
    if (type_has_half_lanes(type->c)) {
        return lower_half_operation(translator->lowering, op, operands);
    }
    return operands.count == 1
               ? ir_unary(translator->builder, op, operands.parts[0])
               : ir_binary(translator->builder, op, operands.parts[0], operands.parts[1]);
}

static bool may_contract(Translator *translator, SpirvId id)
{
    return decorations_of(translator, id)->may_contract;
}

// Whether the operand is a product that may become part of the sum.
static bool is_fusible(Translator *translator, uint32_t index, const IrInstr *lane)
{
    return lane->op == IR_FMUL && may_contract(translator, translator->reader.at->result) &&
           may_contract(translator, literal_operand(translator, index));
}

// A sum with a product in it as one `fmad`, or NULL.
static IrInstr *contract(Translator *translator, IrOp op, IrInstr *a, IrInstr *b)
{
    IrBuilder *builder = translator->builder;
    bool is_left = is_fusible(translator, 0, a);
    if ((op != IR_FADD && op != IR_FSUB) || (!is_left && !is_fusible(translator, 1, b))) {
        return NULL;
    }
    IrInstr *product = is_left ? a : b;
    IrInstr *factor = product->operands[0];
    IrInstr *addend = is_left ? b : a;
    if (op == IR_FSUB && is_left) {
        addend = ir_unary(builder, IR_FNEG, addend);
    } else if (op == IR_FSUB) {
        factor = ir_unary(builder, IR_FNEG, factor);
    }
    return ir_ternary(builder, IR_FMAD, factor, product->operands[1], addend);
}

static Value test_result(Translator *translator, const SpirvType *operands)
{
    const SpirvType *type = result_type(translator);
    reject_unless(translator,
                  has_lanes_of(type, OpTypeBool) && lane_count(type) == lane_count(operands),
                  "its result does not have a bool for each component");
    return blank_value(translator, type);
}

Value translate_op_binary(Translator *translator)
{
    const Binary *binary = binaries;
    while (binary->op != current_op(translator)) {
        binary++;
    }
    Value left = operand_with_lanes(translator, 0, binary->lanes);
    bool has_scalar = binary->op == OpVectorTimesScalar;
    Value right = operand_like(translator, 1, has_scalar ? lane_type(left.type) : left.type);
    IrRule rule = ir_ops[binary->ir].rule;
    Value result = rule == IR_RULE_INTEGER_TEST || rule == IR_RULE_FLOAT_TEST
                       ? test_result(translator, left.type)
                       : blank_value(translator, left.type);
    for (unsigned i = 0; i < result.parts.count; i++) {
        IrInstr *a = left.parts.parts[i];
        IrInstr *b = right.parts.parts[has_scalar ? 0 : i];
        IrInstr *operands[] = {binary->swaps_operands ? b : a, binary->swaps_operands ? a : b};
        IrInstr *lane = contract(translator, binary->ir, a, b);
        lane = lane ? lane : apply(translator, left.type, binary->ir, (ValueParts){operands, 2});
        result.parts.parts[i] = binary->negates_result ? ir_not(translator->builder, lane) : lane;
    }
    return result;
}

Value translate_op_negation(Translator *translator)
{
    SpirvOp op = current_op(translator);
    SpirvOp lanes = op == OpFNegate ? OpTypeFloat : op == OpLogicalNot ? OpTypeBool : OpTypeInt;
    Value value = operand_with_lanes(translator, 0, lanes);
    if (op == OpFNegate || op == OpSNegate) {
        return value_from_parts(value.type,
                                lower_negate(translator->lowering, value.parts, value.type->c));
    }
    Value result = blank_value(translator, value.type);
    for (unsigned i = 0; i < result.parts.count; i++) {
        result.parts.parts[i] = ir_not(translator->builder, value.parts.parts[i]);
    }
    return result;
}

Value translate_op_shift(Translator *translator)
{
    IrBuilder *builder = translator->builder;
    SpirvOp op = current_op(translator);
    IrOp shift = op == OpShiftLeftLogical ? IR_SHL : op == OpShiftRightLogical ? IR_LSHR : IR_ASHR;
    Value base = operand_with_lanes(translator, 0, OpTypeInt);
    Value count = operand_with_lanes(translator, 1, OpTypeInt);
    reject_unless(translator, count.parts.count == base.parts.count,
                  "it does not have a count for each component");
    Value result = blank_value(translator, base.type);
    for (unsigned i = 0; i < result.parts.count; i++) {
        IrInstr *lane = base.parts.parts[i];
        result.parts.parts[i] = ir_binary(
            builder, shift, lane, ir_resize(builder, lane->type, count.parts.parts[i], false));
    }
    return result;
}

// The remainder that has the divisor's sign.
Value translate_op_signed_modulus(Translator *translator)
{
    IrBuilder *builder = translator->builder;
    Value dividend = operand_with_lanes(translator, 0, OpTypeInt);
    Value divisor = operand_like(translator, 1, dividend.type);
    Value result = blank_value(translator, dividend.type);
    for (unsigned i = 0; i < result.parts.count; i++) {
        IrInstr *y = divisor.parts.parts[i];
        IrInstr *rest = ir_binary(builder, IR_SREM, dividend.parts.parts[i], y);
        IrInstr *differs = ir_binary_int(builder, IR_SLT, ir_binary(builder, IR_XOR, rest, y), 0);
        IrInstr *is_wrong =
            ir_binary(builder, IR_AND, differs, ir_binary_int(builder, IR_NE, rest, 0));
        result.parts.parts[i] =
            ir_ternary(builder, IR_SELECT, is_wrong, ir_binary(builder, IR_ADD, rest, y), rest);
    }
    return result;
}

static IrInstr *high_word(IrBuilder *builder, SpirvOp op, IrInstr *a, IrInstr *b, IrInstr *low)
{
    if (op == OpUMulExtended || op == OpSMulExtended) {
        return ir_binary(builder, op == OpUMulExtended ? IR_UMULHI : IR_SMULHI, a, b);
    }
    IrInstr *carries =
        op == OpIAddCarry ? ir_binary(builder, IR_ULT, low, a) : ir_binary(builder, IR_ULT, a, b);
    return ir_convert(builder, IR_ZEXT, a->type, carries);
}

// The result is a struct of the low word and the high word, carry or borrow.
Value translate_op_double_word(Translator *translator)
{
    SpirvOp op = current_op(translator);
    IrOp low_op = op == OpIAddCarry ? IR_ADD : op == OpISubBorrow ? IR_SUB : IR_MUL;
    Value left = operand_with_lanes(translator, 0, OpTypeInt);
    Value right = operand_like(translator, 1, left.type);
    const Value words[] = {blank_value(translator, left.type), blank_value(translator, left.type)};
    for (unsigned i = 0; i < left.parts.count; i++) {
        IrInstr *a = left.parts.parts[i];
        IrInstr *b = right.parts.parts[i];
        IrInstr *low = ir_binary(translator->builder, low_op, a, b);
        words[0].parts.parts[i] = low;
        words[1].parts.parts[i] = high_word(translator->builder, op, a, b, low);
    }
    Value result = blank_value(translator, result_type(translator));
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        Member member = member_of(translator, result.type, i);
        reject_unless(translator,
                      result.type->op == OpTypeStruct && types_match(member.type, left.type),
                      "its result is not a struct of two values of its operands' type");
        store_value(translator, site_at(result.site, member.offset), words[i]);
    }
    return result;
}

Value translate_op_any_or_all(Translator *translator)
{
    Value bools = operand_with_lanes(translator, 0, OpTypeBool);
    IrOp op = current_op(translator) == OpAny ? IR_OR : IR_AND;
    IrInstr *result = bools.parts.parts[0];
    for (unsigned i = 1; i < bools.parts.count; i++) {
        result = ir_binary(translator->builder, op, result, bools.parts.parts[i]);
    }
    return scalar_value(translator, lane_type(bools.type), result);
}

// OpenCL C's function takes up to four components.
Value translate_op_dot(Translator *translator)
{
    Value left = operand_with_lanes(translator, 0, OpTypeFloat);
    Value arguments[] = {left, operand_like(translator, 1, left.type)};
    const char *expression = lane_count(left.type) <= 4 ? "dot(a0, a1)"
                             : lane_count(left.type) == 8
                                 ? "dot(a0.lo, a1.lo) + dot(a0.hi, a1.hi)"
                                 : "dot(a0.s0123, a1.s0123) + dot(a0.s4567, a1.s4567) + "
                                   "dot(a0.s89ab, a1.s89ab) + dot(a0.scdef, a1.scdef)";
    return call_library(translator, lane_type(left.type), (Formula){expression, "s"}, arguments, 2);
}

// A scalar is four packed bytes.
static ValueParts dot_factors(Translator *translator, uint32_t index)
{
    Value value = operand_with_lanes(translator, index, OpTypeInt);
    if (value.type->op == OpTypeVector) {
        return value.parts;
    }
    reject_unless(translator, types_match(value.type, translator->word_type),
                  "packed bytes must be a 32-bit integer");
    return lower_reinterpret(translator->lowering, value.parts, value.type->c,
                             type_vector(type_basic(TYPE_UCHAR), 4));
}

Value translate_op_integer_dot(Translator *translator)
{
    IrBuilder *builder = translator->builder;
    SpirvOp op = current_op(translator);
    bool is_left_signed = op != OpUDot && op != OpUDotAccSat;
    bool is_right_signed = op == OpSDot || op == OpSDotAccSat;
    const SpirvType *type = result_type(translator);
    ValueParts left = dot_factors(translator, 0);
    ValueParts right = dot_factors(translator, 1);
    reject_unless(translator, type->op == OpTypeInt && left.count == right.count,
                  "it must make an integer of two vectors of one length");
    IrType wide = type_part(type->c, 0);
    IrInstr *sum = NULL;
    for (unsigned i = 0; i < left.count; i++) {
        IrInstr *a = ir_resize(builder, wide, left.parts[i], is_left_signed);
        IrInstr *b = ir_resize(builder, wide, right.parts[i], is_right_signed);
        IrInstr *product = ir_binary(builder, IR_MUL, a, b);
        sum = sum ? ir_binary(builder, IR_ADD, sum, product) : product;
    }
    if (op == OpSDot || op == OpUDot || op == OpSUDot) {
        return scalar_value(translator, type, sum);
    }
    Value arguments[] = {scalar_value(translator, type, sum), operand_like(translator, 2, type)};
    Formula formula = {"add_sat(a0, a1)", is_left_signed ? "s" : "u"};
    return call_library(translator, type, formula, arguments, COUNT_OF(arguments));
}

Value translate_op_lane_function(Translator *translator)
{
    size_t i = 0;
    while (lane_functions[i].op != current_op(translator)) {
        i++;
    }
    operand_with_lanes(translator, 0, lane_functions[i].lanes);
    return call_library_by_lane(translator, result_type(translator), lane_functions[i].formula,
                                operands_from(translator, 0), operand_count(translator));
}
