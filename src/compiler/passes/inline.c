// Inlines from the leaves up. Each callee is copied, inlined into and cleaned once, so a function
// that is called many times is not optimised many times. ir_finish_module bounds the growth.
#include "compiler/analysis/observations.h"
#include "compiler/ir/clone.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/share_calls.h"

enum {
    LARGEST_UNSHARED_VARIABLE = 256,
    MOST_SHARED_CALLEES = 16,
    SHALLOW_CALLS = 8, // see is_taken_as_written
};

typedef struct Inliner {
    Arena *arena;
    const Variant *variant;
    Map prepared;    // from a callee to its copy without calls
    Map call_counts; // from a callee to its number of calls
    unsigned depth;
} Inliner;

// Small variables are made afresh for each call, so that each can be promoted on its own. Large
// ones serve all calls of their function, which never overlap in time.
typedef struct CallVariables {
    IrVariableImporter fresh;
    IrVariableImporter *shared;
} CallVariables;

static IrVariable *map_variable(void *context, IrVariable *variable)
{
    CallVariables *variables = context;
    if (ir_is_program_scope(variable)) {
        return variable; // imported once, at the end
    }
    bool is_fresh = variable->space == IR_PRIVATE && variable->size <= LARGEST_UNSHARED_VARIABLE;
    return ir_import_variable(is_fresh ? &variables->fresh : variables->shared, variable);
}

static bool inline_calls(Inliner *inliner, IrFunction *function);

static const IrFunction *prepare_callee(Inliner *inliner, const IrFunction *callee)
{
    IrFunction *copy = map_get(&inliner->prepared, &callee, sizeof callee);
    if (copy) {
        return copy;
    }
    copy = ir_function_create_like(inliner->arena, callee);
    IrVariableImporter shared = {.target = copy};
    CallVariables variables = {{.target = copy}, &shared};
    IrCloner cloner = ir_cloner(inliner->arena, copy, callee);
    cloner.map_variable = map_variable;
    cloner.context = &variables;
    IrBuilder builder = ir_builder_at_end(copy, &copy->body);
    ir_clone_block(&cloner, &builder, &callee->body);

    inliner->depth++;
    inline_calls(inliner, copy);
    inliner->depth--;
    // Built-ins are always optimised: their branches for other targets must go.
    if (!inliner->variant->options.unoptimized || callee->is_library) {
        const Variant traits = {.target = inliner->variant->target};
        pass_specialize_target(copy, &traits.target);
        optimize_callee(copy, &traits);
    }
    ir_renumber(copy);
    map_put(inliner->arena, &inliner->prepared, &callee, sizeof callee, copy);
    return copy;
}

static void count_calls(Inliner *inliner, const IrFunction *function)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op != IR_CALL) {
            continue;
        }
        size_t *count = map_get(&inliner->call_counts, &instr->callee, sizeof instr->callee);
        if (!count) {
            count = ARENA_NEW(inliner->arena, size_t);
            map_put(inliner->arena, &inliner->call_counts, &instr->callee, sizeof instr->callee,
                    count);
            count_calls(inliner, instr->callee);
        }
        ++*count;
    }
}

// Preparing each link of a long chain of calls would copy and clean its far end once a link.
static bool is_taken_as_written(const Inliner *inliner, const IrFunction *callee)
{
    const size_t *count = map_get(&inliner->call_counts, &callee, sizeof callee);
    return inliner->depth >= SHALLOW_CALLS && *count == 1 && !callee->is_library;
}

static void inline_call(Inliner *inliner, IrInstr *call, const IrFunction *callee,
                        IrVariableImporter *shared)
{
    IrFunction *function = shared->target;
    CallVariables variables = {{.target = function}, shared};
    IrCloner cloner = ir_cloner(inliner->arena, function, callee);
    cloner.map_variable = map_variable;
    cloner.context = &variables;
    IrBuilder builder = ir_builder_before(function, call);
    ir_resolve_operands(call);
    for (const IrInstr *instr = callee->body.first; instr; instr = instr->next) {
        if (instr->op == IR_RETURN) {
            ir_replace(call, ir_cloned(&cloner, instr->operands[0]));
            return;
        }
        IrInstr *copy = ir_clone_instr(&cloner, &builder, instr);
        const IrInstr *end = ir_walk_past(copy);
        for (IrInstr *next = NULL; copy != end; copy = next) {
            next = ir_walk(copy);
            if (copy->op == IR_PARAMETER) {
                ir_replace(copy, call->operands[copy->parameter]);
            }
        }
    }
    ir_remove(call);
}

