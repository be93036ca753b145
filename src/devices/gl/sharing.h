// Sharing objects with an application's EGL context.
//
// A shared object has bytes of its own, which acquiring fills from GL and releasing writes back. A
// GL device makes that copy on the GPU, once it has joined the application's share group. Otherwise
// the bytes pass through the host, by way of the bridge: a context of ours in that group.
#pragma once

#include "devices/gl/shared_object.h"
#include "runtime/context.h"
#include "runtime/queue.h"

typedef struct GlBridge {
    Gl gl;
    GlPeer peer;
    pthread_mutex_t lock; // of the context
    atomic_bool has_told_of_copies;
} GlBridge;

// How an engine moves an object's bytes without the host.
typedef struct GlSharingOps {
    bool (*takes)(const GlObject *object);
    cl_int (*exchange)(GpuEngine *engine, const GlObject *object, DeviceStorage *storage,
                       GlDirection direction, DeviceError *error);
} GlSharingOps;

// NULL, with the reason, if that is not a context with which objects can be shared.
GlBridge *gl_bridge_open(GlPeer peer, DeviceError *error);
void gl_bridge_close(GlBridge *bridge);

// Whether the device runs on the bridge's GPU, through GL.
bool gl_bridge_matches(const GlBridge *bridge, const Executor *executor);

// The context takes the bridge over, unless memory runs out, and moves its GL devices into the
// share group where they can go.
bool gl_bridge_attach(GlBridge *bridge, Context *context);

// Completes an object of which the kind, target, level and name are known.
cl_int gl_bridge_inspect(GlBridge *bridge, GlObject *object, DeviceError *error);

// The objects are shared ones, of the queue's context.
cl_int gl_exchange_submit(const Submission *submission, Memory *const *objects, cl_uint count,
                          GlDirection direction);
