// A launch is one dispatch, or several where its length, the driver's limits or the room for spills
// demand it. A memory barrier goes before it only if it conflicts with a launch since the last one.
#include "devices/gpu/dispatch.h"

#include <string.h>

#include "runtime/settings.h"
#include "support/heap.h"

enum {
    LARGEST_BOX = 1 << 20,
};

// The arguments' memory, and then the shared allocations that the program has declared.
static size_t count_memory(const Launch *launch)
{
    return launch->kernel->kernel->arguments.count + launch->indirect_count;
}

static bool is_written(const Dispatch *work, size_t argument)
{
    const ShaderInterface *interface = &work->pipeline->interface;
    if (argument >= work->launch->kernel->kernel->arguments.count) {
        return work->launch->memory[argument].storage && interface->stores_by_address;
    }
    const ArgumentPlace *place = &work->bindings.places[argument];
    if (place->texture.kind != NO_TEXTURE) {
        return is_store_access(place->texture.access);
    }
    if (place->binding == NO_BINDING || !work->launch->may_write[argument]) {
        return false;
    }
    if (place->binding == BY_ADDRESS) {
        return work->launch->memory[argument].storage && interface->stores_by_address;
    }
    uint32_t own = ((2U << place->extra_bindings) - 1) << place->binding;
    return (interface->written_bindings & own) != 0;
}

// Each dispatch uses the same room for spills. Whole slabs seem to conflict with everything, to the
// tools that check an API's synchronisation.
static bool runs_alone(const Dispatch *work)
{
    return work->pipeline->interface.spill_size > 0 || work->bindings.binds_slabs;
}

// Brings each image to where the launch uses it: its texture, or its storage.
static cl_int move_pixels(Gpu *gpu, const Dispatch *work, DeviceError *error)
{
    const Launch *launch = work->launch;
    for (size_t i = 0; i < count_memory(launch); i++) {
        const LaunchMemory *memory = &launch->memory[i];
        bool is_argument = i < launch->kernel->kernel->arguments.count;
        if (!memory->storage || (is_argument && work->bindings.places[i].binding == NO_BINDING)) {
            continue;
        }
        cl_int status = storage_will_be_read(gpu, memory->storage, error);
        if (status == CL_SUCCESS && is_written(work, i)) {
            status =
                storage_will_be_replaced(gpu, memory->storage, memory->offset, memory->size, error);
        }
        if (status != CL_SUCCESS) {
            return status;
        }
    }
    return fill_planned_textures(gpu, launch, work->textures, error);
}

static void order_after_conflicts(Gpu *gpu, const Dispatch *work)
{
    const Launch *launch = work->launch;
    size_t count = count_memory(launch);
    bool conflicts = runs_alone(work);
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
}

static LaunchWords *fill_block(const Gpu *gpu, const Dispatch *work)
{
    const Launch *launch = work->launch;
    const IrKernel *kernel = launch->kernel->kernel;
    if (kernel->argument_block_size > 0) {
        memcpy(work->block, launch->argument_block, kernel->argument_block_size);
    }
    fill_pointer_slots(gpu, &work->bindings, launch, work->block);
    LaunchWords *words = (LaunchWords *)(work->block + launch_words_offset(kernel));
    *words = (LaunchWords){.dimensions = launch->dimensions};
    if (work->reachable.storage) {
        words->reachable_address = storage_address(gpu, work->reachable.storage);
        words->reachable_count = work->reachable.count;
    }
    for (unsigned d = 0; d < 3; d++) {
        words->global_offset[d] = launch->global_offset[d];
        words->global_size[d] = launch->global_size[d];
        words->group_count[d] = divide_up(launch->global_size[d], work->geometry->local_size[d]);
    }
    return words;
}

