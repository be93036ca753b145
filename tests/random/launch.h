// Builds and runs a random kernel on the first device of the first platform.
#pragma once

#include <CL/cl.h>

#include "engine.h"

typedef struct Session {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} Session;

bool session_open(Session *session);
Outcome session_run(const Session *session, Arena *arena, const RandomKernel *kernel,
                    const char *build_options);
