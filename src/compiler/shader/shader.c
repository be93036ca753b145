// The order of the passes: deal work-items to invocations, lower what the target lacks, and then
// fit the result to the driver.
#include "compiler/shader/shader.h"

#include "compiler/analysis/shape.h"
#include "compiler/passes/groups.h"
#include "compiler/passes/passes.h"
#include "compiler/shader/finishing.h"
#include "compiler/shader/image_uses.h"
#include "compiler/shader/store_races.h"

enum {
    PRIVATE_ARRAY_LIMIT = 16384, // drivers fail on much more, and not always with an error
    LARGEST_SAMPLE_GROUP = 1024, // the device launches none larger
    SAMPLE_GROUP_SIZE = 64,
    SAMPLE_LOCAL_ARGUMENT_SIZE = 1024,
};

static bool group_fits(const ShaderRequest *request)
{
    uint32_t invocations = 1;
    for (unsigned d = 0; d < 3; d++) {
        uint32_t size = request->variant->launch.local_size[d] / request->shape.merge[d];
        if (size > request->target->max_group_size[d]) {
            return false;
        }
        invocations *= size;
    }
    return invocations <= request->target->max_invocations;
}

// The driver's own sub-groups serve a group that is one row of invocations, an item each. They may
// be several of the kernel's.
static bool runs_in_lock_step(const ShaderRequest *request)
{
    const GroupShape *shape = &request->shape;
    const ShaderTarget *target = request->target;
    return shape->merge[0] * shape->merge[1] == 1 && shape->fused <= 1 &&
           group_capacity(&request->variant->launch) <=
               MIN(target->max_invocations, target->max_group_size[0]) &&
           ir_sub_group_size(request->kernel, target_sub_group_size(&request->variant->target)) <=
               target->sub_group_size;
}

static IrFunction *prepare(Arena *arena, const ShaderRequest *request, const Variant *variant)
{
    IrKernel kernel = *request->kernel;
    bool has_textures = false;
    for (size_t i = 0; i < kernel.arguments.count; i++) {
        has_textures |= request->places[i].texture.kind != NO_TEXTURE;
    }
    if (has_textures) {
        kernel.entry = expose_images(arena, request->kernel, request->target);
        pass_lower_textures(kernel.entry, request->kernel, request->places, variant);
        check_after_pass(kernel.entry, "lower_textures");
    }
    return prepare_kernel(arena, &kernel, variant);
}

static void merge(IrFunction *function, Variant *variant, unsigned dimension, unsigned factor,
                  MergeLayout layout)
{
    if (factor > 1) {
        optimize_function(function, variant);
        pass_merge_items(function, &variant->launch, dimension, factor, layout);
        pass_bound_global_ids(function, dimension, factor);
        check_after_pass(function, "merge_items");
    }
}

static IdForm choose_id_form(const IrFunction *function, const ShaderRequest *request)
{
    const GroupShape *shape = &request->shape;
    if (function->sub_group_size) {
        return IDS_FLAT;
    }
    bool is_plain = request->variant->launch.narrow_ids && !shape->is_strided && shape->fused <= 1;
    return is_plain ? IDS_GLOBAL : IDS_BY_GROUP;
}

// Merging x last leaves the accesses of neighbours along x next to each other.
static void shape_group(IrFunction *function, Variant *variant, const ShaderRequest *request)
{
    const GroupShape *shape = &request->shape;
    IdForm ids = choose_id_form(function, request);
    pass_lower_launch(function, request->kernel, &variant->launch, ids);
    unsigned merged = (shape->merge[0] > 1 ? SHAPE_X : 0) | (shape->merge[1] > 1 ? SHAPE_Y : 0);
    if (merged) {
        pass_join_loops(function, merged);
        check_after_pass(function, "join_loops");
    }
    merge(function, variant, 1, shape->merge[1], MERGE_ADJACENT);
    merge(function, variant, 0, shape->merge[0],
          shape->is_strided ? MERGE_STRIDED : MERGE_ADJACENT);
    if (shape->unroll > 1) {
        optimize_function(function, variant);
        pass_unroll_partly(function, shape->unroll);
        check_after_pass(function, "unroll_partly");
    }
    if (shape->is_ragged) {
        pass_guard_range(function, request->kernel, &variant->launch, ids, shape->merge);
    }
}

