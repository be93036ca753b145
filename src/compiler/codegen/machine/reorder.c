// The scheduler cannot see the reloads and copies that allocation adds, and an in-order processor
// would wait for each of them. This goes through a block once more, as an out-of-order processor
// would: of the next few instructions it takes one that can start at once.
#include <stdlib.h>

#include "compiler/codegen/machine/allocator.h"

enum {
    WINDOW = 24,
    ISSUE_WIDTH = 2,       // time is counted in issue slots
    COPY_LATENCY = 2,      // in cycles, as are the next two
    RELOAD_LATENCY = 4,    // also of making a value again
    DIVISION_LATENCY = 10, // what takes longer keeps the divider busy
    DIVISION_OVERLAP = 3,  // with the next division
    REGISTER_BITS = 64,    // no in-order machine has mask registers
    SLOT_SIZE = 16,
};

enum {
    FLAGS_BIT = 1,
    MEMORY_BIT = 2,
    SLOT_BITS = 62, // the others, which slots far apart share
};

typedef struct Places {
    uint64_t registers;
    uint64_t others;
} Places;

typedef struct Step {
    VirInstr *instr;
    Places reads;
    Places writes;
    unsigned latency;
    uint32_t height; // the longest chain of latencies that follows from it
} Step;

typedef ARRAY(Step) StepList;

typedef struct Pipeline {
    uint32_t time;
    uint32_t ready_times[REGISTER_BITS];
    uint32_t divider_time;
    const VirInstr *unpaired; // the last instruction, unless it completed a pair
} Pipeline;

static const Places everything = {UINT64_MAX, UINT64_MAX};

// Steps

static void add_place(Places *places, const VirInstr *value, Location location)
{
    if (value->lanes == 0) {
        places->others |= FLAGS_BIT;
    } else if (is_register(location)) {
        places->registers |= (uint64_t)1 << location % REGISTER_BITS;
    } else if (location >= FIRST_SLOT) {
        places->others |= (uint64_t)4 << location / SLOT_SIZE % SLOT_BITS;
    }
}

static Step step_of(VirInstr *instr, Constraints constraints)
{
    Step step = {instr, .latency = constraints.latency};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        add_place(&step.reads, instr->operands[i], instr->operand_locations[i]);
    }
    add_place(&step.writes, instr, instr->location);
    if (instr->op == VIR_MOVE) {
        step.latency = is_register(instr->operand_locations[0]) ? COPY_LATENCY : RELOAD_LATENCY;
    } else if (constraints.is_call || constraints.overwriting == WRITES_EARLY) {
        step.writes = everything; // it is a sequence
    } else if (instr->effect != VIR_PURE && instr->lanes > 0) {
        (instr->effect == VIR_WRITES ? &step.writes : &step.reads)->others |= MEMORY_BIT;
    }
    return step;
}

// A comparison stays with the branch that reads it. Returns the first of what stays at the end.
static VirInstr *list_steps(Allocator *allocator, const VirBlock *block, StepList *steps)
{
    VirInstr *end = block->last->op == VIR_BRANCH ? block->last->operands[0] : block->last;
    for (VirInstr *instr = block->first; instr != end; instr = instr->next) {
        if (instr->op == VIR_MOVE) {
            ARRAY_PUSH(allocator->arena, steps, step_of(instr, (Constraints){0}));
        } else if (instr->op >= VIR_OP_COUNT) {
            Constraints constraints = allocator->machine->constraints(instr);
            Location *first = &instr->operand_locations[0];
            // The encoder would make this copy at the last moment.
            if (constraints.overwriting == OVERWRITES_FIRST && *first != instr->location) {
                VirInstr *copy =
                    insert_move(allocator, instr, instr->operands[0], *first, instr->location);
                ARRAY_PUSH(allocator->arena, steps, step_of(copy, (Constraints){0}));
                *first = instr->location;
            }
            ARRAY_PUSH(allocator->arena, steps, step_of(instr, constraints));
        }
    }
    return end;
}

static uint32_t greatest_among(const uint32_t *by_register, uint64_t registers)
{
    uint32_t greatest = 0;
    for (; registers; registers &= registers - 1) {
        greatest = MAX(greatest, by_register[__builtin_ctzll(registers)]);
    }
    return greatest;
}

