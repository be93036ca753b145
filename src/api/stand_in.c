#include "api/stand_in.h"

#include <stdio.h>
#include <string.h>

#include "api/emulation.h"
#include "runtime/executor.h"
#include "runtime/settings.h"
#include "support/log.h"

static atomic_bool has_loader;
static atomic_bool has_seen_request;
static atomic_bool is_hint_held;

void stand_in_note_loader(void)
{
    has_loader = true;
}

bool stand_in_is_wanted(const DeviceList *offered)
{
    StandIn choice = settings()->cpu_as_gpu;
    bool is_wanted = choice == STAND_IN_ON || (choice == STAND_IN_IF_ALONE && !has_loader);
    for (unsigned i = 0; i < offered->count; i++) {
        is_wanted &= offered->items[i]->device.info.type != CL_DEVICE_TYPE_GPU;
    }
    return is_wanted && offered->count > 0;
}

void stand_in_describe(DeviceInfo *info)
{
    static const char remark[] = " (standing in for a GPU)";
    size_t length = MIN(strlen(info->name), sizeof info->name - sizeof remark);
    memcpy(info->name + length, remark, sizeof remark);
    info->type = CL_DEVICE_TYPE_GPU;
}

bool stand_in_is_unlisted(void)
{
    return settings()->devices != NULL;
}

static void give_hint(void)
{
    static atomic_flag has_given = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_given)) {
        log_message(LOG_WARN, "the program asked for a GPU, and AnyCL has none here; with "
                              "ANYCL_CPU_AS_GPU=on the CPU stands in for one");
    }
}

__attribute__((destructor)) static void give_held_hint(void)
{
    if (atomic_exchange(&is_hint_held, false)) {
        log_redirect(LOG_WARN, NULL); // the program's callback may be gone by now
        give_hint();
    }
}

// To sort the platforms, ocl-icd counts each one's GPUs and then its CPUs, whatever the program
// wants. So a first request that only counts GPUs gets no hint until the next shows whose it was.
void stand_in_note_request(cl_device_type type, bool was_refused, bool only_counts)
{
    bool deserves_hint = was_refused && (type & CL_DEVICE_TYPE_GPU) && !linked_emulation() &&
                         settings()->cpu_as_gpu == STAND_IN_IF_ALONE;
    if (!atomic_exchange(&has_seen_request, true) && only_counts) {
        is_hint_held = deserves_hint;
        return;
    }
    bool was_held = atomic_exchange(&is_hint_held, false);
    if (deserves_hint || (was_held && type != CL_DEVICE_TYPE_CPU)) {
        give_hint();
    }
}
