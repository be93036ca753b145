// Scalar integers, and conditions.
#include "compiler/codegen/aarch64/back_end.h"

static bool is_constant_shift(const VirInstr *value, unsigned *count)
{
    uint64_t bits = 0;
    bool is_shift = value->op == IR_SHL || value->op == IR_LSHR || value->op == IR_ASHR;
    if (!is_shift || !vir_is_uniform_constant(value->operands[1], &bits)) {
        return false;
    }
    *count = (unsigned)(bits % ir_type_bits(value->type));
    return true;
}

A64Index a64_match_index(const Selector *selector, VirInstr *index)
{
    bool is_extended = (index->op == IR_SEXT || index->op == IR_ZEXT) &&
                       index->operands[0]->type == IR_I32 && can_repeat(selector, index);
    // A lane or a load is extended as it is fetched.
    if (!is_extended || index->operands[0]->op == VIR_EXTRACT ||
        index->operands[0]->op == IR_LOAD) {
        return (A64Index){index, A64_UXTX};
    }
    return (A64Index){index->operands[0], index->op == IR_SEXT ? A64_SXTW : A64_UXTW};
}

// NULL unless the last source is a shift, which the instruction can do too.
static VirInstr *apply_shifted(Selector *selector, Emitted emitted, VirInstr *a, VirInstr *b)
{
    unsigned count = 0;
    if (!is_constant_shift(b, &count) || !can_absorb(selector, b, b->op)) {
        return NULL;
    }
    emitted = with_immediate(emitted, a64_shifted(b->op - IR_SHL, count));
    return a64_apply(selector, emitted, a, b->operands[0]);
}

static VirInstr *apply_commuting(Selector *selector, A64Op op, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    VirInstr *result = apply_shifted(selector, a64_like(op, instr), a, b);
    result = result ? result : apply_shifted(selector, a64_like(op, instr), b, a);
    return result ? result : a64_apply(selector, a64_like(op, instr), a, b);
}

static VirInstr *add_special(Selector *selector, const VirInstr *instr, VirInstr *a, VirInstr *b)
{
    if (can_absorb(selector, b, IR_MUL)) {
        Emitted madd = with_operand(a64_like(A64_MADD, instr), selected(selector, b->operands[0]));
        return a64_apply(selector, madd, b->operands[1], a);
    }
    unsigned count = 0;
    bool is_scaled = can_absorb(selector, b, IR_SHL) && is_constant_shift(b, &count) && count <= 4;
    A64Index index = a64_match_index(selector, is_scaled ? b->operands[0] : b);
    if (index.extension == A64_UXTX) {
        return NULL;
    }
    uint32_t fields = a64_extended(index.extension, is_scaled ? count : 0);
    return a64_apply(selector, with_immediate(a64_like(A64_ADD_EXTENDED, instr), fields), a,
                     index.value);
}

static VirInstr *select_add(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    uint32_t fields = 0;
    int64_t addend = vir_is_constant(b) ? ir_sign_extend(b->type, vir_element(b, 0)) : 0;
    if (vir_is_constant(b) && a64_add_immediate(addend, &fields)) {
        Emitted add = a64_like(addend < 0 ? A64_SUB_IMMEDIATE : A64_ADD_IMMEDIATE, instr);
        return a64_apply(selector, with_immediate(add, fields), a, NULL);
    }
    VirInstr *result = add_special(selector, instr, a, b);
    result = result ? result : add_special(selector, instr, b, a);
    return result ? result : apply_commuting(selector, A64_ADD, instr);
}

static VirInstr *select_subtract(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    if (vir_equals(a, 0)) {
        return a64_apply(selector, a64_like(A64_NEG, instr), b, NULL);
    }
    if (can_absorb(selector, b, IR_MUL)) {
        Emitted msub = with_operand(a64_like(A64_MSUB, instr), selected(selector, b->operands[0]));
        return a64_apply(selector, msub, b->operands[1], a);
    }
    VirInstr *result = apply_shifted(selector, a64_like(A64_SUB, instr), a, b);
    return result ? result : a64_apply(selector, a64_like(A64_SUB, instr), a, b);
}

