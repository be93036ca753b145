// What a device finds out about its driver is cached, because starting a driver only to list
// devices costs tens of megabytes and milliseconds.
#include "devices/gpu/device.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "devices/gpu/machine.h"
#include "runtime/cache.h"
#include "runtime/settings.h"
#include "support/heap.h"
#include "support/thread.h"

enum {
    LOCAL_MEMORY_SIZE = 32768,
    FINDINGS_SIZE_LIMIT = 1024,
    SECONDS_BETWEEN_LOOKS = 3600,
};

// An entry of the cache.
typedef struct Findings {
    GpuIdentity identity;
    GpuFamily family;
    uint32_t reports_resets;
    uint32_t is_tested; // a software renderer is tested only if it is wanted
    int64_t time;
    uint64_t facts[];
} Findings;

// What this process has found. Without it, a device would test itself again when it starts with the
// cache off. Discovery gives each kind its entry, and from then on only that device uses it.
typedef struct Memo {
    const GpuKind *kind;
    Hash128 key;
    uint8_t findings[FINDINGS_SIZE_LIMIT];
} Memo;

static Memo memos[DEVICE_LIMIT];

static Memo *find_memo(const GpuKind *kind)
{
    for (Memo *memo = memos; memo < memos + COUNT_OF(memos); memo++) {
        if (memo->kind == kind) {
            return memo;
        }
    }
    return NULL;
}

static size_t findings_size(const GpuKind *kind)
{
    return sizeof(Findings) + kind->engine->facts_size;
}

static Hash128 findings_key(const GpuKind *kind, const MachineView *machine)
{
    const bool choices[] = {settings()->minimum_gles_limits, settings()->minimum_vulkan_limits,
                            kind->driver->is_lent()};
    Hash128 key = hash_extend(machine->fingerprint, kind->name, strlen(kind->name));
    return hash_extend(key, choices, sizeof choices);
}

static bool recall(const GpuKind *kind, Hash128 key, Findings *findings)
{
    const Memo *memo = find_memo(kind);
    if (memo && memcmp(&memo->key, &key, sizeof key) == 0) {
        memcpy(findings, memo->findings, findings_size(kind));
        return true;
    }
    size_t size = 0;
    void *entry = cache_load(key, &size);
    bool is_found = entry && size == findings_size(kind);
    if (is_found) {
        memcpy(findings, entry, size);
    }
    heap_free(entry);
    return is_found;
}

static void remember(const GpuKind *kind, Hash128 key, const Findings *findings)
{
    Memo *memo = find_memo(kind);
    if (!memo && findings_size(kind) <= FINDINGS_SIZE_LIMIT && (memo = find_memo(NULL))) {
        memo->kind = kind;
    }
    if (memo) {
        memo->key = key;
        memcpy(memo->findings, findings, findings_size(kind));
    }
    cache_store(key, findings, findings_size(kind));
}

// A shortage or a reset may have swayed the test, and its result is then not to be kept.
static bool passes_self_test(const GpuSession *session, DeviceError *error)
{
    GpuDriver *driver = session->driver;
    if (!session->kind->engine->self_test(session->engine, error)) {
        return false;
    }
    cl_int status = driver->ops->check(driver, "running the self-test", true, error);
    if (error->lacked_memory) {
        device_fail(error, 0, "memory ran out during the self-test");
    }
    return status == CL_SUCCESS && !error->lacked_memory;
}

// Takes the facts from the cache if they are this driver's, and else finds and caches them.
static bool learn_facts(const GpuSession *session, bool tests_software, Findings *findings,
                        DeviceError *error)
{
    const GpuKind *kind = session->kind;
    const GpuDriver *driver = session->driver;
    MachineView machine = view_machine("");
    Hash128 key = findings_key(kind, &machine);
    bool needs_test = tests_software || !driver->identity.is_software;
    if (needs_test && recall(kind, key, findings) && findings->is_tested &&
        findings->reports_resets == driver->reports_resets &&
        memcmp(&findings->identity, &driver->identity, sizeof driver->identity) == 0) {
        memcpy(session->engine, findings->facts, kind->engine->facts_size);
        return true;
    }
    kind->engine->read_claims(session->engine);
    if (needs_test && !passes_self_test(session, error)) {
        return false;
    }
    *findings = (Findings){driver->identity, driver->family, driver->reports_resets, needs_test,
                           time(NULL)};
    memcpy(findings->facts, session->engine, kind->engine->facts_size);
    remember(kind, key, findings);
    return true;
}