static void measure_heights(StepList steps)
{
    uint32_t of_readers[REGISTER_BITS] = {0};
    uint32_t of_writer[REGISTER_BITS] = {0};
    for (size_t i = steps.count; i-- > 0;) {
        Step *step = &steps.items[i];
        step->height = MAX(step->latency + greatest_among(of_readers, step->writes.registers),
                           greatest_among(of_writer, step->reads.registers));
        for (uint64_t left = step->writes.registers; left; left &= left - 1) {
            of_readers[__builtin_ctzll(left)] = 0;
            of_writer[__builtin_ctzll(left)] = step->height;
        }
        for (uint64_t left = step->reads.registers; left; left &= left - 1) {
            uint32_t *height = &of_readers[__builtin_ctzll(left)];
            *height = MAX(*height, step->height);
        }
    }
}

// Choosing

static bool overlap(Places a, Places b)
{
    return (a.registers & b.registers) != 0 || (a.others & b.others) != 0;
}

static Places united(Places a, Places b)
{
    return (Places){a.registers | b.registers, a.others | b.others};
}

// Whether the two access neighbouring places, which one instruction may do.
static bool make_pair(const VirInstr *a, const VirInstr *b)
{
    if (!a || a->op != b->op || a->effect == VIR_PURE || class_of(a) != class_of(b)) {
        return false;
    }
    if (a->op == VIR_MOVE) {
        bool stores = a->location >= FIRST_SLOT;
        Location first = stores ? a->location : a->operand_locations[0];
        Location second = stores ? b->location : b->operand_locations[0];
        return MIN(first, second) >= FIRST_SLOT &&
               MAX(first, second) - MIN(first, second) == moved_size(a);
    }
    uint32_t count = a->operand_count;
    return a->fields.size >= 4 && count == b->operand_count &&
           labs((long)a->fields.displacement - b->fields.displacement) == a->fields.size &&
           (a->fields.form || a->operands[count - 1] == b->operands[count - 1]);
}

static uint32_t start_time(const Pipeline *pipeline, const Step *step)
{
    uint32_t time =
        MAX(pipeline->time, greatest_among(pipeline->ready_times, step->reads.registers));
    return step->latency > DIVISION_LATENCY ? MAX(time, pipeline->divider_time) : time;
}

static size_t choose_step(const Pipeline *pipeline, const Step *steps, size_t count)
{
    Places reads = {0};
    Places writes = {0};
    size_t best = 0;
    uint32_t best_time = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        const Step *step = &steps[i];
        if (!overlap(united(step->reads, step->writes), writes) && !overlap(step->writes, reads)) {
            uint32_t time = start_time(pipeline, step);
            if (make_pair(pipeline->unpaired, step->instr) &&
                time <= pipeline->time + ISSUE_WIDTH) {
                return i;
            }
            if (time < best_time || (time == best_time && step->height > steps[best].height)) {
                best = i;
                best_time = time;
            }
        }
        reads = united(reads, step->reads);
        writes = united(writes, step->writes);
    }
    return best;
}

static void issue(Pipeline *pipeline, const Step *step)
{
    uint32_t time = start_time(pipeline, step);
    pipeline->time = time + (step->instr->lanes > 1 ? ISSUE_WIDTH : 1);
    for (uint64_t left = step->writes.registers; left; left &= left - 1) {
        pipeline->ready_times[__builtin_ctzll(left)] = time + ISSUE_WIDTH * step->latency;
    }
    if (step->latency > DIVISION_LATENCY) {
        pipeline->divider_time = time + ISSUE_WIDTH * (step->latency - DIVISION_OVERLAP);
    }
    pipeline->unpaired = make_pair(pipeline->unpaired, step->instr) ? NULL : step->instr;
}

static void reorder_block(Allocator *allocator, VirBlock *block, StepList *steps)
{
    steps->count = 0;
    VirInstr *end = list_steps(allocator, block, steps);
    measure_heights(*steps);
    Pipeline pipeline = {0};
    for (size_t done = 0; done < steps->count; done++) {
        Step *rest = steps->items + done;
        size_t chosen = choose_step(&pipeline, rest, MIN(steps->count - done, WINDOW));
        Step step = rest[chosen];
        for (; chosen > 0; chosen--) {
            rest[chosen] = rest[chosen - 1];
        }
        issue(&pipeline, &step);
        vir_remove(step.instr);
        vir_insert(block, end, step.instr);
    }
}

void reorder_instructions(Allocator *allocator)
{
    StepList steps = {0};
    for (size_t i = 0; i < allocator->function->blocks.count; i++) {
        VirBlock *block = allocator->function->blocks.items[i];
        if (!block->is_cold) {
            reorder_block(allocator, block, &steps);
        }
    }
}
