// Arithmetic in vector registers: on vectors, and on scalar floats.
#include "compiler/codegen/aarch64/back_end.h"

// The rows for vectors. Those that compare take their operands the other way round.
static const uint16_t simple_rows[VIR_OP_COUNT] = {
    [IR_ADD] = A64_ADD_VECTOR,
    [IR_SUB] = A64_SUB_VECTOR,
    [IR_MUL] = A64_MUL_VECTOR,
    [IR_AND] = A64_AND_VECTOR,
    [IR_OR] = A64_ORR_VECTOR,
    [IR_XOR] = A64_EOR_VECTOR,
    [IR_SMIN] = A64_SMIN,
    [IR_SMAX] = A64_SMAX,
    [IR_UMIN] = A64_UMIN,
    [IR_UMAX] = A64_UMAX,
    [IR_CLZ] = A64_CLZ_VECTOR,
    [IR_SHL] = A64_USHL,
    [IR_EQ] = A64_CMEQ,
    [IR_SLT] = A64_CMGT,
    [IR_SLE] = A64_CMGE,
    [IR_ULT] = A64_CMHI,
    [IR_ULE] = A64_CMHS,
    [IR_FEQ] = A64_FCMEQ,
    [IR_FLT] = A64_FCMGT,
    [IR_FLE] = A64_FCMGE,
    [IR_FADD] = A64_FADD_VECTOR,
    [IR_FSUB] = A64_FSUB_VECTOR,
    [IR_FMUL] = A64_FMUL_VECTOR,
    [IR_FDIV] = A64_FDIV_VECTOR,
    [IR_FMIN] = A64_FMINNM_VECTOR,
    [IR_FMAX] = A64_FMAXNM_VECTOR,
    [IR_FSQRT] = A64_FSQRT_VECTOR,
    [IR_FNEG] = A64_FNEG_VECTOR,
    [IR_FABS] = A64_FABS_VECTOR,
    [IR_FLOOR] = A64_FRINTM_VECTOR,
    [IR_CEIL] = A64_FRINTP_VECTOR,
    [IR_RINT] = A64_FRINTN_VECTOR,
    [IR_FTRUNC] = A64_FRINTZ_VECTOR,
};

// For a comparison whose first operand is 0, and for one whose second is.
static const uint16_t zero_rows[VIR_OP_COUNT][2] = {
    [IR_EQ] = {A64_CMEQ_ZERO, A64_CMEQ_ZERO},    [IR_SLT] = {A64_CMGT_ZERO, A64_CMLT_ZERO},
    [IR_SLE] = {A64_CMGE_ZERO, A64_CMLE_ZERO},   [IR_FEQ] = {A64_FCMEQ_ZERO, A64_FCMEQ_ZERO},
    [IR_FLT] = {A64_FCMGT_ZERO, A64_FCMLT_ZERO}, [IR_FLE] = {A64_FCMGE_ZERO, A64_FCMLE_ZERO},
};

static VirInstr *select_simple(Selector *selector, const VirInstr *instr)
{
    if (!simple_rows[instr->op]) {
        refuse_selection(selector, instr);
    }
    for (int i = 0; i < 2 && zero_rows[instr->op][i]; i++) {
        if (vir_equals(instr->operands[i], 0)) {
            return a64_apply(selector, a64_like(zero_rows[instr->op][i], instr),
                             instr->operands[!i], NULL);
        }
    }
    bool is_swapped = vir_is_test(instr);
    return a64_apply(selector, a64_like(simple_rows[instr->op] + (instr->lanes == 1), instr),
                     instr->operands[is_swapped],
                     instr->operand_count > 1 ? instr->operands[!is_swapped] : NULL);
}

// Integers

// 0 unless it shifts right by a constant.
static unsigned right_shift_of(const VirInstr *value)
{
    uint64_t count = 0;
    bool is_shift = value->op == IR_LSHR || value->op == IR_ASHR;
    return is_shift && vir_is_uniform_constant(value->operands[1], &count) ? (unsigned)count : 0;
}

static Emitted shifting_right(A64Op op, const VirInstr *shape, unsigned count)
{
    return with_immediate(a64_like(op, shape), a64_lanes_right(lane_size(shape), count));
}

static VirInstr *select_shift(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    bool is_signed = instr->op == IR_ASHR;
    uint64_t count = 0;
    if (right_shift_of(instr)) {
        return a64_apply(
            selector, shifting_right(A64_USHR + is_signed, instr, right_shift_of(instr)), a, NULL);
    }
    if (instr->op != IR_SHL) {
        VirInstr *leftwards =
            a64_apply(selector, a64_like(A64_NEG_VECTOR, instr), instr->operands[1], NULL);
        return emit_with(selector, a64_like(A64_USHL + is_signed, instr), selected(selector, a),
                         leftwards);
    }
    if (vir_is_uniform_constant(instr->operands[1], &count)) {
        return a64_apply(selector,
                         with_immediate(a64_like(A64_SHL, instr), a64_lanes_left((unsigned)count)),
                         a, NULL);
    }
    return select_simple(selector, instr);
}

