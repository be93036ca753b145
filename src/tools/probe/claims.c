// Asks the driver every query that a profile knows, and keeps the answers as a profile writes them.
#include <stdlib.h>
#include <string.h>

#include "emulator/profile/queries.h"
#include "tools/probe/experiments.h"

enum {
    ANSWER_SIZE = 1 << 16,
};

static size_t item_size(const ProfileQuery *query, size_t whole_size)
{
    switch (query->type) {
    case QUERY_STRING:
    case QUERY_BYTES:
        return whole_size;
    case QUERY_SIZE:
    case QUERY_SIZES:
    case QUERY_PROPERTIES:
        return sizeof(size_t);
    case QUERY_ULONG:
    case QUERY_FLAGS:
    case QUERY_BIT_NUMBERS:
        return sizeof(cl_ulong);
    case QUERY_VERSIONED_NAMES:
        return sizeof(cl_name_version);
    default:
        return sizeof(cl_uint);
    }
}

static json_t *describe_number(uint64_t number, const QuerySymbol *symbols)
{
    const char *name = symbols ? symbol_name(symbols, number) : NULL;
    return name ? json_string(name) : json_integer((json_int_t)MIN(number, INT64_MAX));
}

static json_t *describe_bits(uint64_t bits, const QuerySymbol *symbols)
{
    json_t *list = json_array();
    for (unsigned bit = 0; bit < 63; bit++) {
        if (bits >> bit & 1) {
            json_array_append_new(list, describe_number(symbols ? 1ULL << bit : bit, symbols));
        }
    }
    return list;
}

static json_t *describe_version(const char *name, cl_version version)
{
    return json_sprintf("%.*s%s%u.%u.%u", CL_NAME_VERSION_MAX_NAME_SIZE - 1, name, *name ? " " : "",
                        CL_VERSION_MAJOR(version), CL_VERSION_MINOR(version),
                        CL_VERSION_PATCH(version));
}

static json_t *describe_bytes(const unsigned char *bytes, size_t size)
{
    char digits[65] = "";
    for (size_t i = 0; i < MIN(size, sizeof digits / 2); i++) {
        snprintf(digits + 2 * i, 3, "%02x", bytes[i]);
    }
    return json_string(digits);
}

static json_t *describe_item(const ProfileQuery *query, const void *item, size_t size)
{
    uint64_t number = size == sizeof(cl_ulong) ? *(const cl_ulong *)item : *(const cl_uint *)item;
    const cl_name_version *named = item;
    switch (query->type) {
    case QUERY_STRING:
        return json_from_driver(item);
    case QUERY_BOOL:
        return json_boolean(number);
    case QUERY_VERSION:
        return describe_version("", (cl_version)number);
    case QUERY_VERSIONED_NAMES:
        return *named->name ? describe_version(named->name, named->version) : NULL;
    case QUERY_BYTES:
        return describe_bytes(item, size);
    case QUERY_FLAGS:
    case QUERY_BIT_NUMBERS:
        return describe_bits(number, query->symbols);
    default:
        return describe_number(number, query->symbols);
    }
}

// The bytes after the answer are zero, so one that is too short, as old drivers give, still reads.
static json_t *describe_answer(const ProfileQuery *query, const char *answer, size_t size)
{
    size_t step = item_size(query, size);
    if (!is_list_query(query)) {
        return describe_item(query, answer, step);
    }
    json_t *list = json_array();
    for (size_t at = 0; at + step <= size; at += step) {
        json_array_append_new(list, describe_item(query, answer + at, step));
    }
    return list;
}

static void ask(Lab *lab, const ProfileQuery *query)
{
    char *answer = calloc(1, ANSWER_SIZE + sizeof(cl_ulong));
    size_t size = 0;
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    if (answer && is_platform_query(query)) {
        cl_platform_id platform = NULL;
        clGetDeviceInfo(lab->device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
        status = clGetPlatformInfo(platform, query->id, ANSWER_SIZE, answer, &size);
    } else if (answer) {
        status = clGetDeviceInfo(lab->device, query->id, ANSWER_SIZE, answer, &size);
    }
    if (status == CL_SUCCESS && size <= ANSWER_SIZE) {
        lab_record(lab, "queries", query->name, describe_answer(query, answer, size));
    }
    free(answer);
}

static void claim_query(Lab *lab, const char *key, const char *query)
{
    lab_record(lab, "claimed", key, json_incref(report_get(lab->report, "queries", query)));
}

static void claim_extensions(Lab *lab)
{
    const char *text =
        json_string_value(report_get(lab->report, "queries", "CL_DEVICE_EXTENSIONS"));
    json_t *names = json_array();
    while (text && *(text += strspn(text, " "))) {
        size_t length = strcspn(text, " ");
        json_array_append_new(names, json_stringn(text, length));
        text += length;
    }
    lab_record(lab, "claimed", "extensions", names);
}

// The nearest that OpenCL 1.1 has to a SIMD width.
static void ask_group_multiple(Lab *lab)
{
    static const char source[] = "kernel void mark(global int *out) { out[get_global_id(0)] = 1; }";
    if (!lab_step(lab, "building a first kernel") || !lab_open(lab)) {
        return;
    }
    cl_kernel kernel = lab_kernel(lab_build(lab, source, "%s", ""), "mark");
    size_t multiple = 0;
    if (kernel &&
        clGetKernelWorkGroupInfo(kernel, lab->device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                                 sizeof multiple, &multiple, NULL) == CL_SUCCESS) {
        const char *query = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE";
        lab_record(lab, "queries", query, json_integer((json_int_t)multiple));
        claim_query(lab, "simd_width", query);
    }
}

void ask_claims(Lab *lab)
{
    static const char *const claims[][2] = {
        {"name", "CL_DEVICE_NAME"},
        {"platform", "CL_PLATFORM_NAME"},
        {"version", "CL_DEVICE_VERSION"},
        {"driver", "CL_DRIVER_VERSION"},
        {"compute_units", "CL_DEVICE_MAX_COMPUTE_UNITS"},
        {"clock_mhz", "CL_DEVICE_MAX_CLOCK_FREQUENCY"},
        {"max_work_group_size", "CL_DEVICE_MAX_WORK_GROUP_SIZE"},
        {"local_memory_size", "CL_DEVICE_LOCAL_MEM_SIZE"},
        {"max_allocation_size", "CL_DEVICE_MAX_MEM_ALLOC_SIZE"},
        {"cache_sizes", "CL_DEVICE_GLOBAL_MEM_CACHE_SIZE"},
        {"cache_line_size", "CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE"},
    };
    for (size_t i = 0; i < profile_query_count; i++) {
        const ProfileQuery *query = &profile_queries[i];
        if (query->id != CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE &&
            lab_step(lab, "asking for %s", query->name)) {
            ask(lab, query);
        }
    }
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        claim_query(lab, claims[i][0], claims[i][1]);
    }
    claim_extensions(lab);
    ask_group_multiple(lab);
}
