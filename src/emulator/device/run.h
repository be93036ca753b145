// One launch on the emulated device. Its groups run one after another on the calling thread, each
// as one batch of the interpreter, so a lane is a work-item's place in its group and the findings
// are the same every time.
#pragma once

#include "emulator/device/checked_kernel.h"
#include "emulator/device/handover.h"
#include "emulator/device/lanes.h"
#include "emulator/device/race.h"
#include "emulator/profile/profile.h"

// What a kernel can point into: a buffer, an image, local memory or a variable.
typedef struct Target {
    const char *name;
    IrSpace space;
    uint64_t address;
    uint64_t size;
    Region *region;     // NULL if there is no memory behind it
    size_t offset;      // in the region
    size_t lane_stride; // of a private variable
    bool owns_region;
    bool is_image;
    bool is_shared;           // its address is the host's
    const char *why_not_read; // what makes it a misuse of the API, or NULL
    const char *why_not_write;

    FenceDomain domain;
    bool is_watched;       // for races
    RaceCell *plain_cells; // NULL unless those are all that its accesses need
} Target;

// What the report needs of a site.
typedef struct SiteCounts {
    bool has_run; // of an access
    uint64_t items;
    uint64_t waves; // SIMD-wide sets of items, of which at least one took part
    uint64_t cost;  // cache lines fetched, or cycles that local memory's banks took
    uint64_t least_cost;
    uint64_t contention; // of an atomic: the sum over waves of the most items at one address
} SiteCounts;

typedef struct SiteFinding {
    json_t *first;
    uint64_t count;
} SiteFinding;

typedef struct AsyncCopy {
    uint32_t stamp; // of its accesses
    uint32_t event;
    uint32_t site;
    uint32_t lane;
    bool is_complete;
} AsyncCopy;

// Those of the group at hand, in the order of their stamps.
typedef struct AsyncCopies {
    AsyncCopy *items;
    size_t count;
    size_t capacity;
    uint32_t last_event;
} AsyncCopies;

typedef struct Run {
    const Launch *launch;
    const CheckedKernel *checked;
    const ProfileBehaviour *behaviour;
    const CheckOptions *options;
    GroupContext context;
    uint64_t group[3];
    uint32_t lane_count;

    Target *targets; // numbered as CheckedKernel says, and then the indirect SVM allocations
    size_t target_count;
    bool has_read_write_image;
    RaceClock clock;
    Handover handover;
    AsyncCopies copies;
    bool lacked_memory;

    uint32_t load_shadows[INTERPRETER_MAX_GROUP_SIZE];
    bool has_load_shadows;     // else they are all 0
    const Target **read_unset; // by site: where a load last found unwritten memory

    SiteFinding (*findings)[FINDING_KIND_COUNT]; // by site
    SiteCounts *counts;                          // by site; NULL unless work is counted
} Run;

// run.c
cl_int run_launch(Run *run, DeviceError *error); // fill in its first four fields, and the clock
void run_release(Run *run);

// targets.c
cl_int create_targets(Run *run, DeviceError *error);
void write_target_addresses(const Run *run, uint8_t *argument_block);
Target *nearest_target(const Run *run, IrSpace space, uint64_t address);
void destroy_targets(Run *run);
// The cells of its buffers outlive a run, since the parts of a range may race with each other.
void forget_races(const Launch *launch);

// calls.c
HostFunction handle_call; // its host is the Run

typedef void SiteHandler(Run *run, const HostCall *call);

// accesses.c
SiteHandler call_load, call_load_shadow, call_store, call_atomic;

// synchronization.c
SiteHandler call_meeting, call_uniform, call_barrier, call_sub_group_barrier, call_fence;
SiteHandler call_copy, call_wait, call_event;
bool is_copy_pending(const Run *run, uint32_t stamp);
void finish_copies(Run *run); // at the end of a group

// race.c
typedef struct RaceAccess {
    const Target *target;
    uint64_t address;
    uint32_t site;
    uint32_t lane;
    AccessClass access_class;
    TraceKind kind;
    bool keeps_value; // items that all write one value to one place, as to set a flag, are let be
} RaceAccess;

void race_begin_launch(Run *run);
void race_begin_group(Run *run);
uint32_t race_advance(Run *run); // returns the new time
// Reports the first rival in these cells, and records the access in each.
void race_check(Run *run, const RaceAccess *access, size_t first_cell, size_t last_cell);

// faults.c counts a fault, and describes it if it is the first of its kind at the site.
typedef struct Culprit {
    Run *run;
    uint32_t site;
    uint32_t lane;
} Culprit;

void report_outside(Culprit culprit, const Target *target, uint64_t address);
void report_outside_array(Culprit culprit, const Target *target, int64_t offset, uint64_t size);
void report_misaligned(Culprit culprit, const Target *target, uint64_t address);
void report_misuse(Culprit culprit, const Target *target, const char *why_not);
void report_race(Culprit culprit, const Target *target, uint64_t address, Rival rival);
// `target` is where the value is going, or NULL.
void report_unset(Culprit culprit, const Target *target, uint32_t origin, const char *use);
void report_divergence(Culprit culprit, const char *whole, uint32_t arrived, uint32_t expected);
void report_disagreement(Culprit culprit, uint32_t other_lane);
void report_copy_misuse(Culprit culprit, const char *message);
void report_zero_divisor(Culprit culprit);

// statistics.c
void count_stretch(Run *run, uint32_t site, const LaneSet *lanes);
void count_access(Run *run, uint32_t site, const LaneSet *lanes, const uint64_t *addresses);
json_t *describe_statistics(const Run *run);
