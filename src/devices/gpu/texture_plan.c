// An image is used where it already is, unless a launch reads it often enough to pay for a copy. A
// launch that reads textures writes them too, so that a chain of kernels copies nothing.
#include "devices/gpu/texture_plan.h"

#include <string.h>

#include "devices/gpu/texture_test.h"
#include "runtime/memory.h"
#include "runtime/settings.h"

enum {
    // A copy reads and writes each pixel once, and waits at two barriers.
    FEWEST_READS_A_PIXEL = 4,
    FEWEST_READS = 1 << 16,
    FILTER_READS = 4,
    MOST_PIXELS_A_STORE = 2,
    OFFSET_ALIGNMENT = 16, // Vulkan copies from a multiple of a texel's size, and of 4
};

typedef struct Planner {
    Gpu *gpu;
    const Launch *launch;
    TexturePlan *plan;
    DeviceError *error;
} Planner;

// An image that a texture could hold.
typedef struct Candidate {
    size_t argument;
    const LaunchMemory *memory;
    TextureShape shape;
    Texture *texture; // NULL if it has none yet
} Candidate;

static bool find_shape(const IrArgument *argument, const uint8_t *block, TextureShape *shape)
{
    IrImageHeader header;
    memcpy(&header, block + argument->offset + IR_IMAGE_HEADER_OFFSET, sizeof header);
    *shape = (TextureShape){.kind = texture_kind_for(argument->image_kind),
                            .extent = {header.width, header.height, header.depth}};
    if (shape->kind == NO_TEXTURE || !find_texture_format(&header, &shape->format)) {
        return false;
    }
    uint32_t row_pitch = header.height > 1  ? header.row_pitch
                         : header.depth > 1 ? header.slice_pitch
                                            : header.width * header.pixel_size;
    shape->row_length = row_pitch / header.pixel_size;
    shape->slice_height = header.depth > 1 ? header.slice_pitch / row_pitch : header.height;
    return row_pitch % header.pixel_size == 0 &&
           (header.depth == 1 || header.slice_pitch % row_pitch == 0);
}

static bool find_candidate(const Planner *planner, size_t argument, Candidate *image)
{
    const Launch *launch = planner->launch;
    *image = (Candidate){.argument = argument, .memory = &launch->memory[argument]};
    if (!image->memory->storage || image->memory->offset % OFFSET_ALIGNMENT != 0 ||
        !find_shape(&launch->kernel->kernel->arguments.items[argument], launch->argument_block,
                    &image->shape)) {
        return false;
    }
    for (unsigned d = 0; d < 3; d++) {
        if (image->shape.extent[d] > texture_limits(planner->gpu)->extents[image->shape.kind][d]) {
            return false;
        }
    }
    image->texture = texture_find(image->memory->storage, image->memory->offset, &image->shape);
    return true;
}

// Whether the launch may write the image's bytes and also reach them in another way.
static bool is_aliased(const Launch *launch, size_t argument)
{
    size_t count = launch->kernel->kernel->arguments.count;
    const LaunchMemory *image = &launch->memory[argument];
    for (size_t i = 0; i < count + launch->indirect_count; i++) {
        const LaunchMemory *other = &launch->memory[i];
        if (i != argument && other->storage == image->storage &&
            other->offset < image->offset + image->size &&
            image->offset < other->offset + other->size &&
            (i >= count || launch->may_write[i] || launch->may_write[argument])) {
            return true;
        }
    }
    return false;
}

static bool has_unit_for(const Planner *planner, bool is_store)
{
    const TexturePlan *plan = planner->plan;
    const TextureLimits *limits = texture_limits(planner->gpu);
    if (is_store) {
        return plan->store_count < MIN(limits->store_units, TEXTURE_UNIT_LIMIT - FIRST_STORE_UNIT);
    }
    return plan->count - plan->store_count < MIN(limits->read_units, FIRST_STORE_UNIT);
}

static TexturePlace place_for(const Candidate *image, TextureAccess access)
{
    return (TexturePlace){
        .kind = (uint8_t)image->shape.kind, .access = access, .format = image->shape.format};
}

static cl_int add_to_plan(const Planner *planner, Candidate *image, TextureAccess access)
{
    cl_int status = CL_SUCCESS;
    if (!image->texture) {
        status = texture_create(planner->gpu, image->memory->storage, image->memory->offset,
                                &image->shape, &image->texture, planner->error);
    }
    if (image->texture) {
        texture_keep(image->memory->storage, image->texture);
        TexturePlan *plan = planner->plan;
        TexturePlace place = place_for(image, access);
        place.unit = is_store_access(access) ? FIRST_STORE_UNIT + plan->store_count++
                                             : plan->count - plan->store_count;
        plan->textures[plan->count++] = (PlannedTexture){image->argument, image->texture, place};
    }
    return status;
}

// Takes the first of these that works on this driver, if any does.
static cl_int add_best(const Planner *planner, Candidate *image, const TextureAccess *accesses,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool works = false;
        cl_int status =
            test_texture_use(planner->gpu, place_for(image, accesses[i]), &works, planner->error);
        if (status != CL_SUCCESS || works) {
            return works ? add_to_plan(planner, image, accesses[i]) : status;
        }
    }
    return CL_SUCCESS;
}

static double estimate_accesses(const Launch *launch, const ImageUse *use)
{
    const size_t *items = launch->global_size;
    WorkInputs inputs = {launch->argument_block, launch->global_offset, items, launch->local_size};
    double each = estimate_work(&use->accesses, &inputs).steps - 1;
    return each * (double)items[0] * (double)items[1] * (double)items[2];
}

static double count_pixels(const Candidate *image)
{
    const uint32_t *extent = image->shape.extent;
    return (double)extent[0] * extent[1] * extent[2];
}

