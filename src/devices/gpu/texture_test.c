// A use works if it gives what the code for images in storage gives, in one shader with that code.
#include "devices/gpu/texture_test.h"

#include <stdio.h>
#include <string.h>

#include "devices/gpu/kernel.h"
#include "devices/gpu/tester.h"
#include "devices/gpu/texture_samples.h"
#include "runtime/cache.h"
#include "support/heap.h"
#include "support/log.h"

static const char kernels[] = {
#include "texture_test.inc"
};

// The arguments of both kernels.
enum {
    IN_TEXTURE,
    IN_MEMORY,
    INPUTS,
    RESULTS,
    SAMPLER,
    ARGUMENT_COUNT,
};

enum {
    GROUP_SIZE = 64,
    BLOCK_SIZE = 128,
    DEFINITIONS_SIZE = 256,
    RESULT_SIZE = 4 * IR_CHANNEL_COUNT * sizeof(uint32_t), // of one work-item
    SECOND_PAIR = 2 * IR_CHANNEL_COUNT,                    // the word where it starts
};

typedef enum Verdict {
    UNTESTED,
    FAILS,
    WORKS,
} Verdict;

typedef struct Trial {
    Tester tester;
    DeviceKernel reader;
    DeviceKernel writer;
    TexturePlace use;

    // Of the image at hand.
    IrImageHeader header;
    size_t item_count;
    LaunchMemory memory[ARGUMENT_COUNT];
    uint8_t *bytes; // room for the results, the inputs, or both images
} Trial;

static void write_source(TexturePlace use, char *source, size_t size)
{
    static const char *const images[TEXTURE_KIND_COUNT] = {
        [TEXTURE_2D] = "2d", [TEXTURE_ARRAY] = "2d_array", [TEXTURE_3D] = "3d"};
    static const char *const suffixes[IR_TEXEL_COUNT] = {
        [IR_TEXEL_FLOAT] = "f", [IR_TEXEL_SINT] = "i", [IR_TEXEL_UINT] = "ui"};
    IrTexel texel = texel_of(use.format);
    snprintf(source, size,
             "#define IMAGE image%s_t\n#define COORDINATES %s\n#define TEXEL %s4\n"
             "#define READ read_image%s\n#define WRITE write_image%s\n%s",
             images[use.kind], use.kind == TEXTURE_2D ? "xy" : "xyzw", ir_texel_names[texel],
             suffixes[texel], suffixes[texel], kernels);
}

static bool upload(const Trial *trial, size_t argument)
{
    const LaunchMemory *memory = &trial->memory[argument];
    return storage_upload(trial->tester.gpu, memory->storage, 0, trial->bytes, memory->size,
                          trial->tester.error) == CL_SUCCESS;
}

static bool download(const Trial *trial, size_t argument, uint8_t *to)
{
    const LaunchMemory *memory = &trial->memory[argument];
    return storage_download(trial->tester.gpu, to, memory->storage, 0, memory->size,
                            trial->tester.error) == CL_SUCCESS;
}

// The items that fill the last group stand outside the image, as the first does.
static bool set_up(Trial *trial)
{
    size_t input_count = count_sample_inputs(trial->use, &trial->header);
    size_t image_size = (size_t)trial->header.slice_pitch * trial->header.depth;
    trial->item_count = align_up(input_count, GROUP_SIZE);
    const size_t sizes[] = {[IN_TEXTURE] = image_size,
                            [IN_MEMORY] = image_size,
                            [INPUTS] = trial->item_count * sizeof(SampleInput),
                            [RESULTS] = trial->item_count * RESULT_SIZE};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        trial->memory[i].size = sizes[i];
        if (storage_allocate(trial->tester.gpu, sizes[i], &trial->memory[i].storage,
                             trial->tester.error) != CL_SUCCESS) {
            return false;
        }
    }
    trial->bytes = heap_alloc(MAX(sizes[RESULTS], 2 * image_size));
    if (!trial->bytes) {
        fail_on_host(trial->tester.error);
        return false;
    }
    SampleInput *inputs = (SampleInput *)trial->bytes;
    make_sample_inputs(trial->use, &trial->header, inputs);
    for (size_t i = input_count; i < trial->item_count; i++) {
        inputs[i] = inputs[0];
    }
    bool has_inputs = upload(trial, INPUTS);
    make_sample_pixels(trial->use, trial->bytes, image_size);
    return has_inputs && upload(trial, IN_TEXTURE) && upload(trial, IN_MEMORY);
}

