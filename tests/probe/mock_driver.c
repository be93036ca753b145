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

EXPORTED cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel,
                                       cl_uint work_dim, const size_t *global_work_offset,
                                       const size_t *global_work_size,
                                       const size_t *local_work_size,
                                       cl_uint num_events_in_wait_list,
                                       const cl_event *event_wait_list, cl_event *event)
{
    size_t group_size = local_work_size ? local_work_size[0] : 1;
    if (has_fault("crash") && group_size > 20) {
        abort();
    }
    if (has_fault("drop") && group_size > 24) {
        puts("the driver chatters");
        fflush(stdout);
        return clEnqueueMarkerWithWaitList(command_queue, num_events_in_wait_list, event_wait_list,
                                           event);
    }
    return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset,
                                        global_work_size, local_work_size, num_events_in_wait_list,
                                        event_wait_list, event);
}

EXPORTED cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    while (has_fault("hang") && !value && size > 4096) {
        pause();
    }
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

EXPORTED cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags,
                                const cl_image_format *image_format, size_t image_width,
                                size_t image_height, size_t image_row_pitch, void *host_ptr,
                                cl_int *errcode_ret)
{
    cl_image_format used = *image_format;
    if (has_fault("images") && used.image_channel_data_type == CL_UNORM_INT8) {
        if (used.image_channel_order == CL_RG) {
            exit(0);
        }
        if (used.image_channel_order == CL_BGRA) {
            used.image_channel_order = CL_RGBA;
        }
    }
    return REAL(clCreateImage2D)(context, flags, &used, image_width, image_height, image_row_pitch,
                                 host_ptr, errcode_ret);
}
