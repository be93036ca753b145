// What is worth speculating about an op on a strided value and a uniform one, and how to test it.
//
// Such an op is taken to be either flat across the tile (x < n, x / n) or to keep the stride
// (min(x, n), x % n). All but the bitwise ones are monotonic, so if the strided value does not
// wrap, what holds of the first and the last lane holds between them.
#include "compiler/simd/speculation.h"

#include "compiler/simd/frame.h"

enum {
    LARGEST_STRIDE = 64,
    // A speculation fails once in each period of its op, and should hold for so many tiles.
    TILES_IN_A_RANGE = 8,
};

typedef enum Outcome {
    OUTCOME_UNKNOWN,
    OUTCOME_FLAT,
    OUTCOME_STRIDED,
} Outcome;

// The strided operand, or for a speculation about rows alone, one that differs by row.
static unsigned moving_operand(Lanes *lanes, const IrInstr *instr)
{
    if (instr->operand_count == 1) {
        return 0;
    }
    LaneForm a = form_of(lanes, instr->operands[0]);
    LaneForm b = form_of(lanes, instr->operands[1]);
    return a.kind == SHAPE_UNIFORM && (b.kind != SHAPE_UNIFORM || !a.by_row);
}

static uint64_t span_of(const Lanes *lanes, LaneForm form)
{
    return magnitude(form.stride) * tile_width(lanes->tile);
}

static bool has_wide_range(const Lanes *lanes, const IrInstr *value, uint64_t span)
{
    Range range = range_of(lanes->plan->ranges, value);
    return (uint64_t)range.high - (uint64_t)range.low >= span * TILES_IN_A_RANGE - 1;
}

// A period that is a multiple of the span never ends within a tile that starts at a multiple too.
static bool is_long_period(uint64_t period, uint64_t span)
{
    return period >= span * TILES_IN_A_RANGE || (period > 0 && period % span == 0);
}

static Outcome bitwise_outcome(const Lanes *lanes, const IrInstr *instr, const IrInstr *mask,
                               uint64_t span)
{
    Outcome if_clear = instr->op == IR_AND ? OUTCOME_FLAT : OUTCOME_STRIDED;
    if (ir_is_constant(mask)) {
        uint64_t clear = ~mask->bits;
        if (is_long_period(mask->bits & (0 - mask->bits), span)) {
            return if_clear;
        }
        bool keeps_low_bits = instr->op == IR_AND && is_long_period(clear & (0 - clear), span);
        return keeps_low_bits ? OUTCOME_STRIDED : OUTCOME_UNKNOWN;
    }
    // An unknown mask is n - 1, unless it looks like one bit, or like ~(n - 1).
    bool is_high = mask->op == IR_SHL || mask->op == IR_XOR || mask->op == IR_SUB ||
                   lanes->plan->values[instr->id].is_tested;
    return instr->op == IR_AND && !is_high ? OUTCOME_STRIDED : if_clear;
}

static Outcome periodic_outcome(const IrInstr *instr, uint64_t span)
{
    const IrInstr *other = instr->operands[1];
    uint64_t period = other->bits;
    if (instr->op == IR_LSHR || instr->op == IR_ASHR) {
        period = (uint64_t)1 << (other->bits & (ir_type_bits(instr->type) - 1));
    }
    if (ir_is_constant(other) && !is_long_period(period, span)) {
        return OUTCOME_UNKNOWN;
    }
    return instr->op == IR_SREM || instr->op == IR_UREM ? OUTCOME_STRIDED : OUTCOME_FLAT;
}

static Outcome likely_outcome(Lanes *lanes, const IrInstr *instr, unsigned moving, bool is_in_loop)
{
    const IrInstr *value = instr->operands[moving];
    uint64_t span = span_of(lanes, form_of(lanes, value));
    switch (instr->op) {
    case IR_ZEXT:
    case IR_SEXT:
        return OUTCOME_STRIDED;
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
        return has_wide_range(lanes, value, span) ? OUTCOME_STRIDED : OUTCOME_UNKNOWN;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return is_in_loop ? OUTCOME_UNKNOWN
                          : bitwise_outcome(lanes, instr, instr->operands[1 - moving], span);
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
    case IR_LSHR:
    case IR_ASHR: // a loop would sooner or later reach the end of a period in every tile
        return moving == 0 && !is_in_loop ? periodic_outcome(instr, span) : OUTCOME_UNKNOWN;
    default:
        return OUTCOME_UNKNOWN;
    }
}

static bool is_from_memory(const IrInstr *value)
{
    return value->op == IR_LOAD || value->op == IR_RESULT;
}

static bool is_test_likely_flat(Lanes *lanes, const IrInstr *value, const IrInstr *other)
{
    LaneForm form = form_of(lanes, value);
    bool is_by_row = form.by_row || form_of(lanes, other).by_row;
    if (is_by_row && (is_from_memory(value) || is_from_memory(other))) {
        return false;
    }
    // An argument that is small and steady would have become a constant.
    return other->op == IR_ARGUMENT ||
           has_wide_range(lanes, value, MAX(span_of(lanes, form), lanes->tile.rows));
}