static bool pays_for_copy(const Launch *launch, const ImageUse *use, const Candidate *image,
                          uint32_t sampler)
{
    double reads =
        estimate_accesses(launch, use) * (sampler & IR_SAMPLER_LINEAR ? FILTER_READS : 1);
    return reads >= FEWEST_READS && reads >= FEWEST_READS_A_PIXEL * count_pixels(image);
}

static bool is_up_to_date(const Candidate *image)
{
    return image->texture && image->texture->state != TEXTURE_STALE;
}

// A unit's filter has weights of about 8 bits, so only a program that gives up precision gets it.
static cl_int plan_read(const Planner *planner, const ImageUse *use, Candidate *image)
{
    const Launch *launch = planner->launch;
    uint32_t sampler = sampler_of_use(use, launch->argument_block);
    if (settings()->textures != TEXTURES_ALWAYS && !is_up_to_date(image) &&
        !pays_for_copy(launch, use, image, sampler)) {
        return CL_SUCCESS;
    }
    const BuildOptions *options = launch->kernel->options;
    bool may_filter = use->texel == IR_TEXEL_FLOAT && options &&
                      (options->fast_relaxed_math || options->unsafe_math);
    const TextureAccess accesses[] = {access_for_sampler(sampler, may_filter),
                                      access_for_sampler(sampler, false), TEXTURE_FETCH};
    return add_best(planner, image, accesses, COUNT_OF(accesses));
}

// The whole texture may have to be copied back, so the launch must write much of it. An image over
// a buffer is likely to be wanted as that buffer next.
static bool gains_from_stores(const Planner *planner, const ImageUse *use, const Candidate *image)
{
    const LaunchMemory *memory = image->memory;
    if (image->texture && image->texture->state == TEXTURE_NEWER) {
        return true;
    }
    return planner->plan->count > 0 && memory->root && memory_is_image(memory->root) &&
           estimate_accesses(planner->launch, use) * MOST_PIXELS_A_STORE >= count_pixels(image);
}

// The host reads exposed storage without a word. No unit stores the least value of a signed
// normalised channel, as OpenCL does for colours below -1.
static cl_int plan_store(const Planner *planner, const ImageUse *use, Candidate *image)
{
    ChannelFormat type = image->shape.format.type;
    if (image->memory->storage->is_exposed || type == CHANNEL_SNORM8 || type == CHANNEL_SNORM16 ||
        (settings()->textures != TEXTURES_ALWAYS && !gains_from_stores(planner, use, image))) {
        return CL_SUCCESS;
    }
    const TextureAccess accesses[] = {TEXTURE_STORE, TEXTURE_ROUNDED_STORE};
    return add_best(planner, image, accesses, type == CHANNEL_HALF ? 2 : 1);
}

static cl_int plan_images(const Planner *planner, const ImageUse *uses, bool are_written)
{
    const Launch *launch = planner->launch;
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; i < launch->kernel->kernel->arguments.count && status == CL_SUCCESS; i++) {
        const ImageUse *use = &uses[i];
        Candidate image;
        if (use->suits_texture && use->is_written == are_written &&
            has_unit_for(planner, are_written) && find_candidate(planner, i, &image) &&
            use->texel == texel_of(image.shape.format) && !is_aliased(launch, i)) {
            status =
                are_written ? plan_store(planner, use, &image) : plan_read(planner, use, &image);
        }
    }
    return status;
}

cl_int plan_textures(Gpu *gpu, const Launch *launch, const ImageUse *uses, TexturePlan *plan,
                     DeviceError *error)
{
    plan->count = plan->store_count = 0;
    if (!uses) {
        return CL_SUCCESS;
    }
    Planner planner = {gpu, launch, plan, error};
    cl_int status = plan_images(&planner, uses, false);
    return status == CL_SUCCESS ? plan_images(&planner, uses, true) : status;
}

cl_int plan_one_texture(Gpu *gpu, const Launch *launch, size_t argument, TextureAccess access,
                        TexturePlan *plan, DeviceError *error)
{
    plan->count = plan->store_count = 0;
    Planner planner = {gpu, launch, plan, error};
    Candidate image;
    cl_int status = find_candidate(&planner, argument, &image)
                        ? add_to_plan(&planner, &image, access)
                        : CL_SUCCESS;
    return status == CL_SUCCESS && plan->count == 0 ? fail_on_host(error) : status;
}

void bind_planned_textures(Gpu *gpu, const TexturePlan *plan)
{
    TextureBinding bindings[TEXTURE_UNIT_LIMIT];
    for (unsigned i = 0; i < plan->count; i++) {
        bindings[i] = (TextureBinding){plan->textures[i].texture->handle, plan->textures[i].place};
    }
    gpu->api->textures->bind(gpu->driver, bindings, plan->count);
}

cl_int fill_planned_textures(Gpu *gpu, const Launch *launch, const TexturePlan *plan,
                             DeviceError *error)
{
    const PlannedTexture *end = plan->textures + plan->count;
    cl_int status = CL_SUCCESS;
    for (const PlannedTexture *planned = plan->textures; planned < end && status == CL_SUCCESS;
         planned++) {
        DeviceStorage *storage = launch->memory[planned->argument].storage;
        if (storage->has_contents || !is_store_access(planned->place.access)) {
            status = texture_update(gpu, storage, planned->texture, error);
        }
    }
    for (const PlannedTexture *planned = plan->textures; planned < end && status == CL_SUCCESS;
         planned++) {
        if (is_store_access(planned->place.access)) {
            texture_will_be_written(launch->memory[planned->argument].storage, planned->texture);
        }
    }
    return status;
}
