// A cache entry is the interface, the word offsets, the service bytes, and what the driver saved.
// Only a shader that has passed its dry run is stored, so one that is loaded needs none.
#include "devices/gpu/pipeline.h"

#include <string.h>

#include "runtime/cache.h"
#include "runtime/settings.h"
#include "support/heap.h"
#include "support/log.h"

enum {
    SPILL_ROOM = 32 << 20,
    SPILL_GROUP_LIMIT = 512,
};

// It lives in its arena.
typedef struct Build {
    Arena *arena;
    Shader shader;
    PipelineCode code;
    Hash128 key;
} Build;

typedef struct Translation {
    const ComputeOps *api;
    const ShaderRequest *request;
    Build *build;
} Translation;

static void translate(Arena *arena, void *context)
{
    Translation *translation = context;
    Build build = {.arena = arena, .shader = lower_shader(arena, translation->request)};
    build.code = translation->api->print(arena, &build.shader);
    translation->build = arena_copy(arena, &build, sizeof build);
}

static cl_int adopt_words(Pipeline *pipeline, const Shader *shader, const IrKernel *kernel,
                          DeviceError *error)
{
    pipeline->interface = shader->interface;
    size_t room = (shader->interface.word_count + 1) * sizeof(uint32_t);
    pipeline->word_offsets = heap_alloc(room);
    pipeline->words = heap_alloc(room);
    if (!pipeline->word_offsets || !pipeline->words) {
        return fail_on_host(error);
    }
    size_t count_offset = launch_words_offset(kernel) + offsetof(LaunchWords, reachable_count);
    for (uint32_t i = 0; i < shader->interface.word_count; i++) {
        pipeline->reads_reachable |= shader->word_offsets[i] == count_offset;
        pipeline->word_offsets[i] = shader->word_offsets[i];
        pipeline->reads_addresses |= shader->word_offsets[i] >= buffer_address_offset(kernel, 0);
    }
    return CL_SUCCESS;
}

