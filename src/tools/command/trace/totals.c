#include "tools/command/trace/totals.h"

#include <string.h>

#include "tools/command/ranking.h"

static const char *device_of(const json_t *event)
{
    return string_field(json_object_get(event, "args"), "device");
}

void totals_add(json_t *totals, const json_t *event)
{
    json_t *key = json_sprintf("%s\t%s\t%s", string_field(event, "cat"),
                               string_field(event, "name"), device_of(event));
    json_t *total = json_object_get(totals, json_string_value(key));
    if (!total) {
        total = json_pack("{ss ss ss}", "cat", string_field(event, "cat"), "name",
                          string_field(event, "name"), "device", device_of(event));
        json_object_set_new(totals, json_string_value(key), total);
    }
    add_to_field(total, "count", 1);
    add_to_field(total, "microseconds", number_field(event, "dur"));
    add_to_field(total, "bytes", number_field(json_object_get(event, "args"), "bytes"));
    json_decref(key);
}

static double microseconds_of(const json_t *total)
{
    return number_field(total, "microseconds");
}

static void print_row(FILE *stream, const json_t *total, double whole)
{
    double time = microseconds_of(total);
    fprintf(stream, "%12.3f %5.1f%% %9.0f %12.3f  %s", time / 1e3,
            whole > 0 ? 100 * time / whole : 0, number_field(total, "count"),
            time / 1e3 / number_field(total, "count"), string_field(total, "name"));
    if (number_field(total, "bytes") > 0) {
        fprintf(stream, " of %.3g MB", number_field(total, "bytes") / 1e6);
    }
    const char *device = string_field(total, "device");
    fprintf(stream, ", on %.*s\n", (int)strcspn(device, ":"), device);
}

static void print_table(FILE *stream, const json_t *ranked, bool of_kernels, double whole)
{
    bool has_heading = false;
    for (size_t i = 0; i < json_array_size(ranked); i++) {
        const json_t *total = json_array_get(ranked, i);
        if ((strcmp(string_field(total, "cat"), "kernel") == 0) != of_kernels) {
            continue;
        }
        if (!has_heading) {
            fprintf(stream, "%12s %6s %9s %12s  %s\n", "Total, ms", "Share", "Count", "Mean, ms",
                    of_kernels ? "Kernel" : "Transfer or build");
            has_heading = true;
        }
        print_row(stream, total, whole);
    }
}

void totals_print(FILE *stream, json_t *totals)
{
    json_t *ranked = rank_values(totals, microseconds_of);
    double whole = 0;
    for (size_t i = 0; i < json_array_size(ranked); i++) {
        whole += microseconds_of(json_array_get(ranked, i));
    }
    if (json_array_size(ranked) == 0) {
        fputs("anycl: the trace is empty: the program built and ran nothing on AnyCL\n", stream);
    }
    print_table(stream, ranked, true, whole);
    print_table(stream, ranked, false, whole);
    json_decref(ranked);
}
