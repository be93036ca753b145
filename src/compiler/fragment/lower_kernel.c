// What is done to a kernel once, whatever its launches: afterwards it reads only `global_id` and
// whole words, and its only effects are plain stores to bindings.
#include <stdio.h>
#include <string.h>

#include "compiler/analysis/kept_pointers.h"
#include "compiler/fragment/pass_shape.h"
#include "compiler/ir/clone.h"

enum {
    LARGEST_INDEXED_ARRAY = 64, // elements; each access becomes a select for each
    PRIVATE_LIMIT = 1 << 20,
};

void fragment_describe_location(const FragmentKernel *kernel, IrLocation location, char *text,
                                size_t size)
{
    if (location.line == 0 || location.file >= kernel->module->files.count) {
        snprintf(text, size, "%s", kernel->kernel->name);
    } else {
        snprintf(text, size, "%s:%u", kernel->module->files.items[location.file], location.line);
    }
}

_Noreturn void fragment_refuse(Arena *arena, const FragmentKernel *kernel, const IrInstr *instr,
                               const char *reason)
{
    char place[120];
    fragment_describe_location(kernel, instr ? instr->location : (IrLocation){0}, place,
                               sizeof place);
    arena_fail(arena, "%s: %s", place, reason);
}

static const char *obstacle_in(const IrKernel *kernel, const IrInstr *instr)
{
    if (kernel->variables_size) {
        return "a fragment shader has no program-scope variables";
    }
    if (instr->op == IR_BARRIER) {
        return "a fragment shader has no barriers";
    }
    if (ir_has(instr, IR_MEETS)) {
        return "a fragment shader has no sub-groups";
    }
    if (instr->op == IR_ATOMIC) {
        bool prints = ir_hidden_argument(kernel, IR_HIDDEN_PRINTF) != NULL;
        return prints ? "a fragment shader cannot print" : "a fragment shader has no atomics";
    }
    if (ir_is_access(instr) && instr->space == IR_LOCAL) {
        return "a fragment shader has no local memory";
    }
    if (instr->op == IR_LOAD && instr->is_volatile && instr->space != IR_PRIVATE) {
        return "a fragment shader cannot see memory change, as a volatile load may need to";
    }
    return ir_uses_type(instr, IR_F64) ? "a fragment shader has no double precision" : NULL;
}

static void check_instrs(const FragmentKernel *kernel, IrFunction *function)
{
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        const char *obstacle = obstacle_in(kernel->kernel, instr);
        if (obstacle) {
            fragment_refuse(function->arena, kernel, instr, obstacle);
        }
        instr->is_volatile = false;
        if (instr->op == IR_FENCE) {
            ir_remove(instr);
        }
    }
}

// Replaces an access to a private variable with one at each place that it may have.
static void spread_access(IrFunction *function, IrInstr *access, uint32_t step)
{
    IrBuilder builder = ir_builder_before(function, access);
    IrInstr *start = access->operands[0]->operands[0];
    IrType type = ir_access_type(access);
    IrInstr *found = ir_constant(function, type, 0);
    for (uint32_t at = 0; at + ir_type_bits(type) / 8 <= start->variable->size; at += step) {
        IrInstr *is_here = ir_binary_int(&builder, IR_EQ, access->operands[0]->operands[1], at);
        IrInstr *address = ir_offset_by(&builder, start, at);
        IrInstr *old = ir_load(&builder, type, IR_PRIVATE, address, step);
        if (access->op == IR_LOAD) {
            found = ir_ternary(&builder, IR_SELECT, is_here, old, found);
        } else {
            IrInstr *value = ir_ternary(&builder, IR_SELECT, is_here, access->operands[1], old);
            ir_store(&builder, IR_PRIVATE, address, value, step);
        }
    }
    ir_replace(access, found);
}

// GLSL ES 1.00 cannot index an array by a value.
static void spread_private_accesses(const FragmentKernel *kernel, IrFunction *function)
{
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (!ir_is_access(instr) || instr->space != IR_PRIVATE) {
            continue;
        }
        const IrInstr *start = instr->operands[0]->operands[0];
        uint32_t step = MIN(ir_type_bits(ir_access_type(instr)) / 8, MAX(instr->alignment, 1U));
        if (start->op != IR_ADDRESS || start->variable->size / step > LARGEST_INDEXED_ARRAY) {
            fragment_refuse(function->arena, kernel, instr,
                            "a private array of more than 64 elements is indexed at run time");
        }
        spread_access(function, instr, step);
    }
    ir_resolve_all(function);
}

static IrInstr *range_word(const FragmentKernel *kernel, IrBuilder *builder, size_t field,
                           uint32_t axis)
{
    return ir_argument(builder, IR_I32, (uint32_t)field + 4 * (kernel->range_word + axis));
}

