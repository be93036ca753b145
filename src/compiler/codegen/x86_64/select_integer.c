// Scalar integers, and conditions.
#include "compiler/codegen/x86_64/back_end.h"

// Whether it is a constant that an instruction can hold.
static bool is_immediate(const VirInstr *value)
{
    uint64_t bits = 0;
    return vir_is_uniform_constant(value, &bits) &&
           (!is_long(value->type) || (int64_t)bits == (int32_t)bits);
}

static VirInstr *apply_either(Selector *selector, const VirInstr *instr, X86Op register_row,
                              X86Op immediate_row)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    if (is_immediate(b)) {
        return x86_apply(
            selector, with_immediate(x86_like(immediate_row, instr), vir_element(b, 0)), a, NULL);
    }
    return x86_apply(selector, x86_like(register_row, instr), a, b);
}

static VirInstr *select_add(Selector *selector, VirInstr *instr)
{
    Emitted lea = x86_like(X86_LEA, instr);
    Address address = match_address(selector, instr);
    if (address.displacement != 0) { // `lea` is slow with three parts
        lea.fields.form = FORM_BASE;
        lea.fields.displacement = address.displacement;
        return emit_with(selector, lea, selected(selector, instr->operands[0]), NULL);
    }
    if (address.shift > 0) {
        return emit(selector, x86_at(selector, lea, instr));
    }
    return apply_either(selector, instr, X86_ADD, X86_ADD_IMMEDIATE);
}

static VirInstr *select_and(Selector *selector, VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    uint64_t bits = 0;
    vir_is_uniform_constant(b, &bits);
    if (bits == UINT8_MAX || bits == UINT16_MAX || bits == UINT32_MAX) {
        X86Op op = bits == UINT8_MAX ? X86_MOVZX_8 : bits == UINT16_MAX ? X86_MOVZX_16 : X86_MOV;
        return emit_with(selector, with_size(x86_like(op, instr), 4), selected(selector, a), NULL);
    }
    if (!vir_is_constant(b) && (vir_negated(a) || vir_negated(b))) {
        VirInstr *negated = vir_negated(a) ? a : b;
        return x86_apply(selector, x86_like(X86_ANDN, instr), vir_negated(negated),
                         negated == a ? b : a);
    }
    return apply_either(selector, instr, X86_AND, X86_AND_IMMEDIATE);
}

static VirInstr *select_shift(Selector *selector, const VirInstr *instr)
{
    unsigned kind = instr->op - IR_SHL;
    VirInstr *a = selected(selector, instr->operands[0]);
    uint64_t count = 0;
    if (vir_is_uniform_constant(instr->operands[1], &count)) {
        count %= ir_type_bits(instr->type);
        return emit_with(selector, with_immediate(x86_like(X86_SHL + kind, instr), count), a, NULL);
    }
    return emit_with(selector, x86_like(X86_SHLX + kind, instr), a,
                     selected(selector, instr->operands[1]));
}

static VirInstr *select_wide(Selector *selector, const VirInstr *instr, unsigned op, X86Op row)
{
    return emit_with(selector, with_immediate(x86_like(op, instr), row),
                     selected(selector, instr->operands[0]),
                     selected(selector, instr->operands[1]));
}

static VirInstr *select_choice(Selector *selector, const VirInstr *instr)
{
    Emitted cmov = x86_like(X86_CMOVO, instr);
    cmov = with_operand(cmov, selected(selector, instr->operands[2]));
    cmov = with_operand(cmov, selected(selector, instr->operands[1]));
    VirInstr *flags = x86_select_condition(selector, instr->operands[0], &cmov.fields.condition);
    return emit(selector, with_operand(cmov, flags));
}

// Conditions

static VirInstr *compare_with_zero(Selector *selector, VirInstr *value, unsigned size)
{
    if (can_absorb(selector, value, IR_AND)) {
        VirInstr *a = selected(selector, value->operands[0]);
        VirInstr *b = value->operands[1];
        if (is_immediate(b)) {
            Emitted test =
                with_immediate(setting_flags(X86_TEST_IMMEDIATE, size), vir_element(b, 0));
            return emit_with(selector, test, a, NULL);
        }
        return emit_with(selector, setting_flags(X86_TEST, size), a, selected(selector, b));
    }
    return emit_with(selector, setting_flags(X86_CMP_IMMEDIATE, size), selected(selector, value),
                     NULL);
}

static VirInstr *compare_integers(Selector *selector, const VirInstr *test, uint8_t *code)
{
    static const uint8_t conditions[][2] = {
        // As written, and with the operands swapped.
        {IF_EQUAL, IF_EQUAL},  {IF_NOT_EQUAL, IF_NOT_EQUAL},
        {IF_LESS, IF_GREATER}, {IF_LESS_OR_EQUAL, IF_GREATER_OR_EQUAL},
        {IF_BELOW, IF_ABOVE},  {IF_BELOW_OR_EQUAL, IF_ABOVE_OR_EQUAL},
    };
    bool is_swapped = vir_is_constant(test->operands[0]);
    VirInstr *a = test->operands[is_swapped];
    VirInstr *b = test->operands[!is_swapped];
    unsigned size = is_long(a->type) ? 8 : 4;
    *code = conditions[test->op - IR_EQ][is_swapped];
    if (vir_equals(b, 0)) {
        return compare_with_zero(selector, a, size);
    }
    if (is_immediate(b)) {
        Emitted compare = with_immediate(setting_flags(X86_CMP_IMMEDIATE, size), vir_element(b, 0));
        return emit_with(selector, compare, selected(selector, a), NULL);
    }
    return emit_with(selector, setting_flags(X86_CMP, size), selected(selector, a),
                     selected(selector, b));
}

