// The passes of compiler/shader, and the facts about a GPU that they go by. The target starts with
// no capability, guarantee or workaround, and each buffer has a binding of its own, from 1 on.
#include <string.h>

#include "../steps.h"
#include "compiler/shader/finishing.h"
#include "compiler/shader/image_uses.h"
#include "compiler/shader/store_races.h"

enum {
    ZERO_OFFSET = 100, // of the argument that hides values
    DRY_RUN_OFFSET = 104,
};

typedef struct Facts {
    ShaderTarget target;
    ShaderContext context;
    ArgumentPlace *places;
    MemoryPlan plan;
    StoreRaces races;
} Facts;

typedef struct Name {
    const char *name;
    uint32_t bit;
} Name;

static Facts *facts_of(PassCase *test)
{
    if (test->facts) {
        return test->facts;
    }
    Facts *facts = test->facts = ARENA_NEW(test->arena, Facts);
    facts->target = minimum_shader_target;
    facts->context = (ShaderContext){&facts->target, &test->variant.launch, ZERO_OFFSET, false};
    facts->places = ARENA_ARRAY(test->arena, ArgumentPlace, test->kernel->arguments.count);
    uint16_t binding = SERVICE_BINDING;
    for (size_t i = 0; i < test->kernel->arguments.count; i++) {
        bool is_buffer = test->kernel->arguments.items[i].kind == IR_ARGUMENT_BUFFER;
        facts->places[i] =
            (ArgumentPlace){.local_size = 64, .binding = is_buffer ? ++binding : NO_BINDING};
    }
    facts->plan = (MemoryPlan){test->kernel, facts->places, 256, 256, false};
    return facts;
}

static const ShaderContext *context_of(PassCase *test)
{
    return &facts_of(test)->context;
}

static uint32_t named_bits(const PassCase *test, const Name *names, size_t count)
{
    uint32_t bits = 0;
    for (size_t word = 0; word < COUNT_OF(test->words) && *test->words[word]; word++) {
        size_t i = 0;
        while (i < count && strcmp(names[i].name, test->words[word]) != 0) {
            i++;
        }
        if (i == count) {
            arena_fail(test->arena, "nothing is called '%s'", test->words[word]);
        }
        bits |= names[i].bit;
    }
    return bits;
}

STEP(capabilities)
{
    static const Name names[] = {
        {"int8", SHADER_INT8},
        {"int16", SHADER_INT16},
        {"int64", SHADER_INT64},
        {"byte_storage", SHADER_BYTE_STORAGE},
        {"short_storage", SHADER_SHORT_STORAGE},
    };
    facts_of(test)->target.capabilities = named_bits(test, names, COUNT_OF(names));
}

STEP(guarantees)
{
    static const Name names[] = {
        {"precise", SHADER_PRECISE},
        {"plain_tests", SHADER_PLAIN_TESTS},
        {"min_drops_nan", SHADER_MIN_DROPS_NAN},
        {"exact_signs", SHADER_EXACT_SIGNS},
        {"saturating_conversions", SHADER_SATURATING_CONVERSIONS},
        {"wrapping_indices", SHADER_WRAPPING_INDICES},
        {"exact_doubles", SHADER_EXACT_DOUBLES},
        {"fused_double_fma", SHADER_FUSED_DOUBLE_FMA},
    };
    facts_of(test)->target.guarantees = named_bits(test, names, COUNT_OF(names));
}

STEP(workarounds)
{
    static const Name names[] = {
        {"hide_negations", SHADER_HIDE_NEGATIONS},
        {"hide_unsigned_conversions", SHADER_HIDE_UNSIGNED_CONVERSIONS},
        {"split_unsigned_conversions", SHADER_SPLIT_UNSIGNED_CONVERSIONS},
        {"hide_atomic_operands", SHADER_HIDE_ATOMIC_OPERANDS},
        {"hide_factors", SHADER_HIDE_FACTORS},
        {"fence_before_atomics", SHADER_FENCE_BEFORE_ATOMICS},
    };
    facts_of(test)->target.workarounds = named_bits(test, names, COUNT_OF(names));
}

STEP(keeps_specials)
{
    facts_of(test)->target.float_controls.keeps_specials = test->numbers[0];
}

STEP(relaxed_math)
{
    facts_of(test)->context.relaxed_math = true;
}

STEP(loop_cap)
{
    facts_of(test)->target.loop_cap = test->numbers[0];
}

// sub_groups=KERNEL'S SIZE,DRIVER'S SIZE
STEP(sub_groups)
{
    test->function->sub_group_size = test->numbers[0];
    facts_of(test)->target.sub_group_size = test->numbers[1];
}

