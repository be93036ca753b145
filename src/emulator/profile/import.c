// Each query of the table looks for its line among those of the chosen device and its platform.
#include "emulator/profile/import.h"

#include <ctype.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/profile/clinfo_lines.h"
#include "emulator/profile/queries.h"
#include "support/heap.h"
#include "support/text.h"

typedef struct Importer {
    const ImportRequest *request;
    Arena *arena;
    Text json;
} Importer;

static bool has_label(const Line *line, const char *label)
{
    return label && strcmp(line->label, label) == 0;
}

static bool is_line_of(const Line *line, const ProfileQuery *query)
{
    return has_label(line, query->name) || has_label(line, query->label) ||
           has_label(line, query->alias);
}

// From a line that names a platform or a device, up to the next such.
static Lines block_at(const Line *first, Lines all)
{
    const ProfileQuery *platform = find_query_by_id(CL_PLATFORM_NAME);
    const ProfileQuery *device = find_query_by_id(CL_DEVICE_NAME);
    const Line *end = first + 1;
    while (end < all.end && !is_line_of(end, platform) && !is_line_of(end, device)) {
        end++;
    }
    return (Lines){first, end};
}

static Lines find_device(const Importer *importer, Lines all)
{
    const ProfileQuery *name = find_query_by_id(CL_DEVICE_NAME);
    unsigned count = 0;
    for (const Line *line = all.first; line < all.end && !has_label(line, "NULL platform behavior");
         line++) {
        if (is_line_of(line, name) && count++ == importer->request->device) {
            return block_at(line, all);
        }
    }
    if (count == 0) {
        arena_fail(importer->arena,
                   "no line gives a Device Name or a CL_DEVICE_NAME, as clinfo's output would");
    }
    arena_fail(importer->arena, "there is no device %u: they are numbered from 0 to %u",
               importer->request->device, count - 1);
}

// clinfo describes all platforms first, and names each again above its devices.
static Lines find_platform(Lines all, Lines device)
{
    const ProfileQuery *name = find_query_by_id(CL_PLATFORM_NAME);
    const char *own = NULL;
    for (const Line *line = all.first; line < device.first; line++) {
        own = is_line_of(line, name) ? line->value : own;
    }
    for (const Line *line = all.first; own && line < device.first; line++) {
        if (is_line_of(line, name) && strcmp(line->value, own) == 0) {
            return block_at(line, all);
        }
    }
    return (Lines){all.first, all.first};
}

static const Line *find_line(Lines block, const ProfileQuery *query)
{
    bool is_under_heading = !query->heading;
    for (const Line *line = block.first; line < block.end; line++) {
        is_under_heading |= has_label(line, query->heading);
        if (has_label(line, query->name) || (is_under_heading && is_line_of(line, query))) {
            bool has_failed = line->value[0] == '<';
            bool is_unasked =
                strstr(query->name, "_FP_CONFIG") && strcmp(line->value, "(n/a)") == 0;
            return has_failed || is_unasked ? NULL : line;
        }
    }
    return NULL;
}

static bool next_number(const char **text, json_int_t *number)
{
    const char *start = *text + strcspn(*text, "0123456789");
    char *end = NULL;
    unsigned long long value =
        strtoull(start, &end, strncmp(start, "0x", 2) == 0 && start == *text ? 16 : 10);
    *number = (json_int_t)MIN(value, INT64_MAX);
    *text = end;
    return end != start;
}

static json_t *read_number(const char *text, unsigned part)
{
    json_int_t number = 0;
    for (unsigned i = 0; i <= part; i++) {
        if (!next_number(&text, &number)) {
            return NULL;
        }
    }
    return json_integer(number);
}

static json_t *read_numbers(const char *text)
{
    json_t *list = json_array();
    for (json_int_t number = 0; next_number(&text, &number);) {
        json_array_append_new(list, json_integer(number));
    }
    return list;
}

static json_t *read_bool(const char *text)
{
    if (text_has_word("Yes CL_TRUE 1", text, strlen(text)) || strstr(text, "Little-Endian")) {
        return json_true();
    }
    bool is_false =
        text_has_word("No CL_FALSE 0", text, strlen(text)) || strstr(text, "Big-Endian");
    return is_false ? json_false() : NULL;
}

static json_t *versioned(const char *name, size_t length, const char *number)
{
    cl_version version = (cl_version)strtoul(number, NULL, 0);
    return json_sprintf("%.*s%s%u.%u.%u", (int)length, name, length ? " " : "",
                        CL_VERSION_MAJOR(version), CL_VERSION_MINOR(version),
                        CL_VERSION_PATCH(version));
}

// "NAME:0x400000 NAME:0x400000" when raw; otherwise "NAME   0x400000 (1.0.0)", one a line.
static json_t *read_versioned_names(const Line *first, Lines block)
{
    json_t *list = json_array();
    for (const Line *line = first; line < block.end && (line == first || !*line->label); line++) {
        const char *name = line->value;
        for (const char *c = name; *c; c++) {
            if ((*c == ':' || *c == ' ') && isdigit((unsigned char)c[1])) {
                size_t length = (size_t)(c - name);
                while (length > 0 && name[length - 1] == ' ') {
                    length--;
                }
                json_array_append_new(list, versioned(name, length, c + 1));
                c += strcspn(c + 1, " ");
                c += strspn(c + 1, " ");
                name = c + 1;
            }
        }
    }
    return list;
}

