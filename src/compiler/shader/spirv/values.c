// The ops that give a value and touch no memory. Nearly all are one instruction.
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/shader/spirv/printer.h"

enum {
    MOST_OPERANDS = 3,
};

static const SpvOp core_ops[IR_OP_COUNT] = {
    [IR_ADD] = SpvOpIAdd,
    [IR_SUB] = SpvOpISub,
    [IR_MUL] = SpvOpIMul,
    [IR_UDIV] = SpvOpUDiv,
    [IR_UREM] = SpvOpUMod,
    [IR_AND] = SpvOpBitwiseAnd,
    [IR_OR] = SpvOpBitwiseOr,
    [IR_XOR] = SpvOpBitwiseXor,
    [IR_SHL] = SpvOpShiftLeftLogical,
    [IR_LSHR] = SpvOpShiftRightLogical,
    [IR_ASHR] = SpvOpShiftRightArithmetic,
    [IR_POPCOUNT] = SpvOpBitCount,
    [IR_EQ] = SpvOpIEqual,
    [IR_NE] = SpvOpINotEqual,
    [IR_SLT] = SpvOpSLessThan,
    [IR_SLE] = SpvOpSLessThanEqual,
    [IR_ULT] = SpvOpULessThan,
    [IR_ULE] = SpvOpULessThanEqual,
    [IR_FADD] = SpvOpFAdd,
    [IR_FSUB] = SpvOpFSub,
    [IR_FMUL] = SpvOpFMul,
    [IR_FDIV] = SpvOpFDiv,
    [IR_FNEG] = SpvOpFNegate,
    [IR_FEQ] = SpvOpFOrdEqual,
    [IR_FNE] = SpvOpFUnordNotEqual,
    [IR_FLT] = SpvOpFOrdLessThan,
    [IR_FLE] = SpvOpFOrdLessThanEqual,
    [IR_TRUNC] = SpvOpUConvert,
    [IR_ZEXT] = SpvOpUConvert,
    [IR_SEXT] = SpvOpSConvert,
    [IR_FLOAT_TO_SINT] = SpvOpConvertFToS,
    [IR_FLOAT_TO_UINT] = SpvOpConvertFToU,
    [IR_SINT_TO_FLOAT] = SpvOpConvertSToF,
    [IR_UINT_TO_FLOAT] = SpvOpConvertUToF,
    [IR_FLOAT_RESIZE] = SpvOpFConvert,
    [IR_BITCAST] = SpvOpBitcast,
    [IR_SELECT] = SpvOpSelect,
};

static const SpvOp bool_ops[IR_OP_COUNT] = {
    [IR_AND] = SpvOpLogicalAnd,
    [IR_OR] = SpvOpLogicalOr,
    [IR_XOR] = SpvOpLogicalNotEqual,
    [IR_SELECT] = SpvOpSelect,
};

static const SpvOp pair_ops[IR_OP_COUNT] = {
    [IR_PAIR_ADD] = SpvOpFAdd,    [IR_PAIR_SUB] = SpvOpFSub,    [IR_PAIR_MUL] = SpvOpFMul,
    [IR_PAIR_NEG] = SpvOpFNegate, [IR_PAIR_FMA] = SpvOpExtInst,
};

static const enum GLSLstd450 extended_ops[IR_OP_COUNT] = {
    [IR_SMIN] = GLSLstd450SMin,     [IR_SMAX] = GLSLstd450SMax,
    [IR_UMIN] = GLSLstd450UMin,     [IR_UMAX] = GLSLstd450UMax,
    [IR_FSQRT] = GLSLstd450Sqrt,    [IR_FABS] = GLSLstd450FAbs,
    [IR_FMA] = GLSLstd450Fma,       [IR_FMAD] = GLSLstd450Fma,
    [IR_FMIN] = GLSLstd450NMin,     [IR_FMAX] = GLSLstd450NMax,
    [IR_FLOOR] = GLSLstd450Floor,   [IR_CEIL] = GLSLstd450Ceil,
    [IR_FTRUNC] = GLSLstd450Trunc,  [IR_RINT] = GLSLstd450RoundEven,
    [IR_GPU_EXP2] = GLSLstd450Exp2, [IR_GPU_RSQRT] = GLSLstd450InverseSqrt,
    [IR_GPU_LOG2] = GLSLstd450Log2, [IR_GPU_SIN] = GLSLstd450Sin,
    [IR_GPU_COS] = GLSLstd450Cos,
};

