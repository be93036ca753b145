// A launch is one dispatch, or several where its length, the driver's limits or the room for spills
// demand it. A memory barrier goes before it only if it conflicts with a launch since the last one.
#include "devices/gl/gles3/dispatch.h"

#include <string.h>

#include "runtime/settings.h"
#include "support/heap.h"

enum {
    LARGEST_BOX = 1 << 20,
};

static bool has_binding(uint32_t mask, const ArgumentPlace *place)
{
    return place->binding != NO_BINDING && (mask >> place->binding & 1);
}

static bool is_written(const Dispatch *work, size_t argument)
{
    return has_binding(work->program->interface.written_bindings, &work->places[argument]) &&
           work->launch->may_write[argument];
}

static void order_after_conflicts(Gpu *gpu, const Dispatch *work)
{
    const Launch *launch = work->launch;
    size_t count = launch->kernel->kernel->arguments.count;
    bool conflicts = work->program->interface.spill_size > 0;
    for (size_t i = 0; i < count; i++) {
        const DeviceStorage *storage = launch->memory[i].storage;
        conflicts |= storage && (storage->write_epoch == gpu->epoch ||
                                 (storage->read_epoch == gpu->epoch && is_written(work, i)));
    }
    if (conflicts) {
        order_dispatches(gpu);
    }
    for (size_t i = 0; i < count; i++) {
        DeviceStorage *storage = launch->memory[i].storage;
        if (storage) {
            *(is_written(work, i) ? &storage->write_epoch : &storage->read_epoch) = gpu->epoch;
        }
    }
    gpu->has_unseen_launches = true;
}

static void bind_all(Gpu *gpu, const Dispatch *work)
{
    const Program *program = work->program;
    if (gpu->current_program != program) {
        gpu->current_program = program;
        gpu->gl.UseProgram(program->name);
    }
    for (uint32_t left = program->interface.used_bindings; left; left &= left - 1) {
        unsigned binding = (unsigned)__builtin_ctz(left);
        bind_range(gpu, binding,
                   binding == SERVICE_BINDING ? range_of_storage(program->service)
                                              : work->bindings.ranges[binding]);
    }
}

static LaunchWords *fill_block(const Dispatch *work)
{
    const Launch *launch = work->launch;
    const IrKernel *kernel = launch->kernel->kernel;
    if (kernel->argument_block_size > 0) {
        memcpy(work->block, launch->argument_block, kernel->argument_block_size);
    }
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        if (work->places[i].base_alignment != 0) {
            uint32_t base = (uint32_t)base_in_binding(&work->bindings, &launch->memory[i]);
            memcpy(work->block + kernel->arguments.items[i].offset, &base, sizeof base);
        }
    }
    LaunchWords *words = (LaunchWords *)(work->block + launch_words_offset(kernel));
    *words = (LaunchWords){.dimensions = launch->dimensions};
    for (unsigned d = 0; d < 3; d++) {
        words->global_offset[d] = launch->global_offset[d];
        words->global_size[d] = launch->global_size[d];
        words->group_count[d] = divide_up(launch->global_size[d], work->geometry->local_size[d]);
    }
    return words;
}

static void send_words(const Gl *gl, Program *program, const uint8_t *block)
{
    uint32_t count = program->interface.word_count;
    bool changed = !program->has_words && count > 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, block + program->word_offsets[i], sizeof word);
        changed |= word != program->words[i];
        program->words[i] = word;
    }
    if (changed) {
        gl->Uniform4uiv(0, (GLsizei)divide_up(count, 4), program->words);
        program->has_words = true;
    }
}

// A cell is one of the driver's groups. A dispatch's own ids must fit 31 bits.
static Grid grid_of(const Gpu *gpu, const Dispatch *work, const LaunchWords *words)
{
    const Launch *launch = work->launch;
    const Geometry *geometry = work->geometry;
    WorkInputs inputs = {launch->argument_block, launch->global_offset, launch->global_size,
                         geometry->local_size};
    Grid grid = {.most_cells = work->program->spill_groups,
                 .invocations = 1,
                 .work = estimate_work(work->model, &inputs)};
    for (unsigned d = 0; d < 3; d++) {
        uint32_t fused = d == 0 ? geometry->shape.fused : 1;
        grid.size[d] = words->group_count[d] / fused;
        grid.largest_box[d] = MIN(gpu->facts.max_group_count[d], LARGEST_BOX / fused);
        grid.invocations *= geometry->local_size[d] * fused / geometry->shape.merge[d];
        grid.work.steps *= (double)(geometry->local_size[d] * fused);
    }
    grid.invocations = MIN(grid.invocations, gpu->facts.target.max_invocations);
    return grid;
}