STEP(by_address)
{
    Facts *facts = facts_of(test);
    facts->plan.is_by_address = true;
    for (size_t i = 0; i < test->kernel->arguments.count; i++) {
        if (facts->places[i].binding != NO_BINDING) {
            facts->places[i] = (ArgumentPlace){.binding = BY_ADDRESS, .base_alignment = 16};
        }
    }
}

// racing=MASK OF BINDINGS
STEP(racing)
{
    facts_of(test)->races.bindings = test->numbers[0];
}

STEP(store_races)
{
    StoreRaces races = find_store_races(test->function, &test->variant.launch, test->kernel,
                                        facts_of(test)->places);
    text_printf(&test->report, "bindings 0x%x, local %d\n", races.bindings, races.in_local_memory);
}

// For a routine of the library, which is too long to compare: whether such an op is left.
STEP(has_op)
{
    bool found = false;
    for (const IrInstr *instr = test->function->body.first; instr; instr = ir_walk(instr)) {
        found |= strcmp(ir_ops[instr->op].name, test->words[0]) == 0 &&
                 strcmp(ir_type_name(instr->type), test->words[1]) == 0;
    }
    text_printf(&test->report, "%s %s: %s\n", test->words[0], test->words[1], found ? "yes" : "no");
}

static IdForm id_form(const char *name)
{
    if (strcmp(name, "global") == 0) {
        return IDS_GLOBAL;
    }
    return strcmp(name, "flatten") == 0 ? IDS_FLAT : IDS_BY_GROUP;
}

// lower_launch[=global|flatten]
STEP(lower_launch)
{
    pass_lower_launch(test->function, test->kernel, &test->variant.launch, id_form(test->words[0]));
}

// bound_global_ids=MERGED ALONG X
STEP(bound_global_ids)
{
    pass_bound_global_ids(test->function, 0, test->numbers[0]);
}

// offset_global_ids=MERGED ALONG X
STEP(offset_global_ids)
{
    pass_offset_global_ids(test->function, test->kernel,
                           (const uint32_t[]){test->numbers[0], 1, 1});
}

STEP(merge_ifs)
{
    pass_merge_ifs(test->function);
}

STEP(pad_group)
{
    pass_pad_group(test->function, &test->variant.launch, test->numbers[0]);
}

// guard_range=MERGED ALONG X
STEP(guard_range)
{
    pass_guard_range(test->function, test->kernel, &test->variant.launch, IDS_BY_GROUP,
                     (const uint32_t[]){test->numbers[0], 1, 1});
}

STEP(lower_missing_ops)
{
    pass_lower_missing_ops(test->function, &test->variant, &facts_of(test)->target);
}

STEP(fix_local_arguments)
{
    pass_fix_local_arguments(test->function, &facts_of(test)->plan);
}

STEP(fuse_groups)
{
    pass_fuse_groups(test->function, &test->variant.launch, test->numbers[0]);
}

STEP(place_variables)
{
    pass_place_variables(test->function, &test->variant.launch, &facts_of(test)->plan);
}

STEP(lower_pointers)
{
    pass_lower_pointers(test->function, &facts_of(test)->plan);
}

STEP(align_addresses)
{
    pass_align_addresses(test->function);
}

STEP(mark_constant_loads)
{
    pass_mark_constant_loads(test->function);
}

STEP(split_long_integers)
{
    pass_split_long_integers(test->function, &test->variant);
}

STEP(split_long_accesses)
{
    pass_split_long_accesses(test->function);
}

STEP(narrow_long_phis)
{
    pass_narrow_long_phis(test->function);
}

STEP(split_arguments)
{
    pass_split_arguments(test->function);
}

STEP(emulate_nearest)
{
    pass_emulate_nearest(test->function, &test->variant.launch);
}

STEP(lower_accesses)
{
    const Facts *facts = facts_of(test);
    pass_lower_accesses(test->function, &test->variant.launch, facts->target.capabilities,
                        facts->races);
}

STEP(widen_small_integers)
{
    pass_widen_small_integers(test->function, facts_of(test)->target.capabilities);
}

STEP(compact_tiles)
{
    pass_compact_tiles(test->function, &test->variant.launch);
}

STEP(fold_crossing_bounds)
{
    pass_fold_crossing_bounds(test->function);
}

// The first buffer goes on in a second binding.
STEP(span_bindings)
{
    Facts *facts = facts_of(test);
    facts->places[0].extra_bindings = 1;
    pass_span_bindings(test->function, &facts->context,
                       &(ShaderRequest){.kernel = test->kernel, .places = facts->places});
}

STEP(pin_shared_loads)
{
    pass_pin_shared_loads(test->function);
}

