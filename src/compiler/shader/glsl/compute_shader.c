// The pipeline: deal work-items to invocations, lower to 32-bit words, and print.
#include "compiler/shader/glsl/compute_shader.h"

#include "compiler/analysis/shape.h"
#include "compiler/passes/groups.h"
#include "compiler/passes/passes.h"
#include "compiler/shader/glsl/printer.h"

enum {
    PRIVATE_ARRAY_LIMIT = 16384, // drivers fail on much more, and not always with an error
    LARGEST_SAMPLE_GROUP = 1024, // the device launches none larger
    SAMPLE_GROUP_SIZE = 64,
    SAMPLE_LOCAL_ARGUMENT_SIZE = 1024,
};

const ShaderTarget minimum_shader_target = {
    .max_invocations = 128,
    .max_group_size = {128, 128, 64},
    .shared_size = 16384,
    .block_count = 4,
    .uniform_words = 512,
};

const ShaderTarget typical_shader_target = {
    .features = SHADER_VERSION_320 | SHADER_PRECISE | SHADER_READONLY_BLOCKS,
    .max_invocations = 1024,
    .max_group_size = {1024, 1024, 64},
    .shared_size = 32768,
    .block_count = 16,
    .uniform_words = 1024,
};

uint32_t shader_traits(const ShaderTarget *target)
{
    return 1U << IR_TRAIT_GPU_MATH | 1U << IR_TRAIT_RELAXED_ATOMICS |
           (target->features & SHADER_FUSED_FMA ? 1U << IR_TRAIT_FMA : 0);
}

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

static void merge(IrFunction *function, Variant *variant, unsigned dimension, unsigned factor,
                  MergeLayout layout)
{
    if (factor > 1) {
        optimize_function(function, variant);
        pass_merge_items(function, &variant->launch, dimension, factor, layout);
        check_after_pass(function, "merge_items");
    }
}

// Merging x last leaves the accesses of neighbours along x next to each other.
static void shape_group(IrFunction *function, Variant *variant, const ShaderRequest *request)
{
    const GroupShape *shape = &request->shape;
    pass_lower_launch(function, request->kernel, &variant->launch, function->sub_group_size != 0);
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
        pass_guard_range(function, request->kernel, &variant->launch, shape->merge);
    }
}

static void fold_large_group(IrFunction *function, Variant *variant, const ShaderRequest *request)
{
    const ShaderTarget *target = request->target;
    pass_lower_launch(function, request->kernel, &variant->launch, true);
    uint32_t size = variant->launch.local_size[0];
    uint32_t limit = MIN(target->max_invocations, target->max_group_size[0]);
    uint32_t factor = (uint32_t)divide_up(size, limit);
    pass_pad_group(function, &variant->launch, (uint32_t)align_up(size, factor));
    merge(function, variant, 0, factor, MERGE_STRIDED);
}

// A program binary may come from a device that has them.
static void refuse_doubles(const IrFunction *function)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_uses_type(instr, IR_F64)) {
            arena_fail(function->arena, "this device has no double precision");
        }
    }
}

static ServiceLayout lower(IrFunction *function, Variant *variant, const ShaderRequest *request)
{
    MemoryPlan plan = {request->kernel, request->places, request->target->shared_size,
                       request->target->spills_private_arrays ? 0 : PRIVATE_ARRAY_LIMIT};
    pass_fix_local_arguments(function, &plan);
    if (request->shape.fused > 1) {
        pass_fuse_groups(function, &variant->launch, request->shape.fused);
    }
    optimize_function(function, variant);
    refuse_doubles(function);
    ServiceLayout service = pass_place_variables(function, &variant->launch, &plan);
    check_after_pass(function, "place_variables");
    pass_lower_pointers(function, &plan);
    check_after_pass(function, "lower_pointers");
    variant->launch.distinct_buffers = true; // arguments that may overlap share a binding
    pass_split_long_integers(function, variant);
    check_after_pass(function, "split_long_integers");
    optimize_function(function, variant);
    pass_lower_accesses(function, &variant->launch);
    check_after_pass(function, "lower_accesses");
    pass_widen_small_integers(function);
    check_after_pass(function, "widen_small_integers");
    optimize_function(function, variant);
    pass_pin_shared_loads(function);
    check_after_pass(function, "pin_shared_loads");
    return service;
}

Shader translate_compute_shader(Arena *arena, const ShaderRequest *request)
{
    Variant variant = *request->variant;
    variant.options.unoptimized =
        false; // the driver optimises anyway, and lowering needs tidy addresses
    variant.options.is_draft = request->shape.is_draft;
    variant.target.lacks_lock_step = !runs_in_lock_step(request);
    IrFunction *function = prepare_kernel(arena, request->kernel, &variant);
    refuse_deep_nesting(function);
    if (function->sub_group_size || group_fits(request)) {
        shape_group(function, &variant, request);
    } else {
        fold_large_group(function, &variant, request);
    }
    ServiceLayout service = lower(function, &variant, request);

    Shader shader = print_compute_shader(function, &variant.launch, request);
    shader.service = service.contents;
    shader.interface.service_size = service.size;
    shader.interface.spill_size = service.group_size;
    return shader;
}

const char *sample_compute_shader(Arena *arena, const IrKernel *kernel, const ShaderTarget *target)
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
    return translate_compute_shader(arena, &request).text;
}
