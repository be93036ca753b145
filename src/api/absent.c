// The entry points of optional features that no device has. Each checks its handle and refuses, as
// the specification asks of a driver without the feature.
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

#include "api/check.h"
#include "api/emulation.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters): the signatures are OpenCL's

typedef struct Feature {
    const char *name;
    cl_device_info query; // whose answer shows that an emulated device has it, or 0
} Feature;

static const Feature device_fission = {"cl_ext_device_fission", 0};
static const Feature destructors = {"program-scope destructors", 0};

static cl_int refuse_feature(const void *handle, ObjectKind kind, const Feature *feature)
{
    emulation_lacks(feature->query, feature->name);
    return object_is(handle, kind) ? REFUSE(CL_INVALID_OPERATION, "no device has %s", feature->name)
                                   : refuse_handle(kind);
}

cl_int clCreateSubDevicesEXT(cl_device_id in_device,
                             const cl_device_partition_property_ext *properties,
                             cl_uint num_entries, cl_device_id *out_devices, cl_uint *num_devices)
{
    return refuse_feature(in_device, OBJECT_DEVICE, &device_fission);
}

cl_int clRetainDeviceEXT(cl_device_id device)
{
    return refuse_feature(device, OBJECT_DEVICE, &device_fission);
}

cl_int clReleaseDeviceEXT(cl_device_id device)
{
    return refuse_feature(device, OBJECT_DEVICE, &device_fission);
}

cl_int clSetProgramReleaseCallback(cl_program program,
                                   void (*pfn_notify)(cl_program program, void *user_data),
                                   void *user_data)
{
    return refuse_feature(program, OBJECT_PROGRAM, &destructors);
}

static cl_int refuse_sharing(const char *things)
{
    emulation_lacks_extension("gl_", "sharing with OpenGL and EGL");
    return REFUSE(CL_INVALID_OPERATION, "AnyCL shares no %s", things);
}

cl_event clCreateEventFromGLsyncKHR(cl_context context, cl_GLsync sync, cl_int *errcode_ret)
{
    return conclude(NULL, refuse_sharing("fences with OpenGL"), errcode_ret);
}

cl_mem clCreateFromEGLImageKHR(cl_context context, CLeglDisplayKHR egldisplay,
                               CLeglImageKHR eglimage, cl_mem_flags flags,
                               const cl_egl_image_properties_khr *properties, cl_int *errcode_ret)
{
    return conclude(NULL, refuse_sharing("images or fences with EGL"), errcode_ret);
}

cl_int clEnqueueAcquireEGLObjectsKHR(cl_command_queue command_queue, cl_uint num_objects,
                                     const cl_mem *mem_objects, cl_uint num_events_in_wait_list,
                                     const cl_event *event_wait_list, cl_event *event)
{
    return refuse_sharing("images or fences with EGL");
}

cl_int clEnqueueReleaseEGLObjectsKHR(cl_command_queue command_queue, cl_uint num_objects,
                                     const cl_mem *mem_objects, cl_uint num_events_in_wait_list,
                                     const cl_event *event_wait_list, cl_event *event)
{
    return refuse_sharing("images or fences with EGL");
}

cl_event clCreateEventFromEGLSyncKHR(cl_context context, CLeglSyncKHR sync, CLeglDisplayKHR display,
                                     cl_int *errcode_ret)
{
    return conclude(NULL, refuse_sharing("images or fences with EGL"), errcode_ret);
}

// NOLINTEND(misc-unused-parameters)
