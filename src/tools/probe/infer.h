// Reads a device's structure off curves of times. Nothing here calls a driver or knows a device.
// Each function gives 0 where the curve does not have the shape that it looks for.
#pragma once

#include "tools/probe/lab.h"

enum {
    CURVE_CAPACITY = 64,
    MOST_CACHES = 4,
};

// In order of x.
typedef struct Curve {
    size_t count;
    double x[CURVE_CAPACITY];
    double y[CURVE_CAPACITY];
} Curve;

// Keeps the lower time where x is there already, and ignores a time of 0.
void curve_add(Curve *curve, double x, double y);
double curve_at(const Curve *curve, double x); // 0 if it is not there
void curve_log(const Curve *curve, const char *name);

typedef struct Inference {
    unsigned value;
    Confidence confidence;
} Inference;

// Time against the number of groups, each of which fills a unit: a staircase.
unsigned last_before_step(const Curve *groups);
Inference infer_units(const Curve *groups);

// Time against the span of items that branch alike, in powers of two up to the whole group.
Inference infer_simd_width(const Curve *spans);

// The count of the form 2^k or 3 * 2^k that a measured rate falls a little short of.
unsigned round_to_lanes(double per_cycle);

// Time of a read against the bytes that are read in turn. Returns the number of sizes.
size_t infer_cache_sizes(const Curve *latencies, double sizes[MOST_CACHES]);

// Time of a pair of reads against the distance between them, in powers of two.
Inference infer_line_size(const Curve *distances);
