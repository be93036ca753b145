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
    if (site->access_class == ACCESS_COPY) {
        return site->kind == SITE_STORE ? "asynchronous write" : "asynchronous read";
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

void report_outside_array(Culprit culprit, const Target *target, int64_t offset, uint64_t size)
{
    if (is_first(culprit, FINDING_OUT_OF_BOUNDS)) {
        describe(culprit, FINDING_OUT_OF_BOUNDS, target,
                 "access at offset %" PRId64 " of an array of %" PRIu64 " bytes within %s '%s'",
                 offset, size, space_names[target->space], target->name);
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

// Says who made the earlier access, and what is missing between the two.
static void name_rival(Culprit culprit, FenceDomain domain, Rival rival, char *name, size_t size)
{
    static const char *const flags[DOMAIN_COUNT] = {"CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE",
                                                    "CLK_IMAGE_MEM_FENCE"};
    const Run *run = culprit.run;
    uint32_t lane = rival.stamp & run->clock.lane_mask;
    if (race_is_other_group(&run->clock.orderings[domain], rival.stamp)) {
        snprintf(name, size, "by a work-item of another group");
    } else if (rival.access_class == ACCESS_COPY) {
        snprintf(name, size, "by an asynchronous copy that has not been waited for");
    } else if (lane == culprit.lane && rival.trace & ~TRACE_SITE_MASK) {
        snprintf(name, size, "by another work-item, with no barrier(%s) between", flags[domain]);
    } else if (lane == culprit.lane && domain == DOMAIN_IMAGE) {
        snprintf(name, size, "by the same work-item, with no %s between", flags[domain]);
    } else {
        json_int_t id[3];
        find_global_id(run, lane, id);
        unsigned width = run->behaviour->simd_width;
        bool is_in_step = width && lane / width == culprit.lane / width &&
                          site_of(culprit)->access_class != ACCESS_COPY;
        snprintf(name, size, "by work-item (%lld, %lld, %lld), with no barrier(%s) between%s",
                 id[0], id[1], id[2], flags[domain],
                 is_in_step ? " (the two may run in lock-step here, but need not)" : "");
    }
}

void report_race(Culprit culprit, const Target *target, uint64_t address, Rival rival)
{
    if (!is_first(culprit, FINDING_RACE)) {
        return;
    }
    const Site *other = &culprit.run->checked->sites.items[rival.trace & TRACE_SITE_MASK];
    char name[SENTENCE_SIZE / 2];
    name_rival(culprit, target->domain, rival, name, sizeof name);
    json_t *finding =
        describe(culprit, FINDING_RACE, target,
                 "%s at offset %" PRIu64 " of %s '%s' races with the %s%s on line %u %s",
                 action_of(site_of(culprit)), address - target->address,
                 target->is_image ? "image" : space_names[target->space], target->name,
                 other->kind == SITE_ATOMIC ? "atomic " : "",
                 rival.kind == TRACE_WRITE ? "write" : "read", other->location.line, name);
    json_object_set_new(finding, "other_line", json_integer(other->location.line));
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

void report_divergence(Culprit culprit, const char *whole, uint32_t arrived, uint32_t expected)
{
    if (is_first(culprit, FINDING_BARRIER_DIVERGENCE)) {
        describe(culprit, FINDING_BARRIER_DIVERGENCE, NULL,
                 "only %u of the %s's %u work-items reach this %s", arrived, whole, expected,
                 site_of(culprit)->name);
    }
}

void report_disagreement(Culprit culprit, uint32_t other_lane)
{
    if (is_first(culprit, FINDING_BARRIER_DIVERGENCE)) {
        json_int_t id[3];
        find_global_id(culprit.run, other_lane, id);
        describe(culprit, FINDING_BARRIER_DIVERGENCE, NULL,
                 "all of a group's work-items must give this function the same arguments, but "
                 "work-item (%lld, %lld, %lld) gives others",
                 id[0], id[1], id[2]);
    }
}

void report_copy_misuse(Culprit culprit, const char *message)
{
    if (is_first(culprit, FINDING_ASYNC_COPY)) {
        describe(culprit, FINDING_ASYNC_COPY, NULL, "%s", message);
    }
}

void report_zero_divisor(Culprit culprit)
{
    if (is_first(culprit, FINDING_DIVISION_BY_ZERO)) {
        describe(culprit, FINDING_DIVISION_BY_ZERO, NULL, "an integer is divided by zero");
    }
}
