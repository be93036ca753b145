// The device's ops. It has storage of its own, so it sees which bytes the host has written, and a
// kernel reaches no memory of the host's but the fine-grained SVM that it is given.
#include "emulator/device/emulator.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/device/estimate.h"
#include "emulator/device/journal.h"
#include "emulator/device/run.h"
#include "runtime/executor.h"
#include "runtime/range.h"
#include "support/heap.h"
#include "support/log.h"

enum {
    LARGEST_CHOSEN_GROUP = 256,
    SENTENCE_SIZE = 256,
};

// A library has one emulated device.
typedef struct Emulator {
    const Profile *profile;
    ProfileBehaviour behaviour; // the profile's, with every rate
    CheckOptions options;
    bool writes_statistics;
    double launch_seconds;
    uint32_t race_time; // as the last run left it
} Emulator;

static Emulator emulator;

// A kernel's state: its code for the group sizes that it met last, the latest first.
typedef struct KernelVersions {
    CheckedKernel *items[8];
} KernelVersions;

bool emulator_ignores(FindingKind kind)
{
    return emulator.options.ignored_kinds & 1U << kind;
}

bool emulator_writes_statistics(void)
{
    return emulator.writes_statistics;
}

void emulator_begin_timing(bool is_wanted)
{
    emulator.options.counts_work = is_wanted || emulator.writes_statistics;
    emulator.launch_seconds = 0;
}

double emulator_launch_seconds(void)
{
    return emulator.launch_seconds;
}

static void note(FindingKind kind, const IrKernel *kernel, const char *message)
{
    if (!emulator_ignores(kind)) {
        journal_write("finding", finding_create(kind, kernel->name, message));
    }
}

void emulator_note_refusal(const BuiltKernel *built, cl_int status, const size_t *local_size,
                           unsigned dimensions)
{
    const IrKernel *kernel = built->ir;
    const Device *device = &built->build->device->device;
    size_t size[3] = {1, 1, 1};
    for (unsigned d = 0; d < MIN(dimensions, 3); d++) {
        size[d] = local_size ? local_size[d] : MAX(kernel->required_size[d], 1);
    }
    char message[SENTENCE_SIZE];
    if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE) {
        snprintf(message, sizeof message,
                 "groups of %zu x %zu x %zu are refused with error %d; they must divide the range "
                 "and suit the kernel, and the device allows at most %zu items",
                 size[0], size[1], size[2], status, device->info.max_group_size);
        note(FINDING_LIMIT, kernel, message);
    } else if (status == CL_OUT_OF_RESOURCES) {
        note(FINDING_LIMIT, kernel,
             "the launch is refused with CL_OUT_OF_RESOURCES: it needs more local memory, constant "
             "memory or registers than the device has");
    } else if (status == CL_INVALID_KERNEL_ARGS) {
        note(FINDING_API, kernel, "it is launched before all of its arguments are set");
    } else {
        snprintf(message, sizeof message, "the launch is refused with error %d", status);
        note(FINDING_API, kernel, message);
    }
}

static bool suggest_group_size(const Device *device, const Launch *launch, size_t local_size[3])
{
    size_t true_limit = emulator.profile->behaviour.true_max_group_size;
    size_t room = true_limit ? MIN(true_limit, LARGEST_CHOSEN_GROUP) : LARGEST_CHOSEN_GROUP;
    range_fit_group(launch, &device->info, room, local_size);
    return true;
}

static void choose_local_size(const Device *device, const Launch *launch, uint32_t local_size[3])
{
    size_t suggested[3];
    suggest_group_size(device, launch, suggested);
    for (unsigned d = 0; d < 3; d++) {
        local_size[d] = (uint32_t)(launch->local_size[0] ? launch->local_size : suggested)[d];
    }
}

// What the device's driver accepts, though the device cannot do it.
static cl_int check_true_limits(const Launch *launch, const uint32_t local_size[3],
                                DeviceError *error)
{
    const ProfileBehaviour *behaviour = &emulator.profile->behaviour;
    const IrKernel *kernel = launch->kernel->kernel;
    uint64_t items = (uint64_t)local_size[0] * local_size[1] * local_size[2];
    uint64_t bytes = kernel->local_size;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        bytes += kernel->arguments.items[i].kind == IR_ARGUMENT_LOCAL ? launch->memory[i].size : 0;
    }
    if (behaviour->true_max_group_size && items > behaviour->true_max_group_size) {
        device_fail(error, 0,
                    "its groups have %" PRIu64 " items, and the device really runs only %u", items,
                    behaviour->true_max_group_size);
    } else if (behaviour->true_local_memory_size && bytes > behaviour->true_local_memory_size) {
        device_fail(error, 0,
                    "it needs %" PRIu64
                    " bytes of local memory, and the device really has %" PRIu64,
                    bytes, behaviour->true_local_memory_size);
    } else if (items > INTERPRETER_MAX_GROUP_SIZE) {
        return device_fail(error, CL_OUT_OF_RESOURCES,
                           "groups of more than %d items are not emulated",
                           INTERPRETER_MAX_GROUP_SIZE);
    } else {
        return CL_SUCCESS;
    }
    note(FINDING_LIMIT, kernel, error->reason);
    return CL_OUT_OF_RESOURCES;
}

