// Cache sizes and the line size, from the time that one work-item takes to follow a random cycle
// of indices. No prefetcher can guess the next one.
#include <math.h>
#include <stdlib.h>

#include "tools/probe/experiments.h"
#include "tools/probe/infer.h"

static const char source[] = {
#include "memory.inc"
};

enum {
    READS_PER_ITERATION = 4,
    MOST_ITERATIONS = 1 << 15, // of a launch
    TIMINGS = 5,
    SMALLEST_SET = 1 << 10,
    LARGEST_SET = 256 << 20,
    SET_STRIDE = 64,
    PAIR_BLOCK = 1024,
    LONGEST_LINE = 256,
};

// A cycle, and how far along it the kernel is.
typedef struct Walk {
    cl_kernel kernel;
    cl_mem out;
    cl_uint *order; // of the words
    size_t length;
    size_t done;
} Walk;

static void shuffle(cl_uint *values, size_t count)
{
    for (size_t i = count; i > 1; i--) {
        size_t other = (size_t)lrand48() % i;
        cl_uint value = values[i - 1];
        values[i - 1] = values[other];
        values[other] = value;
    }
}

// One random word of each block, and then its partner at `distance` unless that is 0.
static bool plan_walk(Walk *walk, size_t bytes, size_t block, size_t distance)
{
    size_t blocks = bytes / block;
    size_t words = block / sizeof(cl_uint);
    walk->length = distance ? 2 * blocks : blocks;
    walk->done = 0;
    walk->order = calloc(walk->length, sizeof(cl_uint));
    if (!walk->order) {
        return false;
    }
    for (size_t i = 0; i < blocks; i++) {
        walk->order[i] = (cl_uint)(i * words + (size_t)lrand48() % words);
    }
    shuffle(walk->order, blocks);
    for (size_t i = distance ? blocks : 0; i-- > 0;) {
        walk->order[2 * i + 1] = walk->order[i] ^ (cl_uint)(distance / sizeof(cl_uint));
        walk->order[2 * i] = walk->order[i];
    }
    return true;
}

static cl_mem upload_walk(Lab *lab, const Walk *walk, size_t bytes)
{
    cl_uint *next = calloc(1, bytes);
    for (size_t i = 0; next && i < walk->length; i++) {
        next[walk->order[i]] = walk->order[(i + 1) % walk->length];
    }
    cl_mem buffer = next ? lab_buffer(lab, bytes, next) : NULL;
    free(next);
    return buffer;
}

// Goes on from where the last launch stopped. Seconds a read, or 0 if it went wrong.
static double advance(Lab *lab, Walk *walk, cl_uint iterations)
{
    bool is_set = lab_has_time(lab, 0) && set_uint(walk->kernel, 1, iterations) &&
                  set_uint(walk->kernel, 2, walk->order[walk->done % walk->length]);
    double start = seconds_now();
    if (!is_set || !lab_run(lab, walk->kernel, (Range){1, 1})) {
        return 0;
    }
    double seconds = seconds_now() - start;
    seconds = fmax(seconds - 1e-6 * lab_measured(lab, "round_trip_microseconds"), seconds / 2);
    walk->done += (size_t)iterations * READS_PER_ITERATION;
    cl_uint end = 0;
    bool is_right =
        lab_read(lab, walk->out, sizeof end, &end) && end == walk->order[walk->done % walk->length];
    return is_right ? seconds / iterations / READS_PER_ITERATION : 0;
}

// Follows the whole cycle once to fill the caches, in launches too short for any watchdog, and then
// times.
static double time_walk(Lab *lab, Walk *walk)
{
    double best = INFINITY;
    double latency = advance(lab, walk, 1024);
    for (int timings = 0; latency > 0 && timings < TIMINGS;) {
        bool is_warm = walk->done >= walk->length;
        double iterations =
            (is_warm ? 1 : 4) * lab_launch_length(lab) / latency / READS_PER_ITERATION;
        latency = advance(lab, walk, (cl_uint)fmin(iterations + 1024, MOST_ITERATIONS));
        best = is_warm ? fmin(best, latency) : best;
        timings += is_warm;
    }
    return latency > 0 ? best : 0;
}

// In nanoseconds; 0 on failure.
static double read_latency(Lab *lab, Walk *walk, size_t bytes, size_t block, size_t distance)
{
    if (!lab_step(lab, "reading %zu bytes at random", bytes) ||
        !plan_walk(walk, bytes, block, distance)) {
        return 0;
    }
    cl_mem next = upload_walk(lab, walk, bytes);
    double seconds = set_buffer(walk->kernel, 3, next) ? time_walk(lab, walk) : 0;
    if (next) {
        clReleaseMemObject(next);
    }
    free(walk->order);
    return 1e9 * seconds;
}

// The first read of a pair misses the first cache. The second hits while it is in the same line.
static void find_line_size(Lab *lab, Walk *walk, double cache_size, double largest)
{
    size_t bytes = (size_t)fmin(cache_size / 16 * PAIR_BLOCK, largest) / PAIR_BLOCK * PAIR_BLOCK;
    Curve curve = {0};
    for (size_t distance = sizeof(cl_uint); distance <= LONGEST_LINE; distance *= 2) {
        curve_add(&curve, (double)distance, read_latency(lab, walk, bytes, PAIR_BLOCK, distance));
    }
    curve_log(&curve, "distances");
    Inference line = curve_at(&curve, LONGEST_LINE) > 0 ? infer_line_size(&curve) : (Inference){0};
    if (line.value) {
        lab_measure(lab, "cache_line_size", json_integer(line.value), line.confidence,
                    "a read is quick only within that distance of the last");
    } else {
        lab_unknown(lab, "cache_line_size", "the time of a read shows no edge with distance");
    }
}

static void record_sizes(Lab *lab, const double *sizes, size_t count, double largest)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, json_integer((json_int_t)sizes[i]));
    }
    lab_measure(lab, "cache_sizes", list, MEDIUM,
                "steps in the time of random reads of up to %.3g MiB", largest / (1 << 20));
}

// The line size is measured as soon as one cache is known, since time may run out on large sets.
void find_caches(Lab *lab)
{
    Walk walk = {.kernel = lab_kernel(lab_build(lab, source, "%s", ""), "chase"),
                 .out = lab_buffer(lab, sizeof(cl_uint), NULL)};
    if (!set_buffer(walk.kernel, 0, walk.out)) {
        return;
    }
    double largest = fmin(fmin(lab_claimed(lab, "max_allocation_size"), LARGEST_SET),
                          lab_query(lab, "CL_DEVICE_GLOBAL_MEM_SIZE") / 16);
    Curve curve = {0};
    size_t count = 0;
    for (size_t bytes = SMALLEST_SET; (double)bytes <= largest;
         bytes += is_power_of_two(bytes) ? bytes / 2 : bytes / 3) {
        double latency = read_latency(lab, &walk, bytes, SET_STRIDE, 0);
        if (latency == 0) {
            break;
        }
        curve_add(&curve, (double)bytes, latency);
        double sizes[MOST_CACHES];
        size_t known = count;
        count = infer_cache_sizes(&curve, sizes);
        if (count == 0) {
            lab_unknown(lab, "cache_sizes", "no step in the time of random reads of up to %.3g MiB",
                        (double)bytes / (1 << 20));
        } else {
            record_sizes(lab, sizes, count, (double)bytes);
        }
        if (count > 0 && known == 0) {
            find_line_size(lab, &walk, sizes[0], largest);
        }
    }
    curve_log(&curve, "sets");
}