static void close_session(GpuSession *session)
{
    if (session->driver) {
        session->kind->engine->end(session->engine);
        session->kind->driver->close(session->driver);
    }
    heap_free(session->engine);
    heap_free(session);
}

static GpuSession *open_session(const GpuKind *kind, const struct GlPeer *peer, bool tests_software,
                                Findings *findings, DeviceError *error)
{
    GpuSession *session = heap_alloc(sizeof *session);
    if (!session) {
        fail_on_host(error);
        return NULL;
    }
    *session = (GpuSession){.kind = kind, .engine = heap_alloc(kind->engine->size)};
    if (session->engine && findings) {
        session->driver = kind->driver->open(kind->driver_size, kind->version, peer, error);
    } else {
        fail_on_host(error);
    }
    if (session->driver) {
        kind->engine->begin(session->engine, kind, session->driver);
        if (learn_facts(session, tests_software, findings, error)) {
            return session;
        }
    }
    close_session(session);
    return NULL;
}

// The runtime's operations

static cl_int start(Device *device, DeviceError *error)
{
    const GpuKind *kind = device->kind;
    Findings *findings = heap_alloc(findings_size(kind));
    GpuSession *session = device->state =
        open_session(kind, device->gl_peer, true, findings, error);
    heap_free(findings);
    if (session && kind->engine->warm_up) {
        kind->engine->warm_up(session->engine);
    }
    return session ? CL_SUCCESS : CL_DEVICE_NOT_AVAILABLE;
}

static void stop(Device *device)
{
    close_session(device->state);
    device->state = NULL;
}

static GpuDriver *driver_of(const Device *device)
{
    const GpuSession *session = device->state;
    return session->driver;
}

// Passes the command's status on.
static cl_int end_command(const Device *device, cl_int status)
{
    GpuDriver *driver = driver_of(device);
    if (driver->ops->offer) {
        driver->ops->offer(driver);
    }
    return status;
}

static cl_int launch(Device *device, const Launch *request, DeviceError *error)
{
    const GpuSession *session = device->state;
    return end_command(device, session->kind->engine->launch(session->engine, request, error));
}

static cl_int finish(Device *device, DeviceError *error)
{
    const GpuSession *session = device->state;
    GpuDriver *driver = session->driver;
    driver->ops->wait(driver);
    cl_int status = driver->ops->check(driver, "running kernels", true, error);
    return status == CL_SUCCESS ? session->kind->engine->confirm_launches(session->engine, error)
                                : status;
}

static bool is_lost(const Device *device)
{
    return driver_of(device)->is_lost;
}

static void forget_kernel(Device *device, DeviceKernel *kernel)
{
    const GpuSession *session = device->state;
    session->kind->engine->forget_kernel(session->engine, kernel);
}

static cl_int allocate(Device *device, size_t size, DeviceStorage **storage, DeviceError *error)
{
    const GpuSession *session = device->state;
    return session->kind->engine->allocate(session->engine, size, storage, error);
}

static void release(Device *device, DeviceStorage *storage)
{
    const GpuSession *session = device->state;
    session->kind->engine->release(session->engine, storage);
}

static cl_int upload(Device *device, DeviceStorage *to, size_t offset, const void *from,
                     size_t size, DeviceError *error)
{
    const GpuSession *session = device->state;
    return session->kind->engine->upload(session->engine, to, offset, from, size, error);
}

// No bytes leave the GPU that a launch may have left half done.
static cl_int download(Device *device, void *to, DeviceStorage *from, size_t offset, size_t size,
                       DeviceError *error)
{
    const GpuSession *session = device->state;
    const EngineOps *engine = session->kind->engine;
    cl_int status = engine->confirm_launches(session->engine, error);
    return status == CL_SUCCESS ? engine->download(session->engine, to, from, offset, size, error)
                                : status;
}

static cl_int copy(Device *device, DeviceStorage *to, size_t to_offset, DeviceStorage *from,
                   size_t from_offset, size_t size, DeviceError *error)
{
    const GpuSession *session = device->state;
    return end_command(device, session->kind->engine->copy(session->engine, to, to_offset, from,
                                                           from_offset, size, error));
}

static uint8_t *expose(Device *device, DeviceStorage *storage)
{
    const GpuSession *session = device->state;
    return session->kind->engine->expose(session->engine, storage);
}

