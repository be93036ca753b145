#include "devices/gpu/gpu.h"

#include "devices/gpu/claims.h"
#include "devices/gpu/kernel.h"
#include "devices/gpu/pipeline.h"
#include "devices/gpu/self_test.h"
#include "devices/gpu/textures.h"

static void begin(Gpu *gpu, const GpuKind *kind, GpuDriver *driver)
{
    gpu->name = kind->name;
    gpu->driver = driver;
    gpu->api = kind->compute;
    gpu->slicer = slicer_create(driver);
    if (gpu->api->begin) {
        gpu->api->begin(driver);
    }
}

static void end(Gpu *gpu)
{
    storage_release_all(gpu);
    if (gpu->api->end) {
        gpu->api->end(gpu->driver);
    }
}

static cl_int allocate(Gpu *gpu, size_t size, DeviceStorage **storage, DeviceError *error)
{
    cl_int status = storage_allocate(gpu, size, storage, error);
    if (status != CL_SUCCESS && error->lacked_memory && gpu->texture_count > 0) {
        status = textures_give_way(gpu, error);
        return status == CL_SUCCESS ? storage_allocate(gpu, size, storage, error) : status;
    }
    return status;
}

const EngineOps compute_engine = {
    .size = sizeof(Gpu),
    .facts_size = sizeof(GpuFacts),
    .begin = begin,
    .end = end,
    .read_claims = read_claims,
    .self_test = run_self_test,
    .describe = describe_compute_device,
    .warm_up = warm_up,
    .launch = kernel_launch,
    .confirm_launches = confirm_pipelines,
    .forget_kernel = kernel_forget,
    .allocate = allocate,
    .release = storage_release,
    .upload = storage_upload,
    .download = storage_download,
    .copy = storage_copy,
    .expose = storage_expose,
};
