// What the device reports, and its engine's table of operations.
#include "devices/gl/gles2/gles2.h"

#include "devices/gl/gles2/draw_launch.h"
#include "devices/gl/gles2/examine.h"
#include "devices/gl/gles2/prepared.h"
#include "devices/gl/gles2/proof.h"
#include "devices/gl/gles2/sharing.h"

enum {
    GROUP_LIMIT = 256, // groups mean nothing to a shader, but a launch may move to the CPU
};

const CompileTarget gles2_compile_target = {
    .pointer_bits = sizeof(void *) * 8, // the cpu device's, which may have to run the same module
    .extensions = "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
                  "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
                  "cl_khr_local_int32_extended_atomics cl_khr_3d_image_writes cles_khr_int64 "
                  "cl_khr_srgb_image_writes cl_khr_device_uuid cl_khr_gl_sharing "
                  "cl_khr_suggested_local_work_size " EXTENSIONS_OF_SPIRV,
    .features = "__opencl_c_int64 __opencl_c_images __opencl_c_3d_image_writes",
    .has_images = true,
    .is_embedded_profile = true,
};

static void describe(const void *facts, DeviceInfo *info)
{
    const CanvasFacts *known = facts;
    cl_ulong texture_size = 4 * (cl_ulong)known->largest_side * known->largest_side;
    info->preferred_group_multiple = 1;
    info->max_group_size = GROUP_LIMIT;
    for (unsigned d = 0; d < 3; d++) {
        info->max_item_sizes[d] = GROUP_LIMIT;
    }
    // GLES has no query, and OpenCL wants a buffer to be able to take a quarter of the memory.
    info->global_memory_size = 4 * texture_size;
    info->max_allocation_size = info->max_constant_size = texture_size;
    info->has_dedicated_local_memory = false;
    info->single_fp_config =
        (known->target.rounds_to_nearest ? CL_FP_ROUND_TO_NEAREST : CL_FP_ROUND_TO_ZERO) |
        (known->has_infinity_and_nan ? CL_FP_INF_NAN : 0);
    info->target = gles2_compile_target;
}

static void forget_kernel(Canvas *canvas, DeviceKernel *kernel)
{
    forget_prepared_kernels(canvas, kernel->state);
    kernel->state = NULL;
}

static const EngineOps drawing_engine = {
    .size = sizeof(Canvas),
    .facts_size = sizeof(CanvasFacts),
    .begin = canvas_begin,
    .end = canvas_end,
    .read_claims = read_canvas_limits,
    .self_test = examine_canvas,
    .describe = describe,
    .launch = draw_launch,
    .confirm_launches = confirm_draws,
    .forget_kernel = forget_kernel,
    .allocate = texture_allocate,
    .release = texture_release,
    .upload = texture_upload,
    .download = texture_download,
    .copy = texture_copy,
};

static const GpuKind kind = {
    .name = "gles2",
    .engine = &drawing_engine,
    .driver = &gl_driver_ops,
    .driver_size = sizeof(GlDriver),
    .version = 20,
    .gl_sharing = &gles2_sharing_ops,
};

bool gles2_describe(Device *device, bool allow_software, DeviceError *why_not)
{
    return gpu_describe(device, &kind, allow_software, why_not);
}
