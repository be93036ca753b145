// A vector of bytes has no more lanes than a vector of i32s, so widening costs no registers, and it
// spares each machine the narrow instructions that it has only some of. The high bits of a widened
// value are arbitrary until an op needs them; then they are known, or are made.
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"

typedef enum Extension {
    EXTENDED_ANYHOW,
    EXTENDED_WITH_ZEROS,
    EXTENDED_WITH_SIGN,
} Extension;

typedef struct Promoted {
    VirInstr *value;
    Extension extension;
    bool has_signed_user;
} Promoted;

typedef struct Promoter {
    VirBuilder builder;
    Promoted *values; // by the id of the original, which keeps its old type
} Promoter;

static bool is_narrow(IrType type)
{
    return type == IR_I8 || type == IR_I16;
}

static IrType promoted_type(const Promoter *promoter, IrType type)
{
    if (type == IR_POINTER) {
        return promoter->builder.function->pointer_int;
    }
    return is_narrow(type) ? IR_I32 : type;
}

static VirInstr *promote_constant(Promoter *promoter, const VirInstr *constant, Extension extension)
{
    uint64_t elements[VIR_LANE_LIMIT];
    bool is_signed = is_narrow(constant->type) && extension == EXTENDED_WITH_SIGN;
    for (unsigned lane = 0; lane < constant->lanes; lane++) {
        uint64_t bits = vir_element(constant, lane);
        elements[lane] = is_signed ? (uint64_t)ir_sign_extend(constant->type, bits) : bits;
    }
    return vir_constant_of(promoter->builder.function, promoted_type(promoter, constant->type),
                           constant->lanes, elements);
}

static VirInstr *extended(Promoter *promoter, VirInstr *original, Extension extension)
{
    VirBuilder *builder = &promoter->builder;
    if (vir_is_constant(original)) {
        bool changes = promoted_type(promoter, original->type) != original->type;
        return changes ? promote_constant(promoter, original, extension) : original;
    }
    const Promoted *promoted = &promoter->values[original->id];
    if (!is_narrow(original->type) || extension == EXTENDED_ANYHOW ||
        extension == promoted->extension) {
        return promoted->value;
    }
    if (extension == EXTENDED_WITH_ZEROS) {
        return vir_binary_int(builder, IR_AND, promoted->value, ir_type_mask(original->type));
    }
    unsigned spare = 32 - ir_type_bits(original->type);
    return vir_binary_int(builder, IR_ASHR, vir_binary_int(builder, IR_SHL, promoted->value, spare),
                          spare);
}

// What an op needs in the high bits of its narrow operands.
static Extension extension_needed_by(unsigned op)
{
    if (op < IR_OP_COUNT && ir_is_signed_op(op)) {
        return EXTENDED_WITH_SIGN;
    }
    switch (op) {
    case IR_UMULHI:
    case IR_UDIV:
    case IR_UREM:
    case IR_LSHR:
    case IR_UMIN:
    case IR_UMAX:
    case IR_CLZ:
    case IR_POPCOUNT:
    case IR_EQ:
    case IR_NE:
    case IR_ULT:
    case IR_ULE:
    case IR_ZEXT:
    case IR_UINT_TO_FLOAT:
        return EXTENDED_WITH_ZEROS;
    default:
        return EXTENDED_ANYHOW;
    }
}

// Whether the result's high bits are like those of all its narrow operands.
static bool keeps_extension(unsigned op)
{
    return op == IR_AND || op == IR_OR || op == IR_XOR || op == IR_SELECT ||
           (op >= VIR_SPLAT && op <= VIR_PERMUTE);
}

static bool is_load(const VirInstr *instr)
{
    return instr->op == IR_LOAD || instr->op == VIR_MASKED_LOAD;
}

static uint32_t data_operand_count(const VirInstr *instr)
{
    return instr->operand_count - (instr->op == VIR_SHUFFLE);
}

