// Conversions between types.
#include "compiler/codegen/x86_64/back_end.h"

static VirInstr *extend_scalar(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *value = selected(selector, a);
    if (a->type == IR_BOOL) {
        return instr->op == IR_ZEXT ? value
                                    : emit_with(selector, x86_like(X86_NEG, instr), value, NULL);
    }
    if (instr->op == IR_ZEXT) {
        return has_clear_high_half(value)
                   ? value
                   : emit_with(selector, x86_giving(X86_MOV, IR_I32, 1), value, NULL);
    }
    Emitted extend = x86_like(X86_MOVSXD, instr);
    if (a->op == VIR_EXTRACT && can_repeat(selector, a)) {
        return x86_read_lane(selector, extend, a);
    }
    return x86_apply(selector, extend, a, NULL);
}

static VirInstr *extend_vector(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    if (!vir_is_mask(a)) {
        X86Op op = instr->op == IR_SEXT ? X86_VPMOVSXDQ : X86_VPMOVZXDQ;
        return x86_apply(selector, x86_like(op, instr), a, NULL);
    }
    if (instr->op == IR_SEXT) {
        return x86_apply(selector, x86_like(X86_VPMOVM2D + is_long(instr->type), instr), a, NULL);
    }
    Emitted ones = x86_like(X86_VMOVUPS + is_long(instr->type), instr);
    ones = with_operand(ones, uniform_literal(selector, instr, 1));
    return emit(selector, x86_masked(ones, selected(selector, a), FORM_ZERO));
}

static VirInstr *select_bitcast(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    if (class_of(a) == class_of(instr)) {
        return selected(selector, a);
    }
    if (class_of(instr) == CLASS_VECTOR) {
        return x86_apply(selector, x86_like(X86_VMOVD + is_long(a->type), instr), a, NULL);
    }
    return emit_with(selector, x86_like(X86_VMOVD_OUT + is_long(instr->type), instr),
                     selected(selector, a), NULL);
}

static VirInstr *convert_scalar(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *value = selected(selector, a);
    if (instr->op == IR_FLOAT_RESIZE) {
        return emit_with(selector, x86_like(X86_VCVTSS2SD + is_long(a->type), instr), value, value);
    }
    if (instr->op == IR_SINT_TO_FLOAT) {
        Emitted convert = x86_like(X86_VCVTSI2SS + is_long(instr->type), instr);
        return emit_with(selector, with_size(convert, is_long(a->type) ? 8 : 4),
                         uniform_literal(selector, instr, 0), value);
    }
    // An unsigned i32 is in the range of a signed i64.
    IrType type = instr->op == IR_FLOAT_TO_UINT ? IR_I64 : instr->type;
    return x86_apply(selector, x86_giving(X86_VCVTTSS2SI + is_long(a->type), type, 1), a, NULL);
}

// The instructions take halves packed, where the vector IR has each in an i32.
static VirInstr *widen_halves(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    Emitted convert = x86_like(X86_VCVTPH2PS, instr);
    if (a->lanes >= 4 && can_absorb_load(selector, a) && a->fields.narrow_type == IR_I16) {
        return emit(selector, x86_reading(selector, convert, a));
    }
    VirInstr *halves = a->lanes == 1 ? x86_apply(selector, x86_like(X86_VMOVD, instr), a, NULL)
                                     : x86_narrowed(selector, a, IR_I16);
    return emit_with(selector, convert, halves, NULL);
}

static VirInstr *narrow_to_halves(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    Emitted convert = x86_giving(X86_VCVTPS2PH, IR_I32, MAX(a->lanes / 2, 4));
    VirInstr *halves =
        emit_with(selector, with_size(convert, moved_size(a)), selected(selector, a), NULL);
    Emitted unpack = x86_like(a->lanes == 1 ? X86_VPEXTRW : X86_VPMOVZXWD, instr);
    return emit_with(selector, with_size(unpack, moved_size(a)), halves, NULL);
}

static X86Op vector_row(const VirInstr *instr)
{
    bool from_long = is_long(instr->operands[0]->type);
    bool to_long = is_long(instr->type);
    switch (instr->op) {
    case IR_FLOAT_TO_SINT:
        return X86_VCVTTPS2DQ + from_long + 2 * to_long;
    case IR_FLOAT_TO_UINT:
        return X86_VCVTTPS2UDQ + from_long + 2 * to_long;
    case IR_SINT_TO_FLOAT:
        return X86_VCVTDQ2PS + to_long + 2 * from_long;
    case IR_UINT_TO_FLOAT:
        return X86_VCVTUDQ2PS + to_long + 2 * from_long;
    default:
        return X86_VCVTPS2PD + from_long;
    }
}

VirInstr *x86_select_conversion(Selector *selector, VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    switch (instr->op) {
    case IR_TRUNC: // of a scalar
        return selected(selector, a);
    case IR_ZEXT:
    case IR_SEXT:
        return instr->lanes == 1 ? extend_scalar(selector, instr) : extend_vector(selector, instr);
    case IR_BITCAST:
        return select_bitcast(selector, instr);
    case IR_HALF_TO_FLOAT:
        return widen_halves(selector, instr);
    case IR_FLOAT_TO_HALF:
        return narrow_to_halves(selector, instr);
    default:
        break;
    }
    if (instr->lanes == 1) {
        return convert_scalar(selector, instr);
    }
    unsigned size = MAX(moved_size(instr), moved_size(a));
    return x86_apply(selector, with_size(x86_like(vector_row(instr), instr), size), a, NULL);
}