// What one function's calls of a callee would add to it.
typedef struct Growth {
    IrFunction *callee;
    uint64_t size;
    uint64_t repeated; // in all copies but the first
} Growth;

typedef ARRAY(Growth *) GrowthList;

static uint64_t measure_growth(Inliner *inliner, const IrFunction *function, GrowthList *list)
{
    Map by_callee = {0};
    uint64_t total = 0;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op != IR_CALL || is_taken_as_written(inliner, instr->callee)) {
            continue;
        }
        Growth *growth = map_get(&by_callee, &instr->callee, sizeof instr->callee);
        if (growth) {
            growth->repeated += growth->size;
        } else {
            growth = ARENA_NEW(inliner->arena, Growth);
            *growth =
                (Growth){instr->callee, .size = prepare_callee(inliner, instr->callee)->id_count};
            map_put(inliner->arena, &by_callee, &instr->callee, sizeof instr->callee, growth);
            ARRAY_PUSH(inliner->arena, list, growth);
        }
        total += growth->size;
    }
    return total;
}

// The callees that save most go first. Once a function pauses at all, more pauses cost little.
static void share_large_callees(Inliner *inliner, IrFunction *function, uint64_t limit)
{
    GrowthList list = {0};
    if (measure_growth(inliner, function, &list) <= limit) {
        return;
    }
    IrFunction *chosen[MOST_SHARED_CALLEES];
    size_t count = 0;
    for (; count < COUNT_OF(chosen); count++) {
        Growth *best = list.items[0];
        for (size_t i = 1; i < list.count; i++) {
            best = list.items[i]->repeated > best->repeated ? list.items[i] : best;
        }
        if (best->repeated <= limit / MOST_SHARED_CALLEES || best->size <= limit / 256) {
            break;
        }
        chosen[count] = best->callee;
        best->repeated = 0;
    }
    Observations seen = observe_kernel(inliner->arena, function);
    if (count > 0 && !seen.has_barrier && !seen.has_meeting) {
        share_calls(function, chosen, count);
    }
}

static bool inline_calls(Inliner *inliner, IrFunction *function)
{
    if (inliner->variant->options.inlining_limit) {
        share_large_callees(inliner, function, inliner->variant->options.inlining_limit * 1000U);
    }
    IrVariableImporter shared = {.target = function};
    bool progress = false;
    IrInstr *next = NULL;
    for (IrInstr *instr = function->body.first; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->op != IR_CALL) {
            continue;
        }
        if (is_taken_as_written(inliner, instr->callee)) {
            const IrBlock *block = instr->parent;
            const IrInstr *previous = instr->previous;
            inline_call(inliner, instr, instr->callee, &shared);
            IrInstr *first = previous ? previous->next : block->first;
            next = first ? first : next; // the copy has calls of its own
        } else {
            inline_call(inliner, instr, prepare_callee(inliner, instr->callee), &shared);
        }
        progress = true;
    }
    ir_resolve_all(function);
    return progress;
}

bool pass_inline(IrFunction *function, const Variant *variant)
{
    Inliner inliner = {.arena = arena_create_scratch(function->arena), .variant = variant};
    count_calls(&inliner, function);
    bool progress = inline_calls(&inliner, function);
    IrVariableImporter program_scope = {.target = function};
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_ADDRESS && !ir_owns_variable(function, instr->variable)) {
            instr->variable = ir_import_variable(&program_scope, instr->variable);
        }
    }
    arena_destroy(inliner.arena);
    return progress;
}