STEP(check_loop_cap)
{
    pass_check_loop_cap(test->function, context_of(test));
}

STEP(prove_completion)
{
    pass_prove_completion(test->function, context_of(test));
}

STEP(add_idle_exits)
{
    pass_add_idle_exits(test->function, context_of(test));
}

STEP(split_arms)
{
    pass_split_arms(test->function);
}

// texture=ARGUMENT,UNIT,ACCESS,CHANNEL_FORMAT, for a 2D image of one channel
STEP(texture)
{
    facts_of(test)->places[test->numbers[0]].texture =
        (TexturePlace){.kind = TEXTURE_2D,
                       .unit = test->numbers[1],
                       .access = (uint8_t)test->numbers[2],
                       .format.type = (uint8_t)test->numbers[3]};
}

STEP(lower_textures)
{
    pass_lower_textures(test->function, test->kernel, facts_of(test)->places, &test->variant);
}

STEP(gather_texels)
{
    pass_gather_texels(test->function);
}

STEP(image_uses)
{
    static const uint8_t zeros[256];
    static const size_t origin[3];
    static const size_t ones[3] = {1, 1, 1};
    IrKernel kernel = *test->kernel;
    kernel.entry = test->function;
    const ImageUse *uses = find_image_uses(test->arena, &kernel, &facts_of(test)->target);
    for (size_t i = 0; i < kernel.arguments.count; i++) {
        if (uses[i].suits_texture) {
            Work work = estimate_work(&uses[i].accesses, &(WorkInputs){zeros, origin, ones, ones});
            text_printf(&test->report, "%zu: %g %s of %s, sampler 0x%x\n", i, work.steps - 1,
                        uses[i].is_written ? "writes" : "reads", ir_texel_names[uses[i].texel],
                        sampler_of_use(&uses[i], zeros));
        } else if (kernel.arguments.items[i].kind == IR_ARGUMENT_IMAGE) {
            text_printf(&test->report, "%zu: no texture\n", i);
        }
    }
}

STEP(vectorize_accesses)
{
    pass_vectorize_accesses(test->function, context_of(test));
}

STEP(lift_loads)
{
    pass_lift_loads(test->function, context_of(test));
}

STEP(make_loads_atomic)
{
    pass_make_loads_atomic(test->function, find_swapped_bindings(test->function));
}

STEP(place_fences)
{
    pass_place_fences(test->function, context_of(test));
}

STEP(omit_fences)
{
    pass_omit_fences(test->function);
}

// plan_dry_run[=counted], which says that the groups count themselves.
STEP(plan_dry_run)
{
    facts_of(test)->target.proves_completion = *test->words[0] != '\0';
    DryRun plan = plan_dry_run(test->function, context_of(test), test->kernel);
    LaunchWords words;
    memcpy(&words, plan.block + launch_words_offset(test->kernel), sizeof words);
    if (plan.needs_flag) {
        text_printf(&test->report, "needs a flag\n");
    } else {
        text_printf(&test->report, "runs as it is, with a global size of %u\n",
                    (unsigned)words.global_size[0]);
    }
}

STEP(add_dry_run)
{
    pass_add_dry_run(test->function, DRY_RUN_OFFSET);
}

STEP(index_elements)
{
    pass_index_elements(test->function, context_of(test));
}

STEP(find_dot_products)
{
    pass_find_dot_products(test->function);
}

STEP(pair_halves)
{
    pass_pair_halves(test->function, context_of(test));
}

STEP(resize_ops)
{
    pass_resize_ops(test->function, context_of(test));
}

STEP(flush_constants)
{
    pass_flush_constants(test->function);
}

STEP(expand_extremes)
{
    pass_expand_extremes(test->function, context_of(test));
}

STEP(hide_operands)
{
    pass_hide_operands(test->function, context_of(test));
}

STEP(hide_tests)
{
    pass_hide_tests(test->function, context_of(test));
}

STEP(guard_integers)
{
    pass_guard_integers(test->function, context_of(test));
}

STEP(guard_floats)
{
    pass_guard_floats(test->function, context_of(test));
}

STEP(hide_floats)
{
    pass_hide_floats(test->function, context_of(test));
}

STEP(pack_arguments)
{
    pass_pack_arguments(test->function);
}

STEP(coherent_bindings)
{
    ShaderInterface interface = {0};
    const ShaderArray *arrays = describe_arrays(test->function, context_of(test), &interface);
    uint32_t bindings = 0;
    for (unsigned binding = 0; binding < SHADER_BINDING_LIMIT; binding++) {
        bindings |= (uint32_t)arrays[binding].is_coherent << binding;
    }
    text_printf(&test->report, "0x%x\n", bindings);
}
