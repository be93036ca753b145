// A pass's first shader has all its launch's integers as constants. When another launch differs,
// the words that differ become uniforms within ranges that are rounded outward, and ever more
// coarsely, so a kernel soon stops asking for shaders however its launches vary.
#include "devices/gl/gles2/prepared.h"

#include <string.h>

#include "support/heap.h"
#include "support/log.h"

enum {
    KERNEL_LIMIT = 16,
    LAUNCH_LIMIT = 64,
    SHADER_LIMIT = 128,
    FINE_WIDENINGS = 4,
    COARSE_BITS = 4,
};

// Whatever the compiler or the driver cannot do, the CPU may.
static cl_int as_refusal(cl_int status, DeviceError *error)
{
    error->cpu_may_run_it = status == CL_OUT_OF_RESOURCES;
    return status;
}

static cl_int repeat_refusal(const DeviceError *refusal, DeviceError *error)
{
    if (!refusal->cpu_may_run_it) {
        return CL_SUCCESS;
    }
    *error = *refusal;
    return CL_OUT_OF_RESOURCES;
}

static void forget_shaders(Canvas *canvas, PassShader *list)
{
    for (PassShader *next; list; list = next) {
        next = list->next;
        brush_destroy(canvas, &list->brush);
        heap_free(list->ranges);
        heap_free(list->uniforms);
        heap_free(list->values);
        heap_free(list);
    }
}

static void forget_launches(PreparedLaunch *list)
{
    for (PreparedLaunch *next; list; list = next) {
        next = list->next;
        arena_destroy(list->arena);
        heap_free(list->words);
        heap_free(list);
    }
}

void forget_prepared_kernels(Canvas *canvas, PreparedKernel *list)
{
    for (PreparedKernel *next; list; list = next) {
        next = list->next;
        forget_launches(list->launches);
        forget_shaders(canvas, list->shaders);
        texture_release(canvas, list->constants);
        arena_destroy(list->arena);
        heap_free(list);
    }
}

// Shaders

typedef struct Translation {
    const FragmentKernel *kernel;
    const FragmentPass *pass;
    const FragmentTarget *target;
    const PassShader *latest; // whose ranges are to be widened, or NULL
    unsigned earlier_count;
    Range *ranges;
    FragmentShader shader;
} Translation;

// The least 2^k above a number that is not negative, with k a multiple of `step`.
static int64_t power_above(int64_t number, unsigned step)
{
    return (int64_t)1 << align_up(number == 0 ? 0 : floor_log2((uint64_t)number) + 1, step);
}

static Range round_outward(Range range, unsigned step)
{
    int64_t low =
        range.low < 0 ? -power_above(-range.low - 1, step) : power_above(range.low, step) >> step;
    int64_t high = power_above(MAX(range.high, 0), step) - 1;
    return (Range){MAX(low, INT32_MIN), MIN(high, INT32_MAX), 0};
}

static void translate(Arena *arena, void *context)
{
    Translation *work = context;
    const FragmentPass *pass = work->pass;
    work->ranges = exact_word_ranges(arena, work->kernel, pass->words, pass->word_count);
    for (uint32_t i = 0; work->latest && i < pass->word_count; i++) {
        Range before = work->latest->ranges[i];
        Range both = range_union(before, work->ranges[i]);
        bool has_grown = both.low != before.low || both.high != before.high;
        unsigned step = work->earlier_count > FINE_WIDENINGS ? COARSE_BITS : 1;
        work->ranges[i] = has_grown ? round_outward(both, step) : before;
    }
    work->shader = translate_fragment_pass(arena, work->kernel, pass, work->ranges, work->target);
}

