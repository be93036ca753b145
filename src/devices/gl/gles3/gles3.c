// Discovery, what the device reports, and its table of operations.
#include "devices/gl/gles3/gles3.h"

#include <stdio.h>
#include <string.h>

#include "devices/gl/discovery.h"
#include "devices/gl/gles3/kernel.h"
#include "devices/gl/gles3/storage.h"
#include "runtime/settings.h"
#include "support/heap.h"

enum {
    NEEDED_VERSION = 31,
    SMALLEST_GROUP_LIMIT = 256, // programs assume it, so larger groups than the driver's are merged
    LARGEST_GROUP_LIMIT = 1024,
    LOCAL_MEMORY_SIZE = 32768,
};

static const char facts_name[] = "gles3";

const CompileTarget gles3_compile_target = {
    .pointer_bits = sizeof(void *) * 8, // the cpu device's, which may have to run the same module
    .extensions = "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
                  "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
                  "cl_khr_local_int32_extended_atomics cl_khr_3d_image_writes cl_khr_subgroups",
    .features = "__opencl_c_int64 __opencl_c_images __opencl_c_3d_image_writes "
                "__opencl_c_read_write_images __opencl_c_generic_address_space "
                "__opencl_c_program_scope_global_variables "
                "__opencl_c_work_group_collective_functions __opencl_c_subgroups "
                "__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst "
                "__opencl_c_atomic_scope_device",
    .has_images = true,
    .sub_group_size = USUAL_SUB_GROUP_SIZE,
};

static void close_gpu(Gpu *gpu)
{
    storage_release_all(gpu);
    gl_close(&gpu->gl);
    heap_free(gpu);
}

// Takes the facts from the cache if they are this driver's, and else finds and caches them.
static Gpu *open_gpu(bool tests_software, DeviceError *error)
{
    Gpu *gpu = heap_alloc(sizeof *gpu);
    if (!gpu) {
        gl_fail_on_host(error);
        return NULL;
    }
    if (!gl_open(&gpu->gl, NEEDED_VERSION, error)) {
        heap_free(gpu);
        return NULL;
    }
    const GlIdentity *identity = &gpu->gl.identity;
    gpu->quirks = gl_find_quirks(identity);
    gpu->slicer = slicer_create(&gpu->gl);
    if (gl_recall_facts(facts_name, &gpu->facts, sizeof gpu->facts) && gpu->facts.is_tested &&
        memcmp(&gpu->facts.identity, identity, sizeof *identity) == 0) {
        return gpu;
    }
    read_driver_claims(&gpu->gl, &gpu->facts);
    if ((tests_software || !identity->is_software) &&
        !(run_self_test(gpu, error) && gl_test_was_fair(&gpu->gl, error))) {
        close_gpu(gpu);
        return NULL;
    }
    gl_remember_facts(facts_name, &gpu->facts, sizeof gpu->facts);
    return gpu;
}

static cl_int start(Device *device, DeviceError *error)
{
    Gpu *gpu = device->state = open_gpu(true, error);
    if (!gpu) {
        return CL_DEVICE_NOT_AVAILABLE;
    }
    if (gpu->facts.compiles_in_background) {
        gpu->gl.MaxShaderCompilerThreadsKHR(MAX(settings()->threads / 2, 1));
    }
    if (!gpu->facts.identity.is_software) {
        warm_up(gpu);
    }
    return CL_SUCCESS;
}

static void stop(Device *device)
{
    close_gpu(device->state);
    device->state = NULL;
}

static cl_int launch(Device *device, const Launch *request, DeviceError *error)
{
    return kernel_launch(device->state, request, error);
}

static cl_int finish(Device *device, DeviceError *error)
{
    Gpu *gpu = device->state;
    return gl_finish(&gpu->gl, error);
}

static bool is_lost(const Device *device)
{
    const Gpu *gpu = device->state;
    return gpu->gl.is_lost;
}

