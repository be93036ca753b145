// Gives every access through a generic pointer a named address space, so that no back end knows of
// generic pointers.
//
// A generic pointer has the same bits as the pointer that it was made from, so a conversion costs
// nothing and a host may store one. Once calls are inlined, the way it was computed nearly always
// shows its space. Otherwise it is compared with the bounds of the private and local objects whose
// addresses have escaped, and is global if it lies in none of them.
#include "compiler/analysis/origin.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/evaluate.h"
#include "compiler/ir/layout.h"
#include "compiler/passes/passes.h"

typedef uint8_t SpaceSet; // a bit for each IrSpace

enum {
    MOST_SWEEPS = 64, // a chain of carried pointers may gain a space one link a sweep
    ANY_SPACE = 1 << IR_PRIVATE | 1 << IR_GLOBAL | 1 << IR_LOCAL,
};

static bool needs_space(const IrInstr *instr)
{
    return instr->op == IR_SPACE_OF || (ir_is_access(instr) && instr->space == IR_GENERIC);
}

// NULL unless the instruction is a local argument.
static const IrArgument *local_argument(const IrKernel *kernel, const IrInstr *instr)
{
    const IrArgument *argument =
        instr->op == IR_ARGUMENT ? ir_argument_at(kernel, instr->argument_offset) : NULL;
    return argument && argument->kind == IR_ARGUMENT_LOCAL ? argument : NULL;
}

static SpaceSet spaces_of(const SpaceSet *sets, const IrKernel *kernel, const IrInstr *pointer)
{
    SpaceSet set = 0;
    switch (pointer->op) {
    case IR_ADDRESS:
        return (SpaceSet)(1 << pointer->variable->space) & ANY_SPACE;
    case IR_ARGUMENT:
        return local_argument(kernel, pointer) ? 1 << IR_LOCAL : 1 << IR_GLOBAL;
    case IR_OFFSET:
    case IR_SELECT:
    case IR_PHI:
    case IR_RESULT:
        for (uint32_t i = 0; i < pointer->operand_count; i++) {
            set |= sets[pointer->operands[i]->id];
        }
        return set;
    default:
        return ANY_SPACE;
    }
}

// By id: the spaces that a pointer may be in. A constant, such as null, is in none.
static const SpaceSet *analyze_spaces(Arena *arena, const IrFunction *function,
                                      const IrKernel *kernel)
{
    SpaceSet *sets = ARENA_ARRAY(arena, SpaceSet, function->id_count);
    bool changed = true;
    for (unsigned sweep = 0; changed; sweep++) {
        changed = false;
        for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
            SpaceSet set = instr->type == IR_POINTER ? spaces_of(sets, kernel, instr) : 0;
            if (sweep >= MOST_SWEEPS && instr->op == IR_PHI && instr->type == IR_POINTER) {
                set = ANY_SPACE;
            }
            changed |= set != sets[instr->id];
            sets[instr->id] = set;
        }
    }
    return sets;
}

// No other item sees private memory, and so no back end has atomics there.
static IrInstr *update_privately(IrBuilder *builder, const IrInstr *atomic)
{
    IrInstr *const *operands = atomic->operands;
    IrInstr *old = ir_load(builder, atomic->type, IR_PRIVATE, operands[0], atomic->alignment);
    IrInstr *updated = operands[1];
    if (atomic->atomic == IR_ATOMIC_COMPARE_EXCHANGE) {
        IrInstr *is_expected = ir_binary(builder, IR_EQ, old, operands[1]);
        updated = ir_ternary(builder, IR_SELECT, is_expected, operands[2], old);
    } else if (atomic->atomic != IR_ATOMIC_EXCHANGE) {
        updated = ir_binary(builder, ir_atomic_op(atomic->atomic), old, operands[1]);
    }
    ir_store(builder, IR_PRIVATE, operands[0], updated, atomic->alignment);
    return old;
}

bool pass_infer_spaces(IrFunction *function, const IrKernel *kernel)
{
    Arena *scratch = arena_create_scratch(function->arena);
    const SpaceSet *sets = analyze_spaces(scratch, function, kernel);
    bool progress = false;
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        SpaceSet set = needs_space(instr) ? sets[instr->operands[0]->id] : ANY_SPACE;
        if (set != 0 && !is_power_of_two(set)) {
            continue;
        }
        IrSpace space = set ? (IrSpace)floor_log2(set) : IR_GLOBAL;
        if (instr->op == IR_SPACE_OF) {
            ir_replace(instr, ir_constant(function, IR_I32, space));
        } else if (instr->op == IR_ATOMIC && space == IR_PRIVATE) {
            IrBuilder builder = ir_builder_before(function, instr);
            ir_replace(instr, update_privately(&builder, instr));
        } else {
            instr->space = space;
        }
        progress = true;
    }
    ir_resolve_all(function);
    arena_destroy(scratch);
    return progress;
}

typedef struct Splitter {
    IrFunction *function;
    const IrKernel *kernel;
    // What a pointer of unknown origin may name, besides global memory.
    IrVariable *pools[IR_SPACE_COUNT];
    bool *has_escaped; // by index, of local arguments
    SpaceSet spaces;
} Splitter;

// Whether the use may give the address to a pointer that has lost its origin.
static bool lets_escape(IrInstr *const *origins, const IrInstr *user, uint32_t operand)
{
    bool is_address = operand == 0 && (ir_is_access(user) || user->op == IR_SPACE_OF);
    return !is_address && !origins[user->id];
}

