// Intervals and low zero bits, found by recursion through operands. The recursion is shallow:
// passes ask in text order, so most operands already have their answer.
#include "compiler/analysis/range.h"

#include <string.h>

#include "compiler/analysis/loop_bound.h"

enum {
    DEEPEST_QUESTION = 24,
    LARGEST_GROUP = 1 << 16,
};

typedef struct Answer {
    Range range;
    bool is_known;
    const LoopInfo *loop;
} Answer;

struct RangeAnalysis {
    Arena *arena;
    uint32_t local_size[3];
    Answer *answers; // by id
    size_t capacity;
    unsigned depth;
};

RangeAnalysis *range_analysis_create(Arena *arena, const uint32_t local_size[3])
{
    RangeAnalysis *analysis = ARENA_NEW(arena, RangeAnalysis);
    analysis->arena = arena;
    memcpy(analysis->local_size, local_size, sizeof analysis->local_size);
    return analysis;
}

Range range_of_type(IrType type)
{
    if (type == IR_BOOL) {
        return (Range){0, 1, 0};
    }
    int64_t largest = (int64_t)(ir_type_mask(type) >> 1);
    return (Range){-largest - 1, largest, 0};
}

// The interval if the type holds it; otherwise the value may have wrapped to anything.
static Range unless_wrapped(IrType type, int64_t low, int64_t high, bool overflowed)
{
    Range all = range_of_type(type);
    return overflowed || low < all.low || high > all.high ? all : (Range){low, high, 0};
}

Range range_union(Range a, Range b)
{
    return (Range){MIN(a.low, b.low), MAX(a.high, b.high), MIN(a.low_zeros, b.low_zeros)};
}

static Range sum(IrType type, Range a, Range b)
{
    int64_t low = 0;
    int64_t high = 0;
    bool overflowed =
        __builtin_add_overflow(a.low, b.low, &low) || __builtin_add_overflow(a.high, b.high, &high);
    return unless_wrapped(type, low, high, overflowed);
}

static Range difference(IrType type, Range a, Range b)
{
    int64_t low = 0;
    int64_t high = 0;
    bool overflowed =
        __builtin_sub_overflow(a.low, b.high, &low) || __builtin_sub_overflow(a.high, b.low, &high);
    return unless_wrapped(type, low, high, overflowed);
}

static Range product(IrType type, Range a, Range b)
{
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    bool overflowed = false;
    for (int corner = 0; corner < 4; corner++) {
        int64_t value = 0;
        overflowed |= __builtin_mul_overflow(corner & 1 ? a.low : a.high,
                                             corner & 2 ? b.low : b.high, &value);
        low = MIN(low, value);
        high = MAX(high, value);
    }
    return unless_wrapped(type, low, high, overflowed);
}

static Range shifted(const IrInstr *shift, Range a, Range b)
{
    unsigned width = ir_type_bits(shift->type);
    if (b.low != b.high && shift->op == IR_SHL) {
        bool is_short = b.low >= 0 && b.high < width - 1;
        return is_short
                   ? product(shift->type, a, (Range){(int64_t)1 << b.low, (int64_t)1 << b.high, 0})
                   : range_of_type(shift->type);
    }
    if (b.low != b.high) {
        bool shrinks = shift->op == IR_ASHR || a.low >= 0;
        return shrinks ? (Range){MIN(a.low, 0), MAX(a.high, 0), 0} : range_of_type(shift->type);
    }
    unsigned count = (unsigned)b.low & (width - 1);
    if (shift->op == IR_SHL) {
        int64_t factor = (int64_t)((uint64_t)1 << count);
        return count < 63 ? product(shift->type, a, (Range){factor, factor, 0})
                          : range_of_type(shift->type);
    }
    if (shift->op == IR_ASHR || a.low >= 0 || count == 0) {
        return (Range){a.low >> count, a.high >> count, 0};
    }
    return (Range){0, (int64_t)(ir_type_mask(shift->type) >> count), 0};
}

// What is at most a or b when both are read as unsigned.
static Range below_both(IrType type, Range a, Range b)
{
    if (a.low < 0 && b.low < 0) {
        return range_of_type(type);
    }
    return (Range){0, MIN(a.low < 0 ? INT64_MAX : a.high, b.low < 0 ? INT64_MAX : b.high), 0};
}

