// Drives the tuner: gives it a launch, times the launch if it asks, and keeps what it settles on.
#include "devices/gpu/kernel.h"

#include <string.h>

#include "devices/gpu/dispatch.h"
#include "devices/gpu/interim.h"
#include "devices/gpu/shader_cache.h"
#include "devices/gpu/tuner.h"
#include "runtime/cache.h"
#include "runtime/monitor.h"
#include "runtime/settings.h"
#include "support/heap.h"
#include "support/log.h"

enum {
    SIZE_CLASS_LIMIT = 8,
};

typedef struct Tuning {
    uint64_t size_class;
    uint64_t uses;
    bool is_saved;
    Tuner tuner;
} Tuning;

typedef struct KernelState {
    Arena *arena; // the survey's
    Survey survey;
    const ImageUse *images; // NULL if none can be in a texture
    Paces paces;
    bool spills_anyway; // with a tactic that merges nothing
    Tuning tunings[SIZE_CLASS_LIMIT];
    ShaderCache shaders;

    // Room for the launch at hand.
    ArgumentPlace *places;
    uint8_t *block;
    TexturePlan textures;
    LaunchMemory *bound_memory; // the launch's, less idle buffers and the images in textures
} KernelState;

void kernel_forget(Gpu *gpu, DeviceKernel *kernel)
{
    KernelState *state = kernel->state;
    if (!state) {
        return;
    }
    shader_cache_clear(gpu, &state->shaders);
    arena_destroy(state->arena);
    heap_free(state->places);
    heap_free(state->block);
    heap_free(state->bound_memory);
    heap_free(state);
    kernel->state = NULL;
}

typedef struct SurveyWork {
    const IrKernel *kernel;
    Variant variant;
    const ShaderTarget *target;
    KernelState *state;
} SurveyWork;

static void take_survey(Arena *arena, void *context)
{
    SurveyWork *work = context;
    work->state->survey = survey_kernel(arena, work->kernel, &work->variant);
    if (settings()->textures != TEXTURES_NEVER) {
        work->state->images = find_image_uses(arena, work->kernel, work->target);
    }
}

static cl_int meet_kernel(Gpu *gpu, DeviceKernel *kernel, DeviceError *error)
{
    KernelState *state = kernel->state = heap_alloc(sizeof *state);
    if (!state) {
        return fail_on_host(error);
    }
    size_t count = kernel->kernel->arguments.count + 1;
    state->places = heap_alloc(count * sizeof *state->places);
    state->block = heap_alloc(buffer_address_offset(kernel->kernel, count));
    state->bound_memory = heap_alloc(count * sizeof *state->bound_memory);
    SurveyWork work = {.kernel = kernel->kernel, .target = &gpu->facts.target, .state = state};
    work.variant.target.traits = shader_traits(&gpu->facts.target);
    work.variant.launch.narrow_offsets = true;
    work.variant.target.has_images = true; // their formats are not known, and all would be inlined
    work.variant.target.sub_group_size = (uint8_t)kernel->sub_group_size;
    work.variant.target.lacks_lock_step = true; // as it does when items are merged or groups fused
    cl_int status = state->places && state->block && state->bound_memory
                        ? run_in_arena(&state->arena, take_survey, &work, error)
                        : fail_on_host(error);
    if (status != CL_SUCCESS) {
        kernel_forget(gpu, kernel);
    }
    return status;
}

// A launch on its way. Until it is dispatched, nothing has changed that the program can see.
typedef struct Job {
    Gpu *gpu;
    KernelState *state;
    Dispatch work;
    bool is_left_to_cpu; // since its shader would take too long to compile
} Job;

static cl_int place_memory(Job *job, DeviceError *error)
{
    Dispatch *work = &job->work;
    const TexturePlan *plan = work->textures;
    const bool *is_idle = job->state->survey.is_idle;
    if (plan->count == 0 && !is_idle) {
        return assign_bindings(job->gpu, work->launch, &work->bindings, error);
    }
    if (plan->count > 0) {
        bind_planned_textures(job->gpu, plan);
    }
    Launch rest = *work->launch;
    rest.memory = memcpy(job->state->bound_memory, rest.memory,
                         rest.kernel->kernel->arguments.count * sizeof *rest.memory);
    for (unsigned i = 0; i < plan->count; i++) {
        job->state->bound_memory[plan->textures[i].argument] = (LaunchMemory){0};
    }
    for (size_t i = 0; is_idle && i < rest.kernel->kernel->arguments.count; i++) {
        if (is_idle[i]) {
            job->state->bound_memory[i] = (LaunchMemory){0};
        }
    }
    cl_int status = assign_bindings(job->gpu, &rest, &work->bindings, error);
    for (unsigned i = 0; i < plan->count; i++) {
        work->bindings.places[plan->textures[i].argument].texture = plan->textures[i].place;
    }
    return status;
}

