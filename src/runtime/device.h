// What the runtime asks of a device. The runtime names no device.
//
// The runtime calls a device's functions one at a time, in the order that their effects must have.
// It keeps buffers coherent, so a device sees only its own storage.
#pragma once

#include <CL/cl.h>

#include "compiler/compile.h"
#include "compiler/passes/pipeline.h"
#include "support/hash.h"

typedef struct Device Device;
typedef struct DeviceStorage DeviceStorage; // each device's own

// A kernel on one device.
typedef struct DeviceKernel {
    const IrModule *module;
    const IrKernel *kernel;
    Hash128 module_hash; // of the serialised module, for cache keys
    const BuildOptions *options;
    unsigned sub_group_size;    // of the device that it was built for, even where it falls back
    const SourceText *source;   // NULL unless the device checks kernels, and for a binary
    const uint8_t *native_code; // that the program's binary brought along, for the cpu device
    size_t native_code_size;
    void *state; // the device's, NULL until its first launch; see forget_kernel
} DeviceKernel;

// The memory behind a pointer argument.
typedef struct LaunchMemory {
    DeviceStorage *storage; // on a device with storage of its own; NULL for a null pointer
    size_t offset;          // within the storage
    cl_mem root;            // whose storage that is
    void *host;             // on a device without: the first byte itself
    size_t size;            // bytes from there on; for a local argument, all that is set
    size_t pointer_offset;  // where among them the argument points; only an SVM pointer's is not 0
} LaunchMemory;

// What the program has said that a kernel may do with a buffer, as of the launch being enqueued.
typedef struct MemoryTerms {
    cl_mem_flags flags;
    cl_map_flags mapped_for;
} MemoryTerms;

typedef struct Launch {
    DeviceKernel *kernel;
    unsigned dimensions;
    size_t global_offset[3];       // unused dimensions have offset 0 and sizes 1
    size_t global_size[3];         // never 0
    size_t local_size[3];          // all 0 if the device is to choose; else it divides the range
    const IrRangeRest *rest;       // NULL unless this is part of a non-uniform range
    const uint8_t *argument_block; // complete, but for its pointer slots
    const LaunchMemory *memory;    // by argument index
    const bool *may_write;         // by argument index: false if the kernel cannot change it
    const MemoryTerms *terms;      // by argument index; only for a device that checks kernels

    // `memory` and `terms` go on past the arguments, with the SVM allocations that the program has
    // declared. The kernel reaches those through pointers that it finds in memory.
    size_t indirect_count;
    bool may_reach_large_memory; // too large for LaunchFacts.narrow_offsets
    bool is_child;               // a kernel enqueued it; the indirect memory is its ancestor's
    bool has_stray_pointer;      // an argument is in no allocation; `pointer_offset` is its value

    bool cpu_may_stand_in; // it will run the launch if the device says `cpu_may_run_it`
    double seconds_on_cpu; // that it has so far spent on this kernel
} Launch;

// Why something failed, in a sentence for the user.
typedef struct DeviceError {
    char reason[256];
    bool cpu_may_run_it; // a launch was refused, and its memory is as it was before
    bool lacked_memory;  // at some step, so that a later try may end otherwise
} DeviceError;

// In nanoseconds of the host's monotonic clock.
typedef struct TimeSpan {
    uint64_t start;
    uint64_t end;
} TimeSpan;

typedef struct DeviceOps {
    // Before any of the others, and after them all. Starting may fail.
    cl_int (*start)(Device *device, DeviceError *error);
    void (*stop)(Device *device);

    // May return before the work is done. Nothing of `launch` is used after it returns.
    cl_int (*launch)(Device *device, const Launch *launch, DeviceError *error);
    // Waits for all earlier work. NULL if every function completes its work before it returns.
    cl_int (*finish)(Device *device, DeviceError *error);
    // Whether it has lost its state for good, and must be stopped and started again. May be NULL.
    bool (*is_lost)(const Device *device);
    void (*forget_kernel)(Device *device, DeviceKernel *kernel);
    // The group size that this range would get; of `launch` nothing else but the kernel is set.
    // Any thread may call it at any time. NULL if the choice varies from launch to launch.
    bool (*suggest_group_size)(const Device *device, const Launch *launch, size_t local_size[3]);

    // All NULL on a device that works in host memory. Offsets and sizes are any number of bytes.
    cl_int (*allocate)(Device *device, size_t size, DeviceStorage **storage, DeviceError *error);
    void (*release)(Device *device, DeviceStorage *storage);
    cl_int (*upload)(Device *device, DeviceStorage *to, size_t offset, const void *from,
                     size_t size, DeviceError *error);
    cl_int (*download)(Device *device, void *to, DeviceStorage *from, size_t offset, size_t size,
                       DeviceError *error);
    cl_int (*copy)(Device *device, DeviceStorage *to, size_t to_offset, DeviceStorage *from,
                   size_t from_offset, size_t size, DeviceError *error);
    // On such a device with SVM: makes new storage stand for the allocation at this address.
    void (*share)(Device *device, DeviceStorage *storage, void *address, bool is_fine_grained);
    // On one that shares the host's memory: the storage's own bytes, which then never move.
    uint8_t *(*expose)(Device *device, DeviceStorage *storage);

    // All NULL on a device without a clock of its own. The first two go around a command. The
    // ticket is 0 if the device has not timed it. Tickets are read in order, after a `finish`.
    void (*begin_timing)(Device *device);
    uint64_t (*end_timing)(Device *device);
    bool (*read_timing)(Device *device, uint64_t ticket, TimeSpan *span);
} DeviceOps;

// What differs between devices in clGetDeviceInfo.
typedef struct DeviceInfo {
    char name[128];
    char vendor[64];
    cl_device_type type;
    cl_uint vendor_id;
    uint8_t uuid[16];     // all 0 if the hardware tells none
    bool has_sub_devices; // it works in host memory, and `start` obeys `compute_units`
    bool has_native_kernels;
    cl_uint compute_units;
    cl_uint clock_mhz;
    cl_uint preferred_group_multiple;
    cl_uint native_vector_bytes;
    bool has_dot_product_instructions; // for four bytes
    size_t max_group_size;
    size_t max_item_sizes[3];
    bool has_non_uniform_groups;
    cl_ulong global_memory_size;
    cl_ulong max_allocation_size;
    bool shares_host_memory; // although it has storage of its own
    cl_ulong cache_size;
    cl_uint cache_line_size;
    cl_ulong local_memory_size;
    bool has_dedicated_local_memory;
    cl_ulong max_constant_size;
    cl_device_svm_capabilities svm_capabilities;
    cl_device_fp_config single_fp_config;
    cl_device_fp_config double_fp_config; // 0 without fp64
    bool has_native_halves;               // it does not compute them as floats
    uint64_t variables_address; // of program-scope variables; 0 for where the host keeps them
    CompileTarget target;

    // Room for the target's lists, on a device that puts them together.
    char extension_list[2048];
    char feature_list[1024];
} DeviceInfo;

struct Device {
    const DeviceOps *ops;
    DeviceInfo info;
    bool needs_own_thread; // every op is called on one thread that the runtime keeps for it
    bool checks_kernels;   // so it is given their source, and the terms of their memory
    bool is_sub_device;    // it stops before its root, which has started too
    const void *kind;      // where several kinds of device share their ops: which this is
    const struct GlPeer
        *gl_peer; // while it starts: a context whose objects it is to share, or NULL
    void *state;
};
