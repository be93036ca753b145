// Weighs each loop's body once. For a launch, it then evaluates the start, step and limit of the
// loops' counters, for the first, middle and last work-item. What is in memory stays unknown.
#include "compiler/analysis/work.h"

#include <math.h>
#include <string.h>

#include "compiler/analysis/waiting.h"
#include "compiler/ir/evaluate.h"
#include "support/hash.h"

enum {
    COSTLY_STEPS = 8,
    BUFFER_ACCESS_STEPS = 16,
    ATOMIC_STEPS = 64,
    IMAGE_STEPS = 64, // for a write, or one channel of a read that may be filtered
    ASSUMED_ITERATIONS = 64,
    DOUBLING_ITERATIONS = 32,
    FUEL = 256, // instructions looked at, for one loop or condition
    SAMPLE_COUNT = 3,
};

static const double most_steps = 1e30;
static const double even_ratio = 1.25;

// The model

typedef struct Scale {
    StepCounter *count;
    const void *context;
} Scale;

static double steps_of(const IrInstr *instr, const void *context)
{
    (void)context;
    if (ir_is_access(instr) && instr->space != IR_PRIVATE && instr->space != IR_LOCAL) {
        return instr->op == IR_ATOMIC ? ATOMIC_STEPS : BUFFER_ACCESS_STEPS;
    }
    if (ir_ops[instr->op].rule == IR_RULE_IMAGE && !ir_has(instr, IR_PURE)) {
        return IMAGE_STEPS;
    }
    return ir_has(instr, IR_COSTLY | IR_READS | IR_WRITES) ? COSTLY_STEPS : 1;
}

static void weigh(Arena *arena, Scale scale, WorkPart *part, IrInstrList *conditions)
{
    for (const IrInstr *instr = part->block->first; instr; instr = instr->next) {
        part->steps += scale.count(instr, scale.context);
        if (instr->op == IR_EXIT) {
            ARRAY_PUSH(arena, conditions, instr->operands[0]);
        }
        for (unsigned b = instr->op == IR_LOOP ? IR_BODY : 0; instr->blocks && b < IR_RESULTS;
             b++) {
            WorkPart inner = {.block = &instr->blocks[b], .next = part->first_part};
            weigh(arena, scale, &inner, conditions);
            if (instr->op == IR_LOOP) {
                inner.loop = analyze_loop(arena, instr);
            } else if (!inner.first_part) {
                part->steps += inner.steps;
                continue;
            }
            part->first_part = arena_copy(arena, &inner, sizeof inner);
            if (instr->op == IR_IF) {
                ARRAY_PUSH(arena, conditions, instr->operands[0]);
            }
        }
    }
}

WorkModel model_steps(Arena *arena, const IrFunction *function, StepCounter *count,
                      const void *context)
{
    WorkModel model = {.body = {.block = &function->body, .steps = 1},
                       .may_wait = find_waiting_loops(arena, function).count > 0,
                       .size = (uint32_t)ir_count_instrs(&function->body) + 1};
    IrInstrList pending = {0};
    weigh(arena, (Scale){count, context}, &model.body, &pending);
    bool *is_seen = ARENA_ARRAY(arena, bool, function->id_count);
    while (pending.count > 0) {
        const IrInstr *instr = pending.items[--pending.count];
        if (is_seen[instr->id] || ir_is_access(instr)) {
            continue;
        }
        is_seen[instr->id] = true;
        if (instr->op == IR_ARGUMENT && instr->type != IR_POINTER) {
            ARRAY_PUSH(arena, &model.deciders, instr);
        }
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            ARRAY_PUSH(arena, &pending, instr->operands[i]);
        }
    }
    return model;
}

WorkModel model_work(Arena *arena, const IrFunction *function)
{
    return model_steps(arena, function, steps_of, NULL);
}

// Values

// A loop's counter. Loops inside it are taken to see it half way.
typedef struct Counter {
    const IrInstr *phi;
    uint64_t middle;
    const struct Counter *outer;
} Counter;

