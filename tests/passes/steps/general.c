// The passes of compiler/passes.
#include <string.h>

#include "../steps.h"
#include "compiler/ir/structurize.h"
#include "compiler/passes/groups.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/share_calls.h"

STEP(optimize)
{
    optimize_function(test->function, &test->variant);
}

STEP(structurize)
{
    ir_structurize(test->function);
}

STEP(inline)
{
    pass_inline(test->function, &test->variant);
}

// With the callee of the function's first call.
STEP(share_calls)
{
    const IrInstr *call = test->function->body.first;
    while (call->op != IR_CALL) {
        call = ir_walk(call);
    }
    IrFunction *callee = call->callee;
    share_calls(test->function, &callee, 1);
}

STEP(lower_images)
{
    pass_lower_images(test->function, &test->variant);
}

STEP(lower_half)
{
    pass_lower_half(test->function, &test->variant);
}

STEP(specialize_target)
{
    pass_specialize_target(test->function, &test->variant.target);
}

STEP(specialize_launch)
{
    pass_specialize_launch(test->function, &test->variant.launch);
}

// The kernel has every hidden argument, in the order of IrHidden.
STEP(hidden_arguments)
{
    for (IrHidden which = 0; which < IR_HIDDEN_COUNT; which++) {
        ir_add_hidden_argument(test->arena, test->kernel, which);
    }
}

STEP(bind_hidden_arguments)
{
    pass_bind_hidden_arguments(test->function, test->kernel);
}

// The variables lie in the order of their declarations.
STEP(bind_program_variables)
{
    uint32_t end = 0;
    for (size_t i = 0; i < test->function->variables.count; i++) {
        IrVariable *variable = test->function->variables.items[i];
        variable->offset = (uint32_t)align_up(end, variable->alignment);
        end = variable->offset + variable->size;
    }
    pass_bind_program_variables(test->function, test->kernel);
}

STEP(promote_variables)
{
    pass_promote_variables(test->function);
}

STEP(simplify)
{
    pass_simplify(test->function, &test->variant.launch);
}

STEP(forward_loads)
{
    pass_forward_loads(test->function, &test->variant.launch);
}

STEP(remove_dead_code)
{
    pass_remove_dead_code(test->function);
}

STEP(unrotate_loops)
{
    pass_unrotate_loops(test->function);
}

STEP(flatten_ifs)
{
    pass_flatten_ifs(test->function);
}

STEP(hoist_invariants)
{
    pass_hoist_invariants(test->function, &test->variant.launch);
}

STEP(unroll_loops)
{
    pass_unroll_loops(test->function, &test->variant.options);
}

STEP(infer_spaces)
{
    pass_infer_spaces(test->function, test->kernel);
}

STEP(split_spaces)
{
    pass_split_spaces(test->function, test->kernel);
}

STEP(narrow_offsets)
{
    pass_narrow_offsets(test->function);
}

STEP(regroup_sums)
{
    pass_regroup_sums(test->function);
}

STEP(reduce_divisions)
{
    pass_reduce_divisions(test->function, &test->variant.launch);
}

STEP(mark_waits)
{
    pass_mark_waits(test->function);
}

static IrInstr *make_marker(void *function, const IrVariable *variable, IrType type)
{
    return ir_constant(function, type, 100 + variable->id);
}

// An unset variable holds 100 plus its number.
STEP(promote_unset_variables)
{
    pass_promote_unset_variables(test->function, &(UnsetValues){make_marker, test->function});
}

// merge_items=DIMENSION,FACTOR[,strided]
STEP(merge_items)
{
    MergeLayout layout = strcmp(test->words[2], "strided") == 0 ? MERGE_STRIDED : MERGE_ADJACENT;
    pass_merge_items(test->function, &test->variant.launch, test->numbers[0], test->numbers[1],
                     layout);
}

// The number after each of these is the size of a sub-group.

STEP(bind_groups)
{
    pass_bind_groups(test->function, &test->variant.launch, test->numbers[0]);
}

STEP(shuffle_through_memory)
{
    pass_shuffle_through_memory(test->function, &test->variant.launch, test->numbers[0]);
}

STEP(take_turns)
{
    pass_take_turns(test->function, &test->variant, test->numbers[0]);
}
