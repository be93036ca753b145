// Compute units, SIMD width and lanes a unit, from the times of kernels that only compute.
// A unit is whatever runs one work-group. infer.c reads the curves that are gathered here.
#include <math.h>
#include <time.h>
#include <unistd.h>

#include "support/log.h"
#include "tools/probe/experiments.h"
#include "tools/probe/infer.h"
#include "tools/probe/spin.h"

enum {
    LARGEST_GROUP = 1024,
    MOST_UNITS = 4096,
    LONG_LAUNCH = 8,    // times the usual length
    PASSES = 4,         // over a curve, while other work on the machine spoils it
    SLOWEST_CLOCK = 50, // in MHz; a claim below it is a placeholder
    CHAIN_OPERAND = 12345,
};

typedef struct Shape {
    Lab *lab;
    cl_program program;
    Spin spin;
    bool keeps_groups; // without a barrier, the driver is free to regroup the items
    size_t group_size;
    double iteration_seconds; // of one group, alone
} Shape;

static double time_an_iteration(Shape *shape, size_t groups, size_t group_size)
{
    Range range = {groups * group_size, group_size};
    return spin_time(shape->lab, &shape->spin, range) / shape->spin.iterations;
}

static void time_groups(Shape *shape, Curve *curve, unsigned count)
{
    curve_add(curve, count, time_an_iteration(shape, count, shape->group_size));
}

// Doubles the groups until they no longer run side by side, then bisects for the step.
static void trace_staircase(Shape *shape, Curve *curve)
{
    time_groups(shape, curve, 1);
    unsigned quick = 1;
    unsigned slow = 0;
    while (quick < MOST_UNITS && slow != quick + 1) {
        unsigned count = slow ? (quick + slow) / 2 : 2 * quick;
        time_groups(shape, curve, count);
        if (last_before_step(curve) >= count) {
            quick = count;
        } else {
            slow = count;
        }
    }
    time_groups(shape, curve, 2 * quick);
    time_groups(shape, curve, 2 * quick + 1);
}

// If a unit has room to spare, it runs several groups at once, and each would pass for a unit.
static bool group_fills_unit(Shape *shape)
{
    size_t half = shape->group_size / 2;
    double seconds = half ? time_an_iteration(shape, 1, half) : 0;
    log_message(LOG_DEBUG, "probe: an iteration takes a group of %zu %g s, and half of it %g s",
                shape->group_size, shape->iteration_seconds, seconds);
    return seconds > 0 && shape->iteration_seconds > 1.4 * seconds;
}