static VirInstr *add_dot_product(Selector *selector, VirInstr *sum, const VirInstr *dot)
{
    Emitted emitted = a64_like(dot->fields.is_signed ? A64_SDOT : A64_UDOT, dot);
    return a64_apply(selector, with_operand(emitted, selected(selector, sum)), dot->operands[1],
                     dot->operands[2]);
}

static VirInstr *select_sum(Selector *selector, const VirInstr *instr)
{
    bool is_add = instr->op == IR_ADD;
    if (vir_equals(instr->operands[0], 0)) {
        return a64_apply(selector, a64_like(A64_NEG_VECTOR, instr), instr->operands[1], NULL);
    }
    for (int i = 1; i >= !is_add; i--) {
        VirInstr *term = instr->operands[i];
        VirInstr *rest = instr->operands[!i];
        if (can_absorb(selector, term, IR_MUL)) {
            Emitted mla =
                with_operand(a64_like(is_add ? A64_MLA : A64_MLS, instr), selected(selector, rest));
            return a64_apply(selector, mla, term->operands[0], term->operands[1]);
        }
        if (is_add && can_absorb(selector, term, VIR_DOT) && vir_equals(term->operands[0], 0)) {
            return add_dot_product(selector, rest, term);
        }
        if (is_add && right_shift_of(term) && can_absorb(selector, term, term->op)) {
            Emitted sra =
                shifting_right(A64_USRA + (term->op == IR_ASHR), instr, right_shift_of(term));
            return a64_apply(selector, sra, rest, term->operands[0]);
        }
    }
    return select_simple(selector, instr);
}

static VirInstr *select_maximum(Selector *selector, const VirInstr *instr)
{
    for (int i = 0; i < 2; i++) {
        const VirInstr *other = instr->operands[!i];
        if (other->op == IR_SUB && vir_equals(other->operands[0], 0) &&
            other->operands[1] == instr->operands[i]) {
            return a64_apply(selector, a64_like(A64_ABS, instr), instr->operands[i], NULL);
        }
    }
    return select_simple(selector, instr);
}

static VirInstr *low_halves(Selector *selector, VirInstr *value)
{
    if ((value->op == IR_ZEXT || value->op == IR_SEXT) && value->operands[0]->type == IR_I32) {
        return selected(selector, value->operands[0]);
    }
    if (right_shift_of(value) == 32) {
        Emitted narrow =
            with_immediate(with_size(a64_like(A64_SHRN, value), 4), a64_lanes_right(4, 32));
        return a64_apply(selector, narrow, value->operands[0], NULL);
    }
    return a64_apply(selector, with_size(a64_like(A64_XTN, value), 4), value, NULL);
}

static VirInstr *select_product_of_halves(Selector *selector, const VirInstr *instr)
{
    Emitted multiply =
        a64_like(instr->fields.is_signed ? A64_SMULL_VECTOR : A64_UMULL_VECTOR, instr);
    VirInstr *a = low_halves(selector, instr->operands[0]);
    return emit_with(selector, with_size(multiply, 4), a, low_halves(selector, instr->operands[1]));
}

static VirInstr *select_high_product(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    Emitted multiply =
        a64_like(instr->op == IR_SMULHI ? A64_SMULL_VECTOR : A64_UMULL_VECTOR, instr);
    VirInstr *low = a64_apply(selector, multiply, a, b);
    VirInstr *high = a64_apply(selector, with_immediate(multiply, A64_UPPER), a, b);
    return emit_with(selector, a64_like(A64_UZP2, instr), low, high);
}

static VirInstr *select_popcount(Selector *selector, const VirInstr *instr)
{
    VirInstr *counts = a64_apply(selector, a64_like(A64_CNT, instr), instr->operands[0], NULL);
    for (unsigned size = 1; size < lane_size(instr); size *= 2) {
        counts = emit_with(selector, with_size(a64_like(A64_UADDLP, instr), size), counts, NULL);
    }
    return counts;
}

static VirInstr *select_rotation(Selector *selector, const VirInstr *instr, VirInstr *value,
                                 unsigned distance)
{
    VirInstr *source = selected(selector, value);
    if (distance % 8 == 0) {
        return emit_with(selector, a64_like(A64_TBL, instr), source,
                         byte_rotation(selector, instr, distance / 8));
    }
    VirInstr *high = emit_with(
        selector, with_immediate(a64_like(A64_SHL, instr), a64_lanes_left(distance)), source, NULL);
    return emit_with(selector, shifting_right(A64_SRI, instr, ir_type_bits(instr->type) - distance),
                     high, source);
}

