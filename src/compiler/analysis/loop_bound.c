// Bounds loops that leave when a counter, which moves by a constant step, passes a limit.
#include "compiler/analysis/loop_bound.h"

// An exit's test, as "leave once `above` is greater than `below`", or perhaps equal to it.
typedef struct Limit {
    const IrInstr *below;
    const IrInstr *above;
    bool is_unsigned;
} Limit;

// Reads the loop's carried value from either it or its next value.
static const IrInstr *counter_of(const IrInstr *loop, const IrInstr *value)
{
    if (value->op != IR_PHI && value->operand_count == 2 && value->operands[0]->op == IR_PHI &&
        value->operands[0]->operands[1] == value) {
        value = value->operands[0];
    }
    if (value->op != IR_PHI || value->parent->owner != loop || value->type != IR_I32) {
        return NULL;
    }
    const IrInstr *next = value->operands[1];
    bool is_regular =
        next->operand_count == 2 && next->operands[0] == value && ir_is_constant(next->operands[1]);
    return is_regular ? value : NULL;
}

static uint64_t rounds_to_pass(RangeAnalysis *ranges, const IrInstr *counter, const IrInstr *limit,
                               int direction, bool is_unsigned)
{
    const IrInstr *next = counter->operands[1];
    int64_t step = ir_sign_extend(IR_I32, next->operands[1]->bits) * direction;
    if (next->op != IR_ADD || step <= 0) {
        return UNBOUNDED_ROUNDS;
    }
    Range start = range_of(ranges, counter->operands[0]);
    Range end = range_of(ranges, limit);
    int64_t low = MIN(start.low, end.low) - (direction < 0 ? step : 0);
    int64_t high = MAX(start.high, end.high) + (direction > 0 ? step : 0);
    if (low < (is_unsigned ? 0 : INT32_MIN) || high > INT32_MAX) {
        return UNBOUNDED_ROUNDS; // the counter may wrap
    }
    return (uint64_t)((high - low) / step) + 2;
}

static uint64_t rounds_until(RangeAnalysis *ranges, const IrInstr *loop, const IrInstr *test)
{
    bool is_negated = test->op == IR_XOR && ir_is_constant(test->operands[1]);
    if (is_negated) {
        is_negated = test->operands[1]->bits;
        test = test->operands[0];
    }
    if (test->op != IR_SLT && test->op != IR_SLE && test->op != IR_ULT && test->op != IR_ULE) {
        return UNBOUNDED_ROUNDS;
    }
    Limit limit = {test->operands[is_negated], test->operands[!is_negated],
                   test->op == IR_ULT || test->op == IR_ULE};
    const IrInstr *rising = counter_of(loop, limit.above);
    const IrInstr *falling = counter_of(loop, limit.below);
    if (rising) {
        return rounds_to_pass(ranges, rising, limit.below, 1, limit.is_unsigned);
    }
    if (falling) {
        return rounds_to_pass(ranges, falling, limit.above, -1, limit.is_unsigned);
    }
    return UNBOUNDED_ROUNDS;
}

static uint64_t rounds_of_loop(RangeAnalysis *ranges, const IrInstr *loop)
{
    uint64_t rounds = UNBOUNDED_ROUNDS;
    for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
        if (instr->op == IR_EXIT) {
            uint64_t until_here = rounds_until(ranges, loop, instr->operands[0]);
            rounds = MIN(rounds, until_here);
        }
    }
    return rounds;
}

static uint64_t rounds_in_block(RangeAnalysis *ranges, const IrBlock *block)
{
    uint64_t total = 0;
    for (const IrInstr *instr = block->first; instr && total < UNBOUNDED_ROUNDS;
         instr = instr->next) {
        if (instr->op == IR_LOOP) {
            total += rounds_of_loop(ranges, instr) *
                     (1 + rounds_in_block(ranges, &instr->blocks[IR_BODY]));
        } else if (instr->op == IR_IF) {
            total += rounds_in_block(ranges, &instr->blocks[IR_THEN]) +
                     rounds_in_block(ranges, &instr->blocks[IR_ELSE]);
        }
    }
    return MIN(total, UNBOUNDED_ROUNDS);
}

uint64_t bound_loop_rounds(RangeAnalysis *ranges, const IrFunction *function)
{
    return rounds_in_block(ranges, &function->body);
}
