#include "tools/command/emulate/summary.h"

#include <stdlib.h>

static void add_finding(Summary *summary, json_t *by_site, json_t *finding,
                        const Suppressions *suppressions)
{
    char *key = finding_key(finding);
    json_t *count = json_object_get(json_object_get(by_site, key), "count");
    if (count) {
        json_integer_set(count, json_integer_value(count) +
                                    json_integer_value(json_object_get(finding, "count")));
    } else {
        json_object_set(by_site, key, finding);
        if (is_suppressed(suppressions, finding)) {
            summary->suppressed_count++;
        } else {
            json_array_append(summary->findings, finding);
        }
    }
    free(key);
}

// Adds each number to the one in the same place.
static void add_numbers(json_t *sums, json_t *amounts)
{
    for (void *at = json_object_iter(amounts); at; at = json_object_iter_next(amounts, at)) {
        const char *key = json_object_iter_key(at);
        json_t *amount = json_object_iter_value(at);
        json_t *sum = json_object_get(sums, key);
        if (!sum) {
            json_object_set(sums, key, amount);
        } else if (json_is_object(amount)) {
            add_numbers(sum, amount);
        } else if (json_is_real(amount)) {
            json_real_set(sum, json_real_value(sum) + json_real_value(amount));
        }
    }
}

static void add_to_kernel(Summary *summary, json_t *record, bool is_launch)
{
    json_t *key =
        json_sprintf("%s %s", string_field(record, "program"), string_field(record, "kernel"));
    json_t *kernel = json_object_get(summary->kernels, json_string_value(key));
    if (!kernel) {
        json_object_set(summary->kernels, json_string_value(key), record);
    } else if (is_launch) {
        add_numbers(kernel, record);
    }
    json_decref(key);
}

static void add_transfer(Summary *summary, json_t *record)
{
    json_t *key = json_sprintf("%s %d %s %s", string_field(record, "name"),
                               json_is_true(json_object_get(record, "blocks")),
                               string_field(record, "kernel"), string_field(record, "buffer"));
    json_t *earlier = json_object_get(summary->transfers, json_string_value(key));
    if (earlier) {
        add_numbers(earlier, record);
    } else {
        json_object_set(summary->transfers, json_string_value(key), record);
    }
    json_decref(key);
}

Summary summary_read(FILE *journal, const Suppressions *suppressions)
{
    Summary summary = {
        .findings = json_array(), .kernels = json_object(), .transfers = json_object()};
    json_t *by_site = json_object();
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, journal) > 0) {
        // A program that was killed may have left half a line.
        json_t *entry = json_loads(line, 0, NULL);
        if (json_object_get(entry, "finding")) {
            add_finding(&summary, by_site, json_object_get(entry, "finding"), suppressions);
        } else if (json_object_get(entry, "source")) {
            add_to_kernel(&summary, json_object_get(entry, "source"), false);
        } else if (json_object_get(entry, "launch")) {
            add_to_kernel(&summary, json_object_get(entry, "launch"), true);
        } else if (json_object_get(entry, "transfer")) {
            add_transfer(&summary, json_object_get(entry, "transfer"));
        }
        summary.was_loaded |= json_object_get(entry, "load") != NULL;
        summary.was_bypassed |= json_object_get(entry, "bypass") != NULL;
        summary.checked_a_kernel |= json_object_get(entry, "check") != NULL;
        json_decref(entry);
    }
    free(line);
    json_decref(by_site);
    return summary;
}

void summary_release(Summary *summary)
{
    json_decref(summary->findings);
    json_decref(summary->kernels);
    json_decref(summary->transfers);
}

json_t *summary_totals(const Summary *summary)
{
    json_t *totals = json_array();
    json_t *kernels = summary->kernels;
    for (void *at = json_object_iter(kernels); at; at = json_object_iter_next(kernels, at)) {
        json_t *kernel = json_object_iter_value(at);
        json_t *total = json_pack("{ss}", "kernel", string_field(kernel, "kernel"));
        json_object_update(total, json_object_get(kernel, "total"));
        json_array_append_new(totals, total);
    }
    return totals;
}
