#include "compiler/analysis/loop_bound.h"

enum {
    DEEPEST_STEP = 12,
    LARGEST_STEP = 64, // instructions looked at
};

typedef struct StepSearch {
    RangeSource source;
    const IrInstr *phi;
    unsigned instrs_left;
} StepSearch;

// By how much `value` exceeds the phi. False if it is not made from the phi in that way.
static bool find_step(StepSearch *search, const IrInstr *value, unsigned depth, Range *step)
{
    *step = (Range){0};
    if (value == search->phi || depth == DEEPEST_STEP || search->instrs_left == 0) {
        return value == search->phi;
    }
    search->instrs_left--;
    IrInstr *const *operands = value->operands;
    bool is_of_if = value->op == IR_RESULT && value->parent && value->parent->owner->op == IR_IF;
    if (value->op == IR_SELECT || is_of_if) {
        IrInstr *const *choices = is_of_if ? operands : operands + 1;
        Range other = {0};
        bool is_known = find_step(search, choices[0], depth + 1, step) &&
                        find_step(search, choices[1], depth + 1, &other);
        *step = range_union(*step, other);
        return is_known;
    }
    int sides = value->op == IR_ADD ? 2 : value->op == IR_SUB;
    for (int side = 0; side < sides; side++) {
        if (find_step(search, operands[side], depth + 1, step)) {
            Range amount = search->source.range_of(search->source.context, operands[!side]);
            *step = range_from_operands(value, *step, amount);
            return true;
        }
    }
    return false;
}

Range bound_step(RangeSource source, const IrInstr *phi)
{
    StepSearch search = {source, phi, LARGEST_STEP};
    Range step;
    return find_step(&search, phi->operands[1], 0, &step) ? step : range_of_type(phi->type);
}

// A value that always moves one way, and cannot wrap, has only so far to go.
uint64_t iterations_within(IrType type, Range values, Range step)
{
    Range all = range_of_type(type);
    bool rises = step.low > 0 && values.high <= all.high - step.high;
    bool falls = step.high < 0 && values.low >= all.low - step.low;
    if (!rises && !falls) {
        return UNBOUNDED_ITERATIONS;
    }
    uint64_t least = rises ? (uint64_t)step.low : 0 - (uint64_t)step.high;
    return MIN(((uint64_t)values.high - (uint64_t)values.low) / least + 1, UNBOUNDED_ITERATIONS);
}

static Range analyzed_range(void *ranges, const IrInstr *value)
{
    return range_of(ranges, value);
}

Range bound_induction(RangeAnalysis *ranges, const Terminator *terminator)
{
    const IrInstr *phi = terminator->induction.phi;
    Range all = range_of_type(ir_type_is_integer(phi->type) ? phi->type : IR_I64);
    if (!ir_type_is_integer(phi->type) || !terminator->is_decisive || terminator->is_converted) {
        return all;
    }
    Range step = bound_step((RangeSource){analyzed_range, ranges}, phi);
    bool rises = terminator->direction > 0 && step.low > 0;
    bool falls = terminator->direction < 0 && step.high < 0;
    if (!rises && !falls) {
        return all;
    }
    Range start = range_of(ranges, terminator->induction.start);
    Range limit = range_of(ranges, terminator->limit);
    int64_t lowest = terminator->is_unsigned ? 0 : all.low;
    if (start.low < lowest || limit.low < lowest) {
        return all;
    }
    // `last` is the furthest value from which a step is taken, and that step must not wrap. Its
    // result reaches the phi, unless it is tested first.
    int64_t gap = terminator->leaves_at_limit;
    if (rises) {
        int64_t last = limit.high > start.high ? limit.high - gap : start.high;
        int64_t beyond = terminator->tests_next ? 0 : step.high;
        return last <= all.high - step.high ? (Range){start.low, last + beyond, 0} : all;
    }
    int64_t last = limit.low < start.low ? limit.low + gap : start.low;
    int64_t beyond = terminator->tests_next ? 0 : step.low;
    bool may_wrap = step.low == all.low || last < lowest - step.low;
    return may_wrap ? all : (Range){last + beyond, start.high, 0};
}

static uint64_t bound_loop(RangeAnalysis *ranges, const IrInstr *instr)
{
    const LoopInfo *loop = loop_of(ranges, instr);
    uint64_t iterations = UNBOUNDED_ITERATIONS;
    for (size_t i = 0; i < loop->terminators.count; i++) {
        const Terminator *terminator = &loop->terminators.items[i];
        const IrInstr *phi = terminator->induction.phi;
        if (ir_type_is_integer(phi->type)) {
            Range step = bound_step((RangeSource){analyzed_range, ranges}, phi);
            uint64_t most = iterations_within(phi->type, bound_induction(ranges, terminator), step);
            iterations = MIN(iterations, most);
        }
    }
    return iterations;
}

static uint64_t bound_block(RangeAnalysis *ranges, const IrBlock *block)
{
    uint64_t total = 0;
    for (const IrInstr *instr = block->first; instr && total < UNBOUNDED_ITERATIONS;
         instr = instr->next) {
        if (instr->op == IR_LOOP) {
            uint64_t own = bound_loop(ranges, instr);
            uint64_t each = 1 + bound_block(ranges, &instr->blocks[IR_BODY]);
            total += own <= UNBOUNDED_ITERATIONS / each ? own * each : UNBOUNDED_ITERATIONS;
        } else if (instr->op == IR_IF) {
            total += bound_block(ranges, &instr->blocks[IR_THEN]) +
                     bound_block(ranges, &instr->blocks[IR_ELSE]);
        }
    }
    return MIN(total, UNBOUNDED_ITERATIONS);
}

uint64_t bound_iterations(RangeAnalysis *ranges, const IrFunction *function)
{
    return bound_block(ranges, &function->body);
}