static bool is_host_processor(const Lab *lab)
{
    cl_device_type type = 0;
    clGetDeviceInfo(lab->device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return (type & CL_DEVICE_TYPE_CPU) != 0;
}

// The processor time that other programs have had; 0 where the system hides it, as Android does.
static double seconds_of_others(void)
{
    double user = 0;
    double nice = 0;
    double system = 0;
    FILE *file = fopen("/proc/stat", "re");
    bool is_known = file && fscanf(file, "cpu %lf %lf %lf", &user, &nice, &system) == 3;
    if (file) {
        fclose(file);
    }
    double all = (user + nice + system) / (double)sysconf(_SC_CLK_TCK);
    return is_known ? all - (double)clock() / CLOCKS_PER_SEC : 0;
}

// Every other pass has long launches on a CPU, whose scheduler takes a while to spread threads.
static Inference count_units(Shape *shape, Curve *curve)
{
    cl_uint iterations = shape->spin.iterations;
    Inference units = {0};
    bool is_settled = false;
    for (int pass = 0; pass < PASSES && !is_settled; pass++) {
        shape->spin.iterations =
            iterations * (pass % 2 && is_host_processor(shape->lab) ? LONG_LAUNCH : 1);
        trace_staircase(shape, curve);
        units = infer_units(curve);
        is_settled =
            units.confidence == HIGH && units.value >= lab_claimed(shape->lab, "compute_units");
    }
    shape->spin.iterations = iterations;
    return units;
}

static void find_units(Shape *shape)
{
    double start = seconds_now();
    double others_before = seconds_of_others();
    Curve curve = {0};
    Inference units = count_units(shape, &curve);
    double busy_cores = (seconds_of_others() - others_before) / (seconds_now() - start);
    double missing = lab_claimed(shape->lab, "compute_units") - units.value;
    curve_log(&curve, "groups");
    shape->iteration_seconds = curve_at(&curve, 1);
    if (is_host_processor(shape->lab) && missing > 0 && busy_cores > missing / 4) {
        lab_unknown(shape->lab, "compute_units", "other programs kept %.1f cores busy", busy_cores);
    } else if (!units.value) {
        lab_unknown(shape->lab, "compute_units", "time does not rise in steps with the groups");
    } else if (units.value > 1 && !group_fills_unit(shape)) {
        lab_unknown(shape->lab, "compute_units",
                    "%u groups run at once, but one may not fill a unit", units.value);
    } else {
        lab_measure(shape->lab, "compute_units", json_integer(units.value),
                    shape->keeps_groups ? units.confidence : LOW,
                    "%u groups take %.2f times as long as %u", units.value + 1,
                    curve_at(&curve, units.value + 1) / curve_at(&curve, units.value), units.value);
    }
}

static void find_simd_width(Shape *shape)
{
    Lab *lab = shape->lab;
    Spin turns = {.kernel = lab_kernel(shape->program, "take_turns"),
                  .iterations = shape->spin.iterations};
    Range range = {shape->group_size, shape->group_size};
    Curve curve = {0};
    Inference width = {0};
    for (int pass = 0; pass < PASSES && width.confidence != HIGH; pass++) {
        for (cl_uint span = 1; span <= shape->group_size; span *= 2) {
            if (set_uint(turns.kernel, 2, span)) {
                curve_add(&curve, span, spin_time(lab, &turns, range));
            }
        }
        bool is_whole = curve.count == floor_log2(shape->group_size) + 1;
        width = is_whole ? infer_simd_width(&curve) : (Inference){0};
    }
    curve_log(&curve, "spans");
    if (!width.value) {
        lab_unknown(lab, "simd_width", "branching shows no edge within a group of %zu",
                    shape->group_size);
    } else if (width.value == 1) {
        lab_measure(lab, "simd_width", json_integer(1), width.confidence,
                    "neighbours branch apart at no cost");
    } else {
        lab_measure(lab, "simd_width", json_integer(width.value), width.confidence,
                    "branching within %u items takes %.2f times as long", width.value,
                    curve_at(&curve, width.value / 2.0) / curve_at(&curve, width.value));
    }
}

// Operations a second of each item of one group; 0 on failure.
static double item_rate(Lab *lab, cl_kernel kernel, size_t group_size)
{
    Spin spin = {.kernel = kernel, .iterations = 16};
    Range range = {group_size, group_size};
    double seconds = spin_lengthen(lab, &spin, range, lab_launch_length(lab));
    return seconds > 0 ? (double)OPERATIONS_PER_ITERATION * spin.iterations / seconds : 0;
}

// A chain of dependent operations cannot outrun the clock, which shows up a CPU's turbo mode.
// On a GPU such a chain is several times slower than the clock, and shows nothing.
static double find_clock(const Shape *shape)
{
    Lab *lab = shape->lab;
    double told =
        lab->options->clock_mhz > 0 ? lab->options->clock_mhz : lab_claimed(lab, "clock_mhz");
    cl_kernel chain = lab_kernel(shape->program, "chain");
    double least = set_uint(chain, 2, CHAIN_OPERAND) ? 1e-6 * item_rate(lab, chain, 1) : 0;
    if (least >= 1) {
        lab_measure(lab, "clock_mhz", json_integer((json_int_t)least), AT_LEAST,
                    "the rate of dependent integer operations");
    }
    return told >= SLOWEST_CLOCK ? fmax(told, least) : 0;
}

static void find_lanes(const Shape *shape)
{
    Lab *lab = shape->lab;
    double clock = find_clock(shape);
    double units = lab_measured(lab, "compute_units");
    if (units == 0) {
        lab_unknown(lab, "lanes_per_unit", "the units are unknown");
        return;
    }
    double alone = OPERATIONS_PER_ITERATION * (double)shape->group_size / shape->iteration_seconds;
    double unit_rate = fmax(alone, 1e9 * lab_measured(lab, "float_gflops") / 2 / units);
    // This needs no clock, but is a multiple of the truth where a wave cannot issue every cycle.
    size_t width = (size_t)lab_measured(lab, "simd_width");
    double wave_rate = width > 1 ? item_rate(lab, shape->spin.kernel, width) : 0;
    double bound = wave_rate > 0 ? (double)width * round(unit_rate / wave_rate / (double)width) : 0;
    log_message(LOG_DEBUG, "probe: multiply-adds a second: %g a unit, %g an item of a lone wave",
                unit_rate, wave_rate);
    double per_cycle = clock > 0 ? 1e-6 * unit_rate / clock : 0;
    unsigned lanes = round_to_lanes(per_cycle);
    bool is_likely = is_power_of_two(lanes) && lab_measured(lab, "float_gflops") > 0;
    Confidence confidence = lanes == bound ? HIGH : is_likely ? MEDIUM : LOW;
    // A CPU's rate depends too much on the driver's compiler for a doubtful count to be of use.
    if (lanes && (confidence != LOW || !is_host_processor(lab))) {
        lab_measure(lab, "lanes_per_unit", json_integer(lanes), confidence,
                    "%.1f multiply-adds a cycle at %.0f MHz%s", per_cycle, clock,
                    lanes == bound ? ", and as many items run at a lone wave's speed" : "");
        lab_measure(lab, "lanes", json_integer(lanes * (json_int_t)units), confidence, "%s", "");
    } else if (clock > 0) {
        lab_unknown(lab, "lanes_per_unit",
                    "%.1f multiply-adds a cycle at %.0f MHz settles no count", per_cycle, clock);
    } else if (bound > 0) {
        lab_unknown(lab, "lanes_per_unit",
                    "at most %.0f, which run at a lone wave's speed; --clock would settle it",
                    bound);
    } else {
        lab_unknown(lab, "lanes_per_unit", "the clock is unknown; give it with --clock");
    }
}

void find_shape(Lab *lab)
{
    bool has_barriers = !json_is_false(report_get(lab->report, "measured", "barriers"));
    const char *options = has_barriers ? "-D SHAPE -D KEEP_GROUPS" : "-D SHAPE";
    Shape shape = {
        .lab = lab, .keeps_groups = has_barriers, .program = spin_build(lab, "float", 1, options)};
    shape.spin = (Spin){.kernel = lab_kernel(shape.program, "spin"), .iterations = 1};
    for (size_t size = lab_group_size(lab, LARGEST_GROUP); size && !shape.group_size; size /= 2) {
        if (lab_step(lab, "timing a group of %zu", size) &&
            spin_lengthen(lab, &shape.spin, (Range){size, size}, lab_launch_length(lab)) > 0) {
            shape.group_size = size;
        }
    }
    if (shape.group_size && lab_step(lab, "counting units")) {
        find_units(&shape);
    }
    if (shape.group_size && lab_step(lab, "finding the SIMD width")) {
        find_simd_width(&shape);
    }
    if (shape.group_size && lab_step(lab, "counting lanes")) {
        find_lanes(&shape);
    }
}
