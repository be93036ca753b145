// Works out from a shader's accesses what it may promise the driver about each array.
#include "compiler/shader/finishing.h"

typedef struct ArrayUse {
    bool is_loaded;
    bool is_written;
    bool has_plain_store;
    bool has_volatile_access;
    bool has_long_atomics; // whose view is not that of pairs of words
    bool is_by_address;
} ArrayUse;

static void note_access(const IrInstr *access, ShaderArray *array, ArrayUse *use)
{
    bool is_atomic = access->op == IR_ATOMIC;
    bool is_volatile = access->is_volatile && !is_atomic;
    array->element_sizes |= element_size_of_access(access);
    array->is_signed |=
        is_atomic && (access->atomic == IR_ATOMIC_SMIN || access->atomic == IR_ATOMIC_SMAX);
    array->is_volatile |= is_volatile && access->op == IR_LOAD;
    use->is_loaded |= is_atomic ? access->atomic == IR_ATOMIC_LOAD : ir_has(access, IR_READS);
    use->is_written |= ir_has(access, IR_WRITES);
    use->has_plain_store |= access->type == IR_VOID;
    use->has_volatile_access |= is_volatile;
    use->has_long_atomics |= is_atomic && access->type == IR_I64;
    use->is_by_address |= is_by_address(access);
}

// Whether an invocation may learn here that another has stored something. An atomic whose result is
// not used tells it nothing.
static bool may_wait_for_others(const IrInstr *instr, const uint32_t *use_counts)
{
    if (instr->op == IR_ATOMIC) {
        return use_counts[instr->id] > 0;
    }
    return ir_has(instr, IR_READS) && (ir_has(instr, IR_WRITES) || instr->is_volatile);
}

ShaderArray *describe_arrays(const IrFunction *function, const ShaderContext *context,
                             ShaderInterface *interface)
{
    size_t count = SHADER_BINDING_LIMIT + function->variables.count;
    ShaderArray *arrays = ARENA_ARRAY(function->arena, ShaderArray, count);
    ArrayUse *uses = ARENA_ARRAY(function->arena, ArrayUse, count);
    const uint32_t *use_counts = ir_count_uses(function->arena, function);
    bool orders_memory = false;
    bool has_global_fence = false; // which may also order a store before another, or an atomic
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        orders_memory |= may_wait_for_others(instr, use_counts);
        has_global_fence |=
            ir_ops[instr->op].field == IR_FIELD_FENCES && instr->fences & IR_FENCE_GLOBAL;
        interface->uses_sub_groups |= ir_has(instr, IR_MEETS);
        if (ir_is_access(instr)) {
            uint32_t array = array_of_access(instr);
            note_access(instr, &arrays[array], &uses[array]);
        }
    }
    for (unsigned binding = 0; binding < SHADER_BINDING_LIMIT; binding++) {
        ShaderArray *array = &arrays[binding];
        ArrayUse use = uses[binding];
        bool has_one_view =
            is_power_of_two(array->element_sizes) && !use.has_long_atomics && !use.is_by_address;
        array->is_restrict = !use.is_written || has_one_view;
        array->is_coherent = use.has_volatile_access ||
                             (use.is_written && use.is_loaded && orders_memory) ||
                             (use.has_plain_store && has_global_fence);
        array->is_readonly = !use.is_written && !array->is_coherent &&
                             !needs_workaround(context, SHADER_AVOID_READONLY);
        if (use.is_by_address) {
            interface->stores_by_address = use.is_written;
            continue;
        }
        interface->used_bindings |= (uint32_t)(array->element_sizes != 0) << binding;
        interface->written_bindings |= (uint32_t)use.is_written << binding;
    }
    return arrays;
}
