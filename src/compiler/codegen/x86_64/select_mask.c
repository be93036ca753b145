// Making masks, and choosing with them. Under AVX2 they are vectors, and under AVX-512 they have
// registers of their own.
#include "compiler/codegen/x86_64/back_end.h"

enum {
    NEGATED_PREDICATE = 4, // flips in the predicate of either kind of comparison
};

static unsigned predicate_of(unsigned op, bool is_swapped)
{
    bool is_float = op >= IR_FEQ;
    switch (op) {
    case IR_EQ:
    case IR_FEQ:
        return 0;
    case IR_NE:
    case IR_FNE:
        return NEGATED_PREDICATE;
    case IR_SLT:
    case IR_ULT:
    case IR_FLT:
        return !is_swapped ? 1 : is_float ? 14 : 6;
    default:
        return !is_swapped ? 2 : is_float ? 13 : 5;
    }
}

// Under AVX-512, only where `within` is on if that is not NULL.
static VirInstr *compare(Selector *selector, const VirInstr *test, bool is_negated,
                         VirInstr *within)
{
    bool is_swapped = vir_is_constant(test->operands[0]);
    VirInstr *a = test->operands[is_swapped];
    VirInstr *b = test->operands[!is_swapped];
    unsigned predicate = predicate_of(test->op, is_swapped) ^ (is_negated ? NEGATED_PREDICATE : 0);
    if (!has_avx512(selector->machine)) {
        return x86_apply(selector, with_immediate(x86_like(float_row(X86_VCMPPS, a), a), predicate),
                         a, b);
    }
    X86Op first = test->op == IR_ULT || test->op == IR_ULE ? X86_VPCMPUD : X86_VPCMPD;
    X86Op op = float_row(ir_type_is_float(a->type) ? X86_VCMPPS_MASK : first, a);
    Emitted emitted = with_size(x86_giving(op, IR_BOOL, MAX(a->lanes, 2)), moved_size(a));
    emitted = with_operand(with_immediate(emitted, predicate), selected(selector, a));
    emitted = with_operand(emitted, selected(selector, b));
    return emit(selector, within ? x86_masked(emitted, within, 0) : emitted);
}

static VirInstr *select_test(Selector *selector, const VirInstr *test)
{
    VirInstr *a = test->operands[0];
    VirInstr *b = test->operands[1];
    if (has_avx512(selector->machine) || ir_type_is_float(a->type)) {
        return compare(selector, test, false, NULL);
    }
    X86Op op = (test->op == IR_EQ ? X86_VPCMPEQD : X86_VPCMPGTD) + is_long(a->type);
    return x86_apply(selector, x86_like(op, test), b, a);
}

static bool is_own_test(const Selector *selector, const VirInstr *mask)
{
    return vir_is_test(mask) && can_absorb(selector, mask, mask->op);
}

static VirInstr *select_intersection(Selector *selector, const VirInstr *instr)
{
    for (int i = 2; i-- > 0;) {
        VirInstr *mask = instr->operands[i];
        VirInstr *opposite = can_absorb(selector, mask, IR_XOR) ? vir_negated(mask) : NULL;
        VirInstr *test = opposite ? opposite : mask;
        if (is_own_test(selector, test)) {
            return compare(selector, test, opposite != NULL,
                           selected(selector, instr->operands[!i]));
        }
    }
    for (int i = 0; i < 2; i++) {
        if (vir_negated(instr->operands[i])) {
            return x86_apply(selector, x86_like(X86_KANDNW, instr), vir_negated(instr->operands[i]),
                             instr->operands[!i]);
        }
    }
    return x86_apply(selector, x86_like(X86_KANDW, instr), instr->operands[0], instr->operands[1]);
}

static VirInstr *select_difference(Selector *selector, const VirInstr *instr)
{
    VirInstr *opposite = vir_negated(instr);
    if (!opposite) {
        return x86_apply(selector, x86_like(X86_KXORW, instr), instr->operands[0],
                         instr->operands[1]);
    }
    return is_own_test(selector, opposite)
               ? compare(selector, opposite, true, NULL)
               : x86_apply(selector, x86_like(X86_KNOTW, instr), opposite, NULL);
}

static VirInstr *mask_of_bool(Selector *selector, VirInstr *condition, const VirInstr *shape)
{
    IrType type = is_long(shape->type) ? IR_I64 : IR_I32;
    VirInstr *bits = x86_apply(selector, x86_giving(X86_NEG, type, 1), condition, NULL);
    if (has_avx512(selector->machine)) {
        return emit_with(selector, x86_giving(X86_KMOVW_IN, IR_BOOL, WORD_LIMIT), bits, NULL);
    }
    return emit_with(selector, x86_like(X86_VMOVD + is_long(type), shape), bits, NULL);
}

VirInstr *x86_select_mask(Selector *selector, VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    if (vir_is_test(instr)) {
        return select_test(selector, instr);
    }
    if (instr->op == VIR_JOIN && a->lanes == 8) {
        return x86_apply(selector, x86_like(X86_KUNPCKBW, instr), instr->operands[1], a);
    }
    switch (instr->op) {
    case IR_AND:
        return select_intersection(selector, instr);
    case IR_OR:
        return x86_apply(selector, x86_like(X86_KORW, instr), a, instr->operands[1]);
    case IR_XOR:
        return select_difference(selector, instr);
    case VIR_SPLAT:
        return mask_of_bool(selector, a, instr);
    case VIR_SLICE:
        if (instr->fields.first_lane == 0) {
            return selected(selector, a);
        }
        return x86_apply(selector,
                         with_immediate(x86_like(X86_KSHIFTRW, instr), instr->fields.first_lane), a,
                         NULL);
    default:
        refuse_selection(selector, instr);
    }
}