bool can_test_ends(const Lanes *lanes, IrType type, LaneForm form)
{
    return ir_type_is_integer(type) && form.kind <= SHAPE_STRIDED &&
           magnitude(form.stride) <= LARGEST_STRIDE &&
           span_of(lanes, form) <= ir_type_mask(type) / 4;
}

LaneForm speculate_form(Lanes *lanes, const IrInstr *instr, bool is_in_loop)
{
    LaneForm unknown = {.kind = SHAPE_VARYING};
    if (instr->operand_count > 2 || !ir_type_is_integer(instr->operands[0]->type)) {
        return unknown;
    }
    unsigned moving = moving_operand(lanes, instr);
    const IrInstr *value = instr->operands[moving];
    LaneForm form = form_of(lanes, value);
    if (!can_test_ends(lanes, value->type, form)) {
        return unknown;
    }
    if (instr->operand_count == 2) {
        const IrInstr *other = instr->operands[1 - moving];
        // A bound that moves with a loop is likely to cross every tile.
        if (form_of(lanes, other).kind != SHAPE_UNIFORM ||
            (is_in_loop && !is_shared_in(lanes->plan, lanes->region, other))) {
            return unknown;
        }
        if (instr->type == IR_BOOL) {
            return is_test_likely_flat(lanes, value, other) ? (LaneForm){.is_speculative = true}
                                                            : unknown;
        }
        form.by_row |= form_of(lanes, other).by_row;
    }
    switch (likely_outcome(lanes, instr, moving, is_in_loop)) {
    case OUTCOME_FLAT:
        return (LaneForm){.by_row = form.by_row, .is_speculative = true};
    case OUTCOME_STRIDED:
        return (LaneForm){SHAPE_STRIDED, form.by_row, true, form.stride};
    default:
        return unknown;
    }
}

VirInstr *are_equal(VirBuilder *builder, VirInstr *a, VirInstr *b)
{
    return a->type == IR_BOOL ? vir_not(builder, vir_binary(builder, IR_XOR, a, b))
                              : vir_binary(builder, IR_EQ, a, b);
}

// The lanes differ in no bit above those in which the ends do.
static VirInstr *test_bits(VirBuilder *builder, const IrInstr *instr, bool is_flat, VirInstr *ends,
                           VirInstr *mask)
{
    VirInstr *harmful = instr->op == IR_AND && !is_flat ? vir_not(builder, mask) : mask;
    VirInstr *below = vir_binary(builder, IR_AND, vir_binary_int(builder, IR_SUB, harmful, 1),
                                 vir_not(builder, harmful));
    return vir_binary(builder, IR_ULE, ends, below);
}

VirInstr *test_speculation(VirBuilder *builder, Lanes *lanes, const IrInstr *instr,
                           VirInstr **operands, VirInstr *result)
{
    unsigned moving = moving_operand(lanes, instr);
    int64_t stride = form_of(lanes, instr->operands[moving]).stride;
    if (stride == 0) {
        return vir_constant(builder, IR_BOOL, 1, true);
    }
    int64_t distance = stride * (tile_width(lanes->tile) - 1);
    VirInstr *first = operands[moving];
    VirInstr *last = vir_binary_int(builder, IR_ADD, first, (uint64_t)distance);
    VirInstr *low = stride > 0 ? first : last;
    VirInstr *high = stride > 0 ? last : first;
    if (instr->op == IR_EQ || instr->op == IR_NE) {
        VirInstr *above = vir_binary(builder, IR_SUB, operands[1 - moving], low);
        return vir_binary(builder, IR_ULT, vir_like(builder, low, magnitude(distance)), above);
    }

    VirInstr *is_ordered =
        vir_binary(builder, ir_is_signed_op(instr->op) ? IR_SLT : IR_ULT, low, high);
    if (instr->operand_count == 1) {
        return is_ordered;
    }
    bool is_flat = instr->type == IR_BOOL || form_of(lanes, instr).kind == SHAPE_UNIFORM;
    VirInstr *holds;
    if (ir_ops[instr->op].rule == IR_RULE_BITWISE) {
        VirInstr *ends = vir_binary(builder, IR_XOR, first, last);
        holds = test_bits(builder, instr, is_flat, ends, operands[1 - moving]);
    } else {
        VirInstr *last_operands[] = {operands[0], operands[1]};
        last_operands[moving] = last;
        VirInstr *expected =
            is_flat ? result : vir_binary_int(builder, IR_ADD, result, (uint64_t)distance);
        holds = are_equal(builder, build_pure(builder, instr, last_operands), expected);
    }
    return vir_binary(builder, IR_AND, is_ordered, holds);
}
