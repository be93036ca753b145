#include "tools/probe/infer.h"

#include <math.h>
#include <string.h>

#include "support/log.h"

enum {
    SHORTEST_PLATEAU = 3, // points
};

void curve_add(Curve *curve, double x, double y)
{
    size_t at = 0;
    while (at < curve->count && curve->x[at] < x) {
        at++;
    }
    if (y > 0 && at < curve->count && curve->x[at] == x) {
        curve->y[at] = fmin(curve->y[at], y);
    } else if (y > 0 && curve->count < CURVE_CAPACITY) {
        size_t size = (curve->count++ - at) * sizeof(double);
        memmove(curve->x + at + 1, curve->x + at, size);
        memmove(curve->y + at + 1, curve->y + at, size);
        curve->x[at] = x;
        curve->y[at] = y;
    }
}

double curve_at(const Curve *curve, double x)
{
    for (size_t i = 0; i < curve->count; i++) {
        if (curve->x[i] == x) {
            return curve->y[i];
        }
    }
    return 0;
}

void curve_log(const Curve *curve, const char *name)
{
    for (size_t i = 0; i < curve->count; i++) {
        log_message(LOG_DEBUG, "probe: curve %s %.0f %.4g", name, curve->x[i], curve->y[i]);
    }
}

static bool is_within(double value, double low, double high)
{
    return value >= low && value <= high;
}

// Noise only ever adds time, so the last quick point counts, whatever comes before it.
unsigned last_before_step(const Curve *groups)
{
    unsigned last = 0;
    for (size_t i = 0; i < groups->count; i++) {
        last = groups->y[i] < 1.5 * groups->y[0] ? (unsigned)groups->x[i] : last;
    }
    return last;
}

Inference infer_units(const Curve *groups)
{
    unsigned units = last_before_step(groups);
    double first = curve_at(groups, units);
    double second_start = curve_at(groups, units + 1);
    double second_end = curve_at(groups, 2.0 * units);
    double third = curve_at(groups, 2.0 * units + 1);
    // The second tread must be level: a straight line also rises by half from 2 groups to 3.
    if (first == 0 || !is_within(second_start / first, 1.6, 2.4) ||
        !is_within(second_end / second_start, 0.8, 1.2)) {
        return (Inference){0};
    }
    return (Inference){units, third > 1.25 * second_end ? HIGH : MEDIUM};
}

// The index at which a curve of two levels changes from one to the other, or 0 if it has not two.
static size_t find_edge(const Curve *curve, double least_ratio, Confidence *confidence)
{
    double first = curve->y[0];
    double last = curve->y[curve->count - 1];
    if (fmax(first, last) < least_ratio * fmin(first, last)) {
        return 0;
    }
    size_t edge = 0;
    *confidence = HIGH;
    for (size_t i = 0; i < curve->count; i++) {
        double progress = (curve->y[i] - first) / (last - first);
        if (edge && progress < 0.5) {
            return 0;
        }
        edge = !edge && progress >= 0.5 ? i : edge;
        *confidence = is_within(progress, 0.25, 0.75) ? LOW : *confidence;
    }
    return edge;
}

Inference infer_simd_width(const Curve *spans)
{
    if (spans->count < 3) {
        return (Inference){0};
    }
    double undivided = spans->y[spans->count - 1];
    bool is_flat = true;
    for (size_t i = 0; i < spans->count; i++) {
        is_flat &= is_within(spans->y[i] / undivided, 0.85, 1.15);
    }
    if (is_flat) {
        return (Inference){1, MEDIUM};
    }
    Inference width = {0};
    size_t edge = spans->y[0] > undivided ? find_edge(spans, 1.5, &width.confidence) : 0;
    // An edge at the very end shows only that the width is the group's, or more.
    width.value = edge && edge + 1 < spans->count ? (unsigned)spans->x[edge] : 0;
    return width;
}

unsigned round_to_lanes(double per_cycle)
{
    for (unsigned power = 1; power < 1U << 16; power *= 2) {
        if (is_within(per_cycle / power, 0.85, 1.04)) {
            return power;
        }
        if (power >= 4 && is_within(per_cycle / (3 * power), 0.85, 1.04)) {
            return 3 * power;
        }
    }
    return 0;
}

static size_t plateau_length(const Curve *curve, size_t start)
{
    size_t end = start;
    while (end < curve->count && is_within(curve->y[end] / curve->y[start], 0.8, 1.2)) {
        end++;
    }
    return end - start;
}

// A cache is a plateau that a much higher one follows. It ends a third of the way up.
size_t infer_cache_sizes(const Curve *latencies, double sizes[MOST_CACHES])
{
    size_t count = 0;
    double level = 0;
    for (size_t i = 0; i < latencies->count && count < MOST_CACHES; i++) {
        size_t length = plateau_length(latencies, i);
        if (length < SHORTEST_PLATEAU) {
            continue;
        }
        double next_level = latencies->y[i + length / 2];
        if (level > 0 && next_level > 1.6 * level) {
            size_t last = i;
            while (last > 0 && latencies->y[last] > level + (next_level - level) / 3) {
                last--;
            }
            sizes[count++] = latencies->x[last];
        }
        level = next_level;
        i += length - 1;
    }
    return count;
}

Inference infer_line_size(const Curve *distances)
{
    Inference line = {0};
    bool rises = distances->count >= 3 && distances->y[0] < distances->y[distances->count - 1];
    size_t edge = rises ? find_edge(distances, 1.2, &line.confidence) : 0;
    line.value = edge ? (unsigned)distances->x[edge] : 0;
    return line;
}
