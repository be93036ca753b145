#include "tools/command/show_profile.h"

#include <string.h>

#include "emulator/device/finding.h"
#include "emulator/profile/profile.h"
#include "support/heap.h"
#include "tools/command/command.h"

enum {
    NAME_WIDTH = 46,
    ORIGIN_WIDTH = 10,
    VALUE_COLUMN = 2 + NAME_WIDTH + 1 + ORIGIN_WIDTH,
    LINE_WIDTH = 120,
};

static const struct {
    const char *key;
    const char *label;
    bool is_claimed; // a query stands in where the profile has no such entry
} behaviours[] = {
    {"compute_units", "Compute units", true},
    {"lanes_per_unit", "ALU lanes a unit", false},
    {"simd_width", "SIMD width", true},
    {"true_max_group_size", "Largest work-group that works", true},
    {"true_local_memory_size", "Local memory that works, bytes", true},
    {"local_memory_banks", "Banks of local memory", false},
    {"cache_line_size", "Cache line, bytes", true},
    {"registers_per_group", "Registers a work-group", false},
    {"max_registers_per_item", "Registers a work-item, at most", false},
    {"keeps_float_denormals", "Keeps float denormals", true},
    {"float_gflops", "float, GFLOPS", false},
    {"double_gflops", "double, GFLOPS", false},
    {"integer_gops", "int, GOPS", false},
    {"gigabytes_per_second", "Memory, GB/s", false},
    {"launch_microseconds", "Launch, microseconds", false},
    {"macros", "The compiler's macros", false},
    {"image_formats", "Image formats", false},
};

// Each function takes the column that it starts in, and returns the one after it.
static int print_words(int column, const char *text)
{
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column > VALUE_COLUMN && column + 1 + length > LINE_WIDTH) {
            column = printf("\n%*s", VALUE_COLUMN, "") - 1;
        }
        column += printf("%s%.*s", column > VALUE_COLUMN ? " " : "", length, text);
        text += length;
    }
    return column;
}

static int print_value(int column, const json_t *value)
{
    char number[32];
    if (json_is_string(value)) {
        return print_words(column, json_string_value(value));
    }
    if (json_is_boolean(value)) {
        return print_words(column, json_is_true(value) ? "yes" : "no");
    }
    if (json_is_integer(value)) {
        snprintf(number, sizeof number, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        return print_words(column, number);
    }
    if (json_is_real(value)) {
        snprintf(number, sizeof number, "%g", json_real_value(value));
        return print_words(column, number);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        bool is_after_pair = i > 0 && json_is_array(json_array_get(value, i));
        column += is_after_pair ? printf(",") : 0;
        column = print_value(column, json_array_get(value, i));
    }
    return json_array_size(value) ? column : print_words(column, "none");
}

static void print_entry(const char *label, const json_t *entry)
{
    printf("  %-*s %-*s", NAME_WIDTH, label, ORIGIN_WIDTH, string_field(entry, "origin"));
    int column = print_value(VALUE_COLUMN, json_object_get(entry, "value"));
    if (*string_field(entry, "note")) {
        json_t *note = json_sprintf("(%s)", string_field(entry, "note"));
        print_value(column, note);
        json_decref(note);
    }
    putchar('\n');
}

static void print_behaviour(const json_t *entries)
{
    puts("\nWhat it does");
    for (size_t i = 0; i < COUNT_OF(behaviours); i++) {
        const json_t *entry = json_object_get(entries, behaviours[i].key);
        if (entry) {
            print_entry(behaviours[i].label, entry);
        }
    }
    for (size_t i = 0; i < COUNT_OF(behaviours); i++) {
        if (!json_object_get(entries, behaviours[i].key)) {
            printf("  %-*s %s\n", NAME_WIDTH, behaviours[i].label,
                   behaviours[i].is_claimed ? "taken from its driver's answers" : "unknown");
        }
    }
}

int show_profile(const char *path)
{
    ProfileError error;
    size_t length = 0;
    char *text = profile_read_file(path, &length, &error);
    json_t *document = text ? profile_parse_json(text, length, &error) : NULL;
    heap_free(text);
    if (!document) {
        return failure("%s: %s", path, error.reason);
    }
    const char *description = string_field(document, "description");
    printf("%s%s%s\n", string_field(document, "name"), *description ? ": " : "", description);
    if (*string_field(document, "source")) {
        printf("Source: %s\n", string_field(document, "source"));
    }
    print_behaviour(json_object_get(document, "behaviour"));
    puts("\nWhat its driver answers");
    json_t *queries = json_object_get(document, "queries");
    for (void *at = json_object_iter(queries); at; at = json_object_iter_next(queries, at)) {
        if (strncmp(json_object_iter_key(at), "x-", 2) != 0) {
            print_entry(json_object_iter_key(at), json_object_iter_value(at));
        }
    }
    json_decref(document);
    return EXIT_DONE;
}
