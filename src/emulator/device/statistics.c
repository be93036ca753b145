// Counts a launch's work as the profile's device would meet it, in waves of its SIMD width, and
// estimates its time from the peak rates.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/device/estimate.h"
#include "emulator/device/journal.h"
#include "emulator/device/run.h"

enum {
    WIDEST_WAVE = 128,
    BANK_BYTES = 4,
    MOST_BANKS = 128,
    MOST_UNITS = WIDEST_WAVE * 8, // words or lines that one wave's access can touch
    // Where the profile does not say.
    USUAL_WIDTH = 32,
    USUAL_BANKS = 32,
    USUAL_LINE_SIZE = 64,
};

static unsigned or_usual(unsigned value, unsigned usual)
{
    return value ? value : usual;
}

static unsigned wave_width(const Run *run)
{
    unsigned usual = MIN(or_usual(run->behaviour->simd_width, USUAL_WIDTH), WIDEST_WAVE);
    return ir_sub_group_size(run->launch->kernel->kernel, usual);
}

static unsigned line_size(const Run *run)
{
    return MAX(or_usual(run->behaviour->cache_line_size, USUAL_LINE_SIZE), BANK_BYTES);
}

void count_stretch(Run *run, uint32_t site, const LaneSet *lanes)
{
    SiteCounts *counts = &run->counts[site];
    unsigned width = wave_width(run);
    for (uint32_t first = 0; first < run->lane_count; first += width) {
        uint32_t items = 0;
        for (uint32_t lane = first; lane < MIN(first + width, run->lane_count); lane++) {
            items += is_live(lanes, lane);
        }
        counts->items += items;
        counts->waves += items > 0;
    }
}

// The distinct words or lines that a wave touches.
typedef struct Units {
    uint64_t items[MOST_UNITS];
    size_t count;
    uint64_t highest;
} Units;

static void add_unit(Units *units, uint64_t unit)
{
    for (size_t i = units->count; i > 0 && unit <= units->highest; i--) {
        if (units->items[i - 1] == unit) {
            return;
        }
    }
    units->highest = MAX(units->highest, unit);
    units->items[units->count++] = unit;
}

static void count_banks(const Run *run, const Units *words, SiteCounts *counts)
{
    unsigned banks = MIN(or_usual(run->behaviour->local_memory_banks, USUAL_BANKS), MOST_BANKS);
    uint16_t load[MOST_BANKS] = {0};
    unsigned rounds = 0;
    for (size_t i = 0; i < words->count; i++) {
        unsigned depth = ++load[words->items[i] % banks];
        rounds = MAX(rounds, depth);
    }
    counts->cost += rounds;
    counts->least_cost += divide_up(words->count, banks);
}

// The most live lanes of a wave that share an address.
static unsigned largest_crowd(const LaneSet *lanes, const uint64_t *addresses, uint32_t first,
                              uint32_t end)
{
    unsigned largest = 0;
    for (uint32_t lane = first; lane + largest < end; lane++) {
        unsigned crowd = 0;
        for (uint32_t other = lane; other < end && is_live(lanes, lane); other++) {
            crowd += is_live(lanes, other) && addresses[other] == addresses[lane];
        }
        largest = MAX(largest, crowd);
    }
    return largest;
}

void count_access(Run *run, uint32_t site_number, const LaneSet *lanes, const uint64_t *addresses)
{
    const Site *site = &run->checked->sites.items[site_number];
    SiteCounts *counts = &run->counts[site_number];
    counts->has_run = true;
    if (site->space == IR_PRIVATE || site->span == 0) {
        return;
    }
    unsigned width = wave_width(run);
    unsigned unit = site->space == IR_LOCAL ? BANK_BYTES : line_size(run);
    Units units;
    for (uint32_t first = 0; first < run->lane_count; first += width) {
        units.count = 0;
        units.highest = 0;
        uint64_t items = 0;
        for (uint32_t lane = first; lane < MIN(first + width, run->lane_count); lane++) {
            if (!is_live(lanes, lane)) {
                continue;
            }
            items++;
            uint64_t count = (addresses[lane] % unit + site->span - 1) / unit + 1;
            for (uint64_t i = 0; i < count; i++) {
                add_unit(&units, addresses[lane] / unit + i);
            }
        }
        counts->items += items;
        counts->waves += items > 0;
        if (site->kind == SITE_ATOMIC && site->atomic != IR_ATOMIC_LOAD) {
            counts->contention +=
                largest_crowd(lanes, addresses, first, MIN(first + width, run->lane_count));
        }
        if (site->space == IR_LOCAL) {
            count_banks(run, &units, counts);
        } else {
            counts->cost += units.count;
            counts->least_cost += MIN(units.count, divide_up(items * site->span, unit));
        }
    }
}

// Adds to a figure of the line and to the launch's total. Lines of headers count as line 0.
static void add(json_t *record, const Run *run, IrLocation location, const char *key, double amount)
{
    char name[16];
    snprintf(name, sizeof name, "%u",
             is_in_source(run->launch->kernel, location) ? location.line : 0);
    json_t *lines = json_object_get(record, "lines");
    if (!json_object_get(lines, name)) {
        json_object_set_new(lines, name, json_object());
    }
    json_t *sums[] = {json_object_get(lines, name), json_object_get(record, "total")};
    for (size_t i = 0; i < COUNT_OF(sums) && amount > 0; i++) {
        add_to_field(sums[i], key, amount);
    }
}