static void fold_large_group(IrFunction *function, Variant *variant, const ShaderRequest *request)
{
    const ShaderTarget *target = request->target;
    pass_lower_launch(function, request->kernel, &variant->launch, IDS_FLAT);
    uint32_t size = variant->launch.local_size[0];
    uint32_t limit = MIN(target->max_invocations, target->max_group_size[0]);
    uint32_t factor = (uint32_t)divide_up(size, limit);
    pass_pad_group(function, &variant->launch, (uint32_t)align_up(size, factor));
    merge(function, variant, 0, factor, MERGE_STRIDED);
}

// A program binary may come from a device that has them.
static void refuse_missing_types(const IrFunction *function, const ShaderTarget *target)
{
    bool has_long_atomics =
        shader_has_type(target, IR_I64) && target->capabilities & SHADER_INT64_ATOMICS;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_uses_type(instr, IR_F64) && !shader_has_type(target, IR_F64)) {
            arena_fail(function->arena, "this device has no double precision");
        }
        if (instr->op == IR_ATOMIC && instr->type == IR_I64 && !has_long_atomics) {
            arena_fail(function->arena, "this device has no 64-bit atomics");
        }
    }
}

static bool is_placed_by_address(const IrFunction *function, const ShaderRequest *request)
{
    const ShaderTarget *target = request->target;
    bool holds = target->capabilities & SHADER_BUFFER_ADDRESSES &&
                 shader_has_type(target, IR_I64) && function->pointer_int == IR_I64;
    for (size_t i = 0; i < request->kernel->arguments.count; i++) {
        holds &= request->places[i].binding >= BY_ADDRESS;
    }
    return holds;
}

// Gives the shader as far as its service binding decides it.
static Shader lower_memory(IrFunction *function, Variant *variant, const ShaderRequest *request)
{
    const ShaderTarget *target = request->target;
    bool spills = target->workarounds & SHADER_SPILL_PRIVATE_ARRAYS;
    MemoryPlan plan = {request->kernel, request->places, target->shared_size,
                       spills ? 0 : PRIVATE_ARRAY_LIMIT, is_placed_by_address(function, request)};
    pass_fix_local_arguments(function, &plan);
    if (request->shape.fused > 1) {
        pass_fuse_groups(function, &variant->launch, request->shape.fused);
    }
    optimize_function(function, variant);
    refuse_missing_types(function, target);
    pass_lower_missing_ops(function, variant, target);
    ServiceLayout service = pass_place_variables(function, &variant->launch, &plan);
    check_after_pass(function, "place_variables");
    bool checks_pointers = pass_lower_pointers(function, &plan);
    check_after_pass(function, "lower_pointers");
    variant->launch.distinct_buffers = true; // arguments that may overlap share a binding
    pass_mark_constant_loads(function);
    if (plan.is_by_address) {
        optimize_function(function, variant); // brings the constant part of each address to the top
        pass_align_addresses(function);
        check_after_pass(function, "align_addresses");
    }
    return (Shader){.interface = {.service_size = service.size,
                                  .spill_size = service.group_size,
                                  .checks_pointers = checks_pointers},
                    .service = service.contents,
                    .target = target};
}

static void lower_long_types(IrFunction *function, const Variant *variant,
                             const ShaderTarget *target)
{
    if (shader_has_type(target, IR_I64)) {
        pass_narrow_long_phis(function);
        pass_split_long_accesses(function);
    } else {
        pass_split_long_integers(function, variant);
    }
    pass_split_arguments(function);
    check_after_pass(function, "lower_long_types");
    optimize_function(function, variant);
}

static void lower_small_types(IrFunction *function, const Variant *variant,
                              const ShaderTarget *target, StoreRaces races)
{
    pass_lower_accesses(function, &variant->launch, usable_capabilities(target), races);
    check_after_pass(function, "lower_accesses");
    pass_widen_small_integers(function, target->capabilities);
    check_after_pass(function, "widen_small_integers");
    optimize_function(function, variant);
    if (pass_compact_tiles(function, &variant->launch)) {
        check_after_pass(function, "compact_tiles");
        optimize_function(function, variant);
    }
}

