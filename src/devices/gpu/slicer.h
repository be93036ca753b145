// Divides a long launch into slices, since a system resets a GPU whose job runs for too long:
// after half a second, on a Raspberry Pi. A launch that is expected to be short is left whole,
// and is neither timed nor waited for.
#pragma once

#include "compiler/analysis/work.h"
#include "devices/gpu/driver.h"

enum {
    PACE_COUNT = 16,
};

// How quickly a kernel has run, for each recent Work.kind. A zeroed one knows nothing.
typedef struct Paces {
    uint64_t kinds[PACE_COUNT];
    double seconds_a_step[PACE_COUNT];
    unsigned count; // of all that were ever added
} Paces;

// One for each driver.
typedef struct Slicer {
    GpuDriver *driver;
    double assumed_pace;      // seconds a step, on a slow GPU of the family
    uint64_t wave;            // invocations; they fill the GPU, so fewer would take as long
    double unflushed_seconds; // expected of the work that the driver may hold back as one job
} Slicer;

// A launch, as cells that can run in any order: groups, or tiles of texels.
typedef struct Grid {
    uint64_t size[3];
    uint64_t largest_box[3];
    uint64_t most_cells;  // in one box
    uint64_t invocations; // of a cell
    Work work;            // its steps are those of a whole cell
} Grid;

// The cells of one dispatch or draw.
typedef struct Box {
    uint64_t first[3];
    uint64_t size[3];
} Box;

typedef void BoxRunner(void *context, const Box *box);

Slicer slicer_create(GpuDriver *driver);

// Passes every cell to `run` once, in order. If it fails, only some of them have run.
cl_int slicer_run(Slicer *slicer, Paces *paces, const Grid *grid, BoxRunner *run, void *context,
                  DeviceError *error);