static Extension extension_of_result(const Promoter *promoter, const VirInstr *instr)
{
    if (is_load(instr)) {
        return promoter->values[instr->id].has_signed_user ? EXTENDED_WITH_SIGN
                                                           : EXTENDED_WITH_ZEROS;
    }
    if (vir_is_conversion(instr) && ir_type_is_float(instr->operands[0]->type)) {
        return instr->op == IR_FLOAT_TO_SINT ? EXTENDED_WITH_SIGN : EXTENDED_WITH_ZEROS;
    }
    if (!keeps_extension(instr->op)) { // the lowest number, divided by -1, overflows
        return instr->op == IR_SDIV ? EXTENDED_ANYHOW : extension_needed_by(instr->op);
    }
    unsigned seen = 0;
    for (uint32_t i = 0; i < data_operand_count(instr); i++) {
        const VirInstr *operand = instr->operands[i];
        if (is_narrow(operand->type)) {
            bool is_constant = vir_is_constant(operand);
            seen |=
                1U << (is_constant ? EXTENDED_WITH_ZEROS : promoter->values[operand->id].extension);
        }
    }
    if (instr->op == IR_AND && seen & 1U << EXTENDED_WITH_ZEROS) {
        return EXTENDED_WITH_ZEROS;
    }
    return is_power_of_two(seen) ? (Extension)floor_log2(seen) : EXTENDED_ANYHOW;
}

static VirInstr *float_to_narrow(VirBuilder *builder, const VirInstr *instr, VirInstr *a)
{
    uint64_t highest = ir_type_mask(instr->type);
    if (instr->op == IR_FLOAT_TO_SINT) {
        VirInstr *wide = vir_convert(builder, IR_FLOAT_TO_SINT, IR_I32, a);
        wide = vir_binary_int(builder, IR_SMIN, wide, highest / 2);
        return vir_binary_int(builder, IR_SMAX, wide, ~(highest / 2));
    }
    VirInstr *zero = vir_like(builder, a, 0);
    a = vir_select(builder, vir_binary(builder, IR_FLT, zero, a), a, zero);
    a = vir_binary(builder, IR_FMIN, a, vir_float_like(builder, a, (double)highest));
    VirInstr *result = vir_convert(builder, IR_FLOAT_TO_SINT, IR_I32, a);
    result->fields.is_in_range = true;
    return result;
}

// The ops that do more than change their types. NULL for any other.
static VirInstr *promote_specially(Promoter *promoter, const VirInstr *instr, VirInstr **operands)
{
    VirBuilder *builder = &promoter->builder;
    IrType type = promoted_type(promoter, instr->type);
    VirInstr *a = operands[0];
    VirInstr *b = operands[instr->operand_count - 1];
    switch (instr->op) {
    case IR_OFFSET:
        b = vir_resize(builder, b, type, true);
        return vir_binary(builder, IR_ADD, vir_splat(builder, a, a->lanes > 1 ? 1 : instr->lanes),
                          vir_splat(builder, b, b->lanes > 1 ? 1 : instr->lanes));
    case IR_POINTER_TO_INT:
    case IR_INT_TO_POINTER:
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
        return vir_resize(builder, a, type, instr->op == IR_SEXT);
    case IR_UINT_TO_FLOAT:
        return is_narrow(instr->operands[0]->type) ? vir_convert(builder, IR_SINT_TO_FLOAT, type, a)
                                                   : NULL;
    default:
        break;
    }
    if (!is_narrow(instr->type)) {
        return NULL;
    }
    unsigned bits = ir_type_bits(instr->type);
    switch (instr->op) {
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return vir_binary(builder, instr->op, a, vir_binary_int(builder, IR_AND, b, bits - 1));
    case IR_SMULHI:
    case IR_UMULHI:
        return vir_binary_int(builder, instr->op == IR_SMULHI ? IR_ASHR : IR_LSHR,
                              vir_binary(builder, IR_MUL, a, b), bits);
    case IR_CLZ:
        return vir_binary_int(builder, IR_SUB, vir_unary(builder, IR_CLZ, a), 32 - bits);
    case IR_FLOAT_TO_SINT:
    case IR_FLOAT_TO_UINT:
        return float_to_narrow(builder, instr, a);
    default:
        return NULL;
    }
}