static void destroy_version(CheckedKernel *checked)
{
    if (checked) {
        arena_destroy(checked->arena);
        heap_free(checked);
    }
}

typedef struct Building {
    CheckedKernel *checked;
    const DeviceKernel *kernel;
} Building;

static void build(Arena *arena, void *context)
{
    (void)arena;
    const Building *building = context;
    checked_kernel_build(building->checked, building->kernel, &emulator.options);
}

static CheckedKernel *create_version(const DeviceKernel *kernel, const uint32_t local_size[3],
                                     DeviceError *error)
{
    CheckedKernel *checked = heap_alloc(sizeof *checked);
    if (checked) {
        checked->arena = arena_create();
        checked->counts_work = emulator.options.counts_work;
        memcpy(checked->local_size, local_size, sizeof checked->local_size);
    }
    if (!checked || !checked->arena) {
        device_fail(error, 0, "out of memory");
    } else if (arena_guard(checked->arena, build, &(Building){checked, kernel}) != ARENA_OK) {
        device_fail(error, 0, "%s", arena_failure_reason(checked->arena));
    } else {
        return checked;
    }
    destroy_version(checked);
    return NULL;
}

static bool will_do(const CheckedKernel *checked, const uint32_t local_size[3])
{
    return checked->counts_work == emulator.options.counts_work &&
           memcmp(checked->local_size, local_size, sizeof checked->local_size) == 0;
}

static const CheckedKernel *find_version(DeviceKernel *kernel, const uint32_t local_size[3],
                                         DeviceError *error)
{
    KernelVersions *versions = kernel->state;
    size_t at = 0;
    while (at < COUNT_OF(versions->items) - 1 && versions->items[at] &&
           !will_do(versions->items[at], local_size)) {
        at++;
    }
    CheckedKernel *found = versions->items[at];
    if (!found || !will_do(found, local_size)) {
        found = create_version(kernel, local_size, error);
        if (!found) {
            return NULL;
        }
        destroy_version(versions->items[at]);
    }
    for (; at > 0; at--) {
        versions->items[at] = versions->items[at - 1];
    }
    versions->items[0] = found;
    return found;
}

// Names the kernel in a record, apart from others of its name.
static json_t *with_identity(json_t *record, const DeviceKernel *kernel)
{
    const char *name = kernel->kernel->name;
    json_object_set_new(record, "kernel", json_from_text(name, strlen(name)));
    json_object_set_new(record, "program", json_sprintf("%016" PRIx64, kernel->module_hash.low));
    return record;
}

static void write_source(const DeviceKernel *kernel)
{
    const ProfileBehaviour *behaviour = &emulator.behaviour;
    const SourceText *source = kernel->source;
    json_t *text = source ? json_from_text(source->text, source->length) : json_string("");
    json_t *record = json_pack(
        "{so ss si sf sf sb}", "text", text, "device", emulator.profile->name, "simd_width",
        (int)behaviour->simd_width, "float_gflops", behaviour->float_gflops, "gigabytes_per_second",
        behaviour->gigabytes_per_second, "has_rates", has_known_rates(emulator.profile));
    journal_write("source", with_identity(record, kernel));
}

static void write_results(const Run *run)
{
    for (size_t site = 0; site < run->checked->sites.count; site++) {
        for (unsigned kind = 0; kind < FINDING_KIND_COUNT; kind++) {
            const SiteFinding *finding = &run->findings[site][kind];
            if (finding->first) {
                json_object_set_new(finding->first, "count",
                                    json_integer((json_int_t)finding->count));
                journal_write("finding",
                              with_identity(json_incref(finding->first), run->launch->kernel));
            }
        }
    }
    json_t *statistics = run->counts ? describe_statistics(run) : NULL;
    emulator.launch_seconds += number_field(json_object_get(statistics, "total"), "seconds");
    if (emulator.writes_statistics) {
        journal_write("launch", with_identity(json_incref(statistics), run->launch->kernel));
    }
    json_decref(statistics);
}