static Range binary_interval(const IrInstr *instr, Range a, Range b)
{
    IrType type = instr->type;
    bool both_natural = a.low >= 0 && b.low >= 0;
    switch (instr->op) {
    case IR_ADD:
        return sum(type, a, b);
    case IR_SUB:
        return difference(type, a, b);
    case IR_MUL:
        return product(type, a, b);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return shifted(instr, a, b);
    case IR_AND:
    case IR_UMIN:
        return below_both(type, a, b);
    case IR_OR:
    case IR_XOR:
        if (!both_natural) {
            return range_of_type(type);
        }
        return (Range){0, INT64_MAX >> (62 - floor_log2((uint64_t)(a.high | b.high | 1))), 0};
    case IR_UREM:
        return below_both(type, a, (Range){b.low, b.high > 0 ? b.high - 1 : 0, 0});
    case IR_SREM:
        if (b.low > 0) {
            return (Range){a.low >= 0 ? 0 : 1 - b.high, b.high - 1, 0};
        }
        return (Range){MIN(a.low, 0), MAX(a.high, 0), 0};
    case IR_UDIV:
        return a.low >= 0 ? (Range){0, a.high / MAX(b.low, 1), 0} : range_of_type(type);
    case IR_SDIV:
        return both_natural ? (Range){0, a.high / MAX(b.low, 1), 0} : range_of_type(type);
    case IR_SMIN:
        return (Range){MIN(a.low, b.low), MIN(a.high, b.high), 0};
    case IR_SMAX:
        return (Range){MAX(a.low, b.low), MAX(a.high, b.high), 0};
    case IR_UMAX:
        return range_union(a, b);
    default:
        return range_of_type(type);
    }
}

static unsigned binary_low_zeros(const IrInstr *instr, Range a, Range b)
{
    const IrInstr *second = instr->operands[1];
    unsigned width = ir_type_bits(instr->type);
    unsigned count = ir_is_constant(second) ? (unsigned)second->bits & (width - 1) : 0;
    switch (instr->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_OR:
    case IR_XOR:
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
    case IR_SREM:
    case IR_UREM:
        return MIN(a.low_zeros, b.low_zeros);
    case IR_AND:
        return MAX(a.low_zeros, b.low_zeros);
    case IR_MUL:
        return a.low_zeros + b.low_zeros;
    case IR_SHL:
        return a.low_zeros + count;
    case IR_LSHR:
    case IR_ASHR:
        return ir_is_constant(second) && a.low_zeros > count ? a.low_zeros - count : 0;
    default:
        return 0;
    }
}

static Range launch_range(const RangeAnalysis *analysis, const IrInstr *value)
{
    uint32_t known_size = value->op == IR_DIMENSIONS ? 0 : analysis->local_size[value->dimension];
    int64_t local_size = known_size ? known_size : LARGEST_GROUP;
    int64_t largest = range_of_type(value->type).high;
    switch (value->op) {
    case IR_DIMENSIONS:
        return (Range){1, 3, 0};
    case IR_LOCAL_ID:
        return (Range){0, local_size - 1, 0};
    case IR_LOCAL_SIZE:
        return (Range){1, local_size, 0};
    case IR_GLOBAL_SIZE: // no multiple of the local size, where a device lets groups overhang
        return (Range){1, largest, 0};
    case IR_GROUP_COUNT:
        return (Range){1, largest / MAX(known_size, 1), 0};
    case IR_GROUP_ID:
        return (Range){0, largest / MAX(known_size, 1) - 1, 0};
    default: // a 64-bit offset can be anything
        return value->type == IR_I32 ? (Range){0, largest - 1, 0} : range_of_type(value->type);
    }
}

static Range phi_range(RangeAnalysis *analysis, const IrInstr *phi)
{
    Induction induction = induction_of(phi);
    Range start = range_of(analysis, phi->operands[0]);
    Range range = range_of_type(phi->type);
    if ((induction.op == IR_LSHR || induction.op == IR_ASHR) && start.low >= 0) {
        return (Range){0, start.high, 0};
    }
    if (!induction.is_additive) {
        return range;
    }
    range.low_zeros = MIN(start.low_zeros, range_of(analysis, induction.step).low_zeros);
    // Only a constant start gives bounds, since lanes that have left a loop may go on counting.
    const LoopInfo *loop = start.low == start.high ? loop_of(analysis, phi->parent->owner) : NULL;
    for (size_t i = 0; loop && i < loop->terminators.count; i++) {
        if (loop->terminators.items[i].induction.phi == phi) {
            Range bounds = bound_induction(analysis, &loop->terminators.items[i]);
            range.low = MAX(range.low, bounds.low);
            range.high = MIN(range.high, bounds.high);
        }
    }
    return range;
}