static const SpvCapability type_capabilities[IR_TYPE_COUNT] = {
    [IR_I8] = SpvCapabilityInt8,     [IR_I16] = SpvCapabilityInt16,   [IR_I64] = SpvCapabilityInt64,
    [IR_F16] = SpvCapabilityFloat16, [IR_F64] = SpvCapabilityFloat64,
};

// A type that the target lacks is only loaded, stored and converted, which its storage allows.
uint32_t spirv_type(SpirvPrinter *printer, IrType type)
{
    if (type_capabilities[type] && shader_has_type(printer->shader->target, type)) {
        spirv_require(printer->module, type_capabilities[type], NULL);
    } else if (type == IR_I8) {
        spirv_require(printer->module, SpvCapabilityStorageBuffer8BitAccess,
                      "SPV_KHR_8bit_storage");
    } else if (type == IR_I16) {
        spirv_require(printer->module, SpvCapabilityStorageBuffer16BitAccess, NULL);
    }
    return spirv_scalar_type(printer->module, type);
}

uint32_t spirv_value(SpirvPrinter *printer, const IrInstr *value)
{
    uint32_t *id = &printer->ids[value->id];
    if (!*id && ir_is_constant(value)) {
        spirv_type(printer, value->type);
        *id = spirv_constant(printer->module, value->type, value->bits);
    } else if (!*id) {
        *id = spirv_new_id(printer->module);
    }
    return *id;
}

static void print_result(SpirvPrinter *printer, SpvOp op, uint32_t type, uint32_t id,
                         Operands operands)
{
    size_t start = spirv_emit(printer->module, SECTION_CODE, op, OPERANDS(type, id));
    spirv_append(printer->module, SECTION_CODE, start, operands);
}

uint32_t spirv_compute(SpirvPrinter *printer, SpvOp op, uint32_t type, Operands operands)
{
    uint32_t id = spirv_new_id(printer->module);
    print_result(printer, op, type, id, operands);
    return id;
}

void spirv_define(SpirvPrinter *printer, const IrInstr *instr, SpvOp op, uint32_t type,
                  Operands operands)
{
    print_result(printer, op, type, spirv_value(printer, instr), operands);
}

static uint32_t built_in_variable(SpirvPrinter *printer, SpvBuiltIn built_in)
{
    SpirvModule *module = printer->module;
    uint32_t *id = spirv_known_id(module, SpvOpVariable, OPERANDS(printer->function, built_in));
    if (!*id) {
        *id = spirv_variable(module, SpvStorageClassInput, spirv_words_type(module, 3));
        spirv_emit(module, SECTION_DECORATIONS, SpvOpDecorate,
                   OPERANDS(*id, SpvDecorationBuiltIn, built_in));
        ARRAY_PUSH(module->arena, &printer->inputs, *id);
    }
    return *id;
}

static uint32_t load_launch_vector(SpirvPrinter *printer, IrOp op)
{
    SpvBuiltIn built_in = op == IR_GLOBAL_ID  ? SpvBuiltInGlobalInvocationId
                          : op == IR_LOCAL_ID ? SpvBuiltInLocalInvocationId
                          : op == IR_GROUP_ID ? SpvBuiltInWorkgroupId
                                              : SpvBuiltInNumWorkgroups;
    return spirv_compute(printer, SpvOpLoad, spirv_words_type(printer->module, 3),
                         OPERANDS(built_in_variable(printer, built_in)));
}