static void add_stretch(json_t *record, const Run *run, const Site *site, const SiteCounts *counts)
{
    static const char *const names[OPERATION_CLASS_COUNT] = {"float", "double", "integer",
                                                             "widenings"};
    for (size_t i = 0; i < site->work.count; i++) {
        const LineWork *work = &site->work.items[i];
        double operations = 0;
        for (unsigned kind = 0; kind < OPERATION_CLASS_COUNT; kind++) {
            operations += work->operations[kind];
            add(record, run, work->location, names[kind],
                (double)counts->items * work->operations[kind]);
        }
        operations = fmax(operations, 1);
        add(record, run, work->location, "busy_lanes", operations * (double)counts->items);
        add(record, run, work->location, "lanes",
            operations * (double)counts->waves * wave_width(run));
    }
}

static void add_access(json_t *record, const Run *run, const Site *site, const SiteCounts *counts)
{
    bool is_local = site->space == IR_LOCAL;
    add(record, run, site->location, is_local ? "local_bytes" : "global_bytes",
        (double)counts->items * site->span);
    add(record, run, site->location, is_local ? "bank_rounds" : "cache_lines",
        (double)counts->cost);
    add(record, run, site->location, is_local ? "least_bank_rounds" : "least_cache_lines",
        (double)counts->least_cost);
    if (counts->contention > 0) {
        add(record, run, site->location, "atomic_waves", (double)counts->waves);
        add(record, run, site->location, is_local ? "local_contention" : "global_contention",
            (double)counts->contention);
    }
}

// A variable that is still in memory is indexed by something other than a constant.
static void add_private_array(json_t *record, const Run *run, const Site *site)
{
    const Target *array = &run->targets[site->object];
    json_t *arrays = json_object_get(record, "private_arrays");
    if (!json_object_get(arrays, array->name)) {
        json_int_t line =
            is_in_source(run->launch->kernel, site->location) ? site->location.line : 0;
        json_object_set_new(arrays, array->name,
                            json_pack("{sI sI}", "bytes", (json_int_t)array->size, "line", line));
    }
}

// What must cross the memory bus even with perfect caches: each buffer's reads and its writes, up
// to its size.
static double least_traffic(const Run *run)
{
    double total = 0;
    for (size_t i = 0; i < run->target_count; i++) {
        double bytes[2] = {0, 0};
        for (size_t k = 0; k < run->checked->sites.count; k++) {
            const Site *site = &run->checked->sites.items[k];
            if (site->object == (int)i || site->object == UNKNOWN_OBJECT) {
                bytes[site->kind != SITE_LOAD] += (double)run->counts[k].items * site->span;
            }
        }
        double size = run->targets[i].space == IR_GLOBAL ? (double)run->targets[i].size : 0;
        total += fmin(bytes[0], size) + fmin(bytes[1], size);
    }
    return total;
}

// At best, arithmetic at its peak overlaps the least traffic. At worst nothing overlaps or fuses,
// idle lanes cost as much as busy ones, and no request finds its line in a cache.
static void estimate(json_t *total, const Run *run)
{
    const ProfileBehaviour *device = run->behaviour;
    double real = seconds_for(number_field(total, "float"), device->float_gflops) +
                  seconds_for(number_field(total, "double"), device->double_gflops);
    double integer = seconds_for(number_field(total, "integer") + number_field(total, "widenings"),
                                 device->integer_gops);
    double local =
        seconds_for(number_field(total, "bank_rounds") * wave_width(run), device->float_gflops / 8);
    double waste =
        fmax(number_field(total, "lanes") / fmax(number_field(total, "busy_lanes"), 1), 1);
    double traffic = least_traffic(run);
    double fetched = fmax(number_field(total, "cache_lines") * line_size(run), traffic);
    double launch = device->launch_microseconds * 1e-6;
    double best = fmax(fmax(real, local), seconds_for(traffic, device->gigabytes_per_second));
    double worst =
        (2 * real + integer) * waste + local + seconds_for(fetched, device->gigabytes_per_second);
    json_object_set_new(total, "launches", json_real(1));
    json_object_set_new(total, "least_traffic", json_real(traffic));
    json_object_set_new(total, "least_seconds", json_real(launch + best));
    json_object_set_new(total, "most_seconds", json_real(launch + worst));
    json_object_set_new(total, "seconds", json_real(sqrt((launch + best) * (launch + worst))));
}

json_t *describe_statistics(const Run *run)
{
    json_t *record = json_pack("{s{} s{} s{}}", "lines", "total", "private_arrays");
    for (size_t i = 0; i < run->checked->sites.count; i++) {
        const Site *site = &run->checked->sites.items[i];
        if (run->counts[i].items > 0 && site->kind == SITE_COUNT) {
            add_stretch(record, run, site, &run->counts[i]);
        } else if (run->counts[i].items > 0) {
            add_access(record, run, site, &run->counts[i]);
        } else if (run->counts[i].has_run && site->space == IR_PRIVATE &&
                   site->object != UNKNOWN_OBJECT) {
            add_private_array(record, run, site);
        }
    }
    estimate(json_object_get(record, "total"), run);
    return record;
}
