// Hands each call of a checked kernel to the function for its kind of site. The short ones are
// here.
#include "emulator/device/run.h"

static void call_space(Run *run, const HostCall *call)
{
    const uint64_t *addresses = call->operands[0];
    uint32_t *result = call->result;
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        const Target *target = nearest_target(run, IR_GENERIC, addresses[at.lane]);
        result[at.lane] = target ? target->space : IR_GLOBAL;
    }
}

// An element that is outside its whole object is left for the access to report.
static void call_index(Run *run, const HostCall *call)
{
    const uint64_t *arrays = call->operands[0];
    const int64_t *offsets = call->operands[1];
    const uint64_t *sizes = call->operands[2];
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        const Target *target = nearest_target(run, IR_GENERIC, arrays[at.lane]);
        uint64_t element = arrays[at.lane] + (uint64_t)offsets[at.lane];
        if (target && element - target->address < target->size) {
            report_outside_array((Culprit){run, call->callee, at.lane}, target, offsets[at.lane],
                                 sizes[at.lane]);
        }
    }
}

static void call_use(Run *run, const HostCall *call)
{
    const uint32_t *shadows = call->operands[0];
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        report_unset((Culprit){run, call->callee, at.lane}, NULL, shadows[at.lane],
                     run->checked->sites.items[call->callee].name);
    }
}

static void call_zero_divisor(Run *run, const HostCall *call)
{
    for (LaneCursor at = lanes_of(call); next_lane(&at);) {
        report_zero_divisor((Culprit){run, call->callee, at.lane});
    }
}

static void call_count(Run *run, const HostCall *call)
{
    count_stretch(run, call->callee, call->lanes);
}

static SiteHandler *const site_handlers[SITE_KIND_COUNT] = {
    [SITE_LOAD] = call_load,       [SITE_LOAD_SHADOW] = call_load_shadow,
    [SITE_STORE] = call_store,     [SITE_ATOMIC] = call_atomic,
    [SITE_MEETING] = call_meeting, [SITE_UNIFORM] = call_uniform,
    [SITE_BARRIER] = call_barrier, [SITE_SUB_GROUP_BARRIER] = call_sub_group_barrier,
    [SITE_FENCE] = call_fence,     [SITE_COPY] = call_copy,
    [SITE_WAIT] = call_wait,       [SITE_EVENT] = call_event,
    [SITE_SPACE] = call_space,     [SITE_INDEX] = call_index,
    [SITE_USE] = call_use,         [SITE_ZERO_DIVISOR] = call_zero_divisor,
    [SITE_COUNT] = call_count,
};

void handle_call(void *host, const HostCall *call)
{
    Run *run = host;
    if (call->lanes->blocks) {
        site_handlers[run->checked->sites.items[call->callee].kind](run, call);
    }
}
