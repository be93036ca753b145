#include "devices/gl/sharing.h"

#include <string.h>

#include "runtime/coherence.h"
#include "runtime/scheduler.h"
#include "support/heap.h"
#include "support/log.h"
#include "support/thread.h"

typedef struct BridgeCall {
    GlBridge *bridge;
    cl_int (*work)(const struct BridgeCall *call);
    GlObject *object;
    void *bytes;
    DeviceError *error;
    cl_int status;
} BridgeCall;

static void *run_with_context(void *argument)
{
    BridgeCall *call = argument;
    Gl *gl = &call->bridge->gl;
    if (!gl_enter(gl)) {
        call->status = device_fail(call->error, CL_OUT_OF_RESOURCES,
                                   "the shared EGL context is gone; its display was terminated");
        return NULL;
    }
    call->status = call->work(call);
    gl->Finish();
    gl_leave(gl);
    return NULL;
}

// The calling thread may have a context of the application's, which must stay as it is.
static cl_int run_on_new_thread(void *(*run)(void *argument), BridgeCall *call)
{
    pthread_t thread;
    if (!thread_start(&thread, run, call)) {
        return device_fail(call->error, CL_OUT_OF_HOST_MEMORY, "no thread can be started for GL");
    }
    pthread_join(thread, NULL);
    return call->status;
}

static cl_int call_bridge(BridgeCall *call)
{
    pthread_mutex_lock(&call->bridge->lock);
    cl_int status = run_on_new_thread(run_with_context, call);
    pthread_mutex_unlock(&call->bridge->lock);
    return status;
}

static void *open_context(void *argument)
{
    BridgeCall *call = argument;
    Gl *gl = &call->bridge->gl;
    if (gl_open_sharing(gl, GL_AS_PEER, &call->bridge->peer)) {
        gl_leave(gl);
    } else {
        call->status = device_fail(call->error, CL_OUT_OF_RESOURCES, "%s", gl->failure);
    }
    return NULL;
}

static void *close_context(void *argument)
{
    const BridgeCall *call = argument;
    gl_close(&call->bridge->gl);
    return NULL;
}

GlBridge *gl_bridge_open(GlPeer peer, DeviceError *error)
{
    static atomic_uint last_serial;
    GlBridge *bridge = heap_alloc(sizeof *bridge);
    if (!bridge) {
        fail_on_host(error);
        return NULL;
    }
    bridge->peer = peer;
    bridge->peer.serial = atomic_fetch_add(&last_serial, 1) + 1;
    if (run_on_new_thread(open_context, &(BridgeCall){bridge, .error = error}) != CL_SUCCESS) {
        heap_free(bridge);
        return NULL;
    }
    pthread_mutex_init(&bridge->lock, NULL);
    return bridge;
}

void gl_bridge_close(GlBridge *bridge)
{
    DeviceError error = {0};
    run_on_new_thread(close_context, &(BridgeCall){bridge, .error = &error});
    pthread_mutex_destroy(&bridge->lock);
    heap_free(bridge);
}

// ---- Moving a device into the share group, and out again

static const GlSharingOps *sharing_ops_of(const Executor *executor)
{
    const GpuKind *kind = executor->device.kind;
    return kind && !kind->driver->is_lent() ? kind->gl_sharing : NULL;
}

bool gl_bridge_matches(const GlBridge *bridge, const Executor *executor)
{
    const char *own = strchr(executor->device.info.name, ' '); // may be cut short
    const char *bridges = bridge->gl.identity.renderer;
    return sharing_ops_of(executor) && own && strstr(bridges, own + 1) == bridges;
}

// For the executor's owner.
static bool has_joined(const GlBridge *bridge, const Executor *executor)
{
    const GpuSession *session = executor->device.state;
    return sharing_ops_of(executor) && executor->is_started &&
           ((const GlDriver *)session->driver)->peer_serial == bridge->peer.serial;
}

// A context cannot change its share group, so the device starts afresh, which it can only while no
// buffer lives on it.
static void restart(Executor *executor, const GlPeer *peer)
{
    DeviceError error = {0};
    executor_stop(executor);
    executor->device.gl_peer = peer;
    cl_int status = executor_start(executor, &error);
    executor->device.gl_peer = NULL;
    if (status != CL_SUCCESS) {
        log_message(LOG_INFO, "%s cannot join the GL context: %s", executor->device.info.name,
                    error.reason);
        executor_start(executor, &error);
    }
}

static void join_group(Executor *executor, void *context)
{
    const GlBridge *bridge = context;
    restart(executor, &bridge->peer);
}