static cl_int adopt(Canvas *canvas, PassShader *shader, const Translation *work, DeviceError *error)
{
    const FragmentShader *source = &work->shader;
    size_t count = source->uniforms.count;
    shader->key = work->pass->key;
    shader->ranges = heap_copy(work->ranges, work->pass->word_count * sizeof(Range));
    shader->uniforms = heap_alloc((count + 1) * sizeof(FragmentUniform));
    shader->values = heap_alloc(align_up(count + 1, 4) * sizeof(float));
    if (!shader->ranges || !shader->uniforms || !shader->values) {
        return fail_on_host(error);
    }
    for (; shader->uniform_count < count; shader->uniform_count++) {
        shader->uniforms[shader->uniform_count] = source->uniforms.items[shader->uniform_count];
    }
    uint32_t numbers[FRAGMENT_SAMPLER_LIMIT];
    shader->sampler_count = source->samplers.count;
    for (size_t i = 0; i < shader->sampler_count; i++) {
        shader->samplers[i] = source->samplers.items[i];
        numbers[i] = 2 * shader->samplers[i].binding + shader->samplers[i].is_float;
    }
    shader->step_count = source->step_count;
    shader->checks_loops = source->checks_loops;
    shader->longest_loop = source->longest_loop;
    log_message(LOG_DEBUG, "gles2: compiling a shader of %u steps for '%s'", source->step_count,
                work->kernel->kernel->name);
    return brush_create(canvas, &shader->brush, source->text, numbers, shader->sampler_count,
                        error);
}

static cl_int add_shader(Canvas *canvas, PreparedKernel *kernel, Translation *work,
                         DeviceError *error)
{
    PassShader *shader = heap_alloc(sizeof *shader);
    if (!shader) {
        return fail_on_host(error);
    }
    Arena *arena = NULL;
    cl_int status = run_in_arena(&arena, translate, work, error);
    if (status == CL_SUCCESS) {
        status = adopt(canvas, shader, work, error);
    }
    arena_destroy(arena);
    if (status != CL_SUCCESS) {
        forget_shaders(canvas, shader);
        return status;
    }
    shader->next = kernel->shaders;
    kernel->shaders = shader;
    return CL_SUCCESS;
}

static bool covers(const PassShader *shader, const FragmentPass *pass)
{
    for (uint32_t i = 0; i < pass->word_count; i++) {
        int32_t word = (int32_t)pass->words[i];
        if (word < shader->ranges[i].low || word > shader->ranges[i].high) {
            return false;
        }
    }
    return true;
}

// The oldest shader that serves has the narrowest ranges.
static cl_int find_shader(Canvas *canvas, PreparedKernel *kernel, const FragmentPass *pass,
                          PassShader **found, DeviceError *error)
{
    Translation work = {.kernel = kernel->kernel, .pass = pass, .target = &canvas->facts.target};
    for (PassShader *shader = kernel->shaders; shader; shader = shader->next) {
        if (memcmp(&shader->key, &pass->key, sizeof pass->key) == 0) {
            work.latest = work.latest ? work.latest : shader;
            work.earlier_count++;
            *found = covers(shader, pass) ? shader : *found;
        }
    }
    if (*found) {
        return CL_SUCCESS;
    }
    cl_int status = add_shader(canvas, kernel, &work, error);
    if (status == CL_OUT_OF_RESOURCES && work.latest) { // it may have taken too many uniforms
        work.latest = NULL;
        status = add_shader(canvas, kernel, &work, error);
    }
    *found = kernel->shaders;
    return status;
}

// Launches

typedef struct Planning {
    const PreparedKernel *kernel;
    const FragmentTarget *target;
    PreparedLaunch *launch;
} Planning;

static void plan(Arena *arena, void *context)
{
    const Planning *work = context;
    PreparedLaunch *launch = work->launch;
    launch->plan = plan_fragment_launch(arena, work->kernel->kernel, launch->words, work->target);
    launch->shaders = ARENA_ARRAY(arena, PassShader *, launch->plan.passes.count);
}

static void bound_shaders(Canvas *canvas, PreparedKernel *kernel)
{
    size_t count = 0;
    for (const PassShader *shader = kernel->shaders; shader; shader = shader->next) {
        count++;
    }
    if (count >= SHADER_LIMIT) {
        forget_launches(kernel->launches);
        forget_shaders(canvas, kernel->shaders);
        kernel->launches = NULL;
        kernel->shaders = NULL;
    }
}