static Range conversion_range(const IrInstr *value, Range a)
{
    IrType from = value->operands[0]->type;
    Range range = unless_wrapped(value->type, a.low, a.high, false);
    if (value->op == IR_ZEXT && a.low < 0) {
        range = (Range){0, (int64_t)ir_type_mask(from), 0};
    } else if (value->op == IR_SEXT && from == IR_BOOL) {
        range = (Range){-1, 0, 0};
    }
    range.low_zeros = a.low_zeros;
    return range;
}

static Range any_operand_range(RangeAnalysis *analysis, const IrInstr *value, uint32_t from)
{
    if (value->operand_count == 0) {
        return range_of_type(value->type);
    }
    Range range = range_of(analysis, value->operands[from]);
    for (uint32_t i = from + 1; i < value->operand_count; i++) {
        range = range_union(range, range_of(analysis, value->operands[i]));
    }
    return range;
}

Range range_from_operands(const IrInstr *value, Range a, Range b)
{
    if (value->op == IR_TRUNC || value->op == IR_ZEXT || value->op == IR_SEXT) {
        return conversion_range(value, a);
    }
    if (value->op == IR_CLZ || value->op == IR_POPCOUNT) {
        return (Range){0, ir_type_bits(value->type), 0};
    }
    IrRule rule = ir_ops[value->op].rule;
    if (rule != IR_RULE_INTEGER && rule != IR_RULE_BITWISE) {
        return range_of_type(value->type);
    }
    Range range = binary_interval(value, a, b);
    range.low_zeros = binary_low_zeros(value, a, b);
    return range;
}

static Range compute(RangeAnalysis *analysis, const IrInstr *value)
{
    if (ir_is_launch_value(value)) {
        return launch_range(analysis, value);
    }
    switch (value->op) {
    case IR_SELECT:
        return any_operand_range(analysis, value, 1);
    case IR_RESULT:
        return any_operand_range(analysis, value, 0);
    case IR_PHI:
        return phi_range(analysis, value);
    default:
        break;
    }
    if (value->operand_count == 0 || !ir_has(value, IR_PURE)) {
        return range_of_type(value->type);
    }
    Range a = range_of(analysis, value->operands[0]);
    Range b = range_of(analysis, value->operands[value->operand_count - 1]);
    return range_from_operands(value, a, b);
}

// The table moves when it grows.
static Answer *answer_for(RangeAnalysis *analysis, const IrInstr *value)
{
    if (value->id >= analysis->capacity) {
        size_t capacity = 2 * (size_t)value->id + 64;
        Answer *answers = ARENA_ARRAY(analysis->arena, Answer, capacity);
        if (analysis->capacity) {
            memcpy(answers, analysis->answers, analysis->capacity * sizeof *answers);
        }
        analysis->answers = answers;
        analysis->capacity = capacity;
    }
    return &analysis->answers[value->id];
}

const LoopInfo *loop_of(RangeAnalysis *analysis, const IrInstr *loop)
{
    Answer *answer = answer_for(analysis, loop);
    if (!answer->loop) {
        LoopInfo info = analyze_loop(analysis->arena, loop);
        answer->loop = arena_copy(analysis->arena, &info, sizeof info);
    }
    return answer->loop;
}

Range range_of(RangeAnalysis *analysis, const IrInstr *value)
{
    while (value->replacement) {
        value = value->replacement;
    }
    if (!ir_type_is_integer(value->type)) {
        return range_of_type(value->type == IR_BOOL ? IR_BOOL : IR_I64);
    }
    unsigned width = ir_type_bits(value->type);
    if (ir_is_constant(value)) {
        int64_t number = ir_sign_extend(value->type, value->bits);
        return (Range){number, number, number ? (unsigned)__builtin_ctzll(value->bits) : width};
    }
    if (value->id < analysis->capacity && analysis->answers[value->id].is_known) {
        return analysis->answers[value->id].range;
    }
    if (analysis->depth == DEEPEST_QUESTION) {
        return range_of_type(value->type);
    }
    // This is what a cycle through a loop is told.
    *answer_for(analysis, value) = (Answer){.range = range_of_type(value->type), .is_known = true};
    analysis->depth++;
    Range range = compute(analysis, value);
    analysis->depth--;
    range.low_zeros = MIN(range.low_zeros, width);
    answer_for(analysis, value)->range = range;
    return range;
}
