// Writes a report as a profile, one value a line as docs/profiles.md shows it.
#include <string.h>

#include "tools/probe/facts.h"

enum {
    JSON_FLAGS = JSON_ENCODE_ANY | JSON_REAL_PRECISION(10),
};

typedef struct Behaviour {
    const char *name;
    const char *key;       // in the report
    bool is_only_if_lower; // than the claim
} Behaviour;

static const Behaviour behaviours[] = {
    {"compute_units", "compute_units", false},
    {"simd_width", "simd_width", false},
    {"lanes_per_unit", "lanes_per_unit", false},
    {"cache_line_size", "cache_line_size", false},
    {"keeps_float_denormals", "float_denormals", false},
    {"true_max_group_size", "max_work_group_size", true},
    {"true_local_memory_size", "local_memory_size", true},
    {"float_gflops", "float_gflops", false},
    {"double_gflops", "double_gflops", false},
    {"integer_gops", "integer_gops", false},
    {"gigabytes_per_second", "gigabytes_per_second", false},
    {"launch_microseconds", "launch_microseconds", false},
};

// Takes over the value.
static void add_entry(json_t *entries, const char *name, json_t *value, const char *origin,
                      const char *note)
{
    json_object_set_new(
        entries, name,
        json_pack("{so ss ss*}", "value", value, "origin", origin, "note", *note ? note : NULL));
}

static bool has_confidence(const json_t *report, const char *key, Confidence confidence)
{
    return strcmp(evidence_for(report, key, "confidence"), confidence_names[confidence]) == 0;
}

// A bound or a doubtful inference would make the emulator wrong, so the claim stands for those.
static void add_behaviour(json_t *entries, const json_t *report, const Behaviour *behaviour)
{
    const char *key = behaviour->key;
    json_t *value = report_get(report, "measured", key);
    bool is_lower =
        json_number_value(value) < json_number_value(report_get(report, "claimed", key));
    if (value && !has_confidence(report, key, AT_LEAST) && !has_confidence(report, key, LOW) &&
        (is_lower || !behaviour->is_only_if_lower)) {
        add_entry(entries, behaviour->name, json_incref(value),
                  has_confidence(report, key, OBSERVED) ? "measured" : "inferred",
                  evidence_for(report, key, "how"));
    }
}

// Formats that have no name, a vendor's own, are left out.
static void add_image_formats(json_t *entries, const json_t *report)
{
    const json_t *names = report_get(report, "claimed", "image_formats_2d");
    const json_t *trials = report_get(report, "measured", "image_formats_2d");
    if (json_array_size(names) == 0) {
        return;
    }
    json_t *pairs = json_array();
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        size_t length = strcspn(name, " ");
        if (strncmp(name, "CL_", 3) == 0 && !json_is_false(json_object_get(trials, name))) {
            json_array_append_new(pairs, json_pack("[s% s]", name, length, name + length + 1));
        }
    }
    add_entry(entries, "image_formats", pairs, trials ? "measured" : "reported",
              trials ? "those listed for 2D images, less any that read wrongly" : "");
}

// Takes over the entries.
static void write_entries(FILE *out, const char *section, json_t *entries)
{
    fprintf(out, ",\n  \"%s\": {", section);
    const char *separator = "";
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(entries, name, entry)
    {
        fprintf(out, "%s\n    \"%s\": ", separator, name);
        json_dumpf(entry, out, JSON_FLAGS);
        separator = ",";
    }
    fputs("\n  }", out);
    json_decref(entries);
}

void probe_save(FILE *out, const json_t *report, const char *name)
{
    json_t *quoted = json_from_driver(name);
    fputs("{\n  \"version\": 1,\n  \"name\": ", out);
    json_dumpf(quoted, out, JSON_FLAGS);
    json_decref(quoted);
    fputs(",\n  \"source\": \"anycl probe\"", out);

    json_t *entries = json_object();
    const char *query = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(report, "queries"), query, value)
    {
        if (!json_is_null(value)) {
            add_entry(entries, query, json_incref(value), "reported", "");
        }
    }
    write_entries(out, "queries", entries);

    entries = json_object();
    for (size_t i = 0; i < COUNT_OF(behaviours); i++) {
        add_behaviour(entries, report, &behaviours[i]);
    }
    add_image_formats(entries, report);
    write_entries(out, "behaviour", entries);
    fputs("\n}\n", out);
}
