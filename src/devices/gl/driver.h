// The GpuDriver of both GL devices. Its context comes from the application's GL source if it gave
// one, and else from EGL. It is opened on a thread of our own, so that the application's other
// contexts are never touched.
#pragma once

#include "devices/gl/quirks.h"
#include "support/gl_context.h"

typedef struct GlDriver {
    GpuDriver base;
    Gl gl;
    GlQuirks quirks;
    void *lent_context;   // the handle that the application's GL source gave
    unsigned peer_serial; // of the context that it shares with, or 0
} GlDriver;

// Its `open` takes the version of GLES times ten.
extern const DriverOps gl_driver_ops;

// DriverOps.check, before and after waiting for the GPU or reading from it.
cl_int gl_check(GlDriver *driver, const char *doing, DeviceError *error);
cl_int gl_check_results(GlDriver *driver, const char *doing, DeviceError *error);
