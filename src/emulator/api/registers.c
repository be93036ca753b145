// The estimate is the most words that are live at once in the optimised kernel. A value lives from
// its definition to its last use in text order, or to the end of a loop that comes back to it.
#include "emulator/api/registers.h"

#include "compiler/passes/pipeline.h"
#include "runtime/float_mode.h"

typedef struct Estimate {
    const IrKernel *kernel;
    unsigned registers;
} Estimate;

typedef struct Lifetimes {
    uint32_t *start; // by id, as is `end`; instructions are numbered from 1
    uint32_t *end;
    uint32_t count;
} Lifetimes;

// Constants and arguments are the same for every item, and booleans have registers of their own.
static int words_of(const IrFunction *function, const IrInstr *value)
{
    if (value->type == IR_VOID || value->type == IR_BOOL || value->op == IR_ARGUMENT) {
        return 0;
    }
    return (int)divide_up(ir_type_size(function, value->type), 4);
}

static void note_use(const Lifetimes *lives, const IrInstr *value, const IrInstr *user)
{
    uint32_t start = lives->start[value->id];
    uint32_t end = lives->start[user->id];
    bool is_for_next_iteration = start > end;
    for (const IrInstr *owner = user->parent->owner; owner; owner = owner->parent->owner) {
        bool repeats =
            lives->start[owner->id] > start && (user->op != IR_PHI || owner != user->parent->owner);
        if (owner->op == IR_LOOP && (repeats || is_for_next_iteration)) {
            const IrInstr *after = ir_walk_past(owner);
            end = after ? lives->start[after->id] : lives->count;
            is_for_next_iteration = false;
        }
    }
    lives->end[value->id] = MAX(lives->end[value->id], end);
}

static void estimate(Arena *arena, void *context)
{
    Estimate *result = context;
    const IrFunction *function = prepare_kernel(arena, result->kernel, &(Variant){0});
    Lifetimes lives = {ARENA_ARRAY(arena, uint32_t, function->id_count),
                       ARENA_ARRAY(arena, uint32_t, function->id_count), 0};
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        lives.start[instr->id] = lives.end[instr->id] = ++lives.count;
    }
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            if (instr->operands[i] && instr->operands[i]->parent) {
                note_use(&lives, instr->operands[i], instr);
            }
        }
    }
    int *freed = ARENA_ARRAY(arena, int, lives.count + 1);
    int live = 0;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        freed[lives.end[instr->id]] += words_of(function, instr);
        live += words_of(function, instr) - freed[lives.start[instr->id]];
        result->registers = MAX(result->registers, (unsigned)live);
    }
}

unsigned estimate_registers(BuiltKernel *kernel)
{
    unsigned known = atomic_load(&kernel->registers);
    if (known) {
        return known;
    }
    Estimate result = {kernel->ir, 1};
    Arena *arena = arena_create();
    fenv_t callers_mode;
    float_mode_enter(&callers_mode);
    if (arena && arena_guard(arena, estimate, &result) == ARENA_OK) {
        atomic_store(&kernel->registers, result.registers);
    }
    float_mode_leave(&callers_mode);
    arena_destroy(arena);
    return result.registers;
}