static bool needs_promotion(const Promoter *promoter, const VirInstr *instr)
{
    bool changes = promoted_type(promoter, instr->type) != instr->type;
    for (uint32_t i = 0; i < data_operand_count(instr); i++) {
        changes |= promoted_type(promoter, instr->operands[i]->type) != instr->operands[i]->type;
    }
    return changes;
}

static void promote_instr(Promoter *promoter, VirInstr *instr)
{
    Promoted *promoted = &promoter->values[instr->id];
    promoter->builder = vir_builder_before(promoter->builder.function, instr);
    promoted->value = instr;
    if (!needs_promotion(promoter, instr)) {
        return;
    }
    VirInstr model = *instr;
    VirInstr *operands[VIR_LANE_LIMIT];
    model.type = promoted_type(promoter, instr->type);
    model.operands = operands;
    if (instr->op == VIR_PHI) { // its operands come later
        model.operands = instr->operands;
        promoted->value = vir_build(&promoter->builder, model);
        return;
    }
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = i < data_operand_count(instr)
                          ? extended(promoter, instr->operands[i], extension_needed_by(instr->op))
                          : instr->operands[i];
    }
    promoted->extension = extension_of_result(promoter, instr);
    bool is_store = instr->op == IR_STORE || instr->op == VIR_MASKED_STORE;
    IrType stored = is_store ? instr->operands[1]->type : instr->type;
    if ((is_store || is_load(instr)) && is_narrow(stored)) {
        model.fields.narrow_type = stored;
        model.fields.is_signed = is_load(instr) && promoted->extension == EXTENDED_WITH_SIGN;
    }
    promoted->value = vir_is_lanewise(instr) ? promote_specially(promoter, instr, operands) : NULL;
    promoted->value = promoted->value ? promoted->value : vir_build(&promoter->builder, model);
}

// A load can extend its value either way for nothing, also if the lanes move before they are used.
static void find_signed_users(Promoter *promoter, const VirInstrList *instrs)
{
    for (size_t i = instrs->count; i-- > 0;) {
        const VirInstr *instr = instrs->items[i];
        bool is_signed = keeps_extension(instr->op)
                             ? promoter->values[instr->id].has_signed_user
                             : extension_needed_by(instr->op) == EXTENDED_WITH_SIGN;
        for (uint32_t k = 0; is_signed && k < instr->operand_count; k++) {
            promoter->values[instr->operands[k]->id].has_signed_user = true;
        }
    }
}

void vir_promote(VirFunction *function)
{
    Arena *scratch = arena_create_scratch(function->arena);
    VirInstrList instrs = vir_list_instrs(scratch, function);
    Promoter promoter = {{.function = function, .arena = function->arena},
                         ARENA_ARRAY(scratch, Promoted, function->id_count)};
    find_signed_users(&promoter, &instrs);
    for (size_t i = 0; i < instrs.count; i++) {
        promote_instr(&promoter, instrs.items[i]);
    }
    for (size_t i = 0; i < instrs.count; i++) {
        VirInstr *instr = instrs.items[i];
        VirInstr *value = promoter.values[instr->id].value;
        for (uint32_t k = 0; instr->op == VIR_PHI && k < instr->operand_count; k++) {
            value->operands[k] = extended(&promoter, instr->operands[k], EXTENDED_ANYHOW);
        }
        if (value != instr) {
            vir_replace(instr, value);
        }
    }
    vir_resolve_all(function);
    arena_destroy(scratch);
    vir_check_after(function, "promote");
}