VirInstr *x86_mask_bits(Selector *selector, VirInstr *mask)
{
    Emitted move = x86_giving(X86_KMOVW_OUT, IR_I32, 1);
    unsigned bit_count = WORD_LIMIT;
    if (!vir_is_mask(mask)) {
        move.op = X86_VMOVMSKPS + is_long(mask->type);
        move = with_size(move, moved_size(mask));
        bit_count = moved_size(mask) * 8 / ir_type_bits(mask->type);
    }
    VirInstr *bits = x86_apply(selector, move, mask, NULL);
    if (mask->lanes == bit_count) {
        return bits;
    }
    Emitted cut = with_immediate(x86_giving(X86_AND_IMMEDIATE, IR_I32, 1), (1U << mask->lanes) - 1);
    return emit_with(selector, cut, bits, NULL);
}

// Choosing

// `minps` gives its second operand unless the first is less, and `maxps` likewise.
static VirInstr *select_extreme(Selector *selector, const VirInstr *select)
{
    const VirInstr *test = select->operands[0];
    for (int i = 0; test->op == IR_FLT && i < 2; i++) {
        if (select->operands[1] == test->operands[i] && select->operands[2] == test->operands[!i]) {
            X86Op op = float_row(i == 0 ? X86_VMINPS : X86_VMAXPS, select);
            return x86_apply(selector, x86_like(op, select), select->operands[1],
                             select->operands[2]);
        }
    }
    return NULL;
}

static VirInstr *mask_for(Selector *selector, const VirInstr *select)
{
    VirInstr *condition = select->operands[0];
    if (select->lanes > 1) {
        return selected(selector, condition);
    }
    bool compares_its_like = vir_is_test(condition) && condition->operands[0]->type == select->type;
    return compares_its_like ? compare(selector, condition, false, NULL)
                             : mask_of_bool(selector, condition, select);
}

// The instruction that made one of the values can do the choosing too.
static VirInstr *merge_into(Selector *selector, const VirInstr *select, VirInstr *mask)
{
    VirInstr *chosen = select->operands[1];
    if (select->lanes == 1 || vir_is_constant(chosen) || chosen->op == IR_BITCAST ||
        !vir_is_lanewise(chosen) || !can_absorb(selector, chosen, chosen->op)) {
        return NULL;
    }
    const VirInstr *made = selected(selector, chosen);
    if (made->op < VIR_OP_COUNT || made->op >= X86_AFTER_LAST ||
        !(x86_row(made->op)->traits & MERGES) || made->fields.form != 0) {
        return NULL;
    }
    bool zeroes = vir_equals(select->operands[2], 0);
    Emitted merged = with_immediate(x86_like(made->op, select), made->fields.immediate);
    merged = with_operand(merged, zeroes ? NULL : selected(selector, select->operands[2]));
    for (uint32_t i = 0; i < made->operand_count; i++) {
        merged = with_operand(merged, made->operands[i]);
    }
    return emit(selector, x86_masked(merged, mask, zeroes ? FORM_ZERO : FORM_MERGE));
}

static VirInstr *blend_by_register(Selector *selector, const VirInstr *select, VirInstr *mask)
{
    VirInstr *merged = merge_into(selector, select, mask);
    if (merged) {
        return merged;
    }
    bool zeroes = vir_equals(select->operands[2], 0);
    Emitted blend =
        x86_like((zeroes ? X86_VMOVUPS : X86_VBLENDMPS) + is_long(select->type), select);
    blend = with_operand(blend, zeroes ? NULL : selected(selector, select->operands[2]));
    blend = with_operand(blend, selected(selector, select->operands[1]));
    return emit(selector, x86_masked(blend, mask, zeroes ? FORM_ZERO : 0));
}

VirInstr *x86_select_blend(Selector *selector, VirInstr *select)
{
    VirInstr *extreme = select_extreme(selector, select);
    if (extreme) {
        return extreme;
    }
    VirInstr *mask = mask_for(selector, select);
    if (has_avx512(selector->machine)) {
        return blend_by_register(selector, select, mask);
    }
    VirInstr *if_on = selected(selector, select->operands[1]);
    VirInstr *if_off = selected(selector, select->operands[2]);
    if (vir_equals(select->operands[2], 0)) {
        return emit_with(selector, x86_like(X86_VANDPS, select), mask, if_on);
    }
    if (vir_equals(select->operands[1], 0)) {
        return emit_with(selector, x86_like(X86_VANDNPS, select), mask, if_off);
    }
    // Only the signs count.
    const VirInstr *test = select->operands[0];
    if (select->lanes > 1 && test->op == IR_SLT && vir_equals(test->operands[1], 0)) {
        mask = selected(selector, test->operands[0]);
    }
    Emitted blend = with_operand(x86_like(X86_VBLENDVPS + is_long(select->type), select), if_off);
    return emit_with(selector, blend, if_on, mask);
}
