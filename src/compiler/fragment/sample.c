// Whether stores can be inverted depends on sizes and arguments, which a build does not have. So a
// few plausible launches are tried in turn, and the first that fits shows its shaders.
#include <string.h>

#include "compiler/fragment/fragment.h"

enum {
    SAMPLE_BUFFER_SIZE = 1 << 24,
    SAMPLE_IMAGE_SIDE = 64,
    SAMPLE_CHANNEL_ORDER = 0x10B5, // CL_RGBA
    SAMPLE_CHANNEL_TYPE = 0x10D2,  // CL_UNORM_INT8
    LARGEST_STEP = 3,
};

// Integer arguments are `first`, then each `step` bits more or less than the one before.
typedef struct Guess {
    uint32_t global_size;
    uint32_t first;
    int step;
} Guess;

static const Guess guesses[] = {{64, 64, 0}, {8, 8, 3}, {8, 4096, -3}};

typedef struct Sampler {
    FragmentRequest request;
    Variant variant;
    const FragmentTarget *target;
    FragmentKernel *kernel;
    uint32_t *words;
    Guess guess;
    Text out;
} Sampler;

static void know_word(Variant *variant, size_t offset, uint32_t bits)
{
    if (variant->launch.known_word_count < VARIANT_KNOWN_WORD_LIMIT) {
        variant->launch.known_words[variant->launch.known_word_count++] =
            (KnownWord){(uint32_t)offset, UINT32_MAX, bits};
    }
}

static void place_arguments(Arena *arena, Sampler *sampler)
{
    const IrKernel *kernel = sampler->request.kernel;
    ArgumentPlace *places = ARENA_ARRAY(arena, ArgumentPlace, kernel->arguments.count);
    sampler->request.places = places;
    sampler->request.binding_count = SERVICE_BINDING + 1;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const IrArgument *argument = &kernel->arguments.items[i];
        size_t header = argument->offset + IR_IMAGE_HEADER_OFFSET;
        bool is_bound = argument->kind == IR_ARGUMENT_BUFFER || argument->kind == IR_ARGUMENT_IMAGE;
        places[i].binding = is_bound ? (uint16_t)sampler->request.binding_count++ : NO_BINDING;
        if (argument->kind == IR_ARGUMENT_SAMPLER) {
            know_word(&sampler->variant, argument->offset,
                      IR_SAMPLER_CLAMP_TO_EDGE | IR_SAMPLER_NEAREST);
        } else if (argument->kind == IR_ARGUMENT_IMAGE) {
            know_word(&sampler->variant, header + offsetof(IrImageHeader, channel_order),
                      SAMPLE_CHANNEL_ORDER);
            know_word(&sampler->variant, header + offsetof(IrImageHeader, channel_type),
                      SAMPLE_CHANNEL_TYPE);
            know_word(&sampler->variant, header + offsetof(IrImageHeader, pixel_size), 4);
        }
    }
}

static void guess_arguments(Sampler *sampler)
{
    const IrKernel *kernel = sampler->request.kernel;
    uint32_t value = sampler->guess.first;
    unsigned steps = 0;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const IrArgument *argument = &kernel->arguments.items[i];
        uint32_t first = argument->offset / 4;
        if (argument->kind == IR_ARGUMENT_IMAGE) {
            const uint32_t side = SAMPLE_IMAGE_SIDE;
            const IrImageHeader header = {SAMPLE_CHANNEL_ORDER,
                                          SAMPLE_CHANNEL_TYPE,
                                          side,
                                          side,
                                          side,
                                          4 * side,
                                          4 * side * side,
                                          4};
            memcpy(sampler->words + first + IR_IMAGE_HEADER_OFFSET / 4, &header, sizeof header);
        }
        if (argument->kind != IR_ARGUMENT_VALUE ||
            sampler->kernel->word_uses[first] != WORD_INTEGER) {
            continue;
        }
        const char *type = argument->type_name ? argument->type_name : "";
        uint32_t stride = strstr(type, "long") || strcmp(type, "size_t") == 0 ? 2 : 1;
        for (uint32_t k = 0; k < divide_up(argument->size, 4); k += stride) {
            sampler->words[first + k] = value;
        }
        text_printf(&sampler->out, ", %s = %u", argument->name, value);
        int step = steps++ < LARGEST_STEP ? sampler->guess.step : 0;
        value = step > 0 ? value << step : value >> -step;
    }
}

