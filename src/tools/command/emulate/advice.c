#include "tools/command/emulate/advice.h"

#include <stdlib.h>
#include <string.h>

#include "tools/command/emulate/source_lines.h"
#include "tools/command/ranking.h"

enum {
    WASTE = 2,             // times the least cost, from which an access is poor
    CROWD = 4,             // items at one address, from which an atomic is contended
    LARGE_ARRAY = 256,     // bytes
    SMALL_READ = 16 << 10, // bytes
    MANY_READS = 16,
    NOTICEABLE_PERCENT = 5, // of the kernel's cost of that kind
};

typedef struct Place {
    json_t *advice;
    const json_t *kernel;
    json_int_t line;
} Place;

// Takes over the message.
static void advise(Place place, const char *kind, json_t *message)
{
    double seconds = number_field(json_object_get(place.kernel, "total"), "seconds");
    json_array_append_new(place.advice,
                          json_pack("{ss ss ss sI so sf}", "kind", kind, "kernel",
                                    string_field(place.kernel, "kernel"), "program",
                                    string_field(place.kernel, "program"), "line", place.line,
                                    "message", message, "seconds", seconds));
}

// How many times its least the line costs; 0 if it is too small a part of the kernel to matter.
static double waste_of(Place place, const json_t *sums, const char *cost, const char *least)
{
    double whole = number_field(json_object_get(place.kernel, "total"), cost);
    bool matters = number_field(sums, least) > 0 &&
                   100 * number_field(sums, cost) >= NOTICEABLE_PERCENT * whole;
    return matters ? number_field(sums, cost) / number_field(sums, least) : 0;
}

static void advise_on_memory(Place place, const json_t *sums)
{
    double waste = waste_of(place, sums, "cache_lines", "least_cache_lines");
    if (waste >= WASTE) {
        advise(place, "scattered-access",
               json_sprintf("Scattered accesses fetch %.3g times as many cache lines as they need. "
                            "Have neighbouring work-items use neighbouring addresses: index by "
                            "get_global_id(0) last, split an array of structs, or stage a tile in "
                            "local memory.",
                            waste));
    }
    waste = waste_of(place, sums, "bank_rounds", "least_bank_rounds");
    if (waste >= WASTE) {
        advise(place, "bank-conflict",
               json_sprintf("Bank conflicts make local memory %.3g times as slow. Pad each row by "
                            "one element, or index by get_local_id(0) last.",
                            waste));
    }
    waste = waste_of(place, sums, "global_contention", "atomic_waves");
    if (waste >= CROWD) {
        advise(place, "contended-atomic",
               json_sprintf("Contended atomics: %.3g work-items at a time update one address, and "
                            "must take turns. Combine their values in local memory or with a "
                            "sub-group function, and make one atomic update a group.",
                            waste));
    }
    waste = waste_of(place, sums, "local_contention", "atomic_waves");
    if (waste >= CROWD) {
        advise(place, "contended-atomic",
               json_sprintf("Contended atomics: %.3g work-items at a time update one address of "
                            "local memory, and must take turns. Keep several copies of the "
                            "counter, or reduce in a tree.",
                            waste));
    }
}

static void advise_on_doubles(Place place, const json_t *sums, const SourceLines *source)
{
    bool has_text = place.line > 0 && (size_t)place.line <= source->count;
    const SourceLine *line = has_text ? &source->items[place.line - 1] : NULL;
    const char *word = line ? memmem(line->text, line->length, "double", strlen("double")) : NULL;
    bool is_meant = word && !memmem(line->text, (size_t)(word - line->text), "//", 2);
    if (number_field(sums, "widenings") > 0 && number_field(sums, "double") > 0 && !is_meant) {
        advise(place, "accidental-double",
               json_string("A float is widened to double here, and computed at the slower double "
                           "rate. If a constant does that, write 0.1f or M_PI_F, or build with "
                           "-cl-single-precision-constant."));
    }
}

static void advise_on_kernel(json_t *advice, const json_t *kernel)
{
    SourceLines source = source_lines_split(string_field(kernel, "text"));
    json_t *lines = json_object_get(kernel, "lines");
    for (void *at = json_object_iter(lines); at; at = json_object_iter_next(lines, at)) {
        Place place = {advice, kernel, strtol(json_object_iter_key(at), NULL, 10)};
        advise_on_memory(place, json_object_iter_value(at));
        advise_on_doubles(place, json_object_iter_value(at), &source);
    }
    free(source.items);
    json_t *arrays = json_object_get(kernel, "private_arrays");
    for (void *at = json_object_iter(arrays); at; at = json_object_iter_next(arrays, at)) {
        const json_t *array = json_object_iter_value(at);
        if (number_field(array, "bytes") >= LARGE_ARRAY) {
            advise((Place){advice, kernel, json_integer_value(json_object_get(array, "line"))},
                   "large-private-array",
                   json_sprintf("The private array '%s' takes %.0f bytes for each work-item, so it "
                                "spills from registers to memory, or few groups run at once. Make "
                                "it smaller, or share it in local or constant memory.",
                                json_object_iter_key(at), number_field(array, "bytes")));
        }
    }
}

static void advise_on_reads(json_t *advice, const json_t *transfers)
{
    const char *name = string_field(transfers, "name");
    const json_t *total = json_object_get(transfers, "total");
    double count = number_field(total, "count");
    double mean = number_field(total, "bytes") / count;
    if ((strcmp(name, "read") == 0 || strcmp(name, "map") == 0) &&
        json_is_true(json_object_get(transfers, "blocks")) && count >= MANY_READS &&
        mean <= SMALL_READ) {
        const char *buffer = string_field(transfers, "buffer");
        advise((Place){advice, transfers, 0}, "small-blocking-reads",
               json_sprintf("The host makes %.0f small blocking %ss of '%s', of %.0f bytes on "
                            "average, and the device stands idle at each. Gather the results on "
                            "the device and read them once, or read without blocking.",
                            count, name, *buffer ? buffer : "a buffer", mean));
    }
}

static double seconds_of(const json_t *advice)
{
    return number_field(advice, "seconds");
}

json_t *list_advice(const Summary *summary)
{
    json_t *advice = json_array();
    json_t *kernels = summary->kernels;
    for (void *at = json_object_iter(kernels); at; at = json_object_iter_next(kernels, at)) {
        advise_on_kernel(advice, json_object_iter_value(at));
    }
    json_t *transfers = summary->transfers;
    for (void *at = json_object_iter(transfers); at; at = json_object_iter_next(transfers, at)) {
        advise_on_reads(advice, json_object_iter_value(at));
    }
    json_t *ranked = rank_values(advice, seconds_of);
    json_decref(advice);
    return ranked;
}