static IrInstr *lower_launch_value(const FragmentKernel *kernel, IrBuilder *builder,
                                   const IrInstr *instr)
{
    if (instr->op == IR_DIMENSIONS) {
        return range_word(kernel, builder, offsetof(RangeWords, dimensions), 0);
    }
    uint32_t axis = instr->dimension;
    IrInstr *offset = range_word(kernel, builder, offsetof(RangeWords, global_offset), axis);
    IrInstr *size = range_word(kernel, builder, offsetof(RangeWords, global_size), axis);
    IrInstr *local_size = range_word(kernel, builder, offsetof(RangeWords, local_size), axis);
    IrInstr *id = ir_launch_value(builder, IR_GLOBAL_ID, IR_I32, axis);
    switch (instr->op) {
    case IR_GLOBAL_ID:
        return id;
    case IR_LOCAL_ID:
        return ir_binary(builder, IR_UREM, ir_binary(builder, IR_SUB, id, offset), local_size);
    case IR_GROUP_ID:
        return ir_binary(builder, IR_UDIV, ir_binary(builder, IR_SUB, id, offset), local_size);
    case IR_GLOBAL_SIZE:
        return size;
    case IR_LOCAL_SIZE:
        return local_size;
    case IR_GROUP_COUNT:
        return ir_binary(builder, IR_UDIV, size, local_size);
    default:
        return offset;
    }
}

static IrInstr *lower_launch(IrBuilder *builder, IrInstr *instr, const void *kernel)
{
    if (!ir_is_launch_value(instr)) {
        return NULL;
    }
    return ir_resize(builder, instr->type, lower_launch_value(kernel, builder, instr), false);
}

static bool is_in_loop(const IrInstr *instr)
{
    while (instr && instr->op != IR_LOOP) {
        instr = instr->parent->owner;
    }
    return instr != NULL;
}

static void survey(Arena *arena, FragmentKernel *kernel)
{
    uint8_t *uses = kernel->word_uses = ARENA_ARRAY(arena, uint8_t, kernel->word_count);
    memset(uses + kernel->range_word, WORD_INTEGER, offsetof(RangeWords, local_size) / 4);
    for (const IrInstr *instr = kernel->function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_ARGUMENT && instr->type != IR_POINTER) {
            WordUse use = instr->type == IR_F32 ? WORD_FLOAT : WORD_INTEGER;
            uses[instr->argument_offset / 4] = MAX(uses[instr->argument_offset / 4], use);
        }
        if (!ir_is_access(instr)) {
            continue;
        }
        if (instr->space == IR_PRIVATE) {
            fragment_refuse(arena, kernel, instr, "this private variable has to be in memory");
        }
        if (instr->space == IR_LOCAL) { // reached through a pointer that was cast to another space
            fragment_refuse(arena, kernel, instr, obstacle_in(kernel->kernel, instr));
        }
        uint32_t binding = access_binding(instr);
        memset(uses + binding_word(kernel, binding, 0), WORD_INTEGER, sizeof(BindingWords) / 4);
        *(instr->op == IR_LOAD ? &kernel->read_bindings : &kernel->written_bindings) |= 1U
                                                                                        << binding;
        if (instr->type == IR_F32 && instr->alignment >= 4 && is_in_loop(instr)) {
            kernel->looped_float_bindings |= 1U << binding;
        }
    }
}

FragmentKernel *lower_fragment_kernel(Arena *arena, const FragmentRequest *request)
{
    FragmentKernel *kernel = ARENA_NEW(arena, FragmentKernel);
    kernel->module = request->module;
    kernel->kernel = request->kernel;
    kernel->range_word = launch_words_offset(request->kernel) / 4;
    kernel->binding_word = kernel->range_word + sizeof(RangeWords) / 4;
    kernel->word_count = kernel->binding_word + request->binding_count * sizeof(BindingWords) / 4;
    if (request->binding_count > FRAGMENT_BINDING_LIMIT) {
        fragment_refuse(arena, kernel, NULL, "the kernel has more buffers than a shader can bind");
    }

    // Preparing a kernel in full would turn divisions, which are cheap here, into long products.
    Variant variant = *request->variant;
    variant.options.unoptimized = true;
    Arena *scratch = arena_create_scratch(arena);
    IrFunction *function = prepare_kernel(scratch, request->kernel, &variant);
    variant.options.unoptimized = false;
    optimize_function(function, &variant);
    check_instrs(kernel, function);
    KeptPointers kept_pointers = find_kept_pointers(function, request->kernel);
    if (kept_pointers.keeps || kept_pointers.follows) {
        fragment_refuse(arena, kernel,
                        kept_pointers.keeps ? kept_pointers.keeps : kept_pointers.follows,
                        "a fragment shader cannot keep pointers in buffers, or follow them");
    }
    refuse_deep_nesting(function);

    MemoryPlan plan = {request->kernel, request->places, .private_limit = PRIVATE_LIMIT};
    kernel->constants = pass_place_variables(function, &variant.launch, &plan);
    kernel->constants.contents =
        arena_copy(arena, kernel->constants.contents, kernel->constants.size);
    if (kernel->constants.group_size > 0 || request->kernel->private_size > PRIVATE_LIMIT) {
        fragment_refuse(arena, kernel, NULL, "the kernel has too much private memory");
    }
    pass_lower_pointers(function, &plan);
    spread_private_accesses(kernel, function);
    ir_rewrite(function, lower_launch, kernel);
    pass_split_arguments(function);
    if (target_has(&variant.target, IR_TRAIT_TRUNCATES)) {
        pass_emulate_nearest(function, &variant.launch);
    }
    check_after_pass(function, "lower_fragment_kernel");
    variant.launch.distinct_buffers = true;
    optimize_function(function, &variant);

    IrFunction *kept = ir_clone_function(arena, function);
    ir_renumber(kept);
    kernel->function = kept;
    arena_destroy(scratch);
    survey(arena, kernel);
    return kernel;
}