typedef struct Sample {
    const WorkInputs *inputs;
    unsigned place; // 0 for the first item, up to SAMPLE_COUNT - 1 for the last
    const Counter *counters;
    unsigned fuel;
    bool has_used_id;
    Work work;
} Sample;

static uint64_t read_argument(const WorkInputs *inputs, const IrInstr *argument)
{
    uint64_t bits = 0;
    if (argument->type != IR_POINTER) {
        memcpy(&bits, inputs->arguments + argument->argument_offset,
               ir_type_bits(argument->type) / 8);
    }
    return bits;
}

static uint64_t read_launch_value(Sample *sample, const IrInstr *instr)
{
    const WorkInputs *inputs = sample->inputs;
    uint64_t size = inputs->global_size[instr->dimension];
    uint64_t local_size = MAX(inputs->local_size[instr->dimension], 1);
    uint64_t item = (size - 1) * sample->place / (SAMPLE_COUNT - 1);
    switch (instr->op) {
    case IR_GLOBAL_ID:
        sample->has_used_id = true;
        return inputs->global_offset[instr->dimension] + item;
    case IR_GROUP_ID:
        sample->has_used_id = true;
        return item / local_size;
    case IR_GLOBAL_SIZE:
        return size;
    case IR_LOCAL_SIZE:
        return local_size;
    case IR_GROUP_COUNT:
        return divide_up(size, local_size);
    case IR_GLOBAL_OFFSET:
        return inputs->global_offset[instr->dimension];
    case IR_LOCAL_ID:
        sample->has_used_id = true;
        return item % local_size;
    default:
        return 1;
    }
}

static bool evaluate(Sample *sample, const IrInstr *instr, uint64_t *bits);

static bool evaluate_operation(Sample *sample, const IrInstr *instr, uint64_t *bits)
{
    uint64_t operands[IR_MOST_PURE_OPERANDS] = {0};
    bool is_known = ir_has(instr, IR_PURE) && instr->op != IR_LIBM && instr->operand_count > 0;
    for (uint32_t i = 0; is_known && i < instr->operand_count; i++) {
        is_known = evaluate(sample, instr->operands[i], &operands[i]);
    }
    if (!is_known) {
        return false;
    }
    if (instr->op == IR_OFFSET) {
        *bits = operands[0] + (uint64_t)ir_sign_extend(instr->operands[1]->type, operands[1]);
        return true;
    }
    if (instr->type == IR_POINTER || instr->op == IR_POINTER_TO_INT) {
        *bits = operands[0];
        return instr->operand_count == 1;
    }
    return ir_evaluate(instr->op, instr->type, instr->operands[0]->type, operands, bits);
}

// Every buffer is at address 0, which is enough for the distance between two pointers.
static bool evaluate(Sample *sample, const IrInstr *instr, uint64_t *bits)
{
    if (sample->fuel == 0) {
        return false;
    }
    sample->fuel--;
    if (ir_is_constant(instr)) {
        *bits = instr->bits;
    } else if (instr->op == IR_ARGUMENT) {
        *bits = read_argument(sample->inputs, instr);
    } else if (ir_is_launch_value(instr)) {
        *bits = read_launch_value(sample, instr) & ir_type_mask(instr->type);
    } else if (instr->op == IR_PHI) {
        const Counter *counter = sample->counters;
        while (counter && counter->phi != instr) {
            counter = counter->outer;
        }
        *bits = counter ? counter->middle : 0;
        return counter != NULL;
    } else {
        return evaluate_operation(sample, instr, bits);
    }
    return true;
}

// NaN if it is not known.
static double number_of(Sample *sample, const IrInstr *instr, bool is_unsigned)
{
    uint64_t bits = 0;
    if (!evaluate(sample, instr, &bits)) {
        return NAN;
    }
    if (ir_type_is_float(instr->type)) {
        return ir_float_value(instr->type, bits);
    }
    IrType type = instr->type == IR_POINTER ? IR_I64 : instr->type;
    return is_unsigned ? (double)bits : (double)ir_sign_extend(type, bits);
}

// Loops

