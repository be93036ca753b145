#include "emulator/device/finding.h"

#include <string.h>

const char *const finding_kind_names[FINDING_KIND_COUNT] = {
    "out-of-bounds",    "race",         "uninitialised", "barrier-divergence", "misaligned",
    "division-by-zero", "limit",        "api",           "async-copy",         "unawaited-read",
    "unwritten-read",   "host-pointer", "queue-race",
};

bool finding_kinds_parse(const char *list, unsigned *kinds)
{
    bool is_valid = true;
    for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
        size_t length = strcspn(list, ", ");
        unsigned named = 0;
        for (unsigned kind = 0; kind < FINDING_KIND_COUNT; kind++) {
            const char *name = finding_kind_names[kind];
            named |= (unsigned)(strlen(name) == length && !strncmp(name, list, length)) << kind;
        }
        *kinds |= named;
        is_valid &= named != 0;
        list += length;
    }
    return is_valid;
}

char *finding_key(const json_t *finding)
{
    char *key = NULL;
    int length = asprintf(&key, "%s\n%s\n%s\n%.0f\n%s\n%s", string_field(finding, "kind"),
                          string_field(finding, "kernel"), string_field(finding, "file"),
                          number_field(finding, "line"), string_field(finding, "buffer"),
                          string_field(finding, "text"));
    return length < 0 ? NULL : key;
}

static void print_place(FILE *stream, const char *label, const json_t *place)
{
    fprintf(stream, "%s (%.0f, %.0f, %.0f)", label, json_number_value(json_array_get(place, 0)),
            json_number_value(json_array_get(place, 1)),
            json_number_value(json_array_get(place, 2)));
}

void finding_print(FILE *stream, const json_t *finding)
{
    double line = number_field(finding, "line");
    unsigned kinds = 0;
    finding_kinds_parse(string_field(finding, "kind"), &kinds);
    fprintf(stream, "anycl: %s ", string_field(finding, "kind"));
    if (kinds >> FINDING_UNAWAITED_READ) {
        fputs("in the host program", stream);
    } else {
        fprintf(stream, "in kernel '%s'", string_field(finding, "kernel"));
    }
    if (line > 0) {
        fprintf(stream, ", %s line %.0f", string_field(finding, "file"), line);
    }
    fprintf(stream, ": %s\n", string_field(finding, "message"));
    if (*string_field(finding, "text")) {
        fprintf(stream, "%7.0f | %s\n", line, string_field(finding, "text"));
    }
    double count = number_field(finding, "count");
    fprintf(stream, "        %.0f time%s", count, count == 1 ? "" : "s");
    if (json_object_get(finding, "work_item")) {
        print_place(stream, ", first in work-item", json_object_get(finding, "work_item"));
        print_place(stream, " of group", json_object_get(finding, "group"));
    }
    fputc('\n', stream);
}
