// Runs a program over a launch's range.
#pragma once

#include "devices/gl/gles3/program.h"
#include "devices/gpu/bindings.h"
#include "devices/gpu/geometry.h"

typedef struct Dispatch {
    const Launch *launch;
    Program *program;
    const Geometry *geometry;
    const WorkModel *model;
    Paces *paces;
    Bindings bindings;
    const ArgumentPlace *places;
    uint8_t *block; // room for the argument block and the LaunchWords
} Dispatch;

// If the driver cut a loop short, this fails, and says whether the memory is as it was.
cl_int dispatch(Gpu *gpu, const Dispatch *work, DeviceError *error);