// `textures` is NULL unless the caller has planned them.
static cl_int begin_job(Job *job, Gpu *gpu, const Launch *launch, const TexturePlan *textures,
                        DeviceError *error)
{
    cl_int status = launch->kernel->state ? CL_SUCCESS : meet_kernel(gpu, launch->kernel, error);
    KernelState *state = launch->kernel->state;
    if (status == CL_SUCCESS && !textures) {
        textures = &state->textures;
        status = plan_textures(gpu, launch, state->images, &state->textures, error);
        if (status != CL_SUCCESS) {
            return status; // earlier work has failed, which the CPU cannot make up for
        }
    }
    if (status == CL_SUCCESS) {
        *job = (Job){gpu, state,
                     .work = {.launch = launch,
                              .model = &state->survey.work,
                              .paces = &state->paces,
                              .bindings.places = state->places,
                              .textures = textures,
                              .block = state->block}};
        status = place_memory(job, error);
    }
    error->cpu_may_run_it = status != CL_SUCCESS;
    return status;
}

static bool merges_items(const Geometry *geometry)
{
    return geometry->shape.merge[0] * geometry->shape.merge[1] > 1;
}

// Fails, so that the CPU runs the launch, if that is quicker than waiting for a large shader.
static cl_int spare_long_wait(Job *job, const Geometry *geometry, DeviceError *error)
{
    Gpu *gpu = job->gpu;
    const Launch *launch = job->work.launch;
    const Survey *survey = &job->state->survey;
    double seconds = long_compile_seconds(survey, gpu->driver);
    if (seconds == 0) {
        return CL_SUCCESS;
    }
    Interim choice = choose_interim(survey, gpu->driver, gpu->facts.compiles_in_background, launch);
    ShaderQuery query = {launch, geometry, job->work.bindings.places,
                         .only_looks = choice != INTERIM_CPU_MEANWHILE};
    cl_int status = shader_cache_find(gpu, &job->state->shaders, &query, error);
    if (status != CL_SUCCESS || query.pipeline) {
        return status;
    }
    if (choice == INTERIM_NONE) {
        log_message(LOG_WARN,
                    "kernel '%s' waits for %s to compile a large shader, for perhaps %.0f s",
                    launch->kernel->kernel->name, gpu->name, seconds);
        return CL_SUCCESS;
    }
    job->is_left_to_cpu = true;
    return device_fail(
        error, CL_OUT_OF_RESOURCES,
        "its shader may take %.0f s to compile; it moves to the GPU if it runs for long enough",
        seconds);
}

static cl_int run_job(Job *job, const Geometry *geometry, DeviceError *error)
{
    Dispatch *work = &job->work;
    work->geometry = geometry;
    ShaderQuery query = {work->launch, geometry, work->bindings.places, .waits = true};
    cl_int status = spare_long_wait(job, geometry, error);
    if (status == CL_SUCCESS) {
        status = shader_cache_find(job->gpu, &job->state->shaders, &query, error);
    }
    work->pipeline = query.pipeline;
    if (query.pipeline && query.pipeline->registers.spills && !merges_items(geometry)) {
        job->state->spills_anyway = true;
    }
    error->cpu_may_run_it = status != CL_SUCCESS;
    return status == CL_SUCCESS ? dispatch(job->gpu, work, error) : status;
}

