// The entry points for command queues, markers and barriers.
#include <string.h>

#include "api/check.h"
#include "api/device_limits.h"
#include "api/emulation.h"
#include "api/query.h"
#include "runtime/scheduler.h"

// What the program has asked for.
typedef struct QueueRequest {
    cl_command_queue_properties properties;
    bool has_size;
    cl_queue_properties size;
    size_t list_length;
} QueueRequest;

static bool check_host_properties(cl_int *status, cl_command_queue_properties properties)
{
    const cl_command_queue_properties offered =
        emulation_number(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, QUEUE_PROPERTIES);
    return REQUIRE(status, !(properties & ~(cl_command_queue_properties)QUEUE_PROPERTIES),
                   CL_INVALID_VALUE,
                   "the properties have a bit that is not for a queue on the host") &&
           REQUIRE(status, !(properties & ~offered), CL_INVALID_QUEUE_PROPERTIES,
                   "the device has no queues with these properties");
}

static bool check_queue_device(cl_int *status, cl_context context, cl_device_id device)
{
    return check_handle(status, context, OBJECT_CONTEXT) &&
           check_device_of(status, &context->made_with.devices, device);
}

static bool has_device_queues(const Executor *device)
{
    return compile_target_has(&device->device.info.target, FEATURE_DEVICE_ENQUEUE);
}

static Queue *create_on_host(cl_int *status, Context *context, Executor *device,
                             const QueueRequest *request)
{
    Queue *queue = NULL;
    if (check_host_properties(status, request->properties) &&
        REQUIRE(status, !request->has_size, CL_INVALID_VALUE,
                "only a queue on the device has a size")) {
        queue = queue_create(context, device, request->properties, 0);
        check_allocated(status, queue);
    }
    return queue;
}

static bool check_device_request(cl_int *status, const Executor *device,
                                 const QueueRequest *request)
{
    const cl_command_queue_properties known =
        QUEUE_PROPERTIES | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    uint64_t limit = MIN(emulation_number(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, UINT32_MAX),
                         DEVICE_QUEUE_SIZE_LIMIT);
    return REQUIRE(status, !(request->properties & ~known), CL_INVALID_VALUE,
                   "the queue's properties have an unknown bit") &&
           REQUIRE(status, request->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                   CL_INVALID_VALUE, "a queue on the device must be out of order") &&
           REQUIRE(status, has_device_queues(device), CL_INVALID_QUEUE_PROPERTIES,
                   "the device has no queues of its own") &&
           REQUIRE(status, !request->has_size || (request->size > 0 && request->size <= limit),
                   CL_INVALID_VALUE, "a queue on the device has from 1 to %llu bytes",
                   (unsigned long long)limit);
}

static Queue *create_on_device(cl_int *status, Context *context, Executor *device,
                               const QueueRequest *request)
{
    uint64_t usual =
        emulation_number(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, USUAL_DEVICE_QUEUE_SIZE);
    uint64_t size = request->has_size ? request->size : MIN(MAX(usual, 1), DEVICE_QUEUE_SIZE_LIMIT);
    Queue *queue = queue_create(context, device, request->properties, (cl_uint)size);
    if (check_allocated(status, queue) && request->properties & CL_QUEUE_ON_DEVICE_DEFAULT) {
        queue_make_default(queue);
    }
    return queue;
}

// `list` is the program's, and may be NULL.
static Queue *create_queue(cl_int *status, Context *context, Executor *device,
                           const QueueRequest *request, const cl_queue_properties *list)
{
    bool is_on_device = request->properties & CL_QUEUE_ON_DEVICE;
    if (is_on_device && !check_device_request(status, device, request)) {
        return NULL;
    }
    Queue *queue = is_on_device && request->properties & CL_QUEUE_ON_DEVICE_DEFAULT
                       ? queue_find_default(context, device)
                       : NULL;
    if (queue) {
        return queue;
    }
    queue = (is_on_device ? create_on_device : create_on_host)(status, context, device, request);
    if (queue && list) {
        memcpy(queue->property_list, list, request->list_length * sizeof *list);
        queue->property_count = request->list_length;
    }
    return queue;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    Queue *queue = NULL;
    cl_int status = CL_SUCCESS;
    if (check_queue_device(&status, context, device)) {
        queue =
            create_queue(&status, context, device, &(QueueRequest){.properties = properties}, NULL);
    }
    return conclude(queue, status, errcode_ret);
}