// Optimising may move a small integer that is only loaded or stored into a phi, or make it
// constant.
static void confine_small_integers(IrFunction *function, uint32_t capabilities)
{
    bool stores_bytes = (capabilities & (SHADER_BYTE_STORAGE | SHADER_INT8)) == SHADER_BYTE_STORAGE;
    bool stores_shorts =
        (capabilities & (SHADER_SHORT_STORAGE | SHADER_INT16)) == SHADER_SHORT_STORAGE;
    if (stores_bytes || stores_shorts) {
        pass_widen_small_integers(function, capabilities);
    }
}

static void finish_control(IrFunction *function, const ShaderContext *context)
{
    if (needs_workaround(context, SHADER_ADD_IDLE_EXITS)) {
        pass_add_idle_exits(function, context);
    }
    if (needs_workaround(context, SHADER_SPLIT_ARMS)) {
        pass_split_arms(function);
    }
    check_after_pass(function, "finish_control");
}

static void finish_accesses(IrFunction *function, const ShaderContext *context,
                            uint32_t swapped_bindings)
{
    if (needs_workaround(context, SHADER_PIN_SHARED_LOADS)) {
        pass_pin_shared_loads(function);
    }
    pass_vectorize_accesses(function, context);
    pass_gather_texels(function);
    if (needs_workaround(context, SHADER_ATOMIC_VOLATILE_LOADS)) {
        pass_make_loads_atomic(function, swapped_bindings);
    }
    pass_place_fences(function, context);
    if (needs_workaround(context, SHADER_OMIT_FENCES)) {
        pass_omit_fences(function);
    }
}

static void prepare_dry_run(Shader *shader, IrFunction *function, const ShaderContext *context,
                            const IrKernel *kernel)
{
    DryRun dry_run = plan_dry_run(function, context, kernel);
    shader->dry_run_block = dry_run.block;
    if (dry_run.needs_flag) {
        pass_add_dry_run(function, launch_words_offset(kernel) + offsetof(LaunchWords, is_dry_run));
    }
}

// Operands and tests are hidden before the guards are made, whose own need no hiding.
static void finish_arithmetic(IrFunction *function, const ShaderContext *context)
{
    if (context->target->capabilities & SHADER_DOT_PRODUCTS) {
        pass_find_dot_products(function);
    }
    if (is_guaranteed(context, SHADER_PAIRED_HALVES) && is_guaranteed(context, SHADER_PRECISE)) {
        pass_pair_halves(function, context);
    }
    pass_regroup_sums(function);
    pass_resize_ops(function, context);
    pass_flush_constants(function);
    pass_expand_extremes(function, context);
    pass_hide_operands(function, context);
    pass_hide_tests(function, context);
    pass_guard_integers(function, context);
    pass_guard_floats(function, context);
    pass_hide_floats(function, context);
    check_after_pass(function, "finish_arithmetic");
}

static void lay_out(Shader *shader, IrFunction *function, const ShaderContext *context)
{
    pass_remove_dead_code(function);
    WordOffsets words = pass_pack_arguments(function);
    if (words.count > context->target->uniform_words) {
        arena_fail(function->arena, "its arguments need %zu uniform words, and the driver has %u",
                   words.count, context->target->uniform_words);
    }
    ir_renumber(function);
    shader->function = function;
    shader->word_offsets = words.items;
    shader->interface.word_count = (uint32_t)words.count;
    shader->arrays = describe_arrays(function, context, &shader->interface);
    for (unsigned d = 0; d < 3; d++) {
        shader->group_size[d] = context->launch->local_size[d];
    }
}

static void list_textures(Shader *shader, const ShaderRequest *request)
{
    for (size_t i = 0; i < request->kernel->arguments.count; i++) {
        TexturePlace place = request->places[i].texture;
        if (place.kind != NO_TEXTURE) {
            shader->textures[place.unit] = place;
            shader->interface.texture_units |= 1U << place.unit;
        }
    }
}

