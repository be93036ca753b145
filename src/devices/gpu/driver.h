// An open graphics driver, as far as every GPU device needs it, whichever API it speaks.
#pragma once

#include "devices/gpu/family.h"
#include "runtime/executor.h"

// It is hashed and compared as bytes.
typedef struct GpuIdentity {
    char vendor[64];
    char name[192];    // of the GPU, and of any layer over it
    char version[112]; // of the API and the driver
    uint32_t is_software;
} GpuIdentity;

// An API keeps its own state in a structure that starts with this one.
typedef struct GpuDriver {
    const struct DriverOps *ops;
    GpuIdentity identity;
    GpuFamily family;
    // Dispatches run side by side until a flush, and the system can interrupt them without one.
    bool overlaps_dispatches;
    // If not, the system may kill a job without a word, so launches must prove that they completed.
    bool reports_resets;
    bool cannot_restart; // so it is not dismissed while the device may yet be used
    bool is_lost;        // with all that was in it; every check then fails
} GpuDriver;

typedef struct DriverOps {
    // Makes a zeroed structure of `size` bytes, on a driver with at least this version of the API.
    // `peer` is as in Device.
    GpuDriver *(*open)(size_t size, unsigned version, const struct GlPeer *peer,
                       DeviceError *error);
    void (*close)(GpuDriver *driver);

    // Hands the work so far to the GPU, as one job.
    void (*flush)(GpuDriver *driver);
    // Follows each command, where the API starts no work by itself: it may flush. Else NULL.
    void (*offer)(GpuDriver *driver);
    // Flushes, and waits for all jobs. Only a check tells how they went.
    void (*wait)(GpuDriver *driver);
    // Turns the errors that arose while `doing` something into OpenCL's. If the caller
    // `has_waited`, it also asks whether the GPU was reset, which may take a system call.
    cl_int (*check)(GpuDriver *driver, const char *doing, bool has_waited, DeviceError *error);

    // As in DeviceOps.
    void (*begin_timing)(GpuDriver *driver);
    uint64_t (*end_timing)(GpuDriver *driver);
    bool (*read_timing)(GpuDriver *driver, uint64_t ticket, TimeSpan *span);

    // Whether the application supplies the driver, so that only opening it tells which it is.
    bool (*is_lent)(void);
    // Frees what the API holds in the process, such as threads, when no driver is open.
    void (*dismiss)(void);
} DriverOps;

// Gives the driver up, as after a reset.
cl_int fail_as_cut_short(GpuDriver *driver, DeviceError *error);
cl_int fail_as_skipped(const GpuDriver *driver, DeviceError *error);
cl_int fail_on_host(DeviceError *error); // its memory has run out

// Runs a compiler's work in an arena of its own, and turns its failure into an error.
cl_int run_in_arena(Arena **arena, void (*work)(Arena *arena, void *context), void *context,
                    DeviceError *error);
