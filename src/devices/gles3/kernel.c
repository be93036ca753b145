// Shaders are found by variant, and then by group shape and by the places of the arguments.
#include "devices/gles3/kernel.h"

#include <string.h>
#include <time.h>

#include "devices/gles3/dispatch.h"
#include "devices/gles3/tuner.h"
#include "runtime/cache.h"
#include "runtime/settings.h"
#include "runtime/variant.h"
#include "support/heap.h"
#include "support/log.h"

enum {
    PROGRAMS_A_VARIANT = 16,
    SIZE_CLASS_LIMIT = 8,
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

typedef struct Tuning {
    uint64_t size_class;
    uint64_t uses;
    bool is_saved;
    Tuner tuner;
} Tuning;

typedef struct KernelState {
    Survey survey;
    Tuning tunings[SIZE_CLASS_LIMIT];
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
        error->cpu_may_run_it = true;
    }
    return status;
}

static Family *find_family(Gpu *gpu, const Launch *launch, const Geometry *geometry)
{
    KernelState *state = launch->kernel->state;
    VariantPolicy policy = {.traits = shader_traits(&gpu->facts.target),
                            .low_zero_bits =
                                geometry->shape.merge[0] > 1 || geometry->shape.unroll > 1,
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

// Binds and compiles, and so changes nothing that the program can see.
static cl_int prepare(Gpu *gpu, const Geometry *geometry, Dispatch *work, DeviceError *error)
{
    KernelState *state = work->launch->kernel->state;
    work->geometry = geometry;
    work->places = state->places;
    work->block = state->block;
    cl_int status =
        assign_bindings(gpu, work->launch, &work->bindings, state->places, state->pieces, error);
    if (status == CL_SUCCESS) {
        status = find_program(gpu, work->launch, geometry, &work->program, error);
    }
    error->cpu_may_run_it = status != CL_SUCCESS;
    return status;
}

static cl_int launch_in(Gpu *gpu, const Launch *launch, const Geometry *geometry,
                        DeviceError *error)
{
    Dispatch work = {.launch = launch};
    cl_int status = prepare(gpu, geometry, &work, error);
    return status == CL_SUCCESS ? dispatch(gpu, &work, error) : status;
}

cl_int kernel_launch_with(Gpu *gpu, const Launch *launch, Tactic tactic, DeviceError *error)
{
    cl_int status = launch->kernel->state ? CL_SUCCESS : meet_kernel(gpu, launch->kernel, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    const KernelState *state = launch->kernel->state;
    Geometry geometry;
    if (!plan_geometry(&state->survey, &gpu->facts.target, launch, tactic, &geometry)) {
        return gl_fail(error, CL_INVALID_VALUE, "the sizes do not allow this way of merging");
    }
    return launch_in(gpu, launch, &geometry, error);
}

static Hash128 tactic_cache_key(const Gpu *gpu, const DeviceKernel *kernel, uint64_t size_class)
{
    Hash128 key = variant_cache_key(kernel, &(Variant){0});
    key = hash_extend(key, &gpu->facts, sizeof gpu->facts);
    return hash_extend(key, &size_class, sizeof size_class);
}

// Launches are alike if they have one local size, and global sizes within a factor of two.
static uint64_t size_class_of(const Launch *launch)
{
    uint64_t size_class = 1;
    for (unsigned d = 0; d < 3; d++) {
        size_class =
            size_class << 18 | launch->local_size[d] << 6 | floor_log2(launch->global_size[d]);
    }
    return size_class;
}

static Tuning *find_tuning(Gpu *gpu, const TuningCase *tuning)
{
    DeviceKernel *kernel = tuning->launch->kernel;
    KernelState *state = kernel->state;
    uint64_t size_class = size_class_of(tuning->launch);
    Tuning *least_used = state->tunings;
    for (Tuning *known = state->tunings; known < state->tunings + SIZE_CLASS_LIMIT; known++) {
        if (known->size_class == size_class) {
            known->uses++;
            return known;
        }
        least_used = known->uses < least_used->uses ? known : least_used;
    }
    *least_used = (Tuning){.size_class = size_class, .uses = 1};
    Tuner *tuner = &least_used->tuner;
    tuner_start(tuner, tuning);
    if (settings()->random_gles_tactics) {
        tuner_settle_at_random(tuner, tuning);
    }
    size_t size = 0;
    Tactic *saved =
        tuner->is_settled ? NULL : cache_load(tactic_cache_key(gpu, kernel, size_class), &size);
    if (saved && size == sizeof *saved) {
        tuner->best = *saved;
        tuner->is_settled = true;
    }
    least_used->is_saved = tuner->is_settled;
    heap_free(saved);
    return least_used;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void log_tactic(LogLevel level, const DeviceKernel *kernel, const char *event,
                       const Tactic *tactic, double seconds)
{
    log_message(level, "gles3: '%s' %s with %ux%u%s items, unroll %u, %u%s invocations: %.0f us",
                kernel->kernel->name, event, tactic->merge[0], tactic->merge[1],
                tactic->is_strided ? " strided" : "", tactic->unroll, tactic->invocations,
                tactic->fuses_groups ? " fused" : "", seconds * 1e6);
}

// False if the trial's shader cannot be made; nothing has run then.
static bool launch_trial(Gpu *gpu, Tuner *tuner, const TuningCase *tuning, const Geometry *geometry,
                         cl_int *status, DeviceError *error)
{
    double start = seconds_now();
    Dispatch work = {.launch = tuning->launch};
    if (prepare(gpu, geometry, &work, error) != CL_SUCCESS) {
        tuner_record_refusal(tuner);
        return false;
    }
    double compile_time = seconds_now() - start;
    gpu->gl.Finish();
    start = seconds_now();
    *status = dispatch(gpu, &work, error);
    gpu->gl.Finish();
    double run_time = seconds_now() - start;
    tuner_record(tuner, tuning, compile_time, run_time);
    if (!tuner->is_timing) {
        log_tactic(LOG_DEBUG, tuning->launch->kernel, "was timed",
                   &tuner->tried[tuner->tried_count - 1], run_time);
    }
    return true;
}

static void save_tactic(Gpu *gpu, const Launch *launch, Tuning *tuning)
{
    const DeviceKernel *kernel = launch->kernel;
    const Tactic *best = &tuning->tuner.best;
    log_tactic(LOG_INFO, kernel, "runs best", best, tuning->tuner.best_time * item_count(launch));
    cache_store(tactic_cache_key(gpu, kernel, tuning->size_class), best, sizeof *best);
    tuning->is_saved = true;
}

cl_int kernel_launch(Gpu *gpu, const Launch *launch, DeviceError *error)
{
    cl_int status = launch->kernel->state ? CL_SUCCESS : meet_kernel(gpu, launch->kernel, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    const KernelState *state = launch->kernel->state;
    TuningCase tuning_case = {&state->survey, &gpu->facts.target, &gpu->quirks, launch};
    Tuning *tuning = find_tuning(gpu, &tuning_case);
    Geometry geometry;
    while (tuner_plan(&tuning->tuner, &tuning_case, &geometry)) {
        if (launch_trial(gpu, &tuning->tuner, &tuning_case, &geometry, &status, error)) {
            return status;
        }
    }
    if (tuning->tuner.is_settled && !tuning->is_saved) {
        save_tactic(gpu, launch, tuning);
    }
    return launch_in(gpu, launch, &geometry, error);
}
