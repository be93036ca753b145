// Shaders are found by variant, and then by group shape and by the places of the arguments.
#include "devices/gl/gles3/kernel.h"

#include <string.h>

#include "devices/gl/gles3/dispatch.h"
#include "devices/gpu/tuner.h"
#include "runtime/cache.h"
#include "runtime/monitor.h"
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
    Arena *arena; // the survey's
    Survey survey;
    Paces paces;
    Tuning tunings[SIZE_CLASS_LIMIT];
    VariantTable tables[2]; // without and with the arguments' low zeros, which only merging needs

    // Room for the launch at hand.
    ArgumentPlace *places;
    DeviceStorage **pieces;
    uint8_t *block;
} KernelState;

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
    arena_destroy(state->arena);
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
        return gl_fail_on_host(error);
    }
    size_t count = kernel->kernel->arguments.count + 1;
    state->places = heap_alloc(count * sizeof *state->places);
    state->pieces = heap_alloc(count * sizeof *state->pieces);
    state->block = heap_alloc(launch_words_offset(kernel->kernel) + sizeof(LaunchWords));
    SurveyWork work = {.kernel = kernel->kernel, .survey = &state->survey};
    work.variant.target.traits = shader_traits(&gpu->facts.target);
    work.variant.launch.narrow_offsets = true;
    work.variant.target.sub_group_size = (uint8_t)kernel->sub_group_size;
    work.variant.target.lacks_lock_step = true; // as it does when items are merged or groups fused
    cl_int status = state->places && state->pieces && state->block
                        ? run_in_arena(&state->arena, take_survey, &work, error)
                        : gl_fail_on_host(error);
    if (status != CL_SUCCESS) {
        kernel_forget(gpu, kernel);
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

// The program may not be complete yet.
static cl_int find_entry(Gpu *gpu, const Launch *launch, const Geometry *geometry, Entry **found,
                         DeviceError *error)
{
    const DeviceKernel *kernel = launch->kernel;
    const KernelState *state = kernel->state;
    Family *family = find_family(gpu, launch, geometry);
    Entry *entry = family ? take_entry(gpu, family, kernel, &geometry->shape) : NULL;
    if (family && !entry) {
        entry = heap_alloc(sizeof *entry + places_size(kernel));
    }
    if (!entry) {
        return gl_fail_on_host(error);
    }
    entry->shape = geometry->shape;
    memcpy(entry->places, state->places, places_size(kernel));
    entry->next = family->entries;
    family->entries = *found = entry;
    if (entry->why) {
        *error = *entry->why;
        return CL_OUT_OF_RESOURCES;
    }
    return entry->program ? CL_SUCCESS
                          : create_program(gpu, kernel, &family->variant, entry, error);
}

// Unless it `waits`, it gives NULL while the driver is compiling.
static cl_int find_program(Gpu *gpu, const Launch *launch, const Geometry *geometry, bool waits,
                           Program **program, DeviceError *error)
{
    Entry *entry = NULL;
    cl_int status = find_entry(gpu, launch, geometry, &entry, error);
    if (status == CL_SUCCESS && (waits || !program_is_pending(gpu, entry->program))) {
        status = program_complete(gpu, entry->program, error);
        if (status != CL_SUCCESS) {
            program_destroy(gpu, entry->program);
            entry->program = NULL;
        }
        *program = entry->program;
    }
    if (status == CL_OUT_OF_RESOURCES && !entry->why) {
        entry->why = heap_copy(error, sizeof *error);
    }
    return status;
}

// A launch on its way. Until it is dispatched, nothing has changed that the program can see.
typedef struct Job {
    Gpu *gpu;
    KernelState *state;
    Dispatch work;
} Job;

static cl_int begin_job(Job *job, Gpu *gpu, const Launch *launch, DeviceError *error)
{
    cl_int status = launch->kernel->state ? CL_SUCCESS : meet_kernel(gpu, launch->kernel, error);
    KernelState *state = launch->kernel->state;
    if (status == CL_SUCCESS) {
        *job = (Job){gpu,
                     state,
                     {.launch = launch,
                      .model = &state->survey.work,
                      .paces = &state->paces,
                      .places = state->places,
                      .block = state->block}};
        status =
            assign_bindings(gpu, launch, &job->work.bindings, state->places, state->pieces, error);
    }
    error->cpu_may_run_it = status != CL_SUCCESS;
    return status;
}

static cl_int run_job(Job *job, const Geometry *geometry, DeviceError *error)
{
    Dispatch *work = &job->work;
    work->geometry = geometry;
    cl_int status = find_program(job->gpu, work->launch, geometry, true, &work->program, error);
    error->cpu_may_run_it = status != CL_SUCCESS;
    return status == CL_SUCCESS ? dispatch(job->gpu, work, error) : status;
}

cl_int kernel_launch_with(Gpu *gpu, const Launch *launch, Tactic tactic, DeviceError *error)
{
    Job job;
    cl_int status = begin_job(&job, gpu, launch, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    Geometry geometry;
    if (!plan_geometry(&job.state->survey, &gpu->facts.target, launch, tactic, &geometry)) {
        return gl_fail(error, CL_INVALID_VALUE, "the sizes do not allow this way of merging");
    }
    return run_job(&job, &geometry, error);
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
        tuner->guess = tuner->best = *saved;
        tuner->is_settled = true;
    }
    least_used->is_saved = tuner->is_settled;
    heap_free(saved);
    return least_used;
}

static double seconds_now(void)
{
    return (double)monotonic_nanoseconds() * 1e-9;
}

static void log_trial(const DeviceKernel *kernel, const Trial *trial)
{
    const Tactic *tactic = &trial->tactic;
    log_message(LOG_DEBUG,
                "gles3: '%s' takes %.0f us with %ux%u%s items, unroll %u, groups of %u; the best "
                "so far %.0f us",
                kernel->kernel->name, trial->time * 1e6, tactic->merge[0], tactic->merge[1],
                tactic->is_strided ? " strided" : "", tactic->unroll, tactic->invocations,
                trial->best_time * 1e6);
}

static ShaderState ask_for_shader(const TuningCase *tuning, const Geometry *geometry, double *spent)
{
    double start = seconds_now();
    Program *program = NULL;
    DeviceError ignored = {0};
    cl_int status =
        find_program(tuning->context, tuning->launch, geometry, false, &program, &ignored);
    *spent += seconds_now() - start;
    if (status != CL_SUCCESS) {
        return SHADER_REFUSED;
    }
    return program ? SHADER_READY : SHADER_PENDING;
}

static cl_int run_timed_job(Job *job, const Geometry *geometry, Tuner *tuner,
                            const TuningCase *tuning, DeviceError *error)
{
    job->gpu->gl.Finish();
    double start = seconds_now();
    cl_int status = run_job(job, geometry, error);
    job->gpu->gl.Finish();
    const Trial *trial = tuner_record(tuner, tuning, seconds_now() - start);
    if (trial) {
        log_trial(tuning->launch->kernel, trial);
    }
    return status;
}

cl_int kernel_launch(Gpu *gpu, const Launch *launch, DeviceError *error)
{
    Job job;
    cl_int status = begin_job(&job, gpu, launch, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    TuningCase tuning_case = {.survey = &job.state->survey,
                              .target = &gpu->facts.target,
                              .quirks = &gpu->quirks,
                              .launch = launch,
                              .ask_for_shader = ask_for_shader,
                              .context = gpu,
                              .compiles_in_background = gpu->facts.compiles_in_background};
    Tuning *tuning = find_tuning(gpu, &tuning_case);
    Tuner *tuner = &tuning->tuner;
    Geometry geometry;
    if (tuner_plan(tuner, &tuning_case, &geometry)) {
        return run_timed_job(&job, &geometry, tuner, &tuning_case, error);
    }
    if (tuner->is_settled && !tuning->is_saved) {
        cache_store(tactic_cache_key(gpu, launch->kernel, tuning->size_class), &tuner->best,
                    sizeof tuner->best);
        tuning->is_saved = true;
    }
    return run_job(&job, &geometry, error);
}
