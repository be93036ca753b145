// AnyCL with a fault, which MOCK_FAULT names. The library links the real driver, so whoever opens
// it finds the functions below in place of the driver's, and all of the others unchanged.
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static bool has_fault(const char *name)
{
    const char *fault = getenv("MOCK_FAULT");
    return fault && strcmp(fault, name) == 0;
}

EXPORTED cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                       const size_t *offset, const size_t *global,
                                       const size_t *local, cl_uint count, const cl_event *list,
                                       cl_event *event)
{
    size_t group_size = local ? local[0] : 1;
    if (has_fault("crash") && group_size > 20) {
        abort();
    }
    if (has_fault("drop") && group_size > 24) {
        puts("the driver chatters");
        fflush(stdout);
        return clEnqueueMarkerWithWaitList(queue, count, list, event);
    }
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count,
                                        list, event);
}

EXPORTED cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    while (has_fault("hang") && !value && size > 4096) {
        pause();
    }
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

EXPORTED cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags,
                                const cl_image_format *format, size_t width, size_t height,
                                size_t pitch, void *pixels, cl_int *status)
{
    cl_image_format used = *format;
    if (has_fault("images") && used.image_channel_data_type == CL_UNORM_INT8) {
        if (used.image_channel_order == CL_RG) {
            exit(0);
        }
        if (used.image_channel_order == CL_BGRA) {
            used.image_channel_order = CL_RGBA;
        }
    }
    return REAL(clCreateImage2D)(context, flags, &used, width, height, pitch, pixels, status);
}