// A cell is one of the driver's groups. A dispatch's own ids must fit 31 bits.
static Grid grid_of(const Gpu *gpu, const Dispatch *work, const LaunchWords *words)
{
    const Launch *launch = work->launch;
    const Geometry *geometry = work->geometry;
    WorkInputs inputs = {launch->argument_block, launch->global_offset, launch->global_size,
                         geometry->local_size};
    Grid grid = {.most_cells = work->pipeline->spill_groups,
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
    const GroupShape *shape = &work->geometry->shape;
    for (unsigned d = 0; d < 3; d++) {
        uint64_t first = box->first[d] * (d == 0 ? shape->fused : 1);
        dispatching->words->first_group[d] = first;
        dispatching->words->first_invocation[d] =
            first * (work->geometry->local_size[d] / shape->merge[d]);
    }
    // Slices seem to conflict too, and only some drivers gain from running them side by side.
    if ((box->first[0] | box->first[1] | box->first[2]) != 0 && !gpu->driver->overlaps_dispatches) {
        gpu->api->barrier(gpu->driver, BARRIER_FOR_DISPATCHES);
    }
    pipeline_dispatch(gpu, work->pipeline, work->bindings.ranges, work->block, box->size);
    if (runs_alone(work)) {
        order_dispatches(gpu);
    }
}

static cl_int run(Gpu *gpu, const Dispatch *work, DeviceError *error)
{
    cl_int status = move_pixels(gpu, work, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    order_after_conflicts(gpu, work);
    Dispatching dispatching = {gpu, work, fill_block(gpu, work)};
    Grid grid = grid_of(gpu, work, dispatching.words);
    return slicer_run(&gpu->slicer, work->paces, &grid, dispatch_box, &dispatching, error);
}

// Copies what the launch may write to `copies`, by argument index, or back from there.
static cl_int copy_outputs(Gpu *gpu, const Dispatch *work, DeviceStorage **copies, bool is_back,
                           DeviceError *error)
{
    cl_int status = CL_SUCCESS;
    size_t count = count_memory(work->launch);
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

// Reads what the shader has to report, and clears it for the next launch.
static cl_int take_faults(Gpu *gpu, const Pipeline *pipeline, ShaderFaults *faults,
                          DeviceError *error)
{
    size_t offset = offsetof(ShaderStatus, faults);
    cl_int status = storage_download(gpu, faults, pipeline->service, offset, sizeof *faults, error);
    if (status != CL_SUCCESS || !(faults->met_loop_cap || faults->met_stray_pointer)) {
        return status;
    }
    return storage_upload(gpu, pipeline->service, offset, &(ShaderFaults){0}, sizeof *faults,
                          error);
}

// `copies` is NULL if there will be no need to undo the launch.
static cl_int run_checked(Gpu *gpu, const Dispatch *work, DeviceStorage **copies,
                          DeviceError *error)
{
    cl_int status = copies ? copy_outputs(gpu, work, copies, false, error) : CL_SUCCESS;
    if (status != CL_SUCCESS) {
        error->cpu_may_run_it = true;
        return status;
    }
    ShaderFaults faults = {0};
    status = run(gpu, work, error);
    if (status == CL_SUCCESS) {
        status = take_faults(gpu, work->pipeline, &faults, error);
    }
    if (status == CL_SUCCESS && faults.met_loop_cap && copies) {
        status = copy_outputs(gpu, work, copies, true, error);
    }
    if (status == CL_SUCCESS && faults.met_loop_cap) {
        error->cpu_may_run_it = copies != NULL;
        return device_fail(error, CL_OUT_OF_RESOURCES,
                           "%s leaves a shader's loops after %u iterations in all, and this launch "
                           "needs more",
                           gpu->driver->identity.name, gpu->facts.target.loop_cap);
    }
    if (status == CL_SUCCESS && faults.met_stray_pointer) {
        return device_fail(
            error, CL_OUT_OF_RESOURCES,
            "it follows a pointer into none of its buffers; pass the buffer that the "
            "pointer was taken from as an argument");
    }
    return status;
}

static cl_int run_with_care(Gpu *gpu, const Dispatch *work, DeviceError *error)
{
    const Pipeline *pipeline = work->pipeline;
    if (!pipeline->interface.checks_loops && !pipeline->interface.checks_pointers) {
        return run(gpu, work, error);
    }
    size_t count = count_memory(work->launch);
    bool may_undo = pipeline->interface.checks_loops && settings()->fallback;
    DeviceStorage **copies = may_undo ? heap_alloc((count + 1) * sizeof *copies) : NULL;
    if (may_undo && !copies) {
        return fail_on_host(error);
    }
    cl_int status = run_checked(gpu, work, copies, error);
    for (size_t i = 0; copies && i < count; i++) {
        storage_release(gpu, copies[i]);
    }
    heap_free(copies);
    return status;
}

cl_int dispatch(Gpu *gpu, Dispatch *work, DeviceError *error)
{
    const Pipeline *pipeline = work->pipeline;
    if (pipeline->service) {
        work->bindings.ranges[SERVICE_BINDING] =
            storage_range(pipeline->service, 0, pipeline->service->size);
    }
    cl_int status = CL_SUCCESS;
    if (pipeline->reads_addresses) {
        status = fill_host_addresses(work->launch, work->block, error);
    }
    if (status == CL_SUCCESS && pipeline->reads_reachable) {
        status = list_reachable(gpu, work->launch, &work->reachable, error);
    }
    if (status == CL_SUCCESS) {
        status = run_with_care(gpu, work, error);
    }
    storage_release(gpu, work->reachable.storage);
    return status;
}
