// Abstract interpretation over intervals. A condition narrows its operands for as long as it is
// known. A loop's body is repeated, with widening, until its phis stay inside their
// ranges, and then once more with the tighter ranges that this proves.
#include "compiler/fragment/launch_range.h"

#include "compiler/ir/evaluate.h"

enum {
    DEEPEST_ITERATED_LOOP = 4, // the work is exponential in this
    MOST_WIDENINGS = 6,
    STEPS_PER_QUESTION = 64,
};

typedef struct Narrowing {
    const IrInstr *value;
    Range before;
} Narrowing;

typedef struct Analyzer {
    Arena *arena;
    const Range *words;
    const Range *ids;
    LaunchRanges defined;
    LaunchRanges current;
    Range *next; // by a phi's id: what the end of the body gives it
    ARRAY(Narrowing) log;
    unsigned loop_depth;
    unsigned steps_left;
} Analyzer;

Range launch_range_of(const LaunchRanges *ranges, const IrInstr *value)
{
    if (!ir_type_is_integer(value->type)) {
        return range_of_type(value->type == IR_BOOL ? IR_BOOL : IR_I64);
    }
    if (ir_is_constant(value)) {
        int64_t number = ir_sign_extend(value->type, value->bits);
        return (Range){number, number, 0};
    }
    return ranges->values[value->id];
}

static Range now(const Analyzer *analyzer, const IrInstr *value)
{
    return launch_range_of(&analyzer->current, value);
}

static void define(Analyzer *analyzer, const IrInstr *value, Range range)
{
    range.low_zeros = 0;
    analyzer->defined.values[value->id] = analyzer->current.values[value->id] = range;
}

static bool is_range_of_type(Range range, IrType type)
{
    Range all = range_of_type(type);
    return range.low == all.low && range.high == all.high;
}

static void narrow(Analyzer *analyzer, const IrInstr *value, int64_t low, int64_t high)
{
    Range before = now(analyzer, value);
    Range after = {MAX(low, before.low), MIN(high, before.high), 0};
    if (after.low > after.high || (after.low == before.low && after.high == before.high)) {
        return;
    }
    ARRAY_PUSH(analyzer->arena, &analyzer->log, ((Narrowing){value, before}));
    analyzer->current.values[value->id] = after;

    if (value->operand_count == 0) {
        return;
    }
    const IrInstr *source = value->operands[0];
    bool is_extension = value->op == IR_SEXT || value->op == IR_ZEXT;
    if (is_extension && source->type != IR_BOOL &&
        (value->op == IR_SEXT || after.high <= range_of_type(source->type).high)) {
        narrow(analyzer, source, after.low, after.high);
    } else if (value->op == IR_ADD && ir_is_constant(value->operands[1]) && source->op != IR_ADD &&
               !is_range_of_type(analyzer->defined.values[value->id], value->type)) {
        int64_t addend = now(analyzer, value->operands[1]).low;
        narrow(analyzer, source, after.low - addend, after.high - addend);
    }
}

static void forget_since(Analyzer *analyzer, size_t mark)
{
    while (analyzer->log.count > mark) {
        const Narrowing *entry = &analyzer->log.items[--analyzer->log.count];
        analyzer->current.values[entry->value->id] = entry->before;
    }
}

// a + gap <= b
static void assume_order(Analyzer *analyzer, const IrInstr *a, const IrInstr *b, int gap,
                         bool is_signed)
{
    if (!is_signed && now(analyzer, b).low < 0) {
        return;
    }
    if (now(analyzer, b).high > INT64_MIN) {
        narrow(analyzer, a, is_signed ? INT64_MIN : 0, now(analyzer, b).high - gap);
    }
    if (now(analyzer, a).low < INT64_MAX) {
        narrow(analyzer, b, now(analyzer, a).low + gap, INT64_MAX);
    }
}

static void assume_different(Analyzer *analyzer, const IrInstr *a, const IrInstr *b)
{
    Range range = now(analyzer, a);
    Range other = now(analyzer, b);
    if (other.low == other.high && range.low < range.high) {
        narrow(analyzer, a, range.low + (range.low == other.low),
               range.high - (range.high == other.low));
    }
}

