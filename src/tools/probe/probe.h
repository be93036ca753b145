// Measures an OpenCL device of any vendor, as an ordinary client of OpenCL 1.1. docs/probe.md
// describes the report, which is a JSON object.
#pragma once

#include <CL/cl.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct ProbeOptions {
    // Called once in each worker process. NULL means that there is no device, and it has said why.
    cl_device_id (*find_device)(const struct ProbeOptions *options);
    const char *device_part;
    const char *library;
    const char *only; // names of experiments, with commas between; NULL for all
    double seconds;   // for the whole run
    double clock_mhz; // in place of the driver's claim; 0 if it is not given
    FILE *progress;
} ProbeOptions;

bool probe_are_experiments(const char *names);

// The calling process must not have used OpenCL, since each experiment runs in a fork of it.
json_t *probe_run(const ProbeOptions *options);

// Whether there was a device to measure. A report without one may still describe GL.
bool probe_has_device(const json_t *report);

void probe_print(FILE *out, const json_t *report);

// Writes the device as a profile for the emulator.
void probe_save(FILE *out, const json_t *report, const char *name);