static void forget_kernel(Device *device, DeviceKernel *kernel)
{
    kernel_forget(device->state, kernel);
}

static cl_int allocate(Device *device, size_t size, DeviceStorage **storage, DeviceError *error)
{
    return storage_allocate(device->state, size, storage, error);
}

static void release(Device *device, DeviceStorage *storage)
{
    storage_release(device->state, storage);
}

static cl_int upload(Device *device, DeviceStorage *to, size_t offset, const void *from,
                     size_t size, DeviceError *error)
{
    return storage_upload(device->state, to, offset, from, size, error);
}

static cl_int download(Device *device, void *to, DeviceStorage *from, size_t offset, size_t size,
                       DeviceError *error)
{
    return storage_download(device->state, to, from, offset, size, error);
}

static cl_int copy(Device *device, DeviceStorage *to, size_t to_offset, DeviceStorage *from,
                   size_t from_offset, size_t size, DeviceError *error)
{
    return storage_copy(device->state, to, to_offset, from, from_offset, size, error);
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

static cl_device_fp_config float_config(const GpuFacts *facts)
{
    return (facts->rounds_to_nearest ? CL_FP_ROUND_TO_NEAREST : CL_FP_ROUND_TO_ZERO) |
           (facts->has_infinity_and_nan ? CL_FP_INF_NAN : 0) |
           (facts->target.guarantees & SHADER_FUSED_FMA ? CL_FP_FMA : 0);
}

static DeviceInfo describe(const GpuFacts *facts)
{
    GlQuirks quirks = gl_find_quirks(&facts->identity);
    size_t group_limit =
        MIN(MAX(facts->target.max_invocations, SMALLEST_GROUP_LIMIT), LARGEST_GROUP_LIMIT);
    DeviceInfo info = {
        .type = CL_DEVICE_TYPE_GPU,
        .vendor_id = quirks.vendor_id,
        .compute_units = quirks.compute_units,
        .clock_mhz = 0, // GLES has no query
        .preferred_group_multiple = quirks.simd_width,
        .native_vector_bytes = sizeof(float),
        .max_group_size = group_limit,
        .has_non_uniform_groups = true,
        .max_item_sizes = {group_limit, group_limit, group_limit},
        // OpenCL wants a buffer to be able to take a quarter of the memory.
        .global_memory_size = MIN(facts->memory_size, facts->max_binding_size * 4),
        .max_allocation_size = MIN(facts->memory_size, facts->max_binding_size),
        .local_memory_size = LOCAL_MEMORY_SIZE,
        .has_dedicated_local_memory = !facts->identity.is_software,
        .max_constant_size = MIN(facts->max_binding_size, 1 << 24),
        .single_fp_config = float_config(facts),
        .target = gles3_compile_target,
    };
    info.target.has_fast_fma = (facts->target.guarantees & SHADER_FUSED_FMA) != 0;
    info.target.sub_group_size = facts->sub_group_size;
    info.target.is_embedded_profile = !facts->rounds_to_nearest || !facts->has_infinity_and_nan;
    snprintf(info.name, sizeof info.name, "gles3 %s", facts->identity.renderer);
    snprintf(info.vendor, sizeof info.vendor, "%s", facts->identity.vendor);
    return info;
}

static bool look(void *facts, bool tests_software, DeviceError *error)
{
    Gpu *gpu = open_gpu(tests_software, error);
    if (!gpu) {
        return false;
    }
    *(GpuFacts *)facts = gpu->facts;
    close_gpu(gpu);
    return true;
}

bool gles3_describe(Device *device, bool allow_software, DeviceError *why_not)
{
    GpuFacts facts = {0};
    GlSearch search = {facts_name, &facts, sizeof facts, &facts.identity, &facts.is_tested, look};
    if (!gl_find_device(&search, allow_software, why_not)) {
        return false;
    }
    *device = (Device){.ops = &ops, .info = describe(&facts), .needs_own_thread = true};
    return true;
}
