#include "devices/gl/gles3/gles3.h"

#include "devices/gl/gles3/ops.h"
#include "devices/gpu/gpu.h"
#include "runtime/settings.h"

static void begin(GpuDriver *driver)
{
    Gles3 *gles3 = (Gles3 *)driver;
    const Gl *gl = &gles3->driver.gl;
    if (settings()->minimum_gles_limits) {
        return;
    }
    gles3->has_buffer_storage = gl_has_extension(gl, "GL_EXT_buffer_storage");
    if (gl_has_extension(gl, "GL_KHR_parallel_shader_compile")) {
        gl->MaxShaderCompilerThreadsKHR(MAX(settings()->threads / 2, 1));
    }
}

// A lent context outlives the device.
static void end(GpuDriver *driver)
{
    Gles3 *gles3 = (Gles3 *)driver;
    gles3->driver.gl.DeleteBuffers(1, &gles3->upload_staging);
    gles3->driver.gl.DeleteBuffers(1, &gles3->download_staging);
    gles3->driver.gl.DeleteSamplers(COUNT_OF(gles3->samplers), gles3->samplers);
}

static const ComputeOps compute_ops = {
    .begin = begin,
    .end = end,
    .read_claims = gles3_read_claims,
    .create_buffer = gles3_create_buffer,
    .destroy_buffer = gles3_destroy_buffer,
    .write = gles3_write,
    .read = gles3_read,
    .copy = gles3_copy,
    .print = gles3_print,
    .create_pipeline = gles3_create_pipeline,
    .is_compiling = gles3_is_compiling,
    .complete_pipeline = gles3_complete_pipeline,
    .save_pipeline = gles3_save_pipeline,
    .destroy_pipeline = gles3_destroy_pipeline,
    .dispatch = gles3_dispatch,
    .barrier = gles3_barrier,
    .textures = &gles3_texture_ops,
};

static const GpuKind kind = {
    .name = "gles3",
    .engine = &compute_engine,
    .driver = &gl_driver_ops,
    .driver_size = sizeof(Gles3),
    .version = 31,
    .compute = &compute_ops,
    .gl_sharing = &gles3_sharing_ops,
};

bool gles3_describe(Device *device, bool allow_software, DeviceError *why_not)
{
    return gpu_describe(device, &kind, allow_software, why_not);
}
