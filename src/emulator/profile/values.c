#include "emulator/profile/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"

void field_expect(Field field, bool condition, const char *what)
{
    if (!field.json) {
        arena_fail(field.arena, "%s is missing", field.path);
    }
    if (!condition) {
        arena_fail(field.arena, "%s must be %s", *field.path ? field.path : "a profile", what);
    }
}

Field field_member(Field object, const char *key)
{
    field_expect(object, json_is_object(object.json), "an object");
    const char *path =
        text_format(object.arena, "%s%s%s", object.path, *object.path ? "." : "", key);
    return (Field){object.arena, path, json_object_get(object.json, key)};
}

Field field_element(Field array, size_t index)
{
    const char *path = text_format(array.arena, "%s[%zu]", array.path, index);
    return (Field){array.arena, path, json_array_get(array.json, index)};
}

const char *field_string(Field field)
{
    field_expect(field, json_is_string(field.json), "a string");
    return arena_copy_string(field.arena, json_string_value(field.json));
}

bool field_bool(Field field)
{
    field_expect(field, json_is_boolean(field.json), "true or false");
    return json_is_true(field.json);
}

uint64_t field_integer(Field field, uint64_t limit)
{
    double real = json_real_value(field.json); // some tools write 256 as 256.0
    bool is_whole_real = json_is_real(field.json) && fabs(real) < 0x1p53 && real == floor(real);
    json_int_t value = is_whole_real ? (json_int_t)real : json_integer_value(field.json);
    field_expect(
        field,
        (json_is_integer(field.json) || is_whole_real) && value >= 0 && (uint64_t)value <= limit,
        text_format(field.arena, "a whole number from 0 to %llu", (unsigned long long)limit));
    return (uint64_t)value;
}

size_t field_length(Field array)
{
    field_expect(array, json_is_array(array.json), "a list");
    return json_array_size(array.json);
}

cl_ulong field_symbol(Field field, const QuerySymbol *symbols)
{
    if (json_is_integer(field.json)) {
        return field_integer(field, INT64_MAX);
    }
    const QuerySymbol *symbol = find_symbol(symbols, field_string(field));
    if (symbol) {
        return symbol->value;
    }
    Text names = {.arena = field.arena};
    for (symbol = symbols; symbol->name; symbol++) {
        text_printf(&names, " %s", symbol->name);
    }
    arena_fail(field.arena, "%s must be one of%s", field.path, text_string(&names));
}

static cl_version read_version(Field field, const char *text)
{
    static const unsigned widths[] = {CL_VERSION_MAJOR_BITS, CL_VERSION_MINOR_BITS,
                                      CL_VERSION_PATCH_BITS};
    cl_version version = 0;
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        char *end = NULL;
        unsigned long part = strtoul(text, &end, 10);
        field_expect(field, end != text && part >> widths[i] == 0 && *end == (i < 2 ? '.' : '\0'),
                     "written with a version such as 1.2.0");
        version = version << widths[i] | (cl_version)part;
        text = end + 1;
    }
    return version;
}

static void append_versioned_name(Text *bytes, Field field)
{
    const char *text = field_string(field);
    const char *space = strrchr(text, ' ');
    size_t length = space ? (size_t)(space - text) : 0;
    field_expect(field, length > 0 && length < CL_NAME_VERSION_MAX_NAME_SIZE,
                 "a name of up to 63 characters, a space and a version");
    cl_name_version entry = {.version = read_version(field, text + length + 1)};
    memcpy(entry.name, text, length);
    text_append_bytes(bytes, &entry, sizeof entry);
}

static void append_hexadecimal(Text *bytes, Field field)
{
    const char *text = field_string(field);
    size_t length = strlen(text);
    field_expect(field, length % 2 == 0 && strspn(text, "0123456789abcdefABCDEF") == length,
                 "pairs of hexadecimal digits");
    for (size_t i = 0; i < length; i += 2) {
        const char pair[] = {text[i], text[i + 1], '\0'};
        uint8_t byte = (uint8_t)strtoul(pair, NULL, 16);
        text_append_bytes(bytes, &byte, 1);
    }
}

static void append_number(Text *bytes, uint64_t value, size_t size)
{
    cl_uint narrow = (cl_uint)MIN(value, CL_UINT_MAX);
    text_append_bytes(bytes, size == sizeof narrow ? (const void *)&narrow : &value, size);
}

static cl_ulong read_bits(Field list, const ProfileQuery *query)
{
    cl_ulong bits = 0;
    for (size_t i = 0; i < field_length(list); i++) {
        Field item = field_element(list, i);
        bits |=
            query->symbols ? field_symbol(item, query->symbols) : 1ULL << field_integer(item, 63);
    }
    return bits;
}

// The whole answer, or one element of a list.
static void append_item(Text *bytes, Field field, const ProfileQuery *query)
{
    switch (query->type) {
    case QUERY_STRING:
        text_append(bytes, field_string(field));
        text_append_bytes(bytes, "", 1);
        break;
    case QUERY_BOOL:
        append_number(bytes, field_bool(field), sizeof(cl_bool));
        break;
    case QUERY_UINT:
        append_number(bytes, field_integer(field, CL_UINT_MAX), sizeof(cl_uint));
        break;
    case QUERY_ULONG:
        append_number(bytes, field_integer(field, INT64_MAX), sizeof(cl_ulong));
        break;
    case QUERY_SIZE:
    case QUERY_SIZES:
        append_number(bytes, field_integer(field, INT64_MAX), sizeof(size_t));
        break;
    case QUERY_VERSION:
        append_number(bytes, read_version(field, field_string(field)), sizeof(cl_version));
        break;
    case QUERY_VERSIONED_NAMES:
        append_versioned_name(bytes, field);
        break;
    case QUERY_BYTES:
        append_hexadecimal(bytes, field);
        break;
    case QUERY_BIT_NUMBERS:
    case QUERY_FLAGS:
        append_number(bytes, read_bits(field, query), sizeof(cl_bitfield));
        break;
    case QUERY_SYMBOL:
    case QUERY_SYMBOLS:
        append_number(bytes, field_symbol(field, query->symbols), sizeof(cl_uint));
        break;
    case QUERY_PROPERTIES:
        append_number(bytes, field_symbol(field, query->symbols), sizeof(intptr_t));
        break;
    }
}

ProfileAnswer field_answer(Field field, const ProfileQuery *query)
{
    Text bytes = {.arena = field.arena};
    if (is_list_query(query)) {
        for (size_t i = 0; i < field_length(field); i++) {
            append_item(&bytes, field_element(field, i), query);
        }
    } else {
        append_item(&bytes, field, query);
    }
    return (ProfileAnswer){text_string(&bytes), bytes.length};
}