static uint32_t compute_ballot(SpirvPrinter *printer, uint32_t predicate)
{
    SpirvModule *module = printer->module;
    spirv_require(module, SpvCapabilityGroupNonUniformBallot, NULL);
    uint32_t vote = spirv_compute(printer, SpvOpINotEqual, spirv_type(printer, IR_BOOL),
                                  OPERANDS(predicate, spirv_word(module, 0)));
    return spirv_compute(printer, SpvOpGroupNonUniformBallot, spirv_words_type(module, 4),
                         OPERANDS(spirv_word(module, SpvScopeSubgroup), vote));
}

static uint32_t pair_type(SpirvPrinter *printer)
{
    return spirv_declare_type(printer->module, SpvOpTypeVector,
                              OPERANDS(spirv_type(printer, IR_F16), 2));
}

static uint32_t as_pair(SpirvPrinter *printer, uint32_t word)
{
    return spirv_compute(printer, SpvOpBitcast, pair_type(printer), OPERANDS(word));
}

static void forbid_contraction(SpirvPrinter *printer, uint32_t id)
{
    if (printer->shader->target->guarantees & SHADER_PRECISE) {
        spirv_emit(printer->module, SECTION_DECORATIONS, SpvOpDecorate,
                   OPERANDS(id, SpvDecorationNoContraction));
    }
}

static uint32_t compute_pair(SpirvPrinter *printer, const IrInstr *instr, const uint32_t *ids)
{
    if (instr->op == IR_PAIR) {
        return spirv_compute(printer, SpvOpCompositeConstruct, pair_type(printer),
                             OPERANDS(ids[0], ids[1]));
    }
    uint32_t operands[2 + MOST_OPERANDS];
    size_t count = 0;
    if (instr->op == IR_PAIR_FMA) {
        operands[count++] = spirv_glsl_instructions(printer->module);
        operands[count++] = GLSLstd450Fma;
    }
    for (uint32_t i = 0; i < MIN(instr->operand_count, MOST_OPERANDS); i++) {
        operands[count++] = as_pair(printer, ids[i]);
    }
    uint32_t id = spirv_compute(printer, pair_ops[instr->op], pair_type(printer),
                                (Operands){operands, count});
    forbid_contraction(printer, id);
    return id;
}

// For the ops that are one part of a vector or a pair: gives that whole, or else 0.
static uint32_t compute_composite(SpirvPrinter *printer, const IrInstr *instr, const uint32_t *ids,
                                  uint32_t *part)
{
    switch (instr->op) {
    case IR_GLOBAL_ID:
    case IR_LOCAL_ID:
    case IR_GROUP_ID:
    case IR_GROUP_COUNT:
        *part = instr->dimension;
        return load_launch_vector(printer, instr->op);
    case IR_SMULHI:
    case IR_UMULHI: {
        uint32_t half = spirv_type(printer, instr->type);
        uint32_t pair = spirv_declare_type(printer->module, SpvOpTypeStruct, OPERANDS(half, half));
        *part = 1;
        return spirv_compute(printer,
                             instr->op == IR_SMULHI ? SpvOpSMulExtended : SpvOpUMulExtended, pair,
                             OPERANDS(ids[0], ids[1]));
    }
    case IR_BALLOT:
        *part = (uint32_t)instr->operands[1]->bits;
        return compute_ballot(printer, ids[0]);
    case IR_HALF_OF:
        *part = (uint32_t)instr->operands[1]->bits;
        return as_pair(printer, ids[0]);
    case IR_COMPONENT:
        *part = (uint32_t)instr->operands[1]->bits;
        return ids[0];
    default:
        return 0;
    }
}

static void print_dot_product(SpirvPrinter *printer, const IrInstr *instr, const uint32_t *ids)
{
    const char *extension = "SPV_KHR_integer_dot_product";
    spirv_require(printer->module, SpvCapabilityDotProductKHR, extension);
    spirv_require(printer->module, SpvCapabilityDotProductInput4x8BitPackedKHR, extension);
    SpvOp op = instr->op == IR_SDOT   ? SpvOpSDotKHR
               : instr->op == IR_UDOT ? SpvOpUDotKHR
                                      : SpvOpSUDotKHR;
    spirv_define(printer, instr, op, spirv_type(printer, IR_I32),
                 OPERANDS(ids[0], ids[1], SpvPackedVectorFormatPackedVectorFormat4x8BitKHR));
}

