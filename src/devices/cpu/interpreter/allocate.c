// From operations to steps. Registers are reused as soon as they are dead, by a linear scan over
// the code in text order, so that a batch's working set stays in the first-level cache.
//
// Text order is also the order in which divergent lanes run, so a step may overwrite every lane of
// its result: whatever the dead lanes still need lies in a register that is live.
#include "devices/cpu/interpreter/code.h"

enum {
    MENTION_COUNT = STEP_OPERAND_COUNT + 2,
    REGISTERS_SIZE_LIMIT = 1 << 30,
};

typedef ARRAY(uint32_t) SlotList;

static Register *representative(Register *reg)
{
    Register *root = reg;
    while (root && root->merged_into) {
        root = root->merged_into;
    }
    while (reg != root) {
        Register *next = reg->merged_into;
        reg->merged_into = root;
        reg = next;
    }
    return root;
}

// The operands, the mask and then the result. Any may be NULL.
static Register *mention(const Operation *operation, unsigned index)
{
    if (index < STEP_OPERAND_COUNT) {
        return representative(operation->operands[index]);
    }
    return representative(index == STEP_OPERAND_COUNT ? operation->mask : operation->result);
}

static bool is_pinned(const Register *reg)
{
    return reg->is_fixed || reg->is_invariant;
}

static void mark_needed(Code *code)
{
    OperationList work = {0};
    for (size_t i = 0; i < code->body.count; i++) {
        if (code->body.items[i]->has_effect) {
            ARRAY_PUSH(code->arena, &work, code->body.items[i]);
        }
    }
    while (work.count > 0) {
        Operation *operation = work.items[--work.count];
        operation->is_needed = true;
        for (unsigned k = 0; k < MENTION_COUNT; k++) {
            Register *reg = mention(operation, k);
            if (!reg || reg->is_needed) {
                continue;
            }
            reg->is_needed = true;
            for (Operation *it = reg->definition; it; it = it->earlier_definition) {
                ARRAY_PUSH(code->arena, &work, it);
            }
        }
    }
}

// Positions start at 1, so that 0 can mean none.
static void keep_needed(OperationList *list)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i]->is_needed) {
            list->items[count++] = list->items[i];
            list->items[i]->position = (uint32_t)count;
        }
    }
    list->count = count;
}

// What is used in a loop and set before it lives until that loop's end.
static void extend_life(Register *reg, uint32_t position, const OperationList *loops)
{
    if (reg->first == 0) {
        reg->first = position;
    }
    for (size_t depth = loops->count; depth-- > 0 && loops->items[depth]->position > reg->first;) {
        position = loops->items[depth]->loop_end->position;
    }
    reg->last = MAX(reg->last, position);
}

static void find_lives(Code *code)
{
    OperationList loops = {0};
    for (size_t i = 0; i < code->body.count; i++) {
        Operation *operation = code->body.items[i];
        if (operation->loop_end) {
            ARRAY_PUSH(code->arena, &loops, operation);
        }
        for (unsigned k = 0; k < MENTION_COUNT; k++) {
            Register *reg = mention(operation, k);
            if (reg) {
                extend_life(reg, operation->position, &loops);
            }
        }
        if (loops.count > 0 && loops.items[loops.count - 1]->loop_end == operation) {
            loops.count--;
        }
    }
}

// A value that dies in a copy can be computed in place, if the destination lies idle meanwhile.
static bool can_merge(const Code *code, const Operation *copy, const Register *to,
                      const Register *from)
{
    if (is_pinned(from) || from->last != copy->position) {
        return false;
    }
    if (to->latest_mention == from->first) {
        return !code->body.items[from->first - 1]->needs_own_result;
    }
    return to->latest_mention < from->first;
}

static void merge_copies(Code *code)
{
    for (size_t i = 0; i < code->body.count; i++) {
        Operation *operation = code->body.items[i];
        if (operation->kind == OPERATION_COPY) {
            Register *to = representative(operation->result);
            Register *from = representative(operation->operands[0]);
            if (to != from && can_merge(code, operation, to, from)) {
                to->first = MIN(to->first, from->first);
                from->merged_into = to;
            }
            if (representative(from) == to) {
                operation->kind = OPERATION_DECLARATION;
            }
        }
        for (unsigned k = 0; k < MENTION_COUNT; k++) {
            Register *reg = mention(operation, k);
            if (reg) {
                reg->latest_mention = operation->position;
            }
        }
    }
}

static void pin_registers(Code *code, Allocation *allocation, const OperationList *list,
                          bool constants)
{
    for (size_t i = 0; i < list->count; i++) {
        for (unsigned k = 0; k < MENTION_COUNT; k++) {
            Register *reg = mention(list->items[i], k);
            if (!reg || !reg->is_invariant || reg->is_fixed || reg->has_slot ||
                reg->is_constant != constants) {
                continue;
            }
            reg->has_slot = true;
            reg->slot = allocation->slot_count[reg->kind]++;
            if (constants) {
                ARRAY_PUSH(code->arena, &allocation->constants, reg);
            }
        }
    }
}

