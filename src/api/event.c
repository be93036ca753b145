// The entry points for events.
#include "api/check.h"
#include "api/query.h"
#include "runtime/scheduler.h"
#include "runtime/watcher.h"

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    cl_int status = CL_SUCCESS;
    bool is_sound = REQUIRE(&status, num_events > 0 && event_list, CL_INVALID_VALUE,
                            "there are no events to wait for");
    for (cl_uint i = 0; is_sound && i < num_events; i++) {
        is_sound = check_handle(&status, event_list[i], OBJECT_EVENT) &&
                   REQUIRE(&status, event_list[i]->context == event_list[0]->context,
                           CL_INVALID_CONTEXT, "the events belong to different contexts");
    }
    if (is_sound && !scheduler_wait_for_all((WaitList){num_events, event_list})) {
        return REFUSE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "one of the events failed");
    }
    return status;
}

// A program that polls an event expects it to complete.
static cl_int poll_status(Event *event)
{
    if (event->queue && !event_has_ended(event)) {
        scheduler_flush(event->queue->executor);
    }
    cl_int status = atomic_load(&event->status);
    if (status <= CL_COMPLETE) {
        watcher_note_end(event);
    }
    return status;
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, event, OBJECT_EVENT)) {
        return status;
    }
    switch (param_name) {
    case CL_EVENT_COMMAND_QUEUE:
        return answer_pointer(&query, event->queue);
    case CL_EVENT_CONTEXT:
        return answer_pointer(&query, event->context);
    case CL_EVENT_COMMAND_TYPE:
        return answer_uint(&query, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return answer_int(&query, poll_status(event));
    case CL_EVENT_REFERENCE_COUNT:
        return answer_references(&query, &event->object);
    default:
        return answer_unknown(&query);
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
                               size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, event, OBJECT_EVENT) ||
        !REQUIRE(&status, event->is_profiled, CL_PROFILING_INFO_NOT_AVAILABLE,
                 "the event is not a command of a queue with profiling") ||
        !REQUIRE(&status, poll_status(event) == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE,
                 "the command has not completed")) {
        return status;
    }
    switch (param_name) {
    case CL_PROFILING_COMMAND_QUEUED:
        return answer_ulong(&query, event->times[TIME_QUEUED]);
    case CL_PROFILING_COMMAND_SUBMIT:
        return answer_ulong(&query, event->times[TIME_SUBMITTED]);
    case CL_PROFILING_COMMAND_START:
        return answer_ulong(&query, event->times[TIME_STARTED]);
    case CL_PROFILING_COMMAND_END:
        return answer_ulong(&query,
                            event->times[event->times[TIME_OWN_END] ? TIME_OWN_END : TIME_ENDED]);
    case CL_PROFILING_COMMAND_COMPLETE:
        return answer_ulong(&query, event->times[TIME_ENDED]);
    default:
        return answer_unknown(&query);
    }
}

cl_int clRetainEvent(cl_event event)
{
    return retain_handle(event, OBJECT_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, event, OBJECT_EVENT)) {
        event_release(event);
    }
    return status;
}

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
    Event *event = NULL;
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, context, OBJECT_CONTEXT)) {
        event = user_event_create(context);
        check_allocated(&status, event);
    }
    return conclude(event, status, errcode_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int execution_status)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, event, OBJECT_EVENT) &&
        REQUIRE(&status, !event->queue, CL_INVALID_EVENT, "the event is not a user event") &&
        REQUIRE(&status, execution_status <= CL_COMPLETE, CL_INVALID_VALUE,
                "a user event can only be set to CL_COMPLETE or to an error") &&
        !scheduler_end_user_event(event, execution_status)) {
        status = REFUSE(CL_INVALID_OPERATION, "the event's status has been set before");
    }
    return status;
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
                          EventListener pfn_notify, void *user_data)
{
    EventCallback callback = {
        .listener = pfn_notify, .user_data = user_data, .status = command_exec_callback_type};
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, event, OBJECT_EVENT) &&
        REQUIRE(&status, pfn_notify, CL_INVALID_VALUE, "the callback is null") &&
        REQUIRE(&status, callback.status >= CL_COMPLETE && callback.status <= CL_SUBMITTED,
                CL_INVALID_VALUE, "no callback can wait for status %d", callback.status) &&
        !scheduler_add_callback(event, callback)) {
        status = CL_OUT_OF_HOST_MEMORY;
    }
    return status;
}