// After how many iterations the comparison changes. NaN if that is not known.
static double iterations_until(Sample *sample, const Terminator *terminator, Counter *counter)
{
    const Induction *induction = &terminator->induction;
    IrOp op = induction->op;
    if (op == IR_SHL || op == IR_LSHR || op == IR_ASHR || op == IR_SDIV || op == IR_UDIV) {
        return DOUBLING_ITERATIONS;
    }
    if (!induction->is_additive && op != IR_FADD && op != IR_FSUB) {
        return NAN;
    }
    double step = number_of(sample, induction->step, false);
    double start = number_of(sample, induction->start, terminator->is_unsigned);
    double distance = number_of(sample, terminator->limit, terminator->is_unsigned) - start;
    double iterations = distance / (op == IR_SUB || op == IR_FSUB ? -step : step);
    if (!isfinite(iterations)) {
        return NAN;
    }
    double middle = start + distance / 2;
    if (ir_type_is_integer(induction->phi->type) && fabs(middle) < 0x1p62) {
        counter->phi = induction->phi;
        counter->middle = (uint64_t)(int64_t)middle & ir_type_mask(induction->phi->type);
    }
    return fmax(iterations, 0) + 1;
}

static double iterations_of_loop(Sample *sample, const LoopInfo *loop, Counter *counter)
{
    double fewest = NAN;
    sample->work.is_even &= !loop->has_other_tests;
    for (size_t i = 0; i < loop->terminators.count; i++) {
        double iterations = iterations_until(sample, &loop->terminators.items[i], counter);
        sample->work.is_even &= !isnan(iterations);
        fewest = fmin(fewest, iterations);
    }
    sample->work.is_bounded &= !isnan(fewest);
    return isnan(fewest) ? ASSUMED_ITERATIONS : fewest;
}

// An arm counts whether or not it is entered.
static void check_arm(Sample *sample, const IrBlock *arm)
{
    uint64_t condition = 0;
    bool had_used_id = sample->has_used_id;
    sample->has_used_id = false;
    bool is_known = evaluate(sample, arm->owner->operands[0], &condition);
    bool is_entered = (condition != 0) == (arm == &arm->owner->blocks[IR_THEN]);
    sample->work.is_even &= is_known && (is_entered || !sample->has_used_id);
    sample->has_used_id = had_used_id;
}

static double steps_in(Sample *sample, const WorkPart *whole)
{
    double steps = whole->steps;
    for (const WorkPart *part = whole->first_part; part; part = part->next) {
        Counter counter = {.outer = sample->counters};
        double times = 1;
        sample->fuel = FUEL;
        if (part->block->owner->op == IR_LOOP) {
            times = iterations_of_loop(sample, &part->loop, &counter);
        } else {
            check_arm(sample, part->block);
        }
        sample->counters = &counter;
        steps += times * steps_in(sample, part);
        sample->counters = counter.outer;
    }
    return fmin(steps, most_steps);
}

static uint64_t kind_of(const WorkModel *model, const WorkInputs *inputs)
{
    uint64_t kind[2] = {0};
    for (size_t i = 0; i < model->deciders.count; i++) {
        const IrInstr *argument = model->deciders.items[i];
        uint64_t bits = read_argument(inputs, argument);
        double number = ir_type_is_float(argument->type)
                            ? ir_float_value(argument->type, bits)
                            : (double)ir_sign_extend(argument->type, bits);
        kind[1] = (uint64_t)ilogb(number);
        kind[0] = hash_bytes(kind, sizeof kind);
    }
    return kind[0];
}

Work estimate_work(const WorkModel *model, const WorkInputs *inputs)
{
    Sample first = {.inputs = inputs, .work = {.is_bounded = true, .is_even = true}};
    double first_steps = steps_in(&first, &model->body);
    Work work = first.work;
    work.steps = first_steps;
    for (unsigned place = 1; first.has_used_id && place < SAMPLE_COUNT; place++) {
        Sample later = {.inputs = inputs, .place = place};
        work.steps = fmax(work.steps, steps_in(&later, &model->body));
    }
    work.is_even &= work.is_bounded && work.steps <= first_steps * even_ratio;
    work.may_wait = model->may_wait;
    work.kind = kind_of(model, inputs);
    return work;
}
