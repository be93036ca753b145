// Puts a launch's faults into words.
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "emulator/device/journal.h"
#include "emulator/device/run.h"

enum {
    SENTENCE_SIZE = 512,
};

static const char *const space_names[IR_SPACE_COUNT] = {"private", "global", "constant", "local"};

static const Site *site_of(Culprit culprit)
{
    return &culprit.run->checked->sites.items[culprit.site];
}

static const char *action_of(const Site *site)
{
    if (site->kind == SITE_ATOMIC) {
        return site->atomic == IR_ATOMIC_LOAD ? "atomic read" : "atomic update";
    }
    return site->kind == SITE_STORE ? "write" : "read";
}

// Counts the fault, and tells whether it needs describing.
static bool is_first(Culprit culprit, FindingKind kind)
{
    return !(culprit.run->options->ignored_kinds & 1U << kind) &&
           culprit.run->findings[culprit.site][kind].count++ == 0;
}

static void find_global_id(const Run *run, uint32_t lane, json_int_t id[3])
{
    const GroupContext *context = &run->context;
    for (unsigned d = 0; d < 3; d++) {
        uint64_t size = context->local_size[d];
        uint64_t place = context->global_offset[d] + run->group[d] * size + lane % size;
        id[d] = (json_int_t)place;
        lane /= (uint32_t)size;
    }
}

