// Discovery, what the device reports, and its table of operations.
#include "devices/gl/gles2/gles2.h"

#include <stdio.h>
#include <string.h>

#include "devices/gl/discovery.h"
#include "devices/gl/gles2/draw_launch.h"
#include "devices/gl/gles2/examine.h"
#include "devices/gl/gles2/prepared.h"
#include "devices/gl/quirks.h"
#include "support/heap.h"

enum {
    NEEDED_VERSION = 20,
    // Groups mean nothing to a shader. These are for the launches that move to the CPU.
    GROUP_LIMIT = 256,
    LOCAL_MEMORY_SIZE = 32768,
};

static const char device_name[] = "gles2";

const CompileTarget gles2_compile_target = {
    .pointer_bits = sizeof(void *) * 8, // the cpu device's, which may have to run the same module
    .extensions = "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
                  "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
                  "cl_khr_local_int32_extended_atomics cl_khr_3d_image_writes cles_khr_int64",
    .features = "__opencl_c_int64 __opencl_c_images __opencl_c_3d_image_writes",
    .has_images = true,
    .is_embedded_profile = true,
};

static void close_canvas(Canvas *canvas)
{
    canvas_end(canvas);
    gl_close(&canvas->gl);
    heap_free(canvas);
}

// Takes the facts from the cache if they are this driver's, and else finds and caches them.
static Canvas *open_canvas(bool tests_software, DeviceError *error)
{
    Canvas *canvas = heap_alloc(sizeof *canvas);
    if (!canvas) {
        gl_fail_on_host(error);
        return NULL;
    }
    if (!gl_open(&canvas->gl, NEEDED_VERSION, error)) {
        heap_free(canvas);
        return NULL;
    }
    canvas_begin(canvas);
    CanvasFacts *facts = &canvas->facts;
    const GlIdentity *identity = &canvas->gl.identity;
    if (gl_recall_facts(device_name, facts, sizeof *facts) && facts->is_tested &&
        memcmp(&facts->identity, identity, sizeof *identity) == 0) {
        return canvas;
    }
    read_canvas_limits(canvas);
    if ((tests_software || !identity->is_software) &&
        !(examine_canvas(canvas, error) && gl_test_was_fair(&canvas->gl, error))) {
        close_canvas(canvas);
        return NULL;
    }
    gl_remember_facts(device_name, facts, sizeof *facts);
    return canvas;
}

static cl_int start(Device *device, DeviceError *error)
{
    device->state = open_canvas(true, error);
    return device->state ? CL_SUCCESS : CL_DEVICE_NOT_AVAILABLE;
}

static void stop(Device *device)
{
    close_canvas(device->state);
    device->state = NULL;
}

static cl_int launch(Device *device, const Launch *request, DeviceError *error)
{
    return draw_launch(device->state, request, error);
}

static cl_int finish(Device *device, DeviceError *error)
{
    Canvas *canvas = device->state;
    return gl_finish(&canvas->gl, error);
}

static bool is_lost(const Device *device)
{
    const Canvas *canvas = device->state;
    return canvas->gl.is_lost;
}

static void forget_kernel(Device *device, DeviceKernel *kernel)
{
    forget_prepared_kernels(device->state, kernel->state);
    kernel->state = NULL;
}

static cl_int allocate(Device *device, size_t size, DeviceStorage **storage, DeviceError *error)
{
    return texture_allocate(device->state, size, storage, error);
}

static void release(Device *device, DeviceStorage *storage)
{
    texture_release(device->state, storage);
}

static cl_int upload(Device *device, DeviceStorage *to, size_t offset, const void *from,
                     size_t size, DeviceError *error)
{
    return texture_upload(device->state, to, offset, from, size, error);
}

static cl_int download(Device *device, void *to, DeviceStorage *from, size_t offset, size_t size,
                       DeviceError *error)
{
    return texture_download(device->state, to, from, offset, size, error);
}

static cl_int copy(Device *device, DeviceStorage *to, size_t to_offset, DeviceStorage *from,
                   size_t from_offset, size_t size, DeviceError *error)
{
    return texture_copy(device->state, to, to_offset, from, from_offset, size, error);
}

static const DeviceOps ops = {
    .start = start,
    .stop = stop,
    .launch = launch,
    .finish = finish,
    .is_lost = is_lost,
    .forget_kernel = forget_kernel,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .copy = copy,
};

static DeviceInfo describe(const CanvasFacts *facts)
{
    GlQuirks quirks = gl_find_quirks(&facts->identity);
    cl_ulong texture_size = 4 * (cl_ulong)facts->largest_side * facts->largest_side;
    DeviceInfo info = {
        .type = CL_DEVICE_TYPE_GPU,
        .vendor_id = quirks.vendor_id,
        .compute_units = quirks.compute_units,
        .preferred_group_multiple = 1,
        .native_vector_bytes = sizeof(float),
        .max_group_size = GROUP_LIMIT,
        .has_non_uniform_groups = true,
        .max_item_sizes = {GROUP_LIMIT, GROUP_LIMIT, GROUP_LIMIT},
        // GLES has no query, and OpenCL wants a buffer to be able to take a quarter of the memory.
        .global_memory_size = 4 * texture_size,
        .max_allocation_size = texture_size,
        .local_memory_size = LOCAL_MEMORY_SIZE,
        .max_constant_size = texture_size,
        .single_fp_config =
            (facts->target.rounds_to_nearest ? CL_FP_ROUND_TO_NEAREST : CL_FP_ROUND_TO_ZERO) |
            (facts->has_infinity_and_nan ? CL_FP_INF_NAN : 0),
        .target = gles2_compile_target,
    };
    snprintf(info.name, sizeof info.name, "%s %s", device_name, facts->identity.renderer);
    snprintf(info.vendor, sizeof info.vendor, "%s", facts->identity.vendor);
    return info;
}

static bool look(void *facts, bool tests_software, DeviceError *error)
{
    Canvas *canvas = open_canvas(tests_software, error);
    if (!canvas) {
        return false;
    }
    *(CanvasFacts *)facts = canvas->facts;
    close_canvas(canvas);
    return true;
}

bool gles2_describe(Device *device, bool allow_software, DeviceError *why_not)
{
    CanvasFacts facts = {0};
    GlSearch search = {device_name, &facts, sizeof facts, &facts.identity, &facts.is_tested, look};
    if (!gl_find_device(&search, allow_software, why_not)) {
        return false;
    }
    *device = (Device){.ops = &ops, .info = describe(&facts), .needs_own_thread = true};
    return true;
}