static bool run(Trial *trial, TextureAccess access)
{
    Gpu *gpu = trial->tester.gpu;
    bool stores = is_store_access(access);
    DeviceKernel *kernel = stores ? &trial->writer : &trial->reader;
    const IrArgument *arguments = kernel->kernel->arguments.items;
    uint8_t block[BLOCK_SIZE] = {0};
    for (size_t i = IN_TEXTURE; i <= IN_MEMORY; i++) {
        memcpy(block + arguments[i].offset + IR_IMAGE_HEADER_OFFSET, &trial->header,
               sizeof trial->header);
    }
    memcpy(block + arguments[SAMPLER].offset, &(uint32_t){sample_sampler(access)},
           sizeof(uint32_t));
    Launch launch = {.kernel = kernel,
                     .dimensions = 1,
                     .global_size = {trial->item_count, 1, 1},
                     .local_size = {GROUP_SIZE, 1, 1},
                     .argument_block = block,
                     .memory = trial->memory,
                     .may_write = (const bool[ARGUMENT_COUNT]){stores, stores, false, true}};
    TexturePlan plan;
    cl_int status = plan_one_texture(gpu, &launch, IN_TEXTURE, access, &plan, trial->tester.error);
    if (status == CL_SUCCESS) {
        status = kernel_launch_by_plan(gpu, &launch, &plan, trial->tester.error);
    }
    return status == CL_SUCCESS;
}

// The results are pairs of colours. They start out unequal, in case the kernel does not run.
static bool reads_work(Trial *trial, TextureAccess access)
{
    uint32_t *words = (uint32_t *)trial->bytes;
    size_t count = trial->memory[RESULTS].size / sizeof *words;
    for (size_t i = 0; i < count; i++) {
        words[i] = (uint32_t)(i & IR_CHANNEL_COUNT) << 28;
    }
    bool works =
        upload(trial, RESULTS) && run(trial, access) && download(trial, RESULTS, trial->bytes);
    for (size_t i = 0; works && i < count; i++) {
        TexturePlace use = trial->use;
        use.access = i & SECOND_PAIR ? TEXTURE_FETCH : access; // which has no filter's tolerance
        works = i & IR_CHANNEL_COUNT || reads_agree(use, words[i], words[i + IR_CHANNEL_COUNT]);
    }
    return works;
}

static bool stores_work(Trial *trial)
{
    size_t size = trial->memory[IN_TEXTURE].size;
    bool works = run(trial, trial->use.access) && reads_work(trial, TEXTURE_FETCH) &&
                 download(trial, IN_TEXTURE, trial->bytes) &&
                 download(trial, IN_MEMORY, trial->bytes + size);
    for (size_t i = 0; works && i < size; i += channel_infos[trial->use.format.type].size) {
        works = stores_agree(trial->use, trial->bytes + i, trial->bytes + size + i);
    }
    return works;
}

static bool works_on_image(Trial *trial, const uint32_t extent[3])
{
    TextureAccess access = trial->use.access;
    trial->header = sample_header(trial->use, extent);
    bool works =
        set_up(trial) && (is_store_access(access) ? stores_work(trial) : reads_work(trial, access));
    for (size_t i = 0; i < ARGUMENT_COUNT; i++) {
        storage_release(trial->tester.gpu, trial->memory[i].storage);
        trial->memory[i].storage = NULL;
    }
    heap_free(trial->bytes);
    trial->bytes = NULL;
    return works;
}