static VirInstr *move_bits(Selector *selector, A64Op op, const VirInstr *shape, VirInstr *value,
                           unsigned rotation, unsigned last_bit)
{
    Emitted emitted = with_immediate(a64_like(op, shape), a64_bitfield(rotation, last_bit));
    return emit_with(selector, emitted, value, NULL);
}

static VirInstr *select_shift(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    unsigned width = ir_type_bits(instr->type);
    unsigned count = 0;
    if (!is_constant_shift(instr, &count)) {
        return a64_apply(selector, a64_like(A64_LSL + (instr->op - IR_SHL), instr), a,
                         instr->operands[1]);
    }
    if (instr->op != IR_SHL) {
        A64Op op = instr->op == IR_ASHR ? A64_SBFM : A64_UBFM;
        return move_bits(selector, op, instr, selected(selector, a), count, width - 1);
    }
    A64Index index = a64_match_index(selector, a);
    unsigned kept = MIN(width - count, index.extension == A64_UXTX ? 64 : 32);
    return move_bits(selector, index.extension == A64_SXTW ? A64_SBFM : A64_UBFM, instr,
                     selected(selector, index.value), -count % width, kept - 1);
}

static VirInstr *select_high_product(Selector *selector, const VirInstr *instr)
{
    A64Op op = (is_long(instr->type) ? A64_SMULH : A64_SMULL) + (instr->op == IR_UMULHI);
    VirInstr wide = {.type = IR_I64, .lanes = 1};
    VirInstr *product =
        a64_apply(selector, a64_like(op, &wide), instr->operands[0], instr->operands[1]);
    return is_long(instr->type) ? product : move_bits(selector, A64_UBFM, &wide, product, 32, 63);
}

static VirInstr *select_remainder(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    A64Op op = instr->op == IR_SREM ? A64_SDIV : A64_UDIV;
    VirInstr *quotient = a64_apply(selector, a64_like(op, instr), a, b);
    return a64_apply(selector, with_operand(a64_like(A64_MSUB, instr), quotient), b, a);
}

// Only vectors have an instruction for it.
static VirInstr *select_popcount(Selector *selector, const VirInstr *instr)
{
    VirInstr vector = {.type = is_long(instr->type) ? IR_F64 : IR_F32, .lanes = 1};
    VirInstr *value = a64_apply(selector, a64_like(A64_FMOV_IN, &vector), instr->operands[0], NULL);
    value = emit_with(selector, a64_like(A64_CNT, &vector), value, NULL);
    value = emit_with(selector, with_size(a64_like(A64_ADDV, &vector), 1), value, NULL);
    return emit_with(selector, a64_like(A64_FMOV_OUT, instr), value, NULL);
}

// Conditions

static VirInstr *compare_with_zero(Selector *selector, VirInstr *value, bool is_equality)
{
    unsigned size = lane_size(value);
    if (!is_equality || !can_absorb(selector, value, IR_AND)) {
        return a64_apply(selector, setting_flags(A64_CMP_IMMEDIATE, size), value, NULL);
    }
    VirInstr *b = value->operands[1];
    uint32_t fields = 0;
    if (vir_is_constant(b) && a64_logical_immediate(vir_element(b, 0), size, &fields)) {
        Emitted test = with_immediate(setting_flags(A64_TST_IMMEDIATE, size), fields);
        return a64_apply(selector, test, value->operands[0], NULL);
    }
    return a64_apply(selector, setting_flags(A64_TST, size), value->operands[0], b);
}

