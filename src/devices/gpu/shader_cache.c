#include "devices/gpu/shader_cache.h"

#include <string.h>

#include "runtime/monitor.h"
#include "support/heap.h"

enum {
    PIPELINES_A_VARIANT = 16,
};

// Listed from the most recently used. A refusal is kept too, since finding it took a compilation.
typedef struct Entry {
    struct Entry *next;
    Pipeline *pipeline;
    DeviceError *why;
    const Variant *variant; // its family's
    GroupShape shape;
    ArgumentPlace places[];
} Entry;

typedef struct Family {
    Variant variant;
    Entry *entries;
} Family;

static size_t places_size(const DeviceKernel *kernel)
{
    return kernel->kernel->arguments.count * sizeof(ArgumentPlace);
}

static void destroy_entries(Gpu *gpu, Entry *entry)
{
    for (Entry *next; entry; entry = next) {
        next = entry->next;
        if (entry->pipeline) {
            pipeline_destroy(gpu, entry->pipeline);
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

void shader_cache_clear(Gpu *gpu, ShaderCache *cache)
{
    for (size_t i = 0; i < COUNT_OF(cache->tables); i++) {
        variant_table_clear(&cache->tables[i], destroy_family, gpu);
    }
}

static Family *find_family(Gpu *gpu, ShaderCache *cache, const Launch *launch,
                           const Geometry *geometry)
{
    VariantPolicy policy = {.traits = shader_traits(&gpu->facts.target),
                            .low_zero_bits =
                                geometry->shape.merge[0] > 1 || geometry->shape.unroll > 1,
                            .needs_local_size = true};
    VariantTable *table = &cache->tables[policy.low_zero_bits];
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
static Entry *take_entry(Gpu *gpu, Family *family, const ShaderQuery *query)
{
    Entry **link = &family->entries;
    for (unsigned count = 1; *link; link = &(*link)->next, count++) {
        Entry *entry = *link;
        if (memcmp(&entry->shape, &query->geometry->shape, sizeof entry->shape) == 0 &&
            memcmp(entry->places, query->places, places_size(query->launch->kernel)) == 0) {
            *link = entry->next;
            return entry;
        }
        if (count == PIPELINES_A_VARIANT) {
            destroy_entries(gpu, entry);
            *link = NULL;
            break;
        }
    }
    return NULL;
}

static cl_int create_pipeline(Gpu *gpu, const ShaderQuery *query, Entry *entry, DeviceError *error)
{
    const DeviceKernel *kernel = query->launch->kernel;
    const Variant *variant = entry->variant;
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
    PipelineUrgency urgency = query->waits ? PIPELINE_AWAITED : PIPELINE_WANTED;
    return pipeline_create(gpu, &request, key, query->only_looks ? PIPELINE_IF_CACHED : urgency,
                           &entry->pipeline, error);
}

// The pipeline may not be complete yet.
static cl_int find_entry(Gpu *gpu, ShaderCache *cache, const ShaderQuery *query, Entry **found,
                         DeviceError *error)
{
    const DeviceKernel *kernel = query->launch->kernel;
    Family *family = find_family(gpu, cache, query->launch, query->geometry);
    Entry *entry = family ? take_entry(gpu, family, query) : NULL;
    if (family && !entry) {
        entry = heap_alloc(sizeof *entry + places_size(kernel));
    }
    if (!entry) {
        return fail_on_host(error);
    }
    entry->variant = &family->variant;
    entry->shape = query->geometry->shape;
    memcpy(entry->places, query->places, places_size(kernel));
    entry->next = family->entries;
    family->entries = *found = entry;
    if (entry->why) {
        *error = *entry->why;
        return CL_OUT_OF_RESOURCES;
    }
    return CL_SUCCESS;
}

// Takes the entry's pipeline as far as it can go.
static cl_int advance(Gpu *gpu, Entry *entry, ShaderQuery *query, DeviceError *error)
{
    uint64_t start = monotonic_nanoseconds();
    cl_int status = entry->pipeline ? CL_SUCCESS : create_pipeline(gpu, query, entry, error);
    bool is_due = status == CL_SUCCESS && entry->pipeline &&
                  (query->waits || !pipeline_is_compiling(gpu, entry->pipeline));
    if (is_due) {
        status = pipeline_compile(gpu, entry->pipeline, error);
    }
    query->compile_seconds = (double)(monotonic_nanoseconds() - start) * 1e-9;
    if (is_due && status == CL_SUCCESS) {
        status = pipeline_complete(gpu, entry->pipeline, error);
    }
    if (is_due && status != CL_SUCCESS) {
        pipeline_destroy(gpu, entry->pipeline);
        entry->pipeline = NULL;
    }
    if (status == CL_OUT_OF_RESOURCES) {
        entry->why = heap_copy(error, sizeof *error);
    }
    return status;
}

static bool is_complete(const Pipeline *pipeline)
{
    return pipeline && !pipeline->build;
}

cl_int shader_cache_find(Gpu *gpu, ShaderCache *cache, ShaderQuery *query, DeviceError *error)
{
    Entry *entry = NULL;
    cl_int status = find_entry(gpu, cache, query, &entry, error);
    if (status == CL_SUCCESS && !is_complete(entry->pipeline)) {
        status = advance(gpu, entry, query, error);
    }
    query->pipeline = status == CL_SUCCESS && is_complete(entry->pipeline) ? entry->pipeline : NULL;
    return status;
}