static cl_int make_service(Gpu *gpu, Pipeline *pipeline, const Shader *shader, DeviceError *error)
{
    const ShaderInterface *interface = &shader->interface;
    pipeline->spill_groups = SIZE_MAX;
    if (!(interface->used_bindings & 1U << SERVICE_BINDING)) {
        return CL_SUCCESS;
    }
    size_t size = interface->service_size;
    if (interface->spill_size > 0) {
        pipeline->spill_groups = MIN(MAX(SPILL_ROOM / interface->spill_size, 1), SPILL_GROUP_LIMIT);
        size += pipeline->spill_groups * interface->spill_size;
    }
    cl_int status = storage_allocate(gpu, size, &pipeline->service, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    return storage_upload(gpu, pipeline->service, 0, shader->service, interface->service_size,
                          error);
}

static void read_register_use(const Gpu *gpu, Pipeline *pipeline)
{
    if (gpu->api->register_use) {
        pipeline->registers = gpu->api->register_use(gpu->driver, pipeline->handle);
    }
}

static size_t saved_offset(const ShaderInterface *interface)
{
    return sizeof *interface + interface->word_count * sizeof(uint32_t) + interface->service_size;
}

static void store_in_cache(const Gpu *gpu, const Pipeline *pipeline)
{
    const ShaderInterface *interface = &pipeline->interface;
    size_t size = 0;
    void *saved = settings()->cache_folder
                      ? gpu->api->save_pipeline(gpu->driver, pipeline->handle, &size)
                      : NULL;
    size_t start = saved_offset(interface);
    uint8_t *entry = saved ? heap_alloc(start + size) : NULL;
    if (entry) {
        size_t service_start = start - interface->service_size;
        memcpy(entry, interface, sizeof *interface);
        memcpy(entry + sizeof *interface, pipeline->word_offsets,
               service_start - sizeof *interface);
        memcpy(entry + service_start, pipeline->build->shader.service, interface->service_size);
        memcpy(entry + start, saved, size);
        cache_store(pipeline->build->key, entry, start + size);
    }
    heap_free(entry);
    heap_free(saved);
}

// CL_INVALID_BINARY if there is no entry, or if the driver does not take it.
static cl_int load(Gpu *gpu, Pipeline *pipeline, const IrKernel *kernel, Hash128 key,
                   DeviceError *error)
{
    size_t size = 0;
    uint8_t *entry = cache_load(key, &size);
    const ShaderInterface *interface = (const ShaderInterface *)entry;
    if (!entry || size < sizeof *interface || size <= saved_offset(interface)) {
        heap_free(entry);
        return CL_INVALID_BINARY;
    }
    size_t start = saved_offset(interface);
    Shader shader = {.interface = *interface,
                     .word_offsets = (const uint32_t *)(interface + 1),
                     .service = entry + start - interface->service_size};
    PipelineRequest saved = {&gpu->facts.target, interface,
                             .code = {entry + start, size - start, .is_saved = true}};
    cl_int status = gpu->api->create_pipeline(gpu->driver, &saved, &pipeline->handle, error);
    if (status == CL_SUCCESS) {
        read_register_use(gpu, pipeline);
        status = adopt_words(pipeline, &shader, kernel, error);
    }
    if (status == CL_SUCCESS) {
        status = make_service(gpu, pipeline, &shader, error);
    }
    heap_free(entry);
    return status;
}

static cl_int begin_build(Gpu *gpu, Pipeline *pipeline, const ShaderRequest *request, Hash128 key,
                          bool is_awaited, DeviceError *error)
{
    Arena *arena = NULL;
    Translation translation = {.api = gpu->api, .request = request};
    cl_int status = run_in_arena(&arena, translate, &translation, error);
    if (status != CL_SUCCESS) {
        arena_destroy(arena);
        return status;
    }
    Build *build = pipeline->build = translation.build;
    build->key = key;
    status = adopt_words(pipeline, &build->shader, request->kernel, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    PipelineRequest fresh = {request->target, &pipeline->interface, build->code, is_awaited};
    return gpu->api->create_pipeline(gpu->driver, &fresh, &pipeline->handle, error);
}

static void end_build(Pipeline *pipeline)
{
    if (pipeline->build) {
        arena_destroy(pipeline->build->arena);
        pipeline->build = NULL;
    }
}

cl_int pipeline_create(Gpu *gpu, const ShaderRequest *request, Hash128 key, PipelineUrgency urgency,
                       Pipeline **pipeline, DeviceError *error)
{
    Pipeline *made = heap_alloc(sizeof *made);
    if (!made) {
        return fail_on_host(error);
    }
    key = hash_extend(key, &gpu->driver->identity, sizeof gpu->driver->identity);
    cl_int status = load(gpu, made, request->kernel, key, error);
    if (status == CL_INVALID_BINARY && urgency == PIPELINE_IF_CACHED) {
        pipeline_destroy(gpu, made);
        *pipeline = NULL;
        return CL_SUCCESS;
    }
    if (status == CL_INVALID_BINARY) {
        status = begin_build(gpu, made, request, key, urgency == PIPELINE_AWAITED, error);
    }
    if (status != CL_SUCCESS) {
        pipeline_destroy(gpu, made);
        return status;
    }
    log_message(LOG_DEBUG, "%s: %s a shader for '%s'", gpu->name, made->build ? "made" : "loaded",
                request->kernel->name);
    *pipeline = made;
    return CL_SUCCESS;
}

bool pipeline_is_compiling(const Gpu *gpu, const Pipeline *pipeline)
{
    return pipeline->build && gpu->facts.compiles_in_background &&
           gpu->api->is_compiling(gpu->driver, pipeline->handle);
}

cl_int pipeline_compile(Gpu *gpu, Pipeline *pipeline, DeviceError *error)
{
    return pipeline->build ? gpu->api->complete_pipeline(gpu->driver, pipeline->handle, error)
                           : CL_SUCCESS;
}

static void gather_words(Pipeline *pipeline, const uint8_t *block)
{
    for (uint32_t i = 0; i < pipeline->interface.word_count; i++) {
        memcpy(&pipeline->words[i], block + pipeline->word_offsets[i], sizeof(uint32_t));
    }
}

static size_t scratch_part_size(const Gpu *gpu)
{
    return align_up(DRY_RUN_BINDING_SIZE, gpu->facts.binding_alignment);
}

// No two words are alike, so that the shader changes the scratch memory even if it only copies.
static uint32_t scratch_word(size_t index)
{
    return (uint32_t)hash_bytes(&index, sizeof index);
}

// Each binding has a part of the scratch storage. `contents` is room for all of its words.
static cl_int dry_run(Gpu *gpu, Pipeline *pipeline, DeviceStorage *scratch, uint32_t *contents,
                      size_t size, DeviceError *error)
{
    for (size_t i = 0; i < size / sizeof *contents; i++) {
        contents[i] = scratch_word(i);
    }
    cl_int status = storage_upload(gpu, scratch, 0, contents, size, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    BufferRange ranges[SHADER_BINDING_LIMIT] = {0};
    size_t offset = 0;
    for (uint32_t left = pipeline->interface.used_bindings; left; left &= left - 1) {
        ranges[__builtin_ctz(left)] = storage_range(scratch, offset, DRY_RUN_BINDING_SIZE);
        offset += scratch_part_size(gpu);
    }
    gather_words(pipeline, pipeline->build->shader.dry_run_block);
    gpu->api->dispatch(gpu->driver, pipeline->handle, ranges, pipeline->words,
                       (const uint64_t[3]){1, 1, 1});
    gpu->has_unseen_launches = true;
    status = storage_download(gpu, contents, scratch, 0, size, error);
    bool has_changed = false;
    for (size_t i = 0; i < size / sizeof *contents && !has_changed; i++) {
        has_changed = contents[i] != scratch_word(i);
    }
    return status == CL_SUCCESS && !has_changed ? fail_as_skipped(gpu->driver, error) : status;
}

// Some drivers find only at a dispatch that they cannot compile a shader, and then skip it
// silently.
static cl_int prove_that_it_runs(Gpu *gpu, Pipeline *pipeline, DeviceError *error)
{
    if (!gpu->facts.target.needs_dry_run || pipeline->interface.written_bindings == 0) {
        return CL_SUCCESS;
    }
    size_t size =
        scratch_part_size(gpu) * (size_t)__builtin_popcount(pipeline->interface.used_bindings);
    uint32_t *contents = heap_alloc(size);
    DeviceStorage *scratch = NULL;
    cl_int status = contents ? storage_allocate(gpu, size, &scratch, error) : fail_on_host(error);
    if (contents && status == CL_SUCCESS) {
        status = dry_run(gpu, pipeline, scratch, contents, size, error);
    }
    heap_free(contents);
    storage_release(gpu, scratch);
    return status;
}

cl_int pipeline_complete(Gpu *gpu, Pipeline *pipeline, DeviceError *error)
{
    if (!pipeline->build) {
        return CL_SUCCESS;
    }
    cl_int status = prove_that_it_runs(gpu, pipeline, error);
    if (status == CL_SUCCESS) {
        status = make_service(gpu, pipeline, &pipeline->build->shader, error);
    }
    if (status == CL_SUCCESS) {
        read_register_use(gpu, pipeline);
        store_in_cache(gpu, pipeline);
    }
    end_build(pipeline);
    return status;
}

void pipeline_destroy(Gpu *gpu, Pipeline *pipeline)
{
    if (pipeline->is_unconfirmed) {
        confirm_pipelines(gpu, &(DeviceError){0}); // the driver remembers a failure
    }
    if (pipeline->handle) {
        gpu->api->destroy_pipeline(gpu->driver, pipeline->handle);
    }
    end_build(pipeline);
    storage_release(gpu, pipeline->service);
    heap_free(pipeline->word_offsets);
    heap_free(pipeline->words);
    heap_free(pipeline);
}

void pipeline_dispatch(Gpu *gpu, Pipeline *pipeline, const BufferRange *ranges,
                       const uint8_t *block, const uint64_t group_count[3])
{
    gather_words(pipeline, block);
    gpu->api->dispatch(gpu->driver, pipeline->handle, ranges, pipeline->words, group_count);
    gpu->has_unseen_launches = true;
    if (!gpu->facts.target.proves_completion) {
        return;
    }
    pipeline->dispatched_groups += (uint32_t)(group_count[0] * group_count[1] * group_count[2]);
    if (!pipeline->is_unconfirmed) {
        pipeline->is_unconfirmed = true;
        pipeline->next_unconfirmed = gpu->unconfirmed;
        gpu->unconfirmed = pipeline;
    }
}

// A count that cannot be read proves nothing, so that gives the driver up too.
cl_int confirm_pipelines(Gpu *gpu, DeviceError *error)
{
    bool is_proven = true;
    for (; gpu->unconfirmed; gpu->unconfirmed = gpu->unconfirmed->next_unconfirmed) {
        Pipeline *pipeline = gpu->unconfirmed;
        pipeline->is_unconfirmed = false;
        ShaderStatus report;
        is_proven = is_proven &&
                    storage_download(gpu, &report, pipeline->service, 0, sizeof report, error) ==
                        CL_SUCCESS &&
                    report.completed_groups == pipeline->dispatched_groups;
    }
    return is_proven ? CL_SUCCESS : fail_as_cut_short(gpu->driver, error);
}