static void note_escape(Splitter *splitter, const IrInstr *origin, bool *is_pooled)
{
    const IrArgument *argument = local_argument(splitter->kernel, origin);
    if (argument) {
        splitter->has_escaped[argument - splitter->kernel->arguments.items] = true;
        splitter->spaces |= 1 << IR_LOCAL;
    } else if (origin->op == IR_ADDRESS) {
        is_pooled[origin->variable->id] = true;
    }
}

// One variable for each space keeps the tests short, however many variables escape.
static void pool_escaping_variables(Splitter *splitter)
{
    static const IrSpace spaces[] = {IR_PRIVATE, IR_LOCAL};
    IrFunction *function = splitter->function;
    IrInstr **origins = analyze_origins(function->arena, function);
    bool *is_pooled =
        ARENA_ARRAY(function->arena, bool, function->variables.count + COUNT_OF(spaces));
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            const IrInstr *origin = origins[instr->operands[i]->id];
            if (origin && lets_escape(origins, instr, i)) {
                note_escape(splitter, origin, is_pooled);
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        IrVariable *pool = ir_pool_variables(function, spaces[i], is_pooled);
        if (pool) {
            pool->size++; // so that no other object starts at its end
            splitter->pools[spaces[i]] = pool;
            splitter->spaces |= 1 << spaces[i];
        }
    }
}

// A pointer just past the end still belongs to the object.
static IrInstr *is_within(IrBuilder *builder, IrInstr *pointer, IrInstr *start, IrInstr *size)
{
    IrType type = builder->function->pointer_int;
    IrInstr *distance = ir_binary(builder, IR_SUB, ir_reinterpret(builder, type, pointer),
                                  ir_reinterpret(builder, type, start));
    return ir_binary(builder, IR_ULE, distance, ir_resize(builder, type, size, false));
}

static IrInstr *is_in_space(const Splitter *splitter, IrBuilder *builder, IrInstr *pointer,
                            IrSpace space)
{
    IrVariable *pool = splitter->pools[space];
    IrInstr *is_in = pool ? is_within(builder, pointer, ir_address(builder, pool),
                                      ir_int(builder, IR_I32, pool->size - 1))
                          : ir_bool(builder, false);
    for (size_t i = 0; space == IR_LOCAL && i < splitter->kernel->arguments.count; i++) {
        const IrArgument *argument = &splitter->kernel->arguments.items[i];
        if (splitter->has_escaped[i]) {
            IrInstr *start = ir_argument(builder, IR_POINTER, argument->offset);
            uint32_t sizes = ir_hidden_argument(splitter->kernel, IR_HIDDEN_LOCAL_SIZES)->offset;
            IrInstr *size = ir_argument(builder, IR_I32, sizes + (uint32_t)(i * sizeof(uint32_t)));
            is_in = ir_binary(builder, IR_OR, is_in, is_within(builder, pointer, start, size));
        }
    }
    return is_in;
}

static IrInstr *in_space(IrBuilder *builder, const IrInstr *instr, IrSpace space)
{
    if (instr->op == IR_SPACE_OF) {
        return ir_int(builder, IR_I32, space);
    }
    return ir_copy_access(builder, instr, space);
}

// Tests for each space in turn. The last that is left needs no test.
static IrInstr *in_one_of(const Splitter *splitter, IrBuilder *builder, const IrInstr *instr,
                          SpaceSet set)
{
    IrSpace space = set & 1 << IR_PRIVATE ? IR_PRIVATE : set & 1 << IR_LOCAL ? IR_LOCAL : IR_GLOBAL;
    SpaceSet rest = set & ~(1 << space);
    if (rest == 0) {
        return in_space(builder, instr, space);
    }
    IrInstr *choice = ir_if(builder, is_in_space(splitter, builder, instr->operands[0], space));
    IrBuilder then = ir_builder_in(builder, choice, IR_THEN);
    IrBuilder otherwise = ir_builder_in(builder, choice, IR_ELSE);
    IrInstr *values[2];
    values[0] = in_space(&then, instr, space);
    values[1] = in_one_of(splitter, &otherwise, instr, rest);
    return instr->type == IR_VOID ? choice
                                  : ir_result(builder->function, choice, instr->type, 2, values);
}

bool pass_split_spaces(IrFunction *function, const IrKernel *kernel)
{
    Arena *arena = function->arena;
    IrInstrList open = {0};
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (needs_space(instr)) {
            ARRAY_PUSH(arena, &open, instr);
        }
    }
    if (open.count == 0) {
        return false;
    }
    Splitter splitter = {
        .function = function,
        .kernel = kernel,
        .has_escaped = ARENA_ARRAY(arena, bool, kernel->arguments.count),
        .spaces = 1 << IR_GLOBAL,
    };
    pool_escaping_variables(&splitter);
    const SpaceSet *sets = analyze_spaces(arena, function, kernel);
    for (size_t i = 0; i < open.count; i++) {
        IrInstr *instr = open.items[i];
        SpaceSet set = sets[instr->operands[0]->id] & splitter.spaces;
        if (instr->op == IR_ATOMIC) {
            set &= ~(1 << IR_PRIVATE); // that is undefined, and not worth a test
        }
        IrBuilder builder = ir_builder_before(function, instr);
        ir_replace(instr, in_one_of(&splitter, &builder, instr, set));
    }
    ir_resolve_all(function);
    return true;
}