static VirInstr *compare_integers(Selector *selector, const VirInstr *test, uint8_t *code)
{
    // As written, and with the operands swapped.
    static const uint8_t conditions[][2] = {
        {A64_EQ, A64_EQ}, {A64_NE, A64_NE}, {A64_LT, A64_GT},
        {A64_LE, A64_GE}, {A64_LO, A64_HI}, {A64_LS, A64_HS},
    };
    bool is_swapped = vir_is_constant(test->operands[0]);
    VirInstr *a = test->operands[is_swapped];
    VirInstr *b = test->operands[!is_swapped];
    *code = conditions[test->op - IR_EQ][is_swapped];
    if (vir_equals(b, 0)) {
        return compare_with_zero(selector, a, test->op == IR_EQ || test->op == IR_NE);
    }
    uint32_t fields = 0;
    int64_t limit = vir_is_constant(b) ? ir_sign_extend(b->type, vir_element(b, 0)) : 0;
    if (vir_is_constant(b) && a64_add_immediate(limit, &fields)) {
        Emitted compare =
            setting_flags(limit < 0 ? A64_CMN_IMMEDIATE : A64_CMP_IMMEDIATE, lane_size(a));
        return a64_apply(selector, with_immediate(compare, fields), a, NULL);
    }
    return a64_apply(selector, setting_flags(A64_CMP, lane_size(a)), a, b);
}

// Pairs of lanes are combined, so that the mask fits a general register.
static VirInstr *ask_mask(Selector *selector, const VirInstr *question, uint8_t *code)
{
    VirInstr *mask = question->operands[0];
    bool is_any = question->op == VIR_ANY;
    Emitted combine = with_size(a64_like(is_any ? A64_UMAXP : A64_UMINP, mask), 4);
    VirInstr *pairs = a64_apply(selector, combine, mask, mask);
    VirInstr *bits = emit_with(
        selector, a64_like(A64_FMOV_OUT, &(VirInstr){.type = IR_I64, .lanes = 1}), pairs, NULL);
    uint32_t fields = 0;
    a64_add_immediate(!is_any, &fields);
    *code = is_any ? A64_NE : A64_EQ;
    Emitted compare = setting_flags(is_any ? A64_CMP_IMMEDIATE : A64_CMN_IMMEDIATE, 8);
    return emit_with(selector, with_immediate(compare, fields), bits, NULL);
}

static VirInstr *compare(Selector *selector, const VirInstr *test, uint8_t *code)
{
    static const uint8_t float_conditions[] = {A64_EQ, A64_NE, A64_MI, A64_LS};
    VirInstr *a = test->operands[0];
    if (!vir_is_test(test)) {
        return ask_mask(selector, test, code);
    }
    if (!ir_type_is_float(a->type)) {
        return compare_integers(selector, test, code);
    }
    *code = float_conditions[test->op - IR_FEQ];
    return a64_apply(selector, setting_flags(A64_FCMP, lane_size(a)), a, test->operands[1]);
}

VirInstr *a64_select_condition(Selector *selector, VirInstr *condition, uint8_t *code)
{
    if (is_comparison(condition) && can_repeat(selector, condition)) {
        return compare(selector, condition, code);
    }
    *code = A64_NE;
    return compare_with_zero(selector, condition, true);
}

VirInstr *a64_select_choice(Selector *selector, const VirInstr *select)
{
    Emitted choice = a64_like(ir_type_is_float(select->type) ? A64_FCSEL : A64_CSEL, select);
    choice = with_operand(choice, selected(selector, select->operands[1]));
    choice = with_operand(choice, selected(selector, select->operands[2]));
    uint8_t code = 0;
    VirInstr *flags = a64_select_condition(selector, select->operands[0], &code);
    return emit_with(selector, with_immediate(choice, a64_condition(code)), flags, NULL);
}

static VirInstr *select_bool(Selector *selector, const VirInstr *test, bool is_negated)
{
    uint8_t code = 0;
    VirInstr *flags = compare(selector, test, &code);
    Emitted set = with_immediate(a64_like(A64_CSET, test), a64_condition(code ^ !is_negated));
    return emit_with(selector, set, flags, NULL);
}

// Bits

