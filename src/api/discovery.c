#include "api/discovery.h"

#include <stdio.h>
#include <string.h>

#include "api/emulation.h"
#include "api/platform.h"
#include "api/stand_in.h"
#include "devices/cpu/cpu.h"
#include "devices/gl/gles2/gles2.h"
#include "devices/gl/gles3/gles3.h"
#include "devices/vulkan/vulkan.h"
#include "runtime/executor.h"
#include "runtime/float_mode.h"
#include "runtime/settings.h"
#include "support/log.h"

typedef struct DeviceKind {
    const char *name;
    bool (*describe)(Device *device, bool was_asked_for, DeviceError *why_not);
    bool falls_back;
} DeviceKind;

static bool describe_cpu(Device *device, bool was_asked_for, DeviceError *why_not)
{
    (void)was_asked_for;
    (void)why_not;
    cpu_describe(device);
    return true;
}

// In the default order.
static const DeviceKind kinds[] = {
    {"vulkan", vulkan_describe, true},
    {"gles3", gles3_describe, true},
    {"gles2", gles2_describe, true},
    {"cpu", describe_cpu, false},
};

_Static_assert(COUNT_OF(kinds) <= DEVICE_LIMIT, "every kind can be offered at once");

static pthread_once_t discovery_once = PTHREAD_ONCE_INIT;
static Discovery discovery;
static Executor executors[COUNT_OF(kinds)];
static Executor fallback;

static const Object *platform_object(void)
{
    return (const Object *)the_platform();
}

static void note_absence(const char *name, const char *reason, LogLevel level)
{
    log_message(level, "device '%s' is not offered: %s", name, reason);
    if (discovery.absent_count < ABSENT_DEVICE_LIMIT) {
        AbsentDevice *absent = &discovery.absent[discovery.absent_count++];
        snprintf(absent->name, sizeof absent->name, "%s", name);
        snprintf(absent->why.reason, sizeof absent->why.reason, "%s", reason);
    }
}

static Executor *fallback_executor(void)
{
    if (!fallback.device.ops) {
        cpu_describe(&fallback.device);
        executor_init(&fallback, platform_object(), 0, NULL);
    }
    return &fallback;
}

static void offer(size_t kind, bool was_asked_for)
{
    Executor *executor = &executors[kind];
    DeviceError why_not = {0};
    if (!kinds[kind].describe(&executor->device, was_asked_for, &why_not)) {
        discovery.lacked_memory |= why_not.lacked_memory;
        note_absence(kinds[kind].name, why_not.reason,
                     was_asked_for || why_not.lacked_memory ? LOG_WARN : LOG_INFO);
        return;
    }
    executor_init(executor, platform_object(), discovery.offered.count,
                  kinds[kind].falls_back ? fallback_executor() : NULL);
    discovery.offered.items[discovery.offered.count++] = executor;
}

static void note_unknown(const char *name)
{
    char reason[128] = "there is no such device; ANYCL_DEVICES may list";
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        size_t length = strlen(reason);
        snprintf(reason + length, sizeof reason - length, "%s %s", kind ? "," : "",
                 kinds[kind].name);
    }
    note_absence(name, reason, LOG_WARN);
}

static void offer_listed(const char *list)
{
    static const char separators[] = ", ";
    bool is_listed[COUNT_OF(kinds)] = {false};
    for (list += strspn(list, separators); *list; list += strspn(list, separators)) {
        size_t length = strcspn(list, separators);
        char name[sizeof discovery.absent->name];
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        list += length;

        size_t kind = 0;
        while (kind < COUNT_OF(kinds) && strcmp(kinds[kind].name, name) != 0) {
            kind++;
        }
        if (kind == COUNT_OF(kinds)) {
            note_unknown(name);
        } else if (!is_listed[kind]) {
            is_listed[kind] = true;
            offer(kind, true);
        }
    }
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        if (!is_listed[kind]) {
            note_absence(kinds[kind].name, "ANYCL_DEVICES does not list it", LOG_DEBUG);
        }
    }
}

// The GPU kinds all drive the same hardware, so only the best that works is offered.
static void offer_default(void)
{
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        if (kinds[kind].falls_back && discovery.offered.count > 0) {
            note_absence(kinds[kind].name,
                         "a better device drives this GPU; name it in ANYCL_DEVICES to use it",
                         LOG_DEBUG);
        } else {
            offer(kind, false);
        }
    }
}

static void offer_stand_in(void)
{
    static Executor executor;
    cpu_describe(&executor.device);
    stand_in_describe(&executor.device.info);
    executor_init(&executor, platform_object(), discovery.offered.count, NULL);
    discovery.offered.items[discovery.offered.count++] = &executor;
    discovery.unlisted = stand_in_is_unlisted() ? &executor : NULL;
}

static void offer_emulated(const Emulation *emulation)
{
    static Executor executor;
    if (emulation->describe(&executor.device)) {
        executor_init(&executor, platform_object(), 0, NULL);
        discovery.offered.items[discovery.offered.count++] = &executor;
    }
}

static void discover(void)
{
    if (linked_emulation()) {
        offer_emulated(linked_emulation());
        return;
    }
    emulation_note_bypass();
    fenv_t callers_mode;
    float_mode_enter(&callers_mode);
    if (settings()->devices) {
        offer_listed(settings()->devices);
    } else {
        offer_default();
    }
    if (stand_in_is_wanted(&discovery.offered)) {
        offer_stand_in();
    }
    float_mode_leave(&callers_mode);
}

const Discovery *discover_devices(void)
{
    pthread_once(&discovery_once, discover);
    return &discovery;
}