// Or else the device would keep all of the application's GL objects alive.
static void leave_group(Executor *executor, void *bridge)
{
    if (has_joined(bridge, executor)) {
        restart(executor, NULL);
    }
}

static void visit_matching_devices(GlBridge *bridge, const Context *context,
                                   void (*visit)(Executor *executor, void *bridge))
{
    const DeviceList *devices = &context->made_with.devices;
    for (unsigned i = 0; i < devices->count; i++) {
        if (gl_bridge_matches(bridge, devices->items[i])) {
            scheduler_call(devices->items[i], visit, bridge);
        }
    }
}

static void CL_CALLBACK detach(cl_context context, void *bridge)
{
    visit_matching_devices(bridge, context, leave_group);
    gl_bridge_close(bridge);
}

bool gl_bridge_attach(GlBridge *bridge, Context *context)
{
    if (!destructor_push(&context->destructors,
                         (Destructor){.of_context = detach, .user_data = bridge})) {
        return false;
    }
    context->gl_bridge = bridge;
    visit_matching_devices(bridge, context, join_group);
    return true;
}

// ---- Objects

static cl_int inspect(const BridgeCall *call)
{
    return gl_object_inspect(&call->bridge->gl, call->object, call->error);
}

cl_int gl_bridge_inspect(GlBridge *bridge, GlObject *object, DeviceError *error)
{
    gl_finish_callers_context(&bridge->gl);
    return call_bridge(&(BridgeCall){bridge, inspect, object, .error = error});
}

static cl_int read_object(const BridgeCall *call)
{
    return gl_object_read(&call->bridge->gl, call->object, call->bytes, call->error);
}

static cl_int write_object(const BridgeCall *call)
{
    return gl_object_write(&call->bridge->gl, call->object, call->bytes, call->error);
}

// The executor that can exchange this object by itself, or HOST.
static Executor *choose_place(GlBridge *bridge, Executor *executor, const GlObject *object)
{
    const GlSharingOps *ops = sharing_ops_of(executor);
    bool is_in_group = has_joined(bridge, executor);
    if (is_in_group && ops->takes(object)) {
        return executor;
    }
    if (ops && !atomic_exchange(&bridge->has_told_of_copies, true)) {
        log_message(LOG_WARN, "%s shares GL objects by copying them through the host: %s",
                    executor->device.info.name,
                    is_in_group ? "the GPU cannot copy one of this kind or format by itself"
                                : "it is not that context's GPU, or already held buffers");
    }
    return HOST;
}

static cl_int exchange(Memory *memory, Executor *executor, GlDirection direction,
                       DeviceError *error)
{
    GlBridge *bridge = memory->context->gl_bridge;
    Executor *place = choose_place(bridge, executor, memory->gl_object);
    LaunchMemory found;
    cl_int status = direction == FROM_GL ? memory_make_room(memory, place, &found, error)
                                         : memory_fetch(memory, place, &found, error);
    if (status == CL_SUCCESS && place == HOST) {
        status =
            call_bridge(&(BridgeCall){bridge, direction == FROM_GL ? read_object : write_object,
                                      memory->gl_object, found.host, .error = error});
    } else if (status == CL_SUCCESS) {
        const GpuSession *session = executor->device.state;
        status = sharing_ops_of(executor)->exchange(session->engine, memory->gl_object,
                                                    found.storage, direction, error);
    }
    if (status == CL_SUCCESS && direction == FROM_GL) {
        memory_mark_written(memory, place);
    }
    return status;
}

static cl_int run_exchange(Event *command, DeviceError *error)
{
    const GlDirection *direction = command->payload;
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0; i < command->use_count && status == CL_SUCCESS; i++) {
        status = exchange(command->uses[i].memory, command->queue->executor, *direction, error);
    }
    return status;
}

cl_int gl_exchange_submit(const Submission *submission, Memory *const *objects, cl_uint count,
                          GlDirection direction)
{
    static const CommandOps ops = {.run = run_exchange};
    CommandShape shape = {submission->type, &ops, count, sizeof direction};
    Event *command = command_create(submission->queue, &shape, submission->after.count);
    if (!command) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    memcpy(command->payload, &direction, sizeof direction);
    for (cl_uint i = 0; i < count; i++) {
        command_use(command, i, objects[i], true); // so no other device moves it meanwhile
    }
    if (direction == FROM_GL && count > 0) {
        gl_finish_callers_context(&submission->queue->context->gl_bridge->gl);
    }
    return queue_submit(submission, command);
}