static VirInstr *select_bitwise_pattern(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    VirInstr *value = vir_negated(instr);
    unsigned count = 0;
    if (value && is_comparison(value) && can_absorb(selector, value, value->op)) {
        return select_bool(selector, value, true);
    }
    if (value && instr->type != IR_BOOL) {
        return a64_apply(selector, a64_like(A64_MVN, instr), value, NULL);
    }
    if (match_rotation(instr, &value, &count)) {
        uint32_t fields = a64_bitfield(0, ir_type_bits(instr->type) - count);
        return a64_apply(selector, with_immediate(a64_like(A64_EXTR, instr), fields), value, value);
    }
    if (instr->op != IR_AND) {
        return NULL;
    }
    uint64_t mask = vir_is_constant(b) ? vir_element(b, 0) : 0;
    if (mask != 0 && is_power_of_two(mask + 1) && can_absorb(selector, a, IR_LSHR) &&
        is_constant_shift(a, &count)) {
        unsigned last_bit = MIN(count + floor_log2(mask), ir_type_bits(instr->type) - 1);
        return move_bits(selector, A64_UBFM, instr, selected(selector, a->operands[0]), count,
                         last_bit);
    }
    if (mask == 0 && (vir_negated(a) || vir_negated(b))) {
        VirInstr *negated = vir_negated(a) ? a : b;
        return a64_apply(selector, a64_like(A64_BIC, instr), negated == a ? b : a,
                         vir_negated(negated));
    }
    return NULL;
}

static VirInstr *select_bitwise(Selector *selector, const VirInstr *instr)
{
    VirInstr *result = select_bitwise_pattern(selector, instr);
    if (result) {
        return result;
    }
    VirInstr *b = instr->operands[1];
    uint32_t fields = 0;
    if (vir_is_constant(b) && a64_logical_immediate(vir_element(b, 0), lane_size(b), &fields)) {
        Emitted emitted = a64_like(A64_AND_IMMEDIATE + (instr->op - IR_AND), instr);
        return a64_apply(selector, with_immediate(emitted, fields), instr->operands[0], NULL);
    }
    return apply_commuting(selector, A64_AND + (instr->op - IR_AND), instr);
}

static VirInstr *select_mask_bits(Selector *selector, const VirInstr *instr)
{
    VirInstr *mask = instr->operands[0];
    uint64_t weights[4] = {0};
    for (unsigned lane = 0; lane < mask->lanes; lane++) {
        weights[lane * lane_size(mask) / 4] = 1U << lane;
    }
    VirInstr *bits = emit_with(selector, a64_like(A64_AND_VECTOR, mask), selected(selector, mask),
                               literal(selector, IR_I32, 4, weights));
    bits = emit_with(selector, with_size(a64_like(A64_ADDV, mask), 4), bits, NULL);
    return emit_with(selector, a64_like(A64_FMOV_OUT, instr), bits, NULL);
}

VirInstr *a64_select_integer(Selector *selector, VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    switch (instr->op) {
    case IR_ADD:
        return select_add(selector, instr);
    case IR_SUB:
        return select_subtract(selector, instr);
    case IR_MUL:
        return a64_apply(selector, a64_like(A64_MUL, instr), a, instr->operands[1]);
    case IR_SMULHI:
    case IR_UMULHI:
        return select_high_product(selector, instr);
    case IR_SDIV:
    case IR_UDIV:
        return a64_apply(selector, a64_like(A64_SDIV + (instr->op - IR_SDIV), instr), a,
                         instr->operands[1]);
    case IR_SREM:
    case IR_UREM:
        return select_remainder(selector, instr);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return select_bitwise(selector, instr);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return select_shift(selector, instr);
    case IR_CLZ:
        return a64_apply(selector, a64_like(A64_CLZ, instr), a, NULL);
    case VIR_CTZ:
        return emit_with(selector, a64_like(A64_CLZ, instr),
                         a64_apply(selector, a64_like(A64_RBIT, instr), a, NULL), NULL);
    case IR_POPCOUNT:
        return select_popcount(selector, instr);
    case VIR_MASK_BITS:
        return select_mask_bits(selector, instr);
    default:
        if (!is_comparison(instr)) {
            refuse_selection(selector, instr);
        }
        return select_bool(selector, instr, false);
    }
}
