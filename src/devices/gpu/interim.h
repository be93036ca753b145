// Whether the CPU should run a launch whose shader would take the driver long to compile. The CPU
// stands in until it has spent about as long as the compiler would, so a program that launches the
// kernel a few times never waits for the compiler, and one that goes on loses at most that time.
#pragma once

#include "devices/gpu/driver.h"
#include "devices/gpu/survey.h"

typedef enum Interim {
    INTERIM_NONE,          // wait for the shader
    INTERIM_CPU_INSTEAD,   // do not start on the shader yet
    INTERIM_CPU_MEANWHILE, // while the driver compiles it in the background
} Interim;

// A guess from the kernel's size; 0 if the wait is too short to matter.
double long_compile_seconds(const Survey *survey, const GpuDriver *driver);

Interim choose_interim(const Survey *survey, const GpuDriver *driver, bool compiles_in_background,
                       const Launch *launch);