static cl_int launch_as_told(Gpu *gpu, const Launch *launch, Tactic tactic,
                             const TexturePlan *textures, DeviceError *error)
{
    Job job;
    cl_int status = begin_job(&job, gpu, launch, textures, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    Geometry geometry;
    if (!plan_geometry(&job.state->survey, &gpu->facts.target, launch, tactic, &geometry)) {
        return device_fail(error, CL_INVALID_VALUE, "the sizes do not allow this way of merging");
    }
    return run_job(&job, &geometry, error);
}

cl_int kernel_launch_with(Gpu *gpu, const Launch *launch, Tactic tactic, DeviceError *error)
{
    return launch_as_told(gpu, launch, tactic, NULL, error);
}

cl_int kernel_launch_by_plan(Gpu *gpu, const Launch *launch, const TexturePlan *textures,
                             DeviceError *error)
{
    Tactic plain = {.merge = {1, 1}, .invocations = (uint16_t)launch->local_size[0]};
    return launch_as_told(gpu, launch, plain, textures, error);
}

static Hash128 tactic_cache_key(const Gpu *gpu, const DeviceKernel *kernel, uint64_t size_class)
{
    Hash128 key = variant_cache_key(kernel, &(Variant){0});
    key = hash_extend(key, &gpu->driver->identity, sizeof gpu->driver->identity);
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

// Compiles the tactic's shader if need be. False if it is refused.
static bool find_register_use(const TuningCase *tuning, Tactic tactic, RegisterUse *use)
{
    KernelState *state = tuning->launch->kernel->state;
    Geometry geometry;
    ShaderQuery query = {tuning->launch, &geometry, state->places, .waits = true};
    if (!plan_geometry(tuning->survey, tuning->target, tuning->launch, tactic, &geometry) ||
        shader_cache_find(tuning->context, &state->shaders, &query, &(DeviceError){0}) !=
            CL_SUCCESS) {
        return false;
    }
    *use = query.pipeline->registers;
    return true;
}

// A guess runs untimed, so it must not spill or halve the occupancy. Trials may still find it good.
static void check_guess(Tuner *tuner, const TuningCase *tuning)
{
    if (tuner->guess.merge[0] * tuner->guess.merge[1] == 1) {
        return;
    }
    Tuner modest;
    tuner_start_plainly(&modest, tuning);
    RegisterUse guessed;
    RegisterUse plain;
    if (!find_register_use(tuning, tuner->guess, &guessed) || guessed.spills ||
        (guessed.occupancy > 0 && find_register_use(tuning, modest.guess, &plain) &&
         2 * guessed.occupancy <= plain.occupancy)) {
        *tuner = modest;
    }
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
    if (!tuner->is_settled) {
        check_guess(tuner, tuning);
    }
    least_used->is_saved = tuner->is_settled;
    heap_free(saved);
    return least_used;
}

static double seconds_now(void)
{
    return (double)monotonic_nanoseconds() * 1e-9;
}

static double start_clock(Gpu *gpu)
{
    if (gpu->facts.has_stopwatch) {
        gpu->api->start_stopwatch(gpu->driver);
        return 0;
    }
    gpu->driver->ops->wait(gpu->driver);
    return seconds_now();
}

static double stop_clock(Gpu *gpu, double start)
{
    if (gpu->facts.has_stopwatch) {
        return gpu->api->stop_stopwatch(gpu->driver);
    }
    gpu->driver->ops->wait(gpu->driver);
    return seconds_now() - start;
}

static void log_trial(const Gpu *gpu, const DeviceKernel *kernel, const Trial *trial)
{
    const Tactic *tactic = &trial->tactic;
    log_message(LOG_DEBUG,
                "%s: '%s' takes %.1f us with %ux%u%s items, unroll %u, groups of %u; the best "
                "so far %.1f us",
                gpu->name, kernel->kernel->name, trial->time * 1e6, tactic->merge[0],
                tactic->merge[1], tactic->is_strided ? " strided" : "", tactic->unroll,
                tactic->invocations, trial->best_time * 1e6);
}

static ShaderState ask_for_shader(const TuningCase *tuning, const Geometry *geometry, double *spent)
{
    KernelState *state = tuning->launch->kernel->state;
    ShaderQuery query = {tuning->launch, geometry, state->places, .waits = false};
    cl_int status = shader_cache_find(tuning->context, &state->shaders, &query, &(DeviceError){0});
    *spent += query.compile_seconds;
    // A trial that spills may be so much slower that its slices outlast the system's patience.
    bool starts_spilling =
        query.pipeline && query.pipeline->registers.spills && !state->spills_anyway;
    if (status != CL_SUCCESS || starts_spilling) {
        return SHADER_REFUSED;
    }
    return query.pipeline ? SHADER_READY : SHADER_PENDING;
}

static cl_int run_timed_job(Job *job, const Geometry *geometry, Tuner *tuner,
                            const TuningCase *tuning, DeviceError *error)
{
    double start = start_clock(job->gpu);
    cl_int status = run_job(job, geometry, error);
    double seconds = stop_clock(job->gpu, start);
    const Trial *trial =
        status == CL_SUCCESS && seconds > 0 ? tuner_record(tuner, tuning, seconds) : NULL;
    if (trial) {
        log_trial(job->gpu, tuning->launch->kernel, trial);
    }
    return status;
}

static cl_int run_tuned_job(Job *job, DeviceError *error)
{
    Gpu *gpu = job->gpu;
    const Launch *launch = job->work.launch;
    TuningCase tuning_case = {.survey = &job->state->survey,
                              .target = &gpu->facts.target,
                              .driver = gpu->driver,
                              .launch = launch,
                              .ask_for_shader = ask_for_shader,
                              .context = gpu,
                              .compiles_in_background = gpu->facts.compiles_in_background,
                              .has_stopwatch = gpu->facts.has_stopwatch};
    Tuning *tuning = find_tuning(gpu, &tuning_case);
    Tuner *tuner = &tuning->tuner;
    Geometry geometry;
    bool is_timed = tuner_plan(tuner, &tuning_case, &geometry);
    if (tuner->is_settled && !tuning->is_saved) {
        cache_store(tactic_cache_key(gpu, launch->kernel, tuning->size_class), &tuner->best,
                    sizeof tuner->best);
        tuning->is_saved = true;
    }
    cl_int status = is_timed ? run_timed_job(job, &geometry, tuner, &tuning_case, error)
                             : run_job(job, &geometry, error);
    if (job->is_left_to_cpu) {
        tuner_withdraw(tuner);
    }
    return status;
}

// A driver that refuses a shader with textures may still take the one without.
cl_int kernel_launch(Gpu *gpu, const Launch *launch, DeviceError *error)
{
    static const TexturePlan no_textures = {0};
    Job job;
    cl_int status = begin_job(&job, gpu, launch, NULL, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    status = run_tuned_job(&job, error);
    bool is_refused = status == CL_OUT_OF_RESOURCES && !job.work.pipeline && !job.is_left_to_cpu;
    if (!is_refused || job.work.textures->count == 0) {
        return status;
    }
    status = begin_job(&job, gpu, launch, &no_textures, error);
    return status == CL_SUCCESS ? run_tuned_job(&job, error) : status;
}
