// What the items of a work-group or a sub-group do together, as the library's functions.
#include "compiler/front/spirv/translator.h"

typedef enum GroupOperation {
    OPERATION_REDUCE,
    OPERATION_INCLUSIVE_SCAN,
    OPERATION_EXCLUSIVE_SCAN,
    OPERATION_CLUSTERED_REDUCE,
} GroupOperation;

typedef struct Combination {
    SpirvOp uniform; // which all of the group must reach
    SpirvOp non_uniform;
    SpirvOp lanes;
    const char *name;
    const char *signs;
    bool is_core; // the library has it for whole sub-groups, without a ballot
} Combination;

static const Combination combinations[] = {
    {OpGroupIAdd, OpGroupNonUniformIAdd, OpTypeInt, "add", "u", true},
    {OpGroupFAdd, OpGroupNonUniformFAdd, OpTypeFloat, "add", "u", true},
    {OpGroupSMin, OpGroupNonUniformSMin, OpTypeInt, "min", "su", true},
    {OpGroupUMin, OpGroupNonUniformUMin, OpTypeInt, "min", "u", true},
    {OpGroupFMin, OpGroupNonUniformFMin, OpTypeFloat, "min", "u", true},
    {OpGroupSMax, OpGroupNonUniformSMax, OpTypeInt, "max", "su", true},
    {OpGroupUMax, OpGroupNonUniformUMax, OpTypeInt, "max", "u", true},
    {OpGroupFMax, OpGroupNonUniformFMax, OpTypeFloat, "max", "u", true},
    {OpGroupIMulKHR, OpGroupNonUniformIMul, OpTypeInt, "mul", "u", false},
    {OpGroupFMulKHR, OpGroupNonUniformFMul, OpTypeFloat, "mul", "u", false},
    {OpGroupBitwiseAndKHR, OpGroupNonUniformBitwiseAnd, OpTypeInt, "and", "u", false},
    {OpGroupBitwiseOrKHR, OpGroupNonUniformBitwiseOr, OpTypeInt, "or", "u", false},
    {OpGroupBitwiseXorKHR, OpGroupNonUniformBitwiseXor, OpTypeInt, "xor", "u", false},
    {OpGroupLogicalAndKHR, OpGroupNonUniformLogicalAnd, OpTypeBool, "and", "u", false},
    {OpGroupLogicalOrKHR, OpGroupNonUniformLogicalOr, OpTypeBool, "or", "u", false},
    {OpGroupLogicalXorKHR, OpGroupNonUniformLogicalXor, OpTypeBool, "xor", "u", false},
};

static const struct {
    SpirvOp op;
    const char *expression;
    bool has_scope; // as its first operand
    bool is_by_lane;
} sub_group_functions[] = {
    {OpGroupNonUniformElect, "sub_group_elect()", true, false},
    {OpGroupNonUniformAll, "sub_group_non_uniform_all(a0)", true, false},
    {OpGroupNonUniformAny, "sub_group_non_uniform_any(a0)", true, false},
    {OpGroupNonUniformBallot, "sub_group_ballot(a0)", true, false},
    {OpGroupNonUniformInverseBallot, "sub_group_inverse_ballot(a0)", true, false},
    {OpGroupNonUniformBallotBitExtract, "sub_group_ballot_bit_extract(a0, a1)", true, false},
    {OpGroupNonUniformBallotFindLSB, "sub_group_ballot_find_lsb(a0)", true, false},
    {OpGroupNonUniformBallotFindMSB, "sub_group_ballot_find_msb(a0)", true, false},
    {OpGroupNonUniformBroadcast, "sub_group_shuffle(a0, (uint)a1)", true, true},
    {OpGroupNonUniformBroadcastFirst, "sub_group_broadcast_first(a0)", true, true},
    {OpGroupNonUniformShuffle, "sub_group_shuffle(a0, (uint)a1)", true, true},
    {OpGroupNonUniformShuffleXor, "sub_group_shuffle_xor(a0, (uint)a1)", true, true},
    {OpGroupNonUniformShuffleUp, "sub_group_shuffle_up(a0, (uint)a1)", true, true},
    {OpGroupNonUniformShuffleDown, "sub_group_shuffle_down(a0, (uint)a1)", true, true},
    {OpGroupNonUniformRotateKHR, "sub_group_rotate(a0, (int)a1)", true, true},
    {OpSubgroupShuffleINTEL, "sub_group_shuffle(a0, a1)", false, true},
    {OpSubgroupShuffleXorINTEL, "sub_group_shuffle_xor(a0, a1)", false, true},
    {OpSubgroupShuffleDownINTEL, "intel_sub_group_shuffle_down(a0, a1, a2)", false, true},
    {OpSubgroupShuffleUpINTEL, "intel_sub_group_shuffle_up(a0, a1, a2)", false, true},
};

