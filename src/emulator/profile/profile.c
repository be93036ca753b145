// Reads a profile's JSON, whose format docs/profiles.md describes. A field that is not known is
// an error, so that a slip of the keyboard cannot quietly drop a limit.
#include "emulator/profile/profile.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "emulator/profile/values.h"
#include "support/heap.h"
#include "support/text.h"

typedef enum FactType {
    BOOL_FACT,
    COUNT_FACT,
    BYTES_FACT,
    RATE_FACT,
    MACROS_FACT,
    IMAGE_FORMATS_FACT,
} FactType;

typedef struct Fact {
    const char *name;
    size_t offset; // in ProfileBehaviour
    FactType type;
} Fact;

#define MEMBER(name) #name, offsetof(ProfileBehaviour, name)

static const Fact facts[] = {
    {MEMBER(keeps_float_denormals), BOOL_FACT}, {MEMBER(simd_width), COUNT_FACT},
    {MEMBER(compute_units), COUNT_FACT},        {MEMBER(lanes_per_unit), COUNT_FACT},
    {MEMBER(true_max_group_size), COUNT_FACT},  {MEMBER(true_local_memory_size), BYTES_FACT},
    {MEMBER(registers_per_group), COUNT_FACT},  {MEMBER(max_registers_per_item), COUNT_FACT},
    {MEMBER(local_memory_banks), COUNT_FACT},   {MEMBER(cache_line_size), COUNT_FACT},
    {MEMBER(float_gflops), RATE_FACT},          {MEMBER(double_gflops), RATE_FACT},
    {MEMBER(integer_gops), RATE_FACT},          {MEMBER(gigabytes_per_second), RATE_FACT},
    {MEMBER(launch_microseconds), RATE_FACT},   {"macros", 0, MACROS_FACT},
    {"image_formats", 0, IMAGE_FORMATS_FACT},
};

enum {
    COUNT_LIMIT = 1 << 20,
};

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(word, *words) != 0) {
        words++;
    }
    return *words != NULL;
}

// Keys that start with "x-" are the user's own.
static void reject_key(Field object, const char *key)
{
    if (strncmp(key, "x-", 2) != 0) {
        arena_fail(object.arena, "%s is not a field of a profile", field_member(object, key).path);
    }
}

static void check_keys(Field object, const char *const *known)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object.json, key, value)
    {
        if (!is_among(key, known)) {
            reject_key(object, key);
        }
    }
}

static Field marked_value(Field entry)
{
    static const char *const keys[] = {"value", "origin", "note", NULL};
    static const char *const origins[] = {"reported", "measured", "inferred", NULL};
    field_expect(entry, json_is_object(entry.json), "an object with a value and an origin");
    check_keys(entry, keys);
    Field origin = field_member(entry, "origin");
    field_expect(origin, is_among(field_string(origin), origins), "reported, measured or inferred");
    return field_member(entry, "value");
}

static void read_queries(Profile *profile, Field queries)
{
    profile->answers = ARENA_ARRAY(profile->arena, ProfileAnswer, profile_query_count);
    field_expect(queries, json_is_object(queries.json), "an object");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(queries.json, key, value)
    {
        const ProfileQuery *query = find_query_by_name(key);
        if (query) {
            Field field = marked_value(field_member(queries, key));
            profile->answers[query - profile_queries] = field_answer(field, query);
        } else {
            reject_key(queries, key);
        }
    }
}

