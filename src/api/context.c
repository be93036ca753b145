// The entry points for contexts.
#include <string.h>

#include "api/check.h"
#include "api/emulation.h"
#include "api/gl_sharing.h"
#include "api/platform.h"
#include "api/query.h"

static bool check_property(cl_int *status, cl_context_properties name, cl_context_properties value)
{
    if (name == CL_CONTEXT_PLATFORM) {
        return REQUIRE(status, value == (cl_context_properties)the_platform(), CL_INVALID_PLATFORM,
                       "CL_CONTEXT_PLATFORM is not AnyCL's platform");
    }
    if (is_gl_property(name) || emulation_ignores((cl_ulong)name, false)) {
        return true;
    }
    return REQUIRE(status, name == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY,
                   "0x%lx is not a context property that AnyCL has", (unsigned long)name) &&
           REQUIRE(status, value == CL_TRUE || value == CL_FALSE, CL_INVALID_PROPERTY,
                   "CL_CONTEXT_INTEROP_USER_SYNC is neither true nor false");
}

static bool read_properties(cl_int *status, const cl_context_properties *list,
                            ContextRequest *request)
{
    if (!list) {
        return true;
    }
    size_t length = 0;
    for (; list[length] != 0; length += 2) {
        for (size_t earlier = 0; earlier < length; earlier += 2) {
            if (!REQUIRE(status, list[earlier] != list[length], CL_INVALID_PROPERTY,
                         "a context property is given twice")) {
                return false;
            }
        }
        if (!check_property(status, list[length], list[length + 1]) ||
            !REQUIRE(status, length + 2 < CONTEXT_PROPERTY_LIMIT, CL_INVALID_PROPERTY,
                     "the context has too many properties")) {
            return false;
        }
    }
    request->property_count = length + 1;
    memcpy(request->properties, list, request->property_count * sizeof *list);
    return true;
}

static bool read_devices(cl_int *status, cl_uint count, const cl_device_id *devices,
                         DeviceList *list)
{
    bool is_sound =
        REQUIRE(status, devices && count > 0, CL_INVALID_VALUE, "a context needs a device");
    for (cl_uint i = 0; is_sound && i < count; i++) {
        is_sound = check_handle(status, devices[i], OBJECT_DEVICE);
        if (is_sound && !device_list_has(list, devices[i])) {
            is_sound = REQUIRE(status, list->count < DEVICE_LIST_LIMIT, CL_OUT_OF_RESOURCES,
                               "a context has at most %d devices", DEVICE_LIST_LIMIT);
            if (is_sound) {
                list->items[list->count++] = devices[i];
            }
        }
    }
    return is_sound;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices, ErrorListener pfn_notify, void *user_data,
                           cl_int *errcode_ret)
{
    ContextRequest request = {.listener = pfn_notify, .listener_data = user_data};
    Context *context = NULL;
    cl_int status = CL_SUCCESS;
    if (read_properties(&status, properties, &request) &&
        check_callback(&status, pfn_notify != NULL, user_data) &&
        read_devices(&status, num_devices, devices, &request.devices)) {
        status = create_context_with_gl(&request, &context);
    }
    return conclude(context, status, errcode_ret);
}

cl_context clCreateContextFromType(const cl_context_properties *properties,
                                   cl_device_type device_type, ErrorListener pfn_notify,
                                   void *user_data, cl_int *errcode_ret)
{
    ContextRequest request = {.listener = pfn_notify, .listener_data = user_data};
    Context *context = NULL;
    cl_int status = CL_SUCCESS;
    if (read_properties(&status, properties, &request) &&
        check_callback(&status, pfn_notify != NULL, user_data) &&
        find_devices(&status, device_type, false, &request.devices)) {
        status = create_context_with_gl(&request, &context);
    }
    return conclude(context, status, errcode_ret);
}

cl_int clRetainContext(cl_context context)
{
    return retain_handle(context, OBJECT_CONTEXT);
}

cl_int clReleaseContext(cl_context context)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, context, OBJECT_CONTEXT)) {
        context_release(context);
    }
    return status;
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, context, OBJECT_CONTEXT)) {
        return status;
    }
    const ContextRequest *request = &context->made_with;
    switch (param_name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return answer_references(&query, &context->object);
    case CL_CONTEXT_NUM_DEVICES:
        return answer_uint(&query, request->devices.count);
    case CL_CONTEXT_DEVICES:
        return answer_bytes(&query, request->devices.items,
                            request->devices.count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES:
        return answer_bytes(&query, request->properties,
                            request->property_count * sizeof *request->properties);
    default:
        return answer_unknown(&query);
    }
}

cl_int clSetContextDestructorCallback(cl_context context,
                                      void(CL_CALLBACK *pfn_notify)(cl_context, void *),
                                      void *user_data)
{
    Destructor destructor = {.of_context = pfn_notify, .user_data = user_data};
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, context, OBJECT_CONTEXT) &&
        REQUIRE(&status, pfn_notify, CL_INVALID_VALUE, "the callback is null") &&
        !destructor_push(&context->destructors, destructor)) {
        status = CL_OUT_OF_HOST_MEMORY;
    }
    return status;
}
