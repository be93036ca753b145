// Shaders are found by variant, and then by group shape and by the places of the arguments.
#include "devices/gles3/kernel.h"

#include <string.h>

#include "devices/gles3/dispatch.h"
#include "runtime/variant.h"
#include "support/heap.h"

enum {
    PROGRAMS_A_VARIANT = 16,
};

// Listed from the most recently used. A refusal is kept too, since finding it took a compilation.
typedef struct Entry {
    struct Entry *next;
    Program *program;
    DeviceError *why;
    GroupShape shape;
    ArgumentPlace places[];
} Entry;

typedef struct Family {
    Variant variant;
    Entry *entries;
} Family;

typedef struct KernelState {
    Survey survey;
    VariantTable tables[2]; // without and with the arguments' low zeros, which only merging needs

    // Room for the launch at hand.
    ArgumentPlace *places;
    DeviceStorage **pieces;
    uint8_t *block;
} KernelState;

static cl_int fail_on_host(DeviceError *error)
{
    return gl_fail(error, CL_OUT_OF_HOST_MEMORY, "out of host memory");
}

static size_t places_size(const DeviceKernel *kernel)
{
    return kernel->kernel->arguments.count * sizeof(ArgumentPlace);
}

static void destroy_entries(Gpu *gpu, Entry *entry)
{
    for (Entry *next; entry; entry = next) {
        next = entry->next;
        if (entry->program) {
            program_destroy(gpu, entry->program);
        }
        heap_free(entry->why);
        heap_free(entry);
    }
}

static void destroy_family(void *gpu, void *code)
{
    Family *family = code;
    if (family) {
        destroy_entries(gpu, family->entries);
        heap_free(family);
    }
}

void kernel_forget(Gpu *gpu, DeviceKernel *kernel)
{
    KernelState *state = kernel->state;
    if (!state) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(state->tables); i++) {
        variant_table_clear(&state->tables[i], destroy_family, gpu);
    }
    heap_free(state->places);
    heap_free(state->pieces);
    heap_free(state->block);
    heap_free(state);
    kernel->state = NULL;
}

typedef struct SurveyWork {
    const IrKernel *kernel;
    Variant variant;
    Survey *survey;
} SurveyWork;

static void take_survey(Arena *arena, void *context)
{
    SurveyWork *work = context;
    *work->survey = survey_kernel(arena, work->kernel, &work->variant);
}

static cl_int meet_kernel(Gpu *gpu, DeviceKernel *kernel, DeviceError *error)
{
    KernelState *state = kernel->state = heap_alloc(sizeof *state);
    if (!state) {
        return fail_on_host(error);
    }
    size_t count = kernel->kernel->arguments.count + 1;
    state->places = heap_alloc(count * sizeof *state->places);
    state->pieces = heap_alloc(count * sizeof *state->pieces);
    state->block = heap_alloc(launch_words_offset(kernel->kernel) + sizeof(LaunchWords));
    Arena *arena = NULL;
    SurveyWork work = {.kernel = kernel->kernel, .survey = &state->survey};
    work.variant.traits = shader_traits(&gpu->facts.target);
    work.variant.narrow_offsets = true;
    cl_int status = state->places && state->pieces && state->block
                        ? run_in_arena(&arena, take_survey, &work, error)
                        : fail_on_host(error);
    arena_destroy(arena);
    if (status != CL_SUCCESS) {
        kernel_forget(gpu, kernel);
    }
    return status;
}

static Family *find_family(Gpu *gpu, const Launch *launch, const Geometry *geometry)
{
    KernelState *state = launch->kernel->state;
    VariantPolicy policy = {.traits = shader_traits(&gpu->facts.target),
                            .low_zero_bits = geometry->shape.merge[0] > 1,
                            .needs_local_size = true};
    VariantTable *table = &state->tables[policy.low_zero_bits];
    Variant variant;
    variant_for_launch(&variant, launch, geometry->local_size, &policy);
    Family *family = variant_table_find(table, &variant, &policy);
    if (family) {
        return family;
    }
    family = heap_alloc(sizeof *family);
    void *evicted = NULL;
    if (!family || !variant_table_add(table, &variant, family, &evicted)) {
        heap_free(family);
        return NULL;
    }
    destroy_family(gpu, evicted);
    family->variant = variant;
    return family;
}