static void check_queries(Profile *profile, Field queries)
{
    field_expect(field_member(queries, "CL_DEVICE_NAME"), true, "");

    const char *version = profile_string(profile, CL_DEVICE_VERSION, "");
    bool is_version = strncmp(version, "OpenCL ", 7) == 0 && version[7] >= '1' &&
                      version[7] <= '9' && version[8] == '.' && isdigit((unsigned char)version[9]);
    field_expect(field_member(queries, "CL_DEVICE_VERSION"), is_version, "like \"OpenCL 1.2\"");
    profile->opencl_version =
        (unsigned)(version[7] - '0') * 100 + (unsigned)(version[9] - '0') * 10;

    uint64_t bits = profile_number(profile, CL_DEVICE_ADDRESS_BITS, 0);
    field_expect(field_member(queries, "CL_DEVICE_ADDRESS_BITS"), bits == 32 || bits == 64,
                 "32 or 64");
    field_expect(field_member(queries, "CL_DEVICE_MAX_WORK_GROUP_SIZE"),
                 profile_number(profile, CL_DEVICE_MAX_WORK_GROUP_SIZE, 0) > 0, "at least 1");

    const ProfileAnswer *sizes = profile_answer(profile, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    if (sizes) {
        field_expect(field_member(queries, "CL_DEVICE_MAX_WORK_ITEM_SIZES"),
                     sizes->size == 3 * sizeof(size_t), "three sizes");
    }
    if (!profile_number(profile, CL_DEVICE_ENDIAN_LITTLE, CL_TRUE)) {
        field_expect(field_member(queries, "CL_DEVICE_ENDIAN_LITTLE"), false,
                     "true: big-endian devices are not emulated");
    }
}

static void read_macros(Profile *profile, Field list)
{
    static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    Text macros = {.arena = profile->arena};
    for (size_t i = 0; i < field_length(list); i++) {
        Field item = field_element(list, i);
        const char *name = field_string(item);
        field_expect(item, *name > '9' && strspn(name, letters) == strlen(name), "an identifier");
        text_printf(&macros, "%s ", name);
    }
    profile->macros = text_string(&macros);
}

static void read_image_formats(Profile *profile, Field list)
{
    profile->image_format_count = field_length(list);
    cl_image_format *formats =
        ARENA_ARRAY(profile->arena, cl_image_format, profile->image_format_count);
    for (size_t i = 0; i < profile->image_format_count; i++) {
        Field pair = field_element(list, i);
        field_expect(pair, json_array_size(pair.json) == 2, "a channel order and a channel type");
        formats[i].image_channel_order =
            (cl_uint)field_symbol(field_element(pair, 0), channel_orders);
        formats[i].image_channel_data_type =
            (cl_uint)field_symbol(field_element(pair, 1), channel_types);
    }
    profile->image_formats = formats;
}

static void read_fact(Profile *profile, const Fact *fact, Field field)
{
    void *member = (char *)&profile->behaviour + fact->offset;
    switch (fact->type) {
    case BOOL_FACT:
        *(bool *)member = field_bool(field);
        break;
    case COUNT_FACT:
        *(unsigned *)member = (unsigned)field_integer(field, COUNT_LIMIT);
        field_expect(field, *(unsigned *)member > 0, "at least 1");
        break;
    case BYTES_FACT:
        *(uint64_t *)member = field_integer(field, INT64_MAX);
        break;
    case RATE_FACT:
        field_expect(field, json_number_value(field.json) > 0, "a number above 0");
        *(double *)member = json_number_value(field.json);
        break;
    case MACROS_FACT:
        read_macros(profile, field);
        break;
    case IMAGE_FORMATS_FACT:
        read_image_formats(profile, field);
        break;
    }
}

static unsigned count_of(const Profile *profile, cl_uint query, uint64_t otherwise)
{
    uint64_t count = profile_number(profile, query, 0);
    return (unsigned)MIN(count ? count : otherwise, COUNT_LIMIT);
}

// A device is taken at its word, until the profile says otherwise.
static ProfileBehaviour claimed_behaviour(const Profile *profile)
{
    return (ProfileBehaviour){
        .address_bits = count_of(profile, CL_DEVICE_ADDRESS_BITS, 0),
        .keeps_float_denormals =
            (profile_number(profile, CL_DEVICE_SINGLE_FP_CONFIG, 0) & CL_FP_DENORM) != 0,
        .simd_width = count_of(profile, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, 1),
        .compute_units = count_of(profile, CL_DEVICE_MAX_COMPUTE_UNITS, 1),
        .cache_line_size = count_of(profile, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 0),
    };
}

static void read_behaviour(Profile *profile, Field behaviour)
{
    const char *names[COUNT_OF(facts) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        names[i] = facts[i].name;
        Field entry = field_member(behaviour, facts[i].name);
        if (entry.json) {
            read_fact(profile, &facts[i], marked_value(entry));
        }
    }
    check_keys(behaviour, names);
}

typedef struct Reading {
    json_t *document;
    Profile *profile;
} Reading;

static void read_profile(Arena *arena, void *context)
{
    static const char *const keys[] = {"version", "name",      "description", "source",
                                       "queries", "behaviour", NULL};
    Reading *reading = context;
    Field root = {arena, "", reading->document};
    Field version = field_member(root, "version");
    field_expect(version, field_integer(version, INT_MAX) == PROFILE_FORMAT_VERSION,
                 "1: a later format needs a later AnyCL");
    check_keys(root, keys);

    Profile *profile = ARENA_NEW(arena, Profile);
    profile->arena = arena;
    profile->macros = "";
    profile->name = field_string(field_member(root, "name"));
    read_queries(profile, field_member(root, "queries"));
    check_queries(profile, field_member(root, "queries"));
    Field description = field_member(root, "description");
    profile->description =
        description.json ? field_string(description) : profile_string(profile, CL_DEVICE_NAME, "");
    profile->behaviour = claimed_behaviour(profile);
    Field behaviour = field_member(root, "behaviour");
    if (behaviour.json) {
        read_behaviour(profile, behaviour);
    }
    reading->profile = profile;
}

json_t *profile_parse_json(const char *text, size_t length, ProfileError *error)
{
    size_t mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; // as Notepad saves
    json_error_t syntax;
    json_t *document = json_loadb(text + mark, length - mark, JSON_REJECT_DUPLICATES, &syntax);
    if (!document) {
        snprintf(error->reason, sizeof error->reason, "line %d is not JSON: %s", syntax.line,
                 syntax.text);
    }
    return document;
}

Profile *profile_parse(const char *text, size_t length, ProfileError *error)
{
    Reading reading = {profile_parse_json(text, length, error), NULL};
    if (!reading.document) {
        return NULL;
    }
    Arena *arena = arena_create();
    ArenaStatus status = arena ? arena_guard(arena, read_profile, &reading) : ARENA_OUT_OF_MEMORY;
    if (status != ARENA_OK) {
        snprintf(error->reason, sizeof error->reason, "%s",
                 status == ARENA_LIMIT ? arena_failure_reason(arena) : "out of memory");
        arena_destroy(arena);
    }
    json_decref(reading.document);
    return reading.profile;
}

char *profile_read_file(const char *path, size_t *length, ProfileError *error)
{
    FILE *file = fopen(path, "rbe");
    char *text = file ? heap_alloc(PROFILE_FILE_LIMIT + 1) : NULL;
    *length = text ? fread(text, 1, PROFILE_FILE_LIMIT + 1, file) : 0;
    if (!text || ferror(file) || *length > PROFILE_FILE_LIMIT) {
        snprintf(error->reason, sizeof error->reason, "%s",
                 *length > PROFILE_FILE_LIMIT ? "the file is larger than 4 MiB" : strerror(errno));
        heap_free(text);
        text = NULL;
    }
    if (file) {
        fclose(file);
    }
    return text;
}

Profile *profile_load(const char *path, ProfileError *error)
{
    size_t length = 0;
    char *text = profile_read_file(path, &length, error);
    Profile *profile = text ? profile_parse(text, length, error) : NULL;
    heap_free(text);
    return profile;
}

void profile_destroy(Profile *profile)
{
    if (profile) {
        arena_destroy(profile->arena);
    }
}

const ProfileAnswer *profile_answer(const Profile *profile, cl_uint query)
{
    const ProfileQuery *found = profile->answers ? find_query_by_id(query) : NULL;
    const ProfileAnswer *answer = found ? &profile->answers[found - profile_queries] : NULL;
    return answer && answer->bytes ? answer : NULL;
}

uint64_t profile_number(const Profile *profile, cl_uint query, uint64_t otherwise)
{
    const ProfileAnswer *answer = profile_answer(profile, query);
    if (!answer) {
        return otherwise;
    }
    return answer->size == sizeof(cl_uint) ? *(const cl_uint *)answer->bytes
                                           : *(const cl_ulong *)answer->bytes;
}

const char *profile_string(const Profile *profile, cl_uint query, const char *otherwise)
{
    const ProfileAnswer *answer = profile_answer(profile, query);
    return answer ? answer->bytes : otherwise;
}