static void require_sub_group_scope(Translator *translator)
{
    reject_unless(translator, is_sub_group_scope(translator, 0), "its scope must be the sub-group");
}

Value translate_op_group_vote(Translator *translator)
{
    const char *expression = text_format(translator->scratch, "%s_group_%s(a0)",
                                         is_sub_group_scope(translator, 0) ? "sub" : "work",
                                         current_op(translator) == OpGroupAll ? "all" : "any");
    Value predicate = value_operand(translator, 1);
    return call_library(translator, result_type(translator), (Formula){expression, "s"}, &predicate,
                        1);
}

Value translate_op_group_broadcast(Translator *translator)
{
    const SpirvType *type = result_type(translator);
    Value place = value_operand(translator, 2);
    Value arguments[4] = {operand_like(translator, 1, type)};
    reject_unless(translator, has_lanes_of(place.type, OpTypeInt) && place.parts.count <= 3,
                  "its local id is not up to three integers");
    for (unsigned i = 0; i < place.parts.count; i++) {
        arguments[1 + i] = scalar_value(translator, lane_type(place.type), place.parts.parts[i]);
    }
    size_t count = 1 + place.parts.count;
    const char *name =
        is_sub_group_scope(translator, 0) ? "sub_group_shuffle" : "work_group_broadcast";
    return call_library_by_lane(
        translator, type, (Formula){format_call(translator, name, count), "u"}, arguments, count);
}

// A work-group combines narrow integers as ints, whose identities lie beyond their range.
static const char *narrow_result(Translator *translator, const Combination *combination,
                                 const char *call)
{
    const SpirvType *lane = lane_type(result_type(translator));
    bool is_extremum = combination->is_core && combination->uniform != OpGroupIAdd;
    if (lane->op != OpTypeInt || !is_extremum) {
        return call;
    }
    return text_format(translator->scratch, "convert_%s_sat(%s)",
                       signed_if(combination->signs[0] == 's', lane)->spelling, call);
}

// A minimum or a maximum passes over a NaN, which the library's need not do.
static const char *combined_value(const Combination *combination)
{
    return combination->uniform == OpGroupFMin   ? "isnan(a0) ? INFINITY : a0"
           : combination->uniform == OpGroupFMax ? "isnan(a0) ? -INFINITY : a0"
                                                 : "a0";
}

static const char *combining_call(Translator *translator, const Combination *combination,
                                  GroupOperation operation)
{
    static const char *const operations[] = {"reduce", "scan_inclusive", "scan_exclusive"};
    Arena *arena = translator->scratch;
    bool is_uniform = current_op(translator) == combination->uniform;
    const char *value = combined_value(combination);
    if (!is_uniform) {
        require_sub_group_scope(translator);
    }
    if (operation == OPERATION_CLUSTERED_REDUCE) {
        return text_format(arena, "sub_group_clustered_reduce_%s(%s, (uint)a1)", combination->name,
                           value);
    }
    if (!is_sub_group_scope(translator, 0)) {
        const char *call = text_format(arena, "__work_group_%s_%s(%s)", operations[operation],
                                       combination->name, value);
        return narrow_result(translator, combination, call);
    }
    return text_format(arena, "sub_group_%s%s_%s(%s)",
                       is_uniform && combination->is_core ? "" : "non_uniform_",
                       operations[operation], combination->name, value);
}