// Unlinks the entry for this launch, or else makes room for one.
static Entry *take_entry(Gpu *gpu, Family *family, const DeviceKernel *kernel,
                         const GroupShape *shape)
{
    const KernelState *state = kernel->state;
    Entry **link = &family->entries;
    for (unsigned count = 1; *link; link = &(*link)->next, count++) {
        Entry *entry = *link;
        if (memcmp(&entry->shape, shape, sizeof *shape) == 0 &&
            memcmp(entry->places, state->places, places_size(kernel)) == 0) {
            *link = entry->next;
            return entry;
        }
        if (count == PROGRAMS_A_VARIANT) {
            destroy_entries(gpu, entry);
            *link = NULL;
            break;
        }
    }
    return NULL;
}

static cl_int create_program(Gpu *gpu, const DeviceKernel *kernel, const Variant *variant,
                             Entry *entry, DeviceError *error)
{
    const BuildOptions *options = kernel->options;
    ShaderRequest request = {
        .kernel = kernel->kernel,
        .variant = variant,
        .target = &gpu->facts.target,
        .places = entry->places,
        .shape = entry->shape,
        .relaxed_math = options && (options->fast_relaxed_math ||
                                    (options->unsafe_math && options->finite_math_only)),
    };
    Hash128 key = variant_cache_key(kernel, variant);
    key = hash_extend(key, request.target, sizeof *request.target);
    key = hash_extend(key, &entry->shape, sizeof entry->shape);
    key = hash_extend(key, entry->places, places_size(kernel));
    return program_create(gpu, &request, key, &entry->program, error);
}

static cl_int find_program(Gpu *gpu, const Launch *launch, const Geometry *geometry,
                           Program **program, DeviceError *error)
{
    const DeviceKernel *kernel = launch->kernel;
    const KernelState *state = kernel->state;
    Family *family = find_family(gpu, launch, geometry);
    Entry *entry = family ? take_entry(gpu, family, kernel, &geometry->shape) : NULL;
    if (family && !entry && (entry = heap_alloc(sizeof *entry + places_size(kernel)))) {
        entry->shape = geometry->shape;
        memcpy(entry->places, state->places, places_size(kernel));
    }
    if (!entry) {
        return fail_on_host(error);
    }
    entry->next = family->entries;
    family->entries = entry;
    if (entry->why) {
        *error = *entry->why;
        return CL_OUT_OF_RESOURCES;
    }
    cl_int status = CL_SUCCESS;
    if (!entry->program) {
        status = create_program(gpu, kernel, &family->variant, entry, error);
        entry->why = status == CL_OUT_OF_RESOURCES ? heap_copy(error, sizeof *error) : NULL;
    }
    *program = entry->program;
    return status;
}

static cl_int launch_in(Gpu *gpu, const Launch *launch, const Geometry *geometry,
                        DeviceError *error)
{
    KernelState *state = launch->kernel->state;
    Bindings bindings;
    Dispatch work = {launch, NULL, geometry->local_size, &bindings, state->places, state->block};
    cl_int status = assign_bindings(gpu, launch, &bindings, state->places, state->pieces, error);
    if (status == CL_SUCCESS) {
        status = find_program(gpu, launch, geometry, &work.program, error);
    }
    if (status != CL_SUCCESS) {
        error->cpu_may_run_it = true;
        return status;
    }
    return dispatch(gpu, &work, error);
}

cl_int kernel_launch_with(Gpu *gpu, const Launch *launch, Tactic tactic, DeviceError *error)
{
    cl_int status = launch->kernel->state ? CL_SUCCESS : meet_kernel(gpu, launch->kernel, error);
    if (status != CL_SUCCESS) {
        error->cpu_may_run_it = true;
        return status;
    }
    const KernelState *state = launch->kernel->state;
    Geometry geometry;
    if (!plan_geometry(&state->survey, &gpu->facts.target, launch, tactic, &geometry)) {
        return gl_fail(error, CL_INVALID_VALUE, "the sizes do not allow this way of merging");
    }
    return launch_in(gpu, launch, &geometry, error);
}

cl_int kernel_launch(Gpu *gpu, const Launch *launch, DeviceError *error)
{
    return kernel_launch_with(gpu, launch, (Tactic){{1, 1}, false, 256}, error);
}