static void assume(Analyzer *analyzer, const IrInstr *condition, bool holds)
{
    if (condition->operand_count != 2 || analyzer->steps_left == 0) {
        return;
    }
    analyzer->steps_left--;
    IrOp op = condition->op;
    const IrInstr *a = condition->operands[0];
    const IrInstr *b = condition->operands[1];
    if (op == IR_XOR && ir_is_constant(b)) {
        assume(analyzer, a, holds != b->bits);
    } else if (op == (holds ? IR_AND : IR_OR)) {
        assume(analyzer, a, holds);
        assume(analyzer, b, holds);
    } else if (op == (holds ? IR_EQ : IR_NE)) {
        assume_order(analyzer, a, b, 0, true);
        assume_order(analyzer, b, a, 0, true);
    } else if (op == IR_EQ || op == IR_NE) {
        assume_different(analyzer, a, b);
        assume_different(analyzer, b, a);
    } else if (ir_ops[op].rule == IR_RULE_INTEGER_TEST) {
        bool is_strict = (op == IR_SLT || op == IR_ULT) == holds;
        assume_order(analyzer, holds ? a : b, holds ? b : a, is_strict,
                     op == IR_SLT || op == IR_SLE);
    }
}

static void enter_condition(Analyzer *analyzer, const IrInstr *condition, bool holds)
{
    analyzer->steps_left = STEPS_PER_QUESTION;
    assume(analyzer, condition, holds);
}

static Range choice_range(Analyzer *analyzer, const IrInstr *select)
{
    Range ways[2];
    for (int way = 0; way < 2; way++) {
        size_t mark = analyzer->log.count;
        enter_condition(analyzer, select->operands[0], way == 0);
        ways[way] = now(analyzer, select->operands[1 + way]);
        forget_since(analyzer, mark);
    }
    return range_union(ways[0], ways[1]);
}

static Range compute(Analyzer *analyzer, const IrInstr *instr)
{
    if (instr->op == IR_ARGUMENT || instr->op == IR_GLOBAL_ID) {
        return instr->op == IR_ARGUMENT ? analyzer->words[instr->argument_offset / 4]
                                        : analyzer->ids[instr->dimension];
    }
    if (instr->op == IR_SELECT) {
        return choice_range(analyzer, instr);
    }
    if (!ir_has(instr, IR_PURE) || instr->operand_count == 0) {
        return range_of_type(instr->type);
    }
    IrType type = instr->operands[0]->type;
    Range a = now(analyzer, instr->operands[0]);
    Range b = now(analyzer, instr->operands[instr->operand_count - 1]);
    if (a.low == a.high && b.low == b.high) {
        uint64_t operands[3] = {a.low & ir_type_mask(type), b.low & ir_type_mask(type)};
        uint64_t bits = 0;
        if (ir_evaluate(instr->op, instr->type, type, operands, &bits)) {
            return (Range){ir_sign_extend(instr->type, bits), ir_sign_extend(instr->type, bits), 0};
        }
    }
    return range_from_operands(instr, a, b);
}

// Notes what the results of an `if` or a loop are when it is left this way.
static void leave_by(Analyzer *analyzer, const IrInstr *control, uint32_t way)
{
    for (const IrInstr *result = control->blocks[IR_RESULTS].first; result; result = result->next) {
        Range range = now(analyzer, result->operands[way]);
        define(analyzer, result,
               way == 0 ? range : range_union(range, analyzer->defined.values[result->id]));
    }
}

static void visit_block(Analyzer *analyzer, const IrBlock *block);

static void visit_if(Analyzer *analyzer, const IrInstr *branch)
{
    for (uint32_t arm = IR_THEN; arm <= IR_ELSE; arm++) {
        size_t mark = analyzer->log.count;
        enter_condition(analyzer, branch->operands[0], arm == IR_THEN);
        visit_block(analyzer, &branch->blocks[arm]);
        leave_by(analyzer, branch, arm);
        forget_since(analyzer, mark);
    }
}

static const IrInstr *first_phi(const IrInstr *loop)
{
    return loop->blocks[IR_PHIS].first;
}

static void analyze_iteration(Analyzer *analyzer, const IrInstr *loop)
{
    size_t mark = analyzer->log.count;
    visit_block(analyzer, &loop->blocks[IR_BODY]);
    for (const IrInstr *value = first_phi(loop); value; value = value->next) {
        analyzer->next[value->id] = now(analyzer, value->operands[1]);
    }
    forget_since(analyzer, mark);
}

