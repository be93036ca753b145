// The entry points for command queues, markers and barriers.
#include <string.h>

#include "api/check.h"
#include "api/device_limits.h"
#include "api/emulation.h"
#include "api/query.h"
#include "runtime/scheduler.h"

static bool check_queue_properties(cl_int *status, cl_command_queue_properties properties)
{
    const cl_command_queue_properties on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    const cl_command_queue_properties needed =
        CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    const cl_command_queue_properties offered =
        emulation_number(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, QUEUE_PROPERTIES);
    if (properties & on_device) {
        emulation_lacks(CL_DEVICE_MAX_ON_DEVICE_QUEUES, "device-side queues");
    }
    return REQUIRE(status, !(properties & ~(QUEUE_PROPERTIES | on_device)), CL_INVALID_VALUE,
                   "the queue's properties have an unknown bit") &&
           REQUIRE(status, !(properties & on_device) || (properties & needed) == needed,
                   CL_INVALID_VALUE,
                   "a device-side queue must be on the device and out of order") &&
           REQUIRE(status, !(properties & on_device), CL_INVALID_QUEUE_PROPERTIES,
                   "the device has no device-side queues") &&
           REQUIRE(status, !(properties & ~offered), CL_INVALID_QUEUE_PROPERTIES,
                   "the device has no queues with these properties");
}

static bool check_queue_device(cl_int *status, cl_context context, cl_device_id device)
{
    return check_handle(status, context, OBJECT_CONTEXT) &&
           check_device_of(status, &context->made_with.devices, device);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    Queue *queue = NULL;
    cl_int status = CL_SUCCESS;
    if (check_queue_device(&status, context, device) &&
        check_queue_properties(&status, properties)) {
        queue = queue_create(context, device, properties);
        check_allocated(&status, queue);
    }
    return conclude(queue, status, errcode_ret);
}

static bool read_property_list(cl_int *status, const cl_queue_properties *list,
                               cl_command_queue_properties *properties, size_t *count)
{
    bool has_properties = false;
    bool has_size = false;
    for (; list && list[0] != 0; list += 2, *count += 2) {
        if (!REQUIRE(status, *count + 2 < QUEUE_PROPERTY_LIMIT, CL_INVALID_VALUE,
                     "the queue has too many properties")) {
            return false;
        }
        if (emulation_ignores(list[0], false)) {
            continue;
        }
        bool *is_given = list[0] == CL_QUEUE_SIZE ? &has_size : &has_properties;
        if (!REQUIRE(status, list[0] == CL_QUEUE_PROPERTIES || list[0] == CL_QUEUE_SIZE,
                     CL_INVALID_VALUE, "0x%lx is not a queue property", (unsigned long)list[0]) ||
            !REQUIRE(status, !*is_given, CL_INVALID_VALUE, "a queue property is given twice")) {
            return false;
        }
        *is_given = true;
        if (list[0] == CL_QUEUE_PROPERTIES) {
            *properties = list[1];
        }
    }
    *count += list != NULL;
    return check_queue_properties(status, *properties) &&
           REQUIRE(status, !has_size, CL_INVALID_VALUE, "only a device-side queue has a size");
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *errcode_ret)
{
    cl_command_queue_properties bits = 0;
    size_t count = 0;
    cl_int status = CL_SUCCESS;
    if (!check_queue_device(&status, context, device) ||
        !read_property_list(&status, properties, &bits, &count)) {
        return conclude(NULL, status, errcode_ret);
    }
    Queue *queue = clCreateCommandQueue(context, device, bits, errcode_ret);
    if (queue && properties) {
        memcpy(queue->property_list, properties, count * sizeof *properties);
        queue->property_count = count;
    }
    return queue;
}

cl_int clRetainCommandQueue(cl_command_queue command_queue)
{
    return retain_handle(command_queue, OBJECT_QUEUE);
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue)
{
    cl_int status = clFlush(command_queue);
    if (status == CL_SUCCESS) {
        queue_release(command_queue);
    }
    return status;
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name,
                             size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, command_queue, OBJECT_QUEUE)) {
        return status;
    }
    switch (param_name) {
    case CL_QUEUE_CONTEXT:
        return answer_pointer(&query, command_queue->context);
    case CL_QUEUE_DEVICE:
        return answer_pointer(&query, command_queue->executor);
    case CL_QUEUE_REFERENCE_COUNT:
        return answer_references(&query, &command_queue->object);
    case CL_QUEUE_PROPERTIES:
        return answer_ulong(&query, command_queue->properties);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return answer_bytes(&query, command_queue->property_list,
                            command_queue->property_count * sizeof(cl_queue_properties));
    case CL_QUEUE_DEVICE_DEFAULT:
        return answer_pointer(&query, NULL);
    case CL_QUEUE_SIZE:
        return REFUSE(CL_INVALID_COMMAND_QUEUE, "only a device-side queue has a size");
    default:
        return answer_unknown(&query);
    }
}

cl_int clSetCommandQueueProperty(cl_command_queue command_queue,
                                 cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties *old_properties)
{
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, command_queue, OBJECT_QUEUE) ||
        !check_queue_properties(&status, properties)) {
        return status;
    }
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        status = queue_finish(command_queue);
    }
    cl_command_queue_properties old = command_queue->properties;
    command_queue->properties = enable ? old | properties : old & ~properties;
    if (old_properties) {
        *old_properties = old;
    }
    return status;
}

cl_int clFlush(cl_command_queue command_queue)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, command_queue, OBJECT_QUEUE)) {
        scheduler_flush(command_queue->executor);
    }
    return status;
}

cl_int clFinish(cl_command_queue command_queue)
{
    cl_int status = CL_SUCCESS;
    return check_handle(&status, command_queue, OBJECT_QUEUE) ? queue_finish(command_queue)
                                                              : status;
}

static cl_int enqueue_marker(const Submission *submission)
{
    cl_int status = CL_SUCCESS;
    return check_submission(&status, submission) ? queue_submit_marker(submission) : status;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    return enqueue_marker(&(Submission){command_queue, CL_COMMAND_MARKER, after, false, event});
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    return enqueue_marker(&(Submission){command_queue, CL_COMMAND_BARRIER, after, false, event});
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event *event)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, command_queue, OBJECT_QUEUE) &&
        REQUIRE(&status, event, CL_INVALID_VALUE, "there is nowhere to put the marker's event")) {
        status = clEnqueueMarkerWithWaitList(command_queue, 0, NULL, event);
    }
    return status;
}

cl_int clEnqueueBarrier(cl_command_queue command_queue)
{
    return clEnqueueBarrierWithWaitList(command_queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events,
                              const cl_event *event_list)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, command_queue, OBJECT_QUEUE) &&
        REQUIRE(&status, num_events > 0 && event_list, CL_INVALID_VALUE,
                "there are no events to wait for")) {
        status = clEnqueueBarrierWithWaitList(command_queue, num_events, event_list, NULL);
    }
    return status == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : status;
}
