#include "runtime/context.h"

#include <string.h>

#include "runtime/startup.h"
#include "runtime/sub_device.h"
#include "support/heap.h"
#include "support/log.h"

cl_int context_create(const ContextRequest *request, Context **created)
{
    Context *context = heap_alloc(sizeof *context);
    if (!context) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    object_init(&context->object, OBJECT_CONTEXT, &request->devices.items[0]->object);
    context->made_with = *request;
    context->svm_of_all_devices = ~(cl_device_svm_capabilities)0;
    for (unsigned i = 0; i < request->devices.count; i++) {
        Executor *device = request->devices.items[i];
        DeviceError error = {0};
        cl_int status = start_device(device, &error);
        if (status != CL_SUCCESS) {
            context_report(context, error.reason);
            heap_free(context);
            return status == CL_OUT_OF_HOST_MEMORY ? status : CL_DEVICE_NOT_AVAILABLE;
        }
        context->svm_of_any_device |= device->device.info.svm_capabilities;
        context->svm_of_all_devices &= device->device.info.svm_capabilities;
        if (!executor_has_storage(device)) {
            context->needs_host_memory = true;
        } else if (request->devices.count > 1) {
            context->moves_memory = true;
        }
    }
    for (unsigned i = 0; i < request->devices.count; i++) {
        executor_retain(request->devices.items[i]);
    }
    *created = context;
    return CL_SUCCESS;
}

static void destroy_context(void *argument)
{
    Context *context = argument;
    Destructor destructor;
    while (destructor_pop(&context->destructors, &destructor)) {
        destructor.of_context(context, destructor.user_data);
    }
    for (unsigned i = 0; i < context->made_with.devices.count; i++) {
        executor_release(context->made_with.devices.items[i]);
    }
    callback_queue_free(&context->callbacks, context);
}

void context_release(Context *context)
{
    if (!object_drop(&context->object)) {
        return;
    }
    if (context->destructors) {
        context->destruction = (Callback){.run = destroy_context, .argument = context};
        callback_make(&context->callbacks, &context->destruction);
    } else {
        destroy_context(context);
    }
}

unsigned device_list_find(const DeviceList *list, const Executor *device)
{
    unsigned place = 0;
    while (place < list->count && list->items[place] != device) {
        place++;
    }
    return place;
}

typedef struct Report {
    Callback call;
    Context *context; // retained
    char message[];
} Report;

static void tell_listener(const Context *context, const char *message)
{
    context->made_with.listener(message, NULL, 0, context->made_with.listener_data);
}

static void deliver_report(void *argument)
{
    Report *report = argument;
    tell_listener(report->context, report->message);
    context_release(report->context);
    heap_free(report);
}

void context_report(Context *context, const char *message)
{
    log_message(LOG_ERROR, "%s", message);
    if (!context->made_with.listener) {
        return;
    }
    size_t size = strlen(message) + 1;
    Report *report = callbacks_are_deferred() ? heap_alloc(sizeof *report + size) : NULL;
    if (!report) {
        tell_listener(context, message);
        return;
    }
    report->call = (Callback){.run = deliver_report, .argument = report};
    report->context = object_retain(context);
    memcpy(report->message, message, size);
    callback_make(&context->callbacks, &report->call);
}