static void begin_timing(Device *device)
{
    GpuDriver *driver = driver_of(device);
    if (driver->ops->begin_timing) {
        driver->ops->begin_timing(driver);
    }
}

static uint64_t end_timing(Device *device)
{
    GpuDriver *driver = driver_of(device);
    return driver->ops->end_timing ? driver->ops->end_timing(driver) : 0;
}

static bool read_timing(Device *device, uint64_t ticket, TimeSpan *span)
{
    GpuDriver *driver = driver_of(device);
    return driver->ops->read_timing(driver, ticket, span);
}

static const DeviceOps ops = {
    .start = start,
    .stop = stop,
    .launch = launch,
    .finish = finish,
    .is_lost = is_lost,
    .forget_kernel = forget_kernel,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .copy = copy,
    .expose = expose,
    .begin_timing = begin_timing,
    .end_timing = end_timing,
    .read_timing = read_timing,
};

// Discovery

typedef struct Search {
    const GpuKind *kind;
    bool allow_software;
    Findings *findings;
    DeviceError *why_not;
    bool is_found;
} Search;

static bool recall_device(const Search *search)
{
    if (search->kind->driver->is_lent()) {
        return false;
    }
    MachineView machine = view_machine("");
    if (!recall(search->kind, findings_key(search->kind, &machine), search->findings)) {
        return false;
    }
    // Whatever kept a driver from a GPU that the process can open may have passed.
    uint64_t age = (uint64_t)(time(NULL) - search->findings->time);
    bool is_due = !search->kind->many_gpus_lack_it || age > SECONDS_BETWEEN_LOOKS;
    if (search->findings->identity.is_software && machine.can_open_a_gpu && is_due) {
        return false;
    }
    return search->findings->is_tested || !search->allow_software;
}

// A driver that stayed started could not serve the child of a later fork.
static void *look(void *context)
{
    Search *search = context;
    GpuSession *session =
        open_session(search->kind, NULL, search->allow_software, search->findings, search->why_not);
    search->is_found = session != NULL;
    bool stays = session && session->driver->cannot_restart;
    if (session) {
        close_session(session);
    }
    if (!stays) {
        search->kind->driver->dismiss();
    }
    return NULL;
}

// The calling thread may have a context of the application's, which must stay as it is.
static void look_on_new_thread(Search *search)
{
    pthread_t thread;
    if (thread_start(&thread, look, search)) {
        pthread_join(thread, NULL);
    } else {
        fail_on_host(search->why_not);
        device_fail(search->why_not, 0, "no thread can be started to look for a GPU's driver");
    }
}

static void describe(const GpuKind *kind, const Findings *findings, DeviceInfo *info)
{
    const GpuIdentity *identity = &findings->identity;
    GpuFamily family = findings->family;
    *info = (DeviceInfo){
        .type = CL_DEVICE_TYPE_GPU,
        .vendor_id = family.vendor_id,
        .compute_units = family.compute_units,
        .clock_mhz = family.clock_mhz,
        .preferred_group_multiple = family.simd_width,
        .native_vector_bytes = sizeof(float),
        .has_non_uniform_groups = true,
        .local_memory_size = LOCAL_MEMORY_SIZE,
        .has_dedicated_local_memory = !identity->is_software,
    };
    snprintf(info->name, sizeof info->name, "%.15s %.111s", kind->name, identity->name);
    snprintf(info->vendor, sizeof info->vendor, "%s", identity->vendor);
    kind->engine->describe(findings->facts, info);
}

bool gpu_describe(Device *device, const GpuKind *kind, bool allow_software, DeviceError *why_not)
{
    Findings *findings = heap_alloc(findings_size(kind));
    if (!findings) {
        fail_on_host(why_not);
        return false;
    }
    Search search = {kind, allow_software, findings, why_not, false};
    search.is_found = recall_device(&search);
    if (!search.is_found) {
        look_on_new_thread(&search);
    }
    if (search.is_found && findings->identity.is_software && !allow_software) {
        device_fail(why_not, 0, "%s is a software renderer; name %s in ANYCL_DEVICES to use it",
                    findings->identity.name, kind->name);
        search.is_found = false;
    }
    if (search.is_found) {
        *device = (Device){.ops = &ops, .needs_own_thread = true, .kind = kind};
        describe(kind, findings, &device->info);
    }
    heap_free(findings);
    return search.is_found;
}