// A first step to half of the type's range lets a counter be raised before it is tested.
static bool widen(Analyzer *analyzer, const IrInstr *loop, bool gives_up)
{
    bool has_grown = false;
    for (const IrInstr *value = first_phi(loop); value; value = value->next) {
        if (!ir_type_is_integer(value->type)) {
            continue;
        }
        Range all = range_of_type(value->type);
        Range range = now(analyzer, value);
        Range next = gives_up ? all : analyzer->next[value->id];
        has_grown |= next.low < range.low || next.high > range.high;
        if (next.low < range.low) {
            range.low = next.low < all.low / 2 ? all.low : all.low / 2;
        }
        if (next.high > range.high) {
            range.high = next.high > all.high / 2 ? all.high : all.high / 2;
        }
        define(analyzer, value, range);
    }
    return has_grown;
}

static Range defined_range(void *ranges, const IrInstr *value)
{
    return launch_range_of(ranges, value);
}

static Range step_of(Analyzer *analyzer, const IrInstr *phi)
{
    return bound_step((RangeSource){defined_range, &analyzer->defined}, phi);
}

static uint64_t count_iterations(Analyzer *analyzer, const IrInstr *loop)
{
    uint64_t fewest = UNBOUNDED_ITERATIONS;
    for (const IrInstr *phi = first_phi(loop); phi; phi = phi->next) {
        if (ir_type_is_integer(phi->type)) {
            uint64_t most =
                iterations_within(phi->type, now(analyzer, phi), step_of(analyzer, phi));
            fewest = MIN(fewest, most);
        }
    }
    return fewest;
}

// A sum of so many bounded steps is bounded too.
static void bound_sum(Analyzer *analyzer, const IrInstr *value, uint64_t iterations)
{
    if (iterations == UNBOUNDED_ITERATIONS || !ir_type_is_integer(value->type)) {
        return;
    }
    Range step = step_of(analyzer, value);
    const IrInstr product = {.op = IR_MUL, .type = IR_I64, .operands = value->operands};
    const IrInstr sum = {.op = IR_ADD, .type = IR_I64, .operands = value->operands};
    Range total = range_from_operands(&product, step, (Range){0, (int64_t)iterations - 1, 0});
    total = range_from_operands(&sum, now(analyzer, value->operands[0]), total);
    Range all = range_of_type(value->type);
    Range range = now(analyzer, value);
    if (total.low >= all.low && total.high <= all.high) {
        define(analyzer, value, (Range){MAX(total.low, range.low), MIN(total.high, range.high), 0});
    }
}

static void visit_loop(Analyzer *analyzer, const IrInstr *loop)
{
    for (const IrInstr *value = first_phi(loop); value; value = value->next) {
        define(analyzer, value, now(analyzer, value->operands[0]));
    }
    bool is_iterated = ++analyzer->loop_depth <= DEEPEST_ITERATED_LOOP;
    if (!is_iterated) {
        widen(analyzer, loop, true);
    }
    unsigned widenings = 0;
    do {
        analyze_iteration(analyzer, loop);
    } while (is_iterated && widen(analyzer, loop, ++widenings > MOST_WIDENINGS));

    for (const IrInstr *value = first_phi(loop); value; value = value->next) {
        define(analyzer, value,
               range_union(now(analyzer, value->operands[0]), analyzer->next[value->id]));
    }
    uint64_t iterations = analyzer->defined.iterations[loop->id] = count_iterations(analyzer, loop);
    for (const IrInstr *value = first_phi(loop); value; value = value->next) {
        bound_sum(analyzer, value, iterations);
    }
    if (is_iterated) {
        analyze_iteration(analyzer, loop);
    }
    analyzer->loop_depth--;
}

static void visit_block(Analyzer *analyzer, const IrBlock *block)
{
    uint32_t exit_count = 0;
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->op == IR_IF) {
            visit_if(analyzer, instr);
        } else if (instr->op == IR_LOOP) {
            visit_loop(analyzer, instr);
        } else if (instr->op == IR_EXIT) {
            leave_by(analyzer, block->owner, exit_count++);
            enter_condition(analyzer, instr->operands[0], false);
        } else if (ir_type_is_integer(instr->type)) {
            define(analyzer, instr, compute(analyzer, instr));
        }
    }
}

LaunchRanges analyze_launch_ranges(Arena *arena, const IrFunction *function, const Range *words,
                                   const Range ids[3])
{
    size_t count = function->id_count;
    Analyzer analyzer = {
        .arena = arena,
        .words = words,
        .ids = ids,
        .defined = {ARENA_ARRAY(arena, Range, count), ARENA_ARRAY(arena, uint64_t, count)},
        .current = {ARENA_ARRAY(arena, Range, count), NULL},
        .next = ARENA_ARRAY(arena, Range, count),
    };
    visit_block(&analyzer, &function->body);
    return analyzer.defined;
}