static void release(Code *code, SlotList *free_slots, Register **expiring)
{
    for (Register *reg = *expiring; reg; reg = reg->next_to_expire) {
        ARRAY_PUSH(code->arena, &free_slots[reg->kind], reg->slot);
    }
    *expiring = NULL;
}

static void assign_slots(Code *code, Allocation *allocation)
{
    SlotList free_slots[CLASS_COUNT] = {0};
    Register **expiring = ARENA_ARRAY(code->arena, Register *, code->body.count + 1);
    for (size_t i = 0; i < code->body.count; i++) {
        const Operation *operation = code->body.items[i];
        if (!operation->needs_own_result) {
            release(code, free_slots, &expiring[operation->position]);
        }
        Register *reg = representative(operation->result);
        if (reg && !reg->has_slot) {
            SlotList *slots = &free_slots[reg->kind];
            reg->has_slot = true;
            reg->slot = slots->count > 0 ? slots->items[--slots->count]
                                         : allocation->slot_count[reg->kind]++;
            reg->next_to_expire = expiring[reg->last];
            expiring[reg->last] = reg;
        }
        release(code, free_slots, &expiring[operation->position]);
    }
}

Allocation code_allocate(Code *code)
{
    mark_needed(code);
    keep_needed(&code->prologue);
    keep_needed(&code->body);
    find_lives(code);
    merge_copies(code);

    Allocation allocation = {0};
    pin_registers(code, &allocation, &code->prologue, true);
    pin_registers(code, &allocation, &code->body, true);
    pin_registers(code, &allocation, &code->prologue, false);
    assign_slots(code, &allocation);
    return allocation;
}

typedef struct FrameLayout {
    uint64_t start[CLASS_COUNT];
    uint64_t slot_size[CLASS_COUNT];
} FrameLayout;

static uint32_t offset_of(const FrameLayout *layout, Register *reg)
{
    reg = representative(reg);
    if (!reg) {
        return 0;
    }
    if (reg->is_fixed) {
        return reg->offset;
    }
    return (uint32_t)(layout->start[reg->kind] + reg->slot * layout->slot_size[reg->kind]);
}

static bool is_step(const Operation *operation)
{
    return operation->kind == OPERATION_STEP || operation->kind == OPERATION_COPY;
}

static const InterpreterStep *write_steps(Arena *arena, const OperationList *list,
                                          const FrameLayout *layout)
{
    uint32_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        list->items[i]->position = count;
        count += is_step(list->items[i]);
    }
    InterpreterStep *steps = ARENA_ARRAY(arena, InterpreterStep, count + 1);
    for (size_t i = 0; i < list->count; i++) {
        const Operation *operation = list->items[i];
        if (!is_step(operation)) {
            continue;
        }
        InterpreterStep *step = &steps[operation->position];
        *step = (InterpreterStep){
            .handler = operation->handler,
            .result = offset_of(layout, operation->result),
            .mask = offset_of(layout, operation->mask),
            .immediate = operation->immediate,
            .bias_scale = operation->bias_scale,
            .index_scale = operation->index_scale,
        };
        for (unsigned k = 0; k < STEP_OPERAND_COUNT; k++) {
            step->operands[k] = offset_of(layout, operation->operands[k]);
        }
        if (operation->target) {
            step->immediate = (int32_t)(operation->target->position - operation->position);
        }
    }
    steps[count].handler = step_end;
    return steps;
}

uint32_t code_assemble(Code *code, const Allocation *allocation, Arena *arena,
                       InterpreterProgram *program)
{
    uint64_t lanes = align_up(program->lane_count, BLOCK_LANES);
    // The extra line keeps the same lane of different registers out of the same cache set.
    FrameLayout layout = {
        .slot_size = {sizeof(uint64_t), align_up(sizeof(LaneSet), sizeof(uint64_t)),
                      lanes * sizeof(uint32_t) + CACHE_LINE_SIZE,
                      lanes * sizeof(uint64_t) + CACHE_LINE_SIZE},
    };
    uint64_t end = sizeof(FrameHeader);
    for (unsigned kind = 0; kind < CLASS_COUNT; kind++) {
        layout.start[kind] = end;
        end += allocation->slot_count[kind] * layout.slot_size[kind];
        end = align_up(end, CACHE_LINE_SIZE);
    }
    if (end > REGISTERS_SIZE_LIMIT) {
        arena_fail(arena, "the kernel has too many values live at once");
    }

    uint64_t *constants = ARENA_ARRAY(arena, uint64_t, allocation->constants.count);
    for (size_t i = 0; i < allocation->constants.count; i++) {
        constants[i] = allocation->constants.items[i]->bits;
    }
    program->constants = constants;
    program->constant_count = (uint32_t)allocation->constants.count;
    program->prologue = write_steps(arena, &code->prologue, &layout);
    program->body = write_steps(arena, &code->body, &layout);
    return (uint32_t)end;
}