Shader lower_shader(Arena *arena, const ShaderRequest *request)
{
    const ShaderTarget *target = request->target;
    Variant variant = *request->variant;
    variant.options.unoptimized = false; // lowering needs tidy addresses
    variant.options.is_draft = request->shape.is_draft;
    variant.target.lacks_lock_step = !runs_in_lock_step(request);
    variant.target.has_half = shader_has_type(target, IR_F16);
    IrFunction *function = prepare(arena, request, &variant);
    refuse_deep_nesting(function);
    pass_merge_ifs(function);
    StoreRaces races =
        find_store_races(function, &variant.launch, request->kernel, request->places);
    if (function->sub_group_size || group_fits(request)) {
        shape_group(function, &variant, request);
    } else {
        fold_large_group(function, &variant, request);
    }

    Shader shader = lower_memory(function, &variant, request);
    lower_long_types(function, &variant, target);
    if (target->workarounds & SHADER_EMULATE_NEAREST) {
        pass_emulate_nearest(function, &variant.launch);
    }
    uint32_t swapped_bindings = find_swapped_bindings(function); // before lowering adds its own
    lower_small_types(function, &variant, target, races);
    while (target->workarounds & SHADER_FOLD_CROSSING_BOUNDS &&
           pass_fold_crossing_bounds(function)) {
        optimize_function(function, &variant);
    }

    uint32_t zero_offset = launch_words_offset(request->kernel) + offsetof(LaunchWords, zero);
    ShaderContext context = {target, &variant.launch, zero_offset, request->relaxed_math};
    pass_span_bindings(function, &context, request);
    shader.interface.checks_loops = pass_check_loop_cap(function, &context);
    if (target->proves_completion) {
        pass_prove_completion(function, &context);
    }
    finish_control(function, &context);
    finish_accesses(function, &context, swapped_bindings);
    if (request->shape.unroll > 1) {
        pass_lift_loads(function, &context);
    }
    if (target->needs_dry_run) {
        prepare_dry_run(&shader, function, &context, request->kernel);
    }
    pass_index_elements(function, &context);
    pass_offset_global_ids(function, request->kernel, request->shape.merge);
    check_after_pass(function, "finish_accesses");
    confine_small_integers(function, usable_capabilities(target));
    finish_arithmetic(function, &context);
    lay_out(&shader, function, &context);
    list_textures(&shader, request);
    return shader;
}

Shader lower_sample_shader(Arena *arena, const IrKernel *kernel, const ShaderTarget *target)
{
    Variant variant = {.target.traits = shader_traits(target),
                       .launch.narrow_ids = true,
                       .launch.narrow_offsets = true};
    uint64_t items = 1;
    for (unsigned d = 0; d < 3; d++) {
        uint32_t usual = d == 0 ? SAMPLE_GROUP_SIZE : 1;
        variant.launch.local_size[d] = kernel->required_size[d] ? kernel->required_size[d] : usual;
        items *= variant.launch.local_size[d];
        if (items > LARGEST_SAMPLE_GROUP) {
            arena_fail(arena, "'%s' requires a group of more than %d work-items", kernel->name,
                       LARGEST_SAMPLE_GROUP);
        }
    }
    ArgumentPlace *places = ARENA_ARRAY(arena, ArgumentPlace, kernel->arguments.count);
    uint32_t binding = SERVICE_BINDING;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        IrArgumentKind kind = kernel->arguments.items[i].kind;
        places[i].binding = NO_BINDING;
        if (kind == IR_ARGUMENT_LOCAL) {
            places[i].local_size = SAMPLE_LOCAL_ARGUMENT_SIZE;
        } else if (kind != IR_ARGUMENT_VALUE && kind != IR_ARGUMENT_SAMPLER) {
            bool is_own = binding + 1 < target->block_count;
            binding += is_own;
            places[i] = (ArgumentPlace){.binding = (uint16_t)binding,
                                        .base_alignment = is_own ? 0 : RUN_SIZE_LIMIT};
        }
    }
    ShaderRequest request = {kernel, &variant, target, places, {.merge = {1, 1, 1}}, false};
    return lower_shader(arena, &request);
}