PRINTF_LIKE(4, 5)
static json_t *describe(Culprit culprit, FindingKind kind, const Target *target, const char *format,
                        ...)
{
    const Run *run = culprit.run;
    char message[SENTENCE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    json_t *finding = finding_create(kind, run->launch->kernel->kernel->name, message);
    finding_set_location(finding, run->launch->kernel, site_of(culprit)->location);
    json_int_t id[3];
    find_global_id(run, culprit.lane, id);
    json_object_set_new(finding, "work_item", json_pack("[III]", id[0], id[1], id[2]));
    const IrRangeRest *rest = run->launch->rest;
    for (unsigned d = 0; d < 3; d++) {
        uint64_t group = run->group[d] + (rest ? rest->groups_before[d] : 0);
        id[d] = (json_int_t)group;
    }
    json_object_set_new(finding, "group", json_pack("[III]", id[0], id[1], id[2]));
    if (target) {
        json_object_set_new(finding, "buffer", json_from_text(target->name, strlen(target->name)));
    }
    run->findings[culprit.site][kind].first = finding;
    return finding;
}

// A constant argument is a global target.
static const char *space_name(const Site *site, const Target *target)
{
    return space_names[site->space == IR_GENERIC ? target->space : site->space];
}

void report_outside(Culprit culprit, const Target *target, uint64_t address)
{
    const FindingKind kind = FINDING_OUT_OF_BOUNDS;
    const Site *site = site_of(culprit);
    if (!is_first(culprit, kind)) {
        return;
    }
    if (!target || !target->region) {
        describe(culprit, kind, target, "%s through a null or stray pointer (0x%" PRIx64 ")",
                 action_of(site), address);
    } else if (target->is_image) {
        describe(culprit, kind, target, "access to a pixel outside image '%s'", target->name);
    } else {
        describe(culprit, kind, target,
                 "%u-byte %s at offset %" PRId64 " of %s '%s', which has %" PRIu64 " bytes",
                 site->size, action_of(site), (int64_t)(address - target->address),
                 space_name(site, target), target->name, target->size);
    }
}

void report_misaligned(Culprit culprit, const Target *target, uint64_t address)
{
    const Site *site = site_of(culprit);
    if (is_first(culprit, FINDING_MISALIGNED)) {
        describe(culprit, FINDING_MISALIGNED, target,
                 "%s at offset %" PRIu64 " of %s '%s', where its type needs a multiple of %u",
                 action_of(site), address - target->address, space_name(site, target), target->name,
                 site->alignment);
    }
}

void report_misuse(Culprit culprit, const Target *target, const char *why_not)
{
    if (is_first(culprit, FINDING_API)) {
        describe(culprit, FINDING_API, target, "%s of '%s', %s", action_of(site_of(culprit)),
                 target->name, why_not);
    }
}

static void name_rival(Culprit culprit, RaceClock clock, uint32_t stamp, char *name, size_t size)
{
    uint32_t lane = stamp - clock.stretch_start;
    if (race_is_other_group(clock, stamp)) {
        snprintf(name, size, "a work-item of another group");
        return;
    }
    if (lane == culprit.lane) {
        snprintf(name, size, "another work-item, with no barrier between");
        return;
    }
    json_int_t id[3];
    find_global_id(culprit.run, lane, id);
    unsigned width = culprit.run->behaviour->simd_width;
    bool is_in_step = width && lane / width == culprit.lane / width;
    snprintf(name, size, "work-item (%lld, %lld, %lld), with no barrier between%s", id[0], id[1],
             id[2], is_in_step ? " (the two may run in lock-step here, but need not)" : "");
}

// Stamps do not show on which side of a sub-group's barrier an access was.
static bool may_be_ordered(Culprit culprit, IrSpace space, uint32_t stamp)
{
    const Run *run = culprit.run;
    uint32_t size = run->checked->sub_group_size;
    return run->sub_groups_have_met[space] && !race_is_other_group(run->clocks[space], stamp) &&
           (stamp - run->clocks[space].stretch_start) / size == culprit.lane / size;
}

void report_race(Culprit culprit, const Target *target, uint64_t address, const RaceCell *cell,
                 TraceKind kind)
{
    if (may_be_ordered(culprit, target->space, cell->stamps[kind]) ||
        handover_may_order(&culprit.run->handover, culprit.lane, target->space) ||
        !is_first(culprit, FINDING_RACE)) {
        return;
    }
    const Run *run = culprit.run;
    uint32_t line = run->checked->sites.items[cell->traces[kind] & TRACE_SITE_MASK].location.line;
    char rival[SENTENCE_SIZE / 2];
    name_rival(culprit, run->clocks[target->space], cell->stamps[kind], rival, sizeof rival);
    json_t *finding =
        describe(culprit, FINDING_RACE, target,
                 "%s at offset %" PRIu64 " of %s '%s' races with the %s on line %u by %s",
                 action_of(site_of(culprit)), address - target->address, space_names[target->space],
                 target->name, kind == TRACE_WRITE ? "write" : "read", line, rival);
    json_object_set_new(finding, "other_line", json_integer(line));
}

void report_unset(Culprit culprit, const Target *target, uint32_t origin, const char *use)
{
    if (!is_first(culprit, FINDING_UNINITIALISED)) {
        return;
    }
    const Site *site = &culprit.run->checked->sites.items[origin];
    const Target *source = culprit.run->read_unset[origin];
    char from[SENTENCE_SIZE / 2];
    if (source) {
        snprintf(from, sizeof from, "%s '%s', read on line %u before anything was written there",
                 space_names[source->space], source->name, site->location.line);
    } else {
        snprintf(from, sizeof from, "variable '%s', which was not set", site->name);
    }
    json_t *finding = describe(culprit, FINDING_UNINITIALISED, target ? target : source,
                               "an uninitialised value %s; it comes from %s", use, from);
    json_object_set_new(finding, "origin", json_from_text(from, strlen(from)));
}

void report_divergence(Culprit culprit, uint32_t arrived)
{
    if (is_first(culprit, FINDING_BARRIER_DIVERGENCE)) {
        describe(culprit, FINDING_BARRIER_DIVERGENCE, NULL,
                 "only %u of the group's %u work-items reach this barrier", arrived,
                 culprit.run->lane_count);
    }
}

void report_zero_divisor(Culprit culprit)
{
    if (is_first(culprit, FINDING_DIVISION_BY_ZERO)) {
        describe(culprit, FINDING_DIVISION_BY_ZERO, NULL, "an integer is divided by zero");
    }
}