static bool spells(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(text, word, length) == 0;
}

// clinfo prints in hexadecimal the flags that it has no name for.
static void append_symbol(json_t *list, const char *text, size_t length, const QuerySymbol *symbol)
{
    if (strncmp(text, "0x", 2) == 0) {
        json_array_append_new(list, read_number(text, 0));
    }
    for (; symbol->name; symbol++) {
        if (spells(text, length, symbol->name) || spells(text, length, symbol->phrase)) {
            json_array_append_new(list, json_string(symbol->name));
        }
    }
}

// A list with commas or bars; or, in the plain form, an indented line with Yes or No for each flag.
static json_t *read_symbols(const Line *first, Lines block, const QuerySymbol *symbols)
{
    json_t *list = json_array();
    for (const char *text = first->value; *text; text += strspn(text, " ,|")) {
        size_t length = strcspn(text, strncmp(text, "CL_", 3) == 0 ? " ,|" : ",|");
        append_symbol(list, text, length, symbols);
        text += length;
    }
    for (const Line *line = first + 1; line < block.end && line->indent > first->indent; line++) {
        if (strcmp(line->value, "Yes") == 0) {
            append_symbol(list, line->label, strlen(line->label), symbols);
        }
    }
    return list;
}

static json_t *read_symbol(const Line *line, Lines block, const QuerySymbol *symbols)
{
    json_t *list = read_symbols(line, block, symbols);
    json_t *first = json_incref(json_array_get(list, 0));
    json_decref(list);
    return first;
}

static json_t *read_bytes(Arena *arena, const char *text)
{
    Text digits = {.arena = arena};
    for (; *text; text++) {
        if (*text != '-') {
            text_append_bytes(&digits, text, 1);
        }
    }
    return json_string(text_string(&digits));
}

static json_t *read_value(Arena *arena, const Line *line, Lines block, const ProfileQuery *query)
{
    switch (query->type) {
    case QUERY_STRING:
        return json_string(strcmp(line->value, "(n/a)") == 0 ? "" : line->value);
    case QUERY_BOOL:
        return read_bool(line->value);
    case QUERY_UINT:
    case QUERY_ULONG:
    case QUERY_SIZE:
        return read_number(line->value, has_label(line, query->name) ? 0 : query->part);
    case QUERY_SIZES:
    case QUERY_BIT_NUMBERS:
        return read_numbers(line->value);
    case QUERY_VERSION:
        return isdigit((unsigned char)*line->value) ? versioned("", 0, line->value) : NULL;
    case QUERY_VERSIONED_NAMES:
        return read_versioned_names(line, block);
    case QUERY_BYTES:
        return read_bytes(arena, line->value);
    case QUERY_SYMBOL:
        return read_symbol(line, block, query->symbols);
    default:
        return read_symbols(line, block, query->symbols);
    }
}

static int append_piece(const char *piece, size_t size, void *text)
{
    text_append_bytes(text, piece, size);
    return 0;
}

// Takes over the value.
static void append_json(Text *text, json_t *value)
{
    json_dump_callback(value, append_piece, text, JSON_ENCODE_ANY);
    json_decref(value);
}

// One query a line, so that people can read and edit the file.
static void import(Arena *arena, void *context)
{
    Importer *importer = context;
    const ImportRequest *request = importer->request;
    Lines all = clinfo_lines(arena, request->text, request->length);
    Lines device = find_device(importer, all);
    Lines platform = find_platform(all, device);

    Text *json = &importer->json;
    json_t *name = json_string(request->name);
    text_printf(json, "{\n  \"version\": %d,\n  \"name\": ", PROFILE_FORMAT_VERSION);
    append_json(json, name ? name : json_string("imported"));
    text_append(json, ",\n  \"source\": \"clinfo\",\n  \"queries\": {");
    const char *separator = "";
    for (const ProfileQuery *query = profile_queries; query < profile_queries + profile_query_count;
         query++) {
        Lines block = is_platform_query(query) ? platform : device;
        const Line *line = find_line(block, query);
        if (!line) {
            continue;
        }
        json_t *value = read_value(arena, line, block, query);
        if (!value) {
            arena_fail(arena, "line %u: '%.60s' is not a value of %s", line->number, line->value,
                       query->name);
        }
        text_printf(json, "%s\n    \"%s\": {\"value\": ", separator, query->name);
        append_json(json, value);
        text_append(json, ", \"origin\": \"reported\"}");
        separator = ",";
    }
    text_append(json, "\n  },\n  \"behaviour\": {}\n}\n");
}

char *profile_import(const ImportRequest *request, ProfileError *error)
{
    Arena *arena = arena_create();
    Importer importer = {request, arena, {.arena = arena}};
    ArenaStatus status = arena ? arena_guard(arena, import, &importer) : ARENA_OUT_OF_MEMORY;
    snprintf(error->reason, sizeof error->reason, "%s",
             status == ARENA_LIMIT ? arena_failure_reason(arena) : "out of memory");
    Profile *profile =
        status == ARENA_OK ? profile_parse(importer.json.data, importer.json.length, error) : NULL;
    char *text = profile ? heap_copy_string(text_string(&importer.json)) : NULL;
    profile_destroy(profile);
    arena_destroy(arena);
    return text;
}
