#include "tools/probe/facts.h"

#include <string.h>

#define REAL_FACTS(type)                                                                           \
    {type "_denormals", type " keeps denormals", PROMISE, false},                                  \
        {type "_inf_nan", type " has infinity and NaN", PROMISE, false},                           \
        {type "_rounding", type " rounds to", NUMBER, false},                                      \
        {type "_fma", type " fma() is exact", PROMISE, false},                                     \
    {                                                                                              \
        type "_contraction", type " a * b + c is fused", NUMBER, false                             \
    }

const Fact facts[] = {
    {"", "Device", HEADING, false},
    {"name", "Name", TEXT, false},
    {"platform", "Platform", TEXT, false},
    {"version", "Version", TEXT, false},
    {"driver", "Driver", TEXT, false},

    {"", "Structure", HEADING, false},
    {"compute_units", "Compute units", NUMBER, true},
    {"simd_width", "SIMD width", NUMBER, true},
    {"lanes_per_unit", "ALU lanes a unit", NUMBER, true},
    {"lanes", "ALU lanes in all", NUMBER, false},
    {"clock_mhz", "Clock, MHz", NUMBER, false},
    {"cache_sizes", "Caches", CACHES, true},
    {"cache_line_size", "Cache line", BYTES, true},

    {"", "Limits", HEADING, false},
    {"max_work_group_size", "Work-group", LIMIT, true},
    {"max_heavy_work_group_size", "Work-group, register-heavy", LIMIT, true},
    {"barriers", "Barriers work", PROMISE, false},
    {"local_memory_size", "Local memory", BYTES, true},
    {"max_allocation_size", "Allocation", BYTES, true},

    {"", "Speed", HEADING, false},
    {"float_gflops", "float, GFLOPS", NUMBER, true},
    {"half_gflops", "half, GFLOPS", NUMBER, true},
    {"double_gflops", "double, GFLOPS", NUMBER, true},
    {"integer_gops", "int, GOPS", NUMBER, true},
    {"gigabytes_per_second", "Memory, GB/s", NUMBER, true},
    {"launch_microseconds", "Queued launch, us", NUMBER, true},
    {"round_trip_microseconds", "Launch and wait, us", NUMBER, true},

    {"", "Arithmetic", HEADING, false},
    REAL_FACTS("float"),
    REAL_FACTS("half"),
    REAL_FACTS("double"),
    {"native_ulps", "Error of native_*, ulp", FIGURES, false},

    {"", "Features", HEADING, false},
    {"extensions", "Extensions", TRIALS, false},
    {"image_formats_2d", "2D image formats", TRIALS, false},
    {"writable_image_formats_2d", "2D image formats, written", TRIALS, false},
    {"image_formats_3d", "3D image formats", TRIALS, false},

    {"", "OpenGL ES", HEADING, false},
    {"gl_renderer", "Renderer", TEXT, false},
    {"gl_version", "Version", TEXT, false},
    {"gl_mediump_bits", "Fraction bits of mediump", LIMIT, false},
    {"gl_highp_bits", "Fraction bits of highp", LIMIT, false},
    {"gl_float_targets", "Float render targets", TRIALS, false},
    {"gl_limits", "Limits", FIGURES, false},
};

const size_t fact_count = COUNT_OF(facts);

const char *evidence_for(const json_t *report, const char *key, const char *part)
{
    const char *text =
        json_string_value(json_object_get(report_get(report, "evidence", key), part));
    return text ? text : "";
}

static bool has_failed_trial(const json_t *claimed, const json_t *measured)
{
    for (size_t i = 0; i < json_array_size(claimed); i++) {
        if (json_is_false(
                json_object_get(measured, json_string_value(json_array_get(claimed, i))))) {
            return true;
        }
    }
    return false;
}

// A cache beyond the last one that was found may be beyond what was tried, too.
static bool misses_cache(double claimed, const json_t *sizes)
{
    double size = 0;
    for (size_t i = 0; i < json_array_size(sizes); i++) {
        size = json_number_value(json_array_get(sizes, i));
        if (size >= claimed / 2 && size <= claimed * 2) {
            return false;
        }
    }
    return claimed < size;
}

bool disagrees(const json_t *report, const Fact *fact)
{
    const json_t *claimed = report_get(report, "claimed", fact->key);
    const json_t *measured = report_get(report, "measured", fact->key);
    if (!claimed || !measured || (json_is_integer(claimed) && json_integer_value(claimed) == 0)) {
        return false;
    }
    if (strcmp(evidence_for(report, fact->key, "confidence"), confidence_names[AT_LEAST]) == 0) {
        return fact->kind == NUMBER &&
               json_number_value(measured) > 1.05 * json_number_value(claimed);
    }
    switch (fact->kind) {
    case LIMIT:
        return json_number_value(measured) < json_number_value(claimed);
    case PROMISE:
        return json_is_true(claimed) && json_is_false(measured);
    case CACHES:
        return misses_cache(json_number_value(claimed), measured);
    case TRIALS:
        return has_failed_trial(claimed, measured);
    default:
        return !json_equal(claimed, measured);
    }
}

void compare_facts(json_t *report)
{
    for (const Fact *fact = facts; fact < facts + fact_count; fact++) {
        if (disagrees(report, fact)) {
            json_array_append_new(json_object_get(report, "disagreements"), json_string(fact->key));
        }
        if (fact->is_essential && probe_has_device(report)) {
            json_t *blank = json_pack("{sn}", fact->key);
            json_object_update_missing(json_object_get(report, "claimed"), blank);
            json_object_update_missing(json_object_get(report, "measured"), blank);
            json_decref(blank);
        }
    }
}
