// One launch on the emulated device. Its groups run one after another on the calling thread, each
// as one batch of the interpreter, so a lane is a work-item's place in its group and the findings
// are the same every time.
#pragma once

#include "devices/cpu/interpreter/host_call.h"
#include "emulator/device/checked_kernel.h"
#include "emulator/device/handover.h"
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
} Target;

// What the report needs of a site.
typedef struct SiteCounts {
    uint64_t items;
    uint64_t waves; // SIMD-wide sets of items, of which at least one took part
    uint64_t cost;  // cache lines fetched, or rounds that local memory's banks took
    uint64_t least_cost;
} SiteCounts;

typedef struct SiteFinding {
    json_t *first;
    uint64_t count;
} SiteFinding;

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
    RaceClock clocks[IR_SPACE_COUNT];
    Handover handover;
    bool sub_groups_have_met[IR_SPACE_COUNT]; // since the group did

    uint32_t load_shadows[INTERPRETER_MAX_GROUP_SIZE];
    bool has_load_shadows;     // else they are all 0
    const Target **read_unset; // by site: where a load last found unwritten memory

    SiteFinding (*findings)[FINDING_KIND_COUNT]; // by site
    SiteCounts *counts;                          // by site; NULL unless work is counted
} Run;

static inline bool is_live(const LaneSet *lanes, uint32_t lane)
{
    uint32_t block = lane / BLOCK_LANES;
    return (lanes->blocks >> block) & (lanes->words[block] >> (lane % BLOCK_LANES)) & 1;
}

// run.c
cl_int run_launch(Run *run, DeviceError *error); // fill in its first four fields, and the clock
void run_release(Run *run);
void run_pass_barrier(Run *run, IrSpace space);

// targets.c
cl_int create_targets(Run *run, DeviceError *error);
void write_target_addresses(const Run *run, uint8_t *argument_block);
Target *nearest_target(const Run *run, IrSpace space, uint64_t address);
void destroy_targets(Run *run);
// The cells of its buffers outlive a run, since the parts of a range may race with each other.
void forget_races(const Launch *launch);

// calls.c
HostFunction handle_call; // its host is the Run

// faults.c counts a fault, and describes it if it is the first of its kind at the site.
typedef struct Culprit {
    Run *run;
    uint32_t site;
    uint32_t lane;
} Culprit;

void report_outside(Culprit culprit, const Target *target, uint64_t address);
void report_misaligned(Culprit culprit, const Target *target, uint64_t address);
void report_misuse(Culprit culprit, const Target *target, const char *why_not);
void report_race(Culprit culprit, const Target *target, uint64_t address, const RaceCell *cell,
                 TraceKind kind);
// `target` is where the value is going, or NULL.
void report_unset(Culprit culprit, const Target *target, uint32_t origin, const char *use);
void report_divergence(Culprit culprit, uint32_t arrived);
void report_zero_divisor(Culprit culprit);

// statistics.c
void count_stretch(Run *run, uint32_t site, const LaneSet *lanes);
void count_access(Run *run, uint32_t site, const LaneSet *lanes, const uint64_t *addresses);
json_t *describe_statistics(const Run *run);
