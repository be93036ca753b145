// Halves. Like every narrow value, one is in the low bits of an i32, but the instructions take them
// packed. A value that has just been unpacked is taken from where it came, so a chain of loads,
// arithmetic and stores never moves its lanes.
#include "compiler/codegen/aarch64/back_end.h"

static const VirInstr packed_shape = {.type = IR_I32, .lanes = 4};

VirInstr *a64_packed_shorts(Selector *selector, VirInstr *original)
{
    VirInstr *value = selected(selector, original);
    bool is_scalar = original->lanes == 1;
    bool is_unpacked = is_scalar ? value->op == A64_UMOV : value->op == A64_UXTL;
    if (is_unpacked && value->fields.size == 2 && value->fields.immediate == 0) {
        return value->operands[0];
    }
    Emitted pack = a64_like(is_scalar ? A64_FMOV_IN : A64_XTN, &packed_shape);
    return emit_with(selector, with_size(pack, is_scalar ? 4 : 2), value, NULL);
}

static bool is_half_constant(const VirInstr *value, uint64_t *half)
{
    uint64_t bits = 0;
    if (!vir_is_uniform_constant(value, &bits)) {
        return false;
    }
    double number = ir_float_value(IR_F32, bits);
    *half = ir_float_bits(IR_F16, number);
    return ir_float_value(IR_F16, *half) == number;
}

// NULL unless the float is known to be a half.
static VirInstr *as_halves(Selector *selector, VirInstr *value)
{
    uint64_t half = 0;
    if (is_half_constant(value, &half)) {
        return uniform_literal(selector, &packed_shape, half * 0x10001);
    }
    VirInstr *widened = value->op == VIR_SPLAT ? value->operands[0] : value;
    if (widened->op != IR_HALF_TO_FLOAT) {
        return NULL;
    }
    VirInstr *halves = a64_packed_shorts(selector, widened->operands[0]);
    if (widened == value) {
        return halves;
    }
    return emit_with(selector, with_size(a64_like(A64_DUP, &packed_shape), 2), halves, NULL);
}

// A float has more than twice a half's digits, so rounding its result again gives what these do.
// That does not hold for `fma`. NULL if the float must be computed.
static VirInstr *compute_in_halves(Selector *selector, const VirInstr *value)
{
    if (!(selector->machine->features & HAS_FP16) || value->op < IR_FADD || value->op > IR_FSQRT) {
        return NULL;
    }
    Emitted emitted = a64_like(A64_FADD_HALVES + (value->op - IR_FADD), &packed_shape);
    for (uint32_t i = 0; i < value->operand_count; i++) {
        VirInstr *halves = as_halves(selector, value->operands[i]);
        if (!halves) {
            return NULL;
        }
        emitted = with_operand(emitted, halves);
    }
    return emit(selector, emitted);
}

VirInstr *a64_select_half_conversion(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    if (instr->op == IR_HALF_TO_FLOAT) {
        return emit_with(selector, a64_like(A64_FCVTL_HALVES, instr),
                         a64_packed_shorts(selector, a), NULL);
    }
    VirInstr *halves = compute_in_halves(selector, a);
    if (!halves) {
        halves = a64_apply(selector, a64_like(A64_FCVTN_HALVES, &packed_shape), a, NULL);
    }
    Emitted unpack = a64_like(instr->lanes == 1 ? A64_UMOV : A64_UXTL, instr);
    return emit_with(selector, with_size(unpack, 2), halves, NULL);
}