Value translate_op_group_arithmetic(Translator *translator)
{
    SpirvOp op = current_op(translator);
    const Combination *combination = combinations;
    while (combination->uniform != op && combination->non_uniform != op) {
        combination++;
    }
    uint32_t operation = literal_operand(translator, 1);
    reject_unless(translator,
                  operation <
                      OPERATION_CLUSTERED_REDUCE + (uint32_t)(op == combination->non_uniform),
                  "it does not have that group operation");
    const SpirvType *type = operand_like(translator, 2, result_type(translator)).type;
    reject_unless(translator, has_lanes_of(type, combination->lanes),
                  "it cannot combine such values");
    Formula formula = {combining_call(translator, combination, operation), combination->signs};
    return call_library_by_lane(translator, type, formula, operands_from(translator, 2),
                                operand_count(translator) - 2);
}

Value translate_op_sub_group_function(Translator *translator)
{
    size_t i = 0;
    while (sub_group_functions[i].op != current_op(translator)) {
        i++;
    }
    uint32_t first = sub_group_functions[i].has_scope;
    if (first) {
        require_sub_group_scope(translator);
    }
    uint32_t count = operand_count(translator) - first;
    Formula formula = {sub_group_functions[i].expression, "u"};
    if (current_op(translator) == OpGroupNonUniformRotateKHR && count > 2) {
        formula.expression = "sub_group_clustered_rotate(a0, (int)a1, (uint)a2)";
    }
    const SpirvType *type = result_type(translator);
    const Value *arguments = operands_from(translator, first);
    return sub_group_functions[i].is_by_lane
               ? call_library_by_lane(translator, type, formula, arguments, count)
               : call_library(translator, type, formula, arguments, count);
}

Value translate_op_all_equal(Translator *translator)
{
    static const Formula formula = {"sub_group_non_uniform_all_equal(a0)", "u"};
    require_sub_group_scope(translator);
    const SpirvType *type = result_type(translator);
    Value value = value_operand(translator, 1);
    reject_unless(translator, type->op == OpTypeBool && value.parts.count == lane_count(value.type),
                  "it must make a bool of a scalar or a vector");
    IrInstr *all = ir_bool(translator->builder, true);
    for (unsigned i = 0; i < value.parts.count; i++) {
        Value lane = scalar_value(translator, lane_type(value.type), value.parts.parts[i]);
        IrInstr *is_equal = call_library(translator, type, formula, &lane, 1).parts.parts[0];
        all = ir_binary(translator->builder, IR_AND, all, is_equal);
    }
    return scalar_value(translator, type, all);
}

Value translate_op_ballot_count(Translator *translator)
{
    static const char *const expressions[] = {
        [OPERATION_REDUCE] = "sub_group_ballot_bit_count(a0)",
        [OPERATION_INCLUSIVE_SCAN] = "sub_group_ballot_inclusive_scan(a0)",
        [OPERATION_EXCLUSIVE_SCAN] = "sub_group_ballot_exclusive_scan(a0)",
    };
    require_sub_group_scope(translator);
    uint32_t operation = literal_operand(translator, 1);
    reject_unless(translator, operation < COUNT_OF(expressions),
                  "it does not have that group operation");
    Value ballot = value_operand(translator, 2);
    return call_library(translator, result_type(translator), (Formula){expressions[operation], "u"},
                        &ballot, 1);
}

// Component k of an item's block is k sub-groups further on in memory.
Value translate_op_block_access(Translator *translator)
{
    bool reads = current_op(translator) == OpSubgroupBlockReadINTEL;
    Value block =
        reads ? blank_value(translator, result_type(translator)) : value_operand(translator, 1);
    Value pointer = value_operand(translator, 0);
    const SpirvType *lane = lane_type(block.type);
    reject_unless(translator, lane->op == OpTypeInt && pointer.type->op == OpTypePointer,
                  "it must move integers through a pointer");
    Formula formula = {
        text_format(translator->scratch,
                    "((%s %s *)a0)[a1 * get_max_sub_group_size() + get_sub_group_local_id()]%s",
                    spell_space(pointer.type->space), lane->c->spelling, reads ? "" : " = a2"),
        "u",
    };
    for (unsigned i = 0; i < block.parts.count; i++) {
        Value arguments[] = {pointer, word_value(translator, i),
                             scalar_value(translator, lane, block.parts.parts[i])};
        if (reads) {
            block.parts.parts[i] =
                call_library(translator, lane, formula, arguments, 2).parts.parts[0];
        } else {
            call_library(translator, NULL, formula, arguments, 3);
        }
    }
    return reads ? block : (Value){0};
}