static cl_int add_launch(Canvas *canvas, PreparedKernel *kernel, DeviceError *error)
{
    bound_shaders(canvas, kernel);
    PreparedLaunch *launch = heap_alloc(sizeof *launch);
    if (!launch) {
        return fail_on_host(error);
    }
    launch->words = heap_copy(kernel->words, kernel->kernel->word_count * sizeof(uint32_t));
    Planning work = {kernel, &canvas->facts.target, launch};
    cl_int status =
        launch->words ? run_in_arena(&launch->arena, plan, &work, error) : fail_on_host(error);
    for (size_t i = 0; status == CL_SUCCESS && i < launch->plan.passes.count; i++) {
        status =
            find_shader(canvas, kernel, &launch->plan.passes.items[i], &launch->shaders[i], error);
    }
    if (as_refusal(status, error) != CL_SUCCESS && !error->cpu_may_run_it) {
        forget_launches(launch);
        return status;
    }
    launch->refusal = *error;
    launch->next = kernel->launches;
    kernel->launches = launch;
    return status;
}

static bool is_same_launch(const PreparedKernel *kernel, const PreparedLaunch *launch)
{
    for (uint32_t i = 0; i < kernel->kernel->word_count; i++) {
        if (launch->words[i] != kernel->words[i] && kernel->kernel->word_uses[i] == WORD_INTEGER) {
            return false;
        }
    }
    return true;
}

cl_int prepare_fragment_launch(Canvas *canvas, PreparedKernel *kernel, DeviceError *error)
{
    PreparedLaunch **link = &kernel->launches;
    for (size_t count = 1; *link && count < LAUNCH_LIMIT; link = &(*link)->next, count++) {
        PreparedLaunch *launch = *link;
        if (is_same_launch(kernel, launch)) {
            *link = launch->next;
            launch->next = kernel->launches;
            kernel->launches = launch;
            return repeat_refusal(&launch->refusal, error);
        }
    }
    forget_launches(*link);
    *link = NULL;
    return add_launch(canvas, kernel, error);
}

// Kernels

typedef struct Lowering {
    const FragmentRequest *request;
    PreparedKernel *kernel;
} Lowering;

static void lower(Arena *arena, void *context)
{
    const Lowering *work = context;
    work->kernel->kernel = lower_fragment_kernel(arena, work->request);
    work->kernel->work = model_work(arena, work->kernel->kernel->function);
    work->kernel->words = ARENA_ARRAY(arena, uint32_t, work->kernel->kernel->word_count);
}

static cl_int upload_constants(Canvas *canvas, PreparedKernel *kernel, DeviceError *error)
{
    const ServiceLayout *constants = &kernel->kernel->constants;
    if (!(kernel->kernel->read_bindings >> SERVICE_BINDING & 1)) {
        return CL_SUCCESS;
    }
    cl_int status = texture_allocate(canvas, constants->size, &kernel->constants, error);
    return status == CL_SUCCESS ? texture_upload(canvas, kernel->constants, 0, constants->contents,
                                                 constants->size, error)
                                : status;
}

static cl_int add_kernel(Canvas *canvas, PreparedKernel **list, const FragmentRequest *request,
                         Hash128 key, DeviceError *error)
{
    PreparedKernel *kernel = heap_alloc(sizeof *kernel);
    if (!kernel) {
        return fail_on_host(error);
    }
    cl_int status = run_in_arena(&kernel->arena, lower, &(Lowering){request, kernel}, error);
    if (status == CL_SUCCESS) {
        status = upload_constants(canvas, kernel, error);
    }
    if (as_refusal(status, error) != CL_SUCCESS && !error->cpu_may_run_it) {
        forget_prepared_kernels(canvas, kernel);
        return status;
    }
    kernel->key = key;
    kernel->refusal = *error;
    kernel->next = *list;
    *list = kernel;
    return status;
}

cl_int prepare_fragment_kernel(Canvas *canvas, PreparedKernel **list,
                               const FragmentRequest *request, Hash128 key, DeviceError *error)
{
    PreparedKernel **link = list;
    for (size_t count = 1; *link && count < KERNEL_LIMIT; link = &(*link)->next, count++) {
        PreparedKernel *kernel = *link;
        if (memcmp(&kernel->key, &key, sizeof key) == 0) {
            *link = kernel->next;
            kernel->next = *list;
            *list = kernel;
            return repeat_refusal(&kernel->refusal, error);
        }
    }
    forget_prepared_kernels(canvas, *link);
    *link = NULL;
    return add_kernel(canvas, list, request, key, error);
}