static bool read_property_list(cl_int *status, const cl_queue_properties *list,
                               QueueRequest *request)
{
    bool has_properties = false;
    for (; list && list[0] != 0; list += 2, request->list_length += 2) {
        if (!REQUIRE(status, request->list_length + 2 < QUEUE_PROPERTY_LIMIT, CL_INVALID_VALUE,
                     "the queue has too many properties")) {
            return false;
        }
        if (emulation_ignores(list[0], false)) {
            continue;
        }
        bool *is_given = list[0] == CL_QUEUE_SIZE ? &request->has_size : &has_properties;
        if (!REQUIRE(status, list[0] == CL_QUEUE_PROPERTIES || list[0] == CL_QUEUE_SIZE,
                     CL_INVALID_VALUE, "0x%lx is not a queue property", (unsigned long)list[0]) ||
            !REQUIRE(status, !*is_given, CL_INVALID_VALUE, "a queue property is given twice")) {
            return false;
        }
        *is_given = true;
        *(list[0] == CL_QUEUE_SIZE ? &request->size : &request->properties) = list[1];
    }
    request->list_length += list != NULL;
    return true;
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *errcode_ret)
{
    QueueRequest request = {0};
    Queue *queue = NULL;
    cl_int status = CL_SUCCESS;
    if (check_queue_device(&status, context, device) &&
        read_property_list(&status, properties, &request)) {
        queue = create_queue(&status, context, device, &request, properties);
    }
    return conclude(queue, status, errcode_ret);
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue command_queue)
{
    cl_int status = CL_SUCCESS;
    if (check_queue_device(&status, context, device) &&
        REQUIRE(&status, has_device_queues(device), CL_INVALID_OPERATION,
                "the device has no queues of its own") &&
        check_handle(&status, command_queue, OBJECT_QUEUE) &&
        REQUIRE(&status,
                command_queue->size > 0 && command_queue->context == context &&
                    command_queue->executor == device,
                CL_INVALID_COMMAND_QUEUE, "the queue is not on this device, in this context")) {
        queue_make_default(command_queue);
    }
    return status;
}

cl_int clRetainCommandQueue(cl_command_queue command_queue)
{
    cl_int status = retain_handle(command_queue, OBJECT_QUEUE);
    if (status == CL_SUCCESS) {
        command_queue->retain_count++;
    }
    return status;
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, command_queue, OBJECT_QUEUE)) {
        scheduler_flush(command_queue->executor);
        if (command_queue->retain_count-- == 0) {
            scheduler_await_reads(command_queue);
        }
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
        return answer_pointer(
            &query,
            queues_on_device(command_queue->context, command_queue->executor).default_queue);
    case CL_QUEUE_SIZE:
        return command_queue->size > 0
                   ? answer_uint(&query, command_queue->size)
                   : REFUSE(CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
    default:
        return answer_unknown(&query);
    }
}

cl_int clSetCommandQueueProperty(cl_command_queue command_queue,
                                 cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties *old_properties)
{
    cl_int status = CL_SUCCESS;
    if (!check_host_queue(&status, command_queue) || !check_host_properties(&status, properties)) {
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
    if (check_host_queue(&status, command_queue)) {
        scheduler_flush(command_queue->executor);
    }
    return status;
}

cl_int clFinish(cl_command_queue command_queue)
{
    cl_int status = CL_SUCCESS;
    return check_host_queue(&status, command_queue) ? queue_finish(command_queue) : status;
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