// A NaN sets the flags as if it were below, equal and of even parity all at once.
static VirInstr *compare_floats(Selector *selector, const VirInstr *test, uint8_t *code)
{
    VirInstr *a = selected(selector, test->operands[0]);
    VirInstr *b = selected(selector, test->operands[1]);
    Emitted compare = setting_flags(X86_VUCOMISS + is_long(test->operands[0]->type), 16);
    if (test->op == IR_FLT || test->op == IR_FLE) {
        *code = test->op == IR_FLT ? IF_ABOVE : IF_ABOVE_OR_EQUAL;
    } else if (a == b) {
        *code = test->op == IR_FEQ ? IF_NO_PARITY : IF_PARITY;
    } else {
        *code = test->op == IR_FEQ ? IF_EQUAL : IF_NOT_EQUAL;
        compare = with_immediate(setting_flags(X86_FLOATS_EQUAL, 16), compare.op);
    }
    return emit_with(selector, compare, b, a);
}

static VirInstr *ask_mask(Selector *selector, const VirInstr *question, uint8_t *code)
{
    VirInstr *mask = question->operands[0];
    bool is_any = question->op == VIR_ANY;
    if (vir_is_mask(mask) && mask->lanes >= 8) {
        bool is_union = can_absorb(selector, mask, IR_OR);
        *code = is_any ? IF_NOT_EQUAL : IF_BELOW;
        return emit_with(selector, setting_flags(mask->lanes == 8 ? X86_KORTESTB : X86_KORTESTW, 4),
                         selected(selector, is_union ? mask->operands[0] : mask),
                         selected(selector, is_union ? mask->operands[1] : mask));
    }
    *code = is_any ? IF_NOT_EQUAL : IF_EQUAL;
    Emitted compare = setting_flags(X86_CMP_IMMEDIATE, 4);
    return emit_with(selector, with_immediate(compare, is_any ? 0 : (1U << mask->lanes) - 1),
                     x86_mask_bits(selector, mask), NULL);
}

static VirInstr *compare(Selector *selector, const VirInstr *test, uint8_t *code)
{
    if (!vir_is_test(test)) {
        return ask_mask(selector, test, code);
    }
    return ir_type_is_float(test->operands[0]->type) ? compare_floats(selector, test, code)
                                                     : compare_integers(selector, test, code);
}

VirInstr *x86_select_condition(Selector *selector, VirInstr *condition, uint8_t *code)
{
    if (is_comparison(condition) && can_repeat(selector, condition)) {
        return compare(selector, condition, code);
    }
    *code = IF_NOT_EQUAL;
    return compare_with_zero(selector, condition, 4);
}

static VirInstr *select_bool(Selector *selector, const VirInstr *test, bool is_negated)
{
    Emitted set = x86_giving(X86_SET_BOOL, IR_BOOL, 1);
    VirInstr *flags = compare(selector, test, &set.fields.condition);
    set.fields.condition ^= is_negated;
    return emit_with(selector, set, flags, NULL);
}

static VirInstr *select_or(Selector *selector, VirInstr *instr)
{
    VirInstr *value = vir_negated(instr);
    if (value && is_comparison(value) && can_absorb(selector, value, value->op)) {
        return select_bool(selector, value, true);
    }
    unsigned distance = 0;
    if (match_rotation(instr, &value, &distance)) {
        Emitted rotate =
            with_immediate(x86_like(X86_RORX, instr), ir_type_bits(instr->type) - distance);
        return x86_apply(selector, rotate, value, NULL);
    }
    return instr->op == IR_OR ? apply_either(selector, instr, X86_OR, X86_OR_IMMEDIATE)
                              : apply_either(selector, instr, X86_XOR, X86_XOR_IMMEDIATE);
}

VirInstr *x86_select_integer(Selector *selector, VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    switch (instr->op) {
    case IR_ADD:
        return select_add(selector, instr);
    case IR_SUB:
        if (vir_equals(a, 0)) {
            return x86_apply(selector, x86_like(X86_NEG, instr), instr->operands[1], NULL);
        }
        return x86_apply(selector, x86_like(X86_SUB, instr), a, instr->operands[1]);
    case IR_MUL:
        return apply_either(selector, instr, X86_IMUL, X86_IMUL_IMMEDIATE);
    case IR_SMULHI:
        return select_wide(selector, instr, X86_WIDE_HIGH, X86_IMUL_WIDE);
    case IR_UMULHI:
        return select_wide(selector, instr, X86_WIDE_HIGH, X86_MUL);
    case IR_SDIV:
    case IR_UDIV:
        return select_wide(selector, instr, X86_WIDE, instr->op == IR_SDIV ? X86_IDIV : X86_DIV);
    case IR_SREM:
    case IR_UREM:
        return select_wide(selector, instr, X86_WIDE_HIGH,
                           instr->op == IR_SREM ? X86_IDIV : X86_DIV);
    case IR_AND:
        return select_and(selector, instr);
    case IR_OR:
    case IR_XOR:
        return select_or(selector, instr);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return select_shift(selector, instr);
    case IR_CLZ:
        return x86_apply(selector, x86_like(X86_LZCNT, instr), a, NULL);
    case VIR_CTZ:
        return x86_apply(selector, x86_like(X86_TZCNT, instr), a, NULL);
    case IR_POPCOUNT:
        return x86_apply(selector, x86_like(X86_POPCNT, instr), a, NULL);
    case IR_SELECT:
        return select_choice(selector, instr);
    case VIR_MASK_BITS:
        return x86_mask_bits(selector, a);
    default:
        if (!is_comparison(instr)) {
            refuse_selection(selector, instr);
        }
        return select_bool(selector, instr, false);
    }
}
