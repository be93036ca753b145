#include "api/check.h"

#include <stdarg.h>
#include <stdio.h>

#include "runtime/kernel.h"
#include "support/log.h"

cl_int refuse(cl_int code, const char *code_name, const char *format, ...)
{
    if (log_enabled(LOG_INFO)) {
        char sentence[256];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(sentence, sizeof sentence, format, arguments);
        va_end(arguments);
        log_message(LOG_INFO, "%s: %s", code_name, sentence);
    }
    return code;
}

cl_int refuse_handle(ObjectKind kind)
{
    switch (kind) {
    case OBJECT_PLATFORM:
        return REFUSE(CL_INVALID_PLATFORM, "the handle is not AnyCL's platform");
    case OBJECT_DEVICE:
        return REFUSE(CL_INVALID_DEVICE, "the handle is not a device");
    case OBJECT_CONTEXT:
        return REFUSE(CL_INVALID_CONTEXT, "the handle is not a context");
    case OBJECT_QUEUE:
        return REFUSE(CL_INVALID_COMMAND_QUEUE, "the handle is not a command queue");
    case OBJECT_EVENT:
        return REFUSE(CL_INVALID_EVENT, "the handle is not an event");
    case OBJECT_MEMORY:
        return REFUSE(CL_INVALID_MEM_OBJECT, "the handle is not a memory object");
    case OBJECT_SAMPLER:
        return REFUSE(CL_INVALID_SAMPLER, "the handle is not a sampler");
    case OBJECT_PROGRAM:
        return REFUSE(CL_INVALID_PROGRAM, "the handle is not a program");
    default:
        return REFUSE(CL_INVALID_KERNEL, "the handle is not a kernel");
    }
}

cl_int retain_handle(void *handle, ObjectKind kind)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, handle, kind)) {
        object_retain(handle);
    }
    return status;
}

bool check_allocated(cl_int *status, const void *object)
{
    return REQUIRE(status, object, CL_OUT_OF_HOST_MEMORY, "there is no memory for the object");
}

bool check_device_of(cl_int *status, const DeviceList *devices, cl_device_id device)
{
    return REQUIRE(status, device_list_has(devices, device), CL_INVALID_DEVICE,
                   "the device is not one of those that the object was made for");
}

bool check_output_list(cl_int *status, cl_uint capacity, const void *items, const cl_uint *count)
{
    return REQUIRE(status, !items || capacity > 0, CL_INVALID_VALUE,
                   "the list to fill has no room") &&
           REQUIRE(status, items || count, CL_INVALID_VALUE,
                   "the call asks for neither the list nor its length");
}

bool context_has_feature(const Context *context, const char *name)
{
    const DeviceList *devices = &context->made_with.devices;
    bool found = false;
    for (unsigned i = 0; i < devices->count && !found; i++) {
        found = compile_target_has(&devices->items[i]->device.info.target, name);
    }
    return found;
}

bool check_svm(cl_int *status, cl_device_svm_capabilities capabilities)
{
    return REQUIRE(status, capabilities, CL_INVALID_OPERATION,
                   "the device has no shared virtual memory");
}

bool check_callback(cl_int *status, bool has_callback, const void *user_data)
{
    return REQUIRE(status, has_callback || !user_data, CL_INVALID_VALUE,
                   "there is user data, but no callback to pass it to");
}

static bool check_wait_list(cl_int *status, WaitList list, const Context *context)
{
    bool is_sound = REQUIRE(status, (list.count == 0) == (list.events == NULL),
                            CL_INVALID_EVENT_WAIT_LIST, "the wait list and its length disagree");
    for (cl_uint i = 0; is_sound && i < list.count; i++) {
        is_sound =
            REQUIRE(status, object_is(list.events[i], OBJECT_EVENT), CL_INVALID_EVENT_WAIT_LIST,
                    "entry %u of the wait list is no event", i) &&
            REQUIRE(status, list.events[i]->context == context, CL_INVALID_CONTEXT,
                    "event %u of the wait list belongs to another context", i);
    }
    return is_sound;
}

bool check_host_queue(cl_int *status, cl_command_queue queue)
{
    return check_handle(status, queue, OBJECT_QUEUE) &&
           REQUIRE(status, queue->size == 0, CL_INVALID_COMMAND_QUEUE,
                   "only kernels use a queue on the device");
}

bool check_submission(cl_int *status, const Submission *submission)
{
    return check_host_queue(status, submission->queue) &&
           check_wait_list(status, submission->after, submission->queue->context);
}

bool check_memory_on_queue(cl_int *status, cl_mem memory, const Queue *queue)
{
    return check_handle(status, memory, OBJECT_MEMORY) &&
           REQUIRE(status, memory->context == queue->context, CL_INVALID_CONTEXT,
                   "the memory object and the queue belong to different contexts");
}

void *conclude(void *result, cl_int status, cl_int *errcode_ret)
{
    if (errcode_ret) {
        *errcode_ret = status;
    }
    return result;
}

bool check_kernel_on_device(cl_int *status, cl_kernel kernel, cl_device_id *device)
{
    if (!check_handle(status, kernel, OBJECT_KERNEL)) {
        return false;
    }
    const DeviceList *devices = &kernel->program->devices;
    if (!*device && devices->count == 1) {
        *device = devices->items[0];
    }
    return check_handle(status, *device, OBJECT_DEVICE) &&
           REQUIRE(status, kernel_built_for(kernel, *device), CL_INVALID_DEVICE,
                   "the kernel has not been built for this device");
}