static VirInstr *select_not(Selector *selector, const VirInstr *instr, VirInstr *value)
{
    if (value->op == IR_EQ && vir_equals(value->operands[1], 0)) {
        VirInstr *tested = value->operands[0];
        bool is_and = can_absorb(selector, tested, IR_AND);
        return a64_apply(selector, a64_like(A64_CMTST, instr),
                         is_and ? tested->operands[0] : tested,
                         is_and ? tested->operands[1] : tested);
    }
    return a64_apply(selector, a64_like(A64_MVN_VECTOR, instr), value, NULL);
}

static VirInstr *blend(Selector *selector, const VirInstr *shape, VirInstr *mask, VirInstr *if_on,
                       VirInstr *if_off)
{
    if (vir_equals(if_off, 0)) {
        return a64_apply(selector, a64_like(A64_AND_VECTOR, shape), if_on, mask);
    }
    if (vir_equals(if_on, 0)) {
        return a64_apply(selector, a64_like(A64_BIC_VECTOR, shape), if_off, mask);
    }
    return a64_apply(selector, with_operand(a64_like(A64_BSL, shape), selected(selector, mask)),
                     if_on, if_off);
}

static VirInstr *select_bitwise(Selector *selector, const VirInstr *instr)
{
    VirInstr *value = vir_negated(instr);
    unsigned distance = 0;
    if (value) {
        return select_not(selector, instr, value);
    }
    if (match_rotation(instr, &value, &distance)) {
        return select_rotation(selector, instr, value, distance);
    }
    BitSelection choice;
    if (match_bit_selection(selector, instr, &choice)) {
        return blend(selector, instr, choice.mask, choice.if_on, choice.if_off);
    }
    for (int i = 0; instr->op != IR_XOR && i < 2; i++) {
        if (vir_negated(instr->operands[i])) {
            Emitted emitted =
                a64_like(instr->op == IR_AND ? A64_BIC_VECTOR : A64_ORN_VECTOR, instr);
            return a64_apply(selector, emitted, instr->operands[!i],
                             vir_negated(instr->operands[i]));
        }
    }
    return select_simple(selector, instr);
}

// Floats

// NULL unless the last factor is a splat, which the instruction can take from its scalar.
static VirInstr *multiply_by_element(Selector *selector, Emitted emitted, VirInstr *a,
                                     VirInstr *splat)
{
    if (splat->op != VIR_SPLAT || !can_repeat(selector, splat)) {
        return NULL;
    }
    VirInstr *source = splat->operands[0];
    if (source->op == VIR_EXTRACT) {
        emitted =
            with_immediate(emitted, a64_factor_element(lane_size(splat), first_lane_of(source)));
        source = source->operands[0];
    }
    return a64_apply(selector, emitted, a, source);
}

static VirInstr *multiply(Selector *selector, Emitted emitted, A64Op by_element, VirInstr *a,
                          VirInstr *b)
{
    Emitted other = emitted;
    other.op = by_element;
    VirInstr *result = multiply_by_element(selector, other, a, b);
    result = result ? result : multiply_by_element(selector, other, b, a);
    return result ? result : a64_apply(selector, emitted, a, b);
}

static VirInstr *select_fma(Selector *selector, const VirInstr *instr)
{
    VirInstr *factors[2];
    bool is_negated = false;
    for (int i = 0; i < 2; i++) {
        bool negates = instr->operands[i]->op == IR_FNEG;
        factors[i] = negates ? instr->operands[i]->operands[0] : instr->operands[i];
        is_negated ^= negates;
    }
    Emitted fma = a64_like((instr->lanes == 1 ? A64_FMADD : A64_FMLA) + is_negated, instr);
    fma = with_operand(fma, selected(selector, instr->operands[2]));
    return multiply(selector, fma, A64_FMLA_ELEMENT + is_negated, factors[0], factors[1]);
}

VirInstr *a64_select_arithmetic(Selector *selector, VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *last = instr->operands[instr->operand_count - 1];
    switch (instr->op) {
    case IR_ADD:
    case IR_SUB:
        return select_sum(selector, instr);
    case IR_SMAX:
        return select_maximum(selector, instr);
    case VIR_DOT:
        return add_dot_product(selector, a, instr);
    case VIR_MUL_HALVES:
        return select_product_of_halves(selector, instr);
    case IR_SMULHI:
    case IR_UMULHI:
        return select_high_product(selector, instr);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return select_bitwise(selector, instr);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return select_shift(selector, instr);
    case IR_POPCOUNT:
        return select_popcount(selector, instr);
    case IR_SELECT:
        return blend(selector, instr, a, instr->operands[1], last);
    case IR_FMUL:
        return multiply(selector, a64_like(A64_FMUL_VECTOR + (instr->lanes == 1), instr),
                        A64_FMUL_ELEMENT, a, last);
    case IR_FMA:
        return select_fma(selector, instr);
    case IR_LIBM:
        return a64_apply(
            selector, with_immediate(a64_like(A64_CALL_LIBM, instr), instr->fields.libm), a, last);
    default:
        return select_simple(selector, instr);
    }
}
