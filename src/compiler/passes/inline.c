// Inlines from the leaves up. Each callee is copied, inlined into and cleaned once, so a function
// that is called many times is not optimised many times.
#include "compiler/ir/clone.h"
#include "compiler/passes/passes.h"

enum {
    DEEPEST_CALL = 200,
    MOST_INSTRS = 2000000,
    LARGEST_UNSHARED_VARIABLE = 256,
};

typedef struct Inliner {
    Arena *arena;
    const Variant *variant;
    Map prepared; // from a callee to its copy without calls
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

static bool is_library_code(const IrFunction *function)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->location.line) {
            return false;
        }
    }
    return true;
}

static bool inline_calls(Inliner *inliner, IrFunction *function);

static const IrFunction *prepare_callee(Inliner *inliner, const IrFunction *callee)
{
    IrFunction *copy = map_get(&inliner->prepared, &callee, sizeof callee);
    if (copy) {
        return copy;
    }
    if (++inliner->depth > DEEPEST_CALL) {
        arena_fail(inliner->arena, "calls nest more than %d deep at '%s'", DEEPEST_CALL,
                   callee->name);
    }
    copy = ir_function_create_like(inliner->arena, callee);
    IrVariableImporter shared = {.target = copy};
    CallVariables variables = {{.target = copy}, &shared};
    IrCloner cloner = ir_cloner(inliner->arena, copy, callee);
    cloner.map_variable = map_variable;
    cloner.context = &variables;
    IrBuilder builder = ir_builder_at_end(copy, &copy->body);
    ir_clone_block(&cloner, &builder, &callee->body);

    inline_calls(inliner, copy);
    // Built-ins are always optimised: their branches for other targets must go.
    if (!inliner->variant->unoptimized || is_library_code(callee)) {
        const Variant traits = {.traits = inliner->variant->traits};
        pass_specialize(copy, &traits);
        optimize_callee(copy, &traits);
    }
    ir_renumber(copy);
    inliner->depth--;
    map_put(inliner->arena, &inliner->prepared, &callee, sizeof callee, copy);
    return copy;
}

static void inline_call(Inliner *inliner, IrInstr *call, IrVariableImporter *shared)
{
    IrFunction *function = shared->target;
    const IrFunction *callee = prepare_callee(inliner, call->callee);
    if (function->id_count + callee->id_count > MOST_INSTRS) {
        arena_fail(inliner->arena, "'%s' has more than %d instructions once its calls are inlined",
                   function->name, MOST_INSTRS);
    }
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
                ir_replace(copy, call->operands[copy->index]);
            }
        }
    }
    ir_remove(call);
}

static unsigned nesting_of(const IrBlock *block)
{
    unsigned deepest = 0;
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        for (int i = 0; instr->blocks && i < IR_RESULTS; i++) {
            unsigned depth = 1 + nesting_of(&instr->blocks[i]);
            deepest = MAX(deepest, depth);
        }
    }
    return deepest;
}

static bool inline_calls(Inliner *inliner, IrFunction *function)
{
    IrVariableImporter shared = {.target = function};
    bool progress = false;
    IrInstr *next = NULL;
    for (IrInstr *instr = function->body.first; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->op == IR_CALL) {
            inline_call(inliner, instr, &shared);
            progress = true;
        }
    }
    if (progress && nesting_of(&function->body) >= IR_DEEPEST_NESTING) {
        arena_fail(inliner->arena,
                   "blocks nest more than %d deep in '%s' once its calls are inlined",
                   IR_DEEPEST_NESTING, function->name);
    }
    ir_resolve_all(function);
    return progress;
}

bool pass_inline(IrFunction *function, const Variant *variant)
{
    Inliner inliner = {.arena = arena_create_scratch(function->arena), .variant = variant};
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