static cl_int run_part(Device *device, const Launch *request, DeviceError *error)
{
    uint32_t local_size[3];
    choose_local_size(device, request, local_size);
    cl_int status = check_true_limits(request, local_size, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    if (!request->kernel->state) {
        request->kernel->state = heap_alloc(sizeof(KernelVersions));
        if (!request->kernel->state) {
            return device_fail(error, CL_OUT_OF_HOST_MEMORY, "out of memory");
        }
        journal_write("check", json_object());
        if (emulator.writes_statistics) {
            write_source(request->kernel);
        }
    }
    Run run = {
        .launch = request,
        .checked = find_version(request->kernel, local_size, error),
        .behaviour = &emulator.behaviour,
        .options = &emulator.options,
        .clock.now = emulator.race_time,
    };
    if (!run.checked) {
        return CL_OUT_OF_RESOURCES;
    }
    status = run_launch(&run, error);
    if (status == CL_SUCCESS) {
        write_results(&run);
    }
    emulator.race_time = run.clock.now;
    run_release(&run);
    return status;
}

static cl_int launch(Device *device, const Launch *request, DeviceError *error)
{
    cl_int status = run_part(device, request, error);
    if (status != CL_SUCCESS || range_is_last_part(request)) {
        forget_races(request);
    }
    return status;
}

static void forget_kernel(Device *device, DeviceKernel *kernel)
{
    (void)device;
    KernelVersions *versions = kernel->state;
    for (size_t i = 0; i < COUNT_OF(versions->items); i++) {
        destroy_version(versions->items[i]);
    }
    heap_free(versions);
}

static cl_int start(Device *device, DeviceError *error)
{
    (void)device;
    (void)error;
    return CL_SUCCESS;
}

static void stop(Device *device)
{
    (void)device;
}

static cl_int no_room(DeviceError *error)
{
    return device_fail(error, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the host is out of memory");
}

static cl_int allocate(Device *device, size_t size, DeviceStorage **storage, DeviceError *error)
{
    (void)device;
    *storage = region_create(size);
    return *storage ? CL_SUCCESS : no_room(error);
}

static void release(Device *device, DeviceStorage *storage)
{
    (void)device;
    region_destroy(storage);
}

static cl_int upload(Device *device, DeviceStorage *to, size_t offset, const void *from,
                     size_t size, DeviceError *error)
{
    (void)device;
    (void)error;
    region_write(to, offset, from, size);
    return CL_SUCCESS;
}

static cl_int download(Device *device, void *to, DeviceStorage *from, size_t offset, size_t size,
                       DeviceError *error)
{
    (void)device;
    (void)error;
    if (to != from->bytes + offset) {
        memcpy(to, from->bytes + offset, size);
    }
    return CL_SUCCESS;
}

static cl_int copy(Device *device, DeviceStorage *to, size_t to_offset, DeviceStorage *from,
                   size_t from_offset, size_t size, DeviceError *error)
{
    (void)device;
    return region_copy(to, to_offset, from, from_offset, size) ? CL_SUCCESS : no_room(error);
}

static void share(Device *device, DeviceStorage *storage, void *address, bool is_fine_grained)
{
    (void)device;
    region_share(storage, address, is_fine_grained);
}

static const DeviceOps ops = {
    .start = start,
    .stop = stop,
    .launch = launch,
    .forget_kernel = forget_kernel,
    .suggest_group_size = suggest_group_size,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .copy = copy,
    .share = share,
};

void emulator_attach(Device *device, const Profile *profile, bool host_has_fma)
{
    device->info.target.checks_indices = true;
    device->info.variables_address = FIRST_ARGUMENT_ADDRESS;
    emulator.profile = profile;
    emulator.options.keeps_float_denormals = profile->behaviour.keeps_float_denormals;
    emulator.options.host_has_fma = host_has_fma;
    emulator.behaviour = assume_rates(profile);
    emulator.writes_statistics = getenv(STATISTICS_VARIABLE) != NULL;
    const char *ignored = getenv(IGNORE_VARIABLE);
    if (ignored && !finding_kinds_parse(ignored, &emulator.options.ignored_kinds)) {
        log_message(LOG_WARN, IGNORE_VARIABLE " has a word that is no kind of finding: %s",
                    ignored);
    }
    device->ops = &ops;
    device->checks_kernels = true;
    device->needs_own_thread = false;
    journal_write("load", json_object());
}