// Prints the ops whose operands are not simply those of the IR. Returns whether this is one.
static bool print_special(SpirvPrinter *printer, const IrInstr *instr, const uint32_t *ids)
{
    SpirvModule *module = printer->module;
    uint32_t type = spirv_type(printer, instr->type);
    uint32_t part = 0;
    uint32_t whole = compute_composite(printer, instr, ids, &part);
    if (whole) {
        spirv_define(printer, instr, SpvOpCompositeExtract, type, OPERANDS(whole, part));
    } else if (instr->op == IR_PAIR || pair_ops[instr->op]) {
        spirv_define(printer, instr, SpvOpBitcast, type,
                     OPERANDS(compute_pair(printer, instr, ids)));
    } else if (instr->op == IR_CLZ) {
        uint32_t highest =
            spirv_compute(printer, SpvOpExtInst, type,
                          OPERANDS(spirv_glsl_instructions(module), GLSLstd450FindUMsb, ids[0]));
        spirv_define(printer, instr, SpvOpISub, type, OPERANDS(spirv_word(module, 31), highest));
    } else if (instr->op == IR_SHUFFLE) {
        spirv_require(module, SpvCapabilityGroupNonUniformShuffle, NULL);
        spirv_define(printer, instr, SpvOpGroupNonUniformShuffle, type,
                     OPERANDS(spirv_word(module, SpvScopeSubgroup), ids[0], ids[1]));
    } else if (instr->op == IR_SDOT || instr->op == IR_UDOT || instr->op == IR_SUDOT) {
        print_dot_product(printer, instr, ids);
    } else if (ir_ops[instr->op].rule == IR_RULE_CONVERSION &&
               instr->operands[0]->type == IR_BOOL) {
        uint64_t set = instr->op == IR_SEXT ? ir_type_mask(instr->type) : 1;
        spirv_define(printer, instr, SpvOpSelect, type,
                     OPERANDS(ids[0], spirv_constant(module, instr->type, set),
                              spirv_constant(module, instr->type, 0)));
    } else {
        return false;
    }
    return true;
}

static bool rounds(IrOp op)
{
    return ir_ops[op].rule == IR_RULE_FLOAT || op == IR_FLOAT_RESIZE || op == IR_FLOAT_TO_SINT ||
           op == IR_FLOAT_TO_UINT || op == IR_SINT_TO_FLOAT || op == IR_UINT_TO_FLOAT;
}

static void print_plain(SpirvPrinter *printer, const IrInstr *instr, const uint32_t *ids)
{
    SpirvModule *module = printer->module;
    bool is_logical = instr->type == IR_BOOL && bool_ops[instr->op];
    SpvOp op = is_logical ? bool_ops[instr->op] : core_ops[instr->op];
    if (!op && !extended_ops[instr->op]) {
        arena_fail(module->arena, "SPIR-V has nothing for '%s'", ir_ops[instr->op].name);
    }
    uint32_t id = spirv_value(printer, instr);
    size_t start = spirv_emit(module, SECTION_CODE, op ? op : SpvOpExtInst,
                              OPERANDS(spirv_type(printer, instr->type), id));
    if (!op) {
        spirv_append(module, SECTION_CODE, start,
                     OPERANDS(spirv_glsl_instructions(module), extended_ops[instr->op]));
    }
    spirv_append(module, SECTION_CODE, start, (Operands){ids, instr->operand_count});
    if (rounds(instr->op)) {
        forbid_contraction(printer, id);
    }
}

void spirv_print_value(SpirvPrinter *printer, const IrInstr *instr)
{
    if (instr->op == IR_ARGUMENT) {
        spirv_print_argument(printer, instr);
        return;
    }
    uint32_t ids[MOST_OPERANDS] = {0};
    for (uint32_t i = 0; i < MIN(instr->operand_count, MOST_OPERANDS); i++) {
        ids[i] = spirv_value(printer, instr->operands[i]);
    }
    if (!print_special(printer, instr, ids)) {
        print_plain(printer, instr, ids);
    }
}