// The launch has as many dimensions as the kernel asks about, and else is one work-item.
static void guess_range(Sampler *sampler)
{
    const FragmentKernel *kernel = sampler->kernel;
    RangeWords range = {0};
    for (const IrInstr *instr = kernel->function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_GLOBAL_ID) {
            range.dimensions = MAX(range.dimensions, instr->dimension + 1);
        }
    }
    text_printf(&sampler->out, "// kernel %s, global size%s", kernel->kernel->name,
                range.dimensions ? "" : " 1");
    for (unsigned axis = 0; axis < 3; axis++) {
        range.local_size[axis] = MAX(kernel->kernel->required_size[axis], 1);
        range.global_size[axis] = 1;
        if (axis < range.dimensions) {
            range.global_size[axis] =
                (uint32_t)align_up(sampler->guess.global_size, range.local_size[axis]);
            text_printf(&sampler->out, "%s %u", axis ? " by" : "", range.global_size[axis]);
        }
    }
    range.dimensions = MAX(range.dimensions, 1);
    memcpy(sampler->words + kernel->range_word, &range, sizeof range);
}

static void try_guess(Arena *arena, void *context)
{
    Sampler *sampler = context;
    const FragmentKernel *kernel = sampler->kernel;
    sampler->out = (Text){.arena = arena};
    sampler->words = ARENA_ARRAY(arena, uint32_t, kernel->word_count);
    guess_range(sampler);
    guess_arguments(sampler);
    const char *launch = text_string(&sampler->out);
    for (uint32_t binding = 0; binding < sampler->request.binding_count; binding++) {
        BindingWords shape = fragment_binding_words(
            binding == SERVICE_BINDING ? kernel->constants.size : SAMPLE_BUFFER_SIZE);
        memcpy(sampler->words + binding_word(kernel, binding, 0), &shape, sizeof shape);
    }
    LaunchPlan plan = plan_fragment_launch(arena, kernel, sampler->words, sampler->target);
    sampler->out = (Text){.arena = arena};
    if (plan.passes.count == 0) {
        text_printf(&sampler->out, "%s: stores nothing\n", launch);
    }
    for (size_t i = 0; i < plan.passes.count; i++) {
        const FragmentPass *pass = &plan.passes.items[i];
        Range *ranges = exact_word_ranges(arena, kernel, pass->words, pass->word_count);
        FragmentShader shader =
            translate_fragment_pass(arena, kernel, pass, ranges, sampler->target);
        text_printf(&sampler->out, "%s: pass %zu of %zu\n%s", launch, i + 1, plan.passes.count,
                    shader.text);
    }
}

static void lower(Arena *arena, void *context)
{
    Sampler *sampler = context;
    place_arguments(arena, sampler);
    sampler->kernel = lower_fragment_kernel(arena, &sampler->request);
}

// NULL, or why the work was refused.
static const char *attempt(Arena *arena, void (*work)(Arena *arena, void *context),
                           Sampler *sampler)
{
    ArenaStatus status = arena_guard(arena, work, sampler);
    if (status == ARENA_OUT_OF_MEMORY) {
        arena_fail(arena, "out of memory");
    }
    return status == ARENA_OK ? NULL : arena_copy_string(arena, arena_failure_reason(arena));
}

FragmentSample sample_fragment_shaders(Arena *arena, const IrModule *module, const IrKernel *kernel,
                                       const FragmentTarget *target)
{
    Sampler sampler = {.target = target,
                       .variant = {.target.traits = FRAGMENT_TRAITS,
                                   .launch.zero_offset = true,
                                   .launch.narrow_ids = true,
                                   .launch.narrow_offsets = true,
                                   .launch.distinct_buffers = true}};
    sampler.request = (FragmentRequest){module, kernel, &sampler.variant, .places = NULL};
    FragmentSample sample = {.refusal = attempt(arena, lower, &sampler)};
    for (size_t i = 0; sampler.kernel && i < COUNT_OF(guesses); i++) {
        sampler.guess = guesses[i];
        const char *refusal = attempt(arena, try_guess, &sampler);
        if (!refusal) {
            return (FragmentSample){.text = text_string(&sampler.out)};
        }
        sample.refusal = sample.refusal ? sample.refusal : refusal;
    }
    return sample;
}
