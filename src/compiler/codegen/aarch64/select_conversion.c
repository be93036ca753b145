// Conversions between types.
#include "compiler/codegen/aarch64/back_end.h"

static VirInstr *extend_scalar(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *value = selected(selector, a);
    if (instr->op == IR_ZEXT) {
        bool is_extended = a->type == IR_BOOL || has_clear_high_half(value);
        return is_extended ? value : emit_with(selector, a64_like(A64_MOV, a), value, NULL);
    }
    if (a->type == IR_BOOL) {
        return emit_with(selector, a64_like(A64_NEG, instr), value, NULL);
    }
    if (a->op == VIR_EXTRACT && can_repeat(selector, a)) {
        Emitted move = with_size(a64_like(A64_SMOV, instr), 4);
        return a64_apply(selector, with_immediate(move, a64_element(4, first_lane_of(a))),
                         a->operands[0], NULL);
    }
    if (can_absorb_load(selector, a) && !a->fields.narrow_type) {
        return a64_load(selector, a64_like(A64_LDURS_64, instr), a);
    }
    return emit_with(selector, with_immediate(a64_like(A64_SBFM, instr), a64_bitfield(0, 31)),
                     value, NULL);
}

// These instructions can take the upper half of their source, which then needs no moving.
static VirInstr *widen(Selector *selector, A64Op op, const VirInstr *shape, VirInstr *a)
{
    bool is_upper = a->op == VIR_SLICE && a->fields.first_lane == 2;
    Emitted emitted = with_immediate(with_size(a64_like(op, shape), 4), is_upper ? A64_UPPER : 0);
    return a64_apply(selector, emitted, is_upper ? a->operands[0] : a, NULL);
}

static VirInstr *select_bitcast(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    if (class_of(a) == class_of(instr)) {
        return selected(selector, a);
    }
    bool is_inwards = class_of(instr) == CLASS_VECTOR;
    if (can_absorb_load(selector, a) && !a->fields.narrow_type) {
        return a64_load(selector, a64_like(is_inwards ? A64_LDUR_VECTOR : A64_LDUR, instr), a);
    }
    Emitted move = a64_like(is_inwards ? A64_FMOV_IN : A64_FMOV_OUT, instr);
    return a64_apply(selector, with_size(move, lane_size(is_inwards ? a : instr)), a, NULL);
}

// Conversions to integers saturate, and give 0 for NaN, just as the IR's do.
static VirInstr *convert(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    unsigned kind = instr->op - IR_FLOAT_TO_SINT;
    bool is_to_integer = ir_type_is_float(a->type);
    bool is_unsigned = instr->op == IR_FLOAT_TO_UINT || instr->op == IR_UINT_TO_FLOAT;
    if (instr->lanes == 1) {
        Emitted emitted =
            with_size(a64_like(A64_FCVTZS + kind, instr), lane_size(is_to_integer ? a : instr));
        bool is_wide = is_long(is_to_integer ? instr->type : a->type);
        return a64_apply(selector, with_immediate(emitted, is_wide ? A64_WIDE_INTEGER : 0), a,
                         NULL);
    }
    VirInstr *value = selected(selector, a);
    if (lane_size(a) < lane_size(instr)) {
        value = widen(selector, is_to_integer ? A64_FCVTL : A64_SXTL + is_unsigned, instr, a);
    }
    unsigned size = MAX(lane_size(a), lane_size(instr));
    value = emit_with(selector, with_size(a64_like(A64_FCVTZS_VECTOR + kind, instr), size), value,
                      NULL);
    if (size > lane_size(instr)) {
        value = emit_with(selector, a64_like(A64_SQXTN + is_unsigned, instr), value, NULL);
    }
    return value;
}

VirInstr *a64_select_conversion(Selector *selector, VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    bool is_scalar = instr->lanes == 1;
    switch (instr->op) {
    case IR_TRUNC: // of a scalar
        return selected(selector, a);
    case IR_ZEXT:
    case IR_SEXT:
        return is_scalar ? extend_scalar(selector, instr)
                         : widen(selector, instr->op == IR_SEXT ? A64_SXTL : A64_UXTL, instr, a);
    case IR_BITCAST:
        return select_bitcast(selector, instr);
    case IR_HALF_TO_FLOAT:
    case IR_FLOAT_TO_HALF:
        return a64_select_half_conversion(selector, instr);
    case IR_FLOAT_RESIZE:
        return is_long(instr->type)
                   ? widen(selector, A64_FCVTL + is_scalar, instr, a)
                   : a64_apply(selector, a64_like(A64_FCVTN + is_scalar, instr), a, NULL);
    default:
        return convert(selector, instr);
    }
}