typedef struct Dispatching {
    Gpu *gpu;
    const Dispatch *work;
    LaunchWords *words;
} Dispatching;

static void dispatch_box(void *context, const Box *box)
{
    const Dispatching *dispatching = context;
    Gpu *gpu = dispatching->gpu;
    const Dispatch *work = dispatching->work;
    for (unsigned d = 0; d < 3; d++) {
        dispatching->words->first_group[d] =
            box->first[d] * (d == 0 ? work->geometry->shape.fused : 1);
    }
    send_words(&gpu->gl, work->program, work->block);
    gpu->gl.DispatchCompute((GLuint)box->size[0], (GLuint)box->size[1], (GLuint)box->size[2]);
    if (work->program->interface.spill_size > 0) {
        order_dispatches(gpu); // the next dispatch uses the same room
    }
}

static cl_int run(Gpu *gpu, const Dispatch *work, DeviceError *error)
{
    order_after_conflicts(gpu, work);
    bind_all(gpu, work);
    Dispatching dispatching = {gpu, work, fill_block(work)};
    Grid grid = grid_of(gpu, work, dispatching.words);
    return slicer_run(&gpu->slicer, work->paces, &grid, dispatch_box, &dispatching, error);
}

// Copies what the launch may write to `copies`, by argument index, or back from there.
static cl_int copy_outputs(Gpu *gpu, const Dispatch *work, DeviceStorage **copies, bool is_back,
                           DeviceError *error)
{
    cl_int status = CL_SUCCESS;
    size_t count = work->launch->kernel->kernel->arguments.count;
    for (size_t i = 0; i < count && status == CL_SUCCESS; i++) {
        const LaunchMemory *memory = &work->launch->memory[i];
        if (!is_written(work, i)) {
            continue;
        }
        if (is_back) {
            status = storage_copy(gpu, memory->storage, memory->offset, copies[i], 0, memory->size,
                                  error);
            continue;
        }
        status = storage_allocate(gpu, memory->size, &copies[i], error);
        if (status == CL_SUCCESS) {
            status = storage_copy(gpu, copies[i], 0, memory->storage, memory->offset, memory->size,
                                  error);
        }
    }
    return status;
}

// `copies` is NULL if nothing else may run the launch, so that there is no need to undo it.
static cl_int run_checking_loops(Gpu *gpu, const Dispatch *work, DeviceStorage **copies,
                                 DeviceError *error)
{
    cl_int status = copies ? copy_outputs(gpu, work, copies, false, error) : CL_SUCCESS;
    if (status != CL_SUCCESS) {
        error->cpu_may_run_it = true;
        return status;
    }
    status = run(gpu, work, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    uint32_t was_cut = 0;
    DeviceStorage *service = work->program->service;
    status = storage_download(gpu, &was_cut, service, 0, sizeof was_cut, error);
    if (status != CL_SUCCESS || !was_cut) {
        return status;
    }
    status = storage_upload(gpu, service, 0, &(uint32_t){0}, sizeof was_cut, error);
    if (status == CL_SUCCESS && copies) {
        status = copy_outputs(gpu, work, copies, true, error);
    }
    if (status != CL_SUCCESS) {
        return status;
    }
    error->cpu_may_run_it = copies != NULL;
    return gl_fail(error, CL_OUT_OF_RESOURCES,
                   "%s leaves a shader's loops after %u rounds in all, and this launch needs more",
                   gpu->facts.identity.renderer, gpu->facts.target.loop_cap);
}

cl_int dispatch(Gpu *gpu, const Dispatch *work, DeviceError *error)
{
    if (!work->program->interface.checks_loops) {
        return run(gpu, work, error);
    }
    size_t count = work->launch->kernel->kernel->arguments.count;
    DeviceStorage **copies = settings()->fallback ? heap_alloc((count + 1) * sizeof *copies) : NULL;
    if (settings()->fallback && !copies) {
        return gl_fail_on_host(error);
    }
    cl_int status = run_checking_loops(gpu, work, copies, error);
    for (size_t i = 0; copies && i < count; i++) {
        storage_release(gpu, copies[i]);
    }
    heap_free(copies);
    return status;
}