// A sample's coordinates run from 0 to 1, so it is the longest sides that need most of their bits.
static bool works_on_images(Trial *trial)
{
    static const uint32_t flat[3] = {67, 61, 1};
    static const uint32_t deep[3] = {35, 19, 5};
    TexturePlace use = trial->use;
    bool works = works_on_image(trial, use.kind == TEXTURE_2D ? flat : deep);
    bool samples = has_border(use.access) || is_filter_access(use.access);
    for (unsigned d = 0; works && samples && d < (use.kind == TEXTURE_3D ? 3 : 2); d++) {
        uint32_t line[3] = {1, 1, 1};
        line[d] = texture_limits(trial->tester.gpu)->extents[use.kind][d] - 3;
        works = works_on_image(trial, line);
    }
    return works;
}

static bool run_trial(Gpu *gpu, TexturePlace use, DeviceError *error)
{
    char source[DEFINITIONS_SIZE + sizeof kernels];
    write_source(use, source, sizeof source);
    Trial trial = {.tester = {.gpu = gpu, .source = source, .error = error}, .use = use};
    bool works = tester_begin(&trial.tester);
    if (works) {
        trial.reader = tester_kernel(&trial.tester, "read");
        trial.writer = tester_kernel(&trial.tester, "write");
        works = works_on_images(&trial);
    }
    kernel_forget(gpu, &trial.reader);
    kernel_forget(gpu, &trial.writer);
    tester_end(&trial.tester);
    return works;
}

static Hash128 verdict_key(const Gpu *gpu, TexturePlace use)
{
    Hash128 key = hash_bytes_128(&use, sizeof use);
    key = hash_extend(key, &gpu->driver->identity, sizeof gpu->driver->identity);
    return hash_extend(key, &gpu->facts, sizeof gpu->facts);
}

static Verdict recall_verdict(const Gpu *gpu, TexturePlace use)
{
    if (!gpu->api->textures->claims(gpu->driver, use)) {
        return FAILS;
    }
    size_t size = 0;
    uint8_t *saved = cache_load(verdict_key(gpu, use), &size);
    Verdict verdict = saved && size == 1 ? *saved : UNTESTED;
    heap_free(saved);
    return verdict;
}

static void log_verdict(const Gpu *gpu, TexturePlace use, Verdict verdict, const char *reason)
{
    log_message(LOG_DEBUG,
                "%s: textures of kind %u with %u channels of type 0x%x %s the self-test of "
                "access %u%s%s",
                gpu->name, use.kind, count_channels(use.format),
                channel_infos[use.format.type].name, verdict == WORKS ? "pass" : "fail", use.access,
                *reason ? ": " : "", reason);
}

// The trial's own errors only make it fail. One that a shortage caused is not cached.
static cl_int reach_verdict(Gpu *gpu, TexturePlace use, uint8_t *verdict, DeviceError *error)
{
    GpuDriver *driver = gpu->driver;
    cl_int status = driver->ops->check(driver, "running kernels", false, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    DeviceError why = {0};
    bool works = run_trial(gpu, use, &why);
    works &= driver->ops->check(driver, "testing textures", true, &why) == CL_SUCCESS;
    if (driver->is_lost) {
        return driver->ops->check(driver, "testing textures", true, error);
    }
    *verdict = works ? WORKS : FAILS;
    log_verdict(gpu, use, *verdict, why.reason);
    if (!why.lacked_memory) {
        cache_store(verdict_key(gpu, use), verdict, sizeof *verdict);
    }
    return CL_SUCCESS;
}

cl_int test_texture_use(Gpu *gpu, TexturePlace use, bool *works, DeviceError *error)
{
    uint8_t *verdict =
        &gpu->texture_verdicts[use.kind][use.format.type][use.format.channels][use.access];
    if (*verdict == UNTESTED) {
        *verdict = recall_verdict(gpu, use);
    }
    cl_int status = *verdict == UNTESTED ? reach_verdict(gpu, use, verdict, error) : CL_SUCCESS;
    *works = *verdict == WORKS;
    return status;
}
