// The order of the passes.
#include "compiler/passes/pipeline.h"

#include "compiler/analysis/observations.h"
#include "compiler/ir/clone.h"
#include "compiler/ir/validate.h"
#include "compiler/passes/groups.h"
#include "compiler/passes/passes.h"

enum {
    MOST_ITERATIONS = 40,
    DEEPEST_COMPILED_NESTING = 128,
};

static bool nests_deeper(const IrBlock *block, unsigned depth)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        for (int i = 0; instr->blocks && i < IR_RESULTS; i++) {
            if (depth == 0 || nests_deeper(&instr->blocks[i], depth - 1)) {
                return true;
            }
        }
    }
    return false;
}

void refuse_deep_nesting(const IrFunction *function)
{
    if (nests_deeper(&function->body, DEEPEST_COMPILED_NESTING)) {
        arena_fail(function->arena, "its blocks are nested more than %d deep",
                   DEEPEST_COMPILED_NESTING);
    }
}

void check_after_pass(const IrFunction *function, const char *pass_name)
{
#ifdef NDEBUG
    (void)function;
    (void)pass_name;
#else
    const char *fault = ir_validate(function->arena, function);
    if (fault) {
        arena_fail(function->arena, "internal error after %s: %s", pass_name, fault);
    }
#endif
}

static bool checked(const IrFunction *function, const char *pass_name, bool progress)
{
    if (progress) {
        check_after_pass(function, pass_name);
    }
    return progress;
}

static bool clean_up(IrFunction *function, const Variant *variant)
{
    bool progress = checked(function, "promote_variables", pass_promote_variables(function));
    progress |= checked(function, "simplify", pass_simplify(function, &variant->launch));
    progress |= checked(function, "remove_dead_code", pass_remove_dead_code(function));
    progress |= checked(function, "flatten_ifs", pass_flatten_ifs(function));
    return progress;
}

void optimize_callee(IrFunction *function, const Variant *variant)
{
    bool progress = true;
    for (int iteration = 0; progress && iteration < MOST_ITERATIONS; iteration++) {
        progress = clean_up(function, variant);
    }
}

void optimize_function(IrFunction *function, const Variant *variant)
{
    bool progress = true;
    for (int iteration = 0; progress && iteration < MOST_ITERATIONS; iteration++) {
        // Each step waits for those before it to settle, since it judges sizes and addresses.
        progress =
            clean_up(function, variant) ||
            checked(function, "forward_loads", pass_forward_loads(function, &variant->launch)) ||
            checked(function, "unrotate_loops", pass_unrotate_loops(function)) ||
            checked(function, "unroll_loops", pass_unroll_loops(function, &variant->options)) ||
            checked(function, "hoist_invariants",
                    pass_hoist_invariants(function, &variant->launch));
    }
    ir_renumber(function);
}

static void resolve_generic_pointers(IrFunction *function, const IrKernel *kernel,
                                     const Variant *variant)
{
    if (!variant->options.unoptimized) {
        optimize_callee(function, variant); // takes most pointers out of their variables
        checked(function, "infer_spaces", pass_infer_spaces(function, kernel));
        optimize_function(function, variant);
    }
    checked(function, "infer_spaces", pass_infer_spaces(function, kernel));
    checked(function, "split_spaces", pass_split_spaces(function, kernel));
}

static bool schedule_sub_groups(IrFunction *function, const Variant *variant, uint32_t size)
{
    bool progress = checked(function, "mark_waits", pass_mark_waits(function));
    if (target_has(&variant->target, IR_TRAIT_CHECKED)) {
        return false; // turns come after the checks, which must not see them
    }
    if (variant->target.lacks_lock_step) {
        progress |= checked(function, "shuffle_through_memory",
                            pass_shuffle_through_memory(function, &variant->launch, size));
    }
    progress |= checked(function, "take_turns", pass_take_turns(function, variant, size));
    return progress;
}

IrFunction *prepare_kernel(Arena *arena, const IrKernel *kernel, const Variant *variant)
{
    // The passes leave many dead instructions behind; only a copy of the result is kept.
    Arena *scratch = arena_create_scratch(arena);
    IrFunction *function = ir_clone_function(scratch, kernel->entry);
    Variant known = *variant;
    known.launch.whole_range |= !ir_hidden_argument(kernel, IR_HIDDEN_RANGE_REST);
    checked(function, "inline", pass_inline(function, &known));
    if (!variant->target.has_images) {
        checked(function, "lower_images", pass_lower_images(function, &known));
    }
    if (!variant->target.has_half) {
        checked(function, "lower_half", pass_lower_half(function, &known));
    }
    checked(function, "specialize_target", pass_specialize_target(function, &known.target));
    checked(function, "specialize_launch", pass_specialize_launch(function, &known.launch));
    checked(function, "bind_hidden_arguments", pass_bind_hidden_arguments(function, kernel));
    uint32_t sub_group_size = ir_sub_group_size(kernel, target_sub_group_size(&variant->target));
    bool sees_sub_groups = pass_bind_groups(function, &variant->launch, sub_group_size);
    if (variant->launch.narrow_offsets) {
        checked(function, "narrow_offsets", pass_narrow_offsets(function));
    }
    bool is_for_checking = target_has(&variant->target, IR_TRAIT_CHECKED);
    if (kernel->has_generic_pointers && !is_for_checking) {
        resolve_generic_pointers(function, kernel, variant);
    }
    if (kernel->variables_size && !is_for_checking) {
        if (!variant->options.unoptimized) {
            optimize_function(function, variant); // while each variable is an object of its own
        }
        checked(function, "bind_program_variables", pass_bind_program_variables(function, kernel));
    }
    if (!variant->options.unoptimized) {
        optimize_function(function, variant);
        if (checked(function, "reduce_divisions",
                    pass_reduce_divisions(function, &variant->launch))) {
            optimize_function(function, variant);
        }
    }
    if (sees_sub_groups && schedule_sub_groups(function, variant, sub_group_size)) {
        checked(function, "specialize_launch", pass_specialize_launch(function, &variant->launch));
        optimize_function(function, variant);
    }
    function = ir_clone_function(arena, function);
    bool meets = sees_sub_groups && observe_kernel(scratch, function).has_meeting;
    function->sub_group_size = meets ? sub_group_size : 0;
    ir_renumber(function);
    arena_destroy(scratch);
    return function;
}
