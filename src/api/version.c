#include "api/version.h"

#include <stdio.h>
#include <string.h>

#include "api/discovery.h"
#include "runtime/executor.h"

static cl_version version_of_number(unsigned number)
{
    return CL_MAKE_VERSION(number / 100, number / 10 % 10, 0);
}

cl_version platform_version(void)
{
    const DeviceList *devices = &discover_devices()->offered;
    unsigned newest = devices->count > 0 ? 0 : 300;
    for (unsigned i = 0; i < devices->count; i++) {
        newest = MAX(newest, compile_target_version(&devices->items[i]->device.info.target));
    }
    return version_of_number(newest);
}

cl_int answer_version_text(const Query *query, cl_version version)
{
    char text[64];
    snprintf(text, sizeof text, "OpenCL %u.%u AnyCL " ANYCL_VERSION, CL_VERSION_MAJOR(version),
             CL_VERSION_MINOR(version));
    return answer_string(query, text);
}

// Version 3.0 made these optional.
static bool has_all_of_c_2_0(const CompileTarget *target)
{
    return compile_target_has_all(
        target, "__opencl_c_3d_image_writes __opencl_c_atomic_order_acq_rel "
                "__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device "
                "__opencl_c_atomic_scope_all_devices __opencl_c_device_enqueue "
                "__opencl_c_generic_address_space __opencl_c_pipes "
                "__opencl_c_program_scope_global_variables __opencl_c_read_write_images "
                "__opencl_c_work_group_collective_functions cl_khr_depth_images");
}

static cl_int answer_language_versions(const Query *query, const CompileTarget *target)
{
    static const unsigned numbers[] = {100, 110, 120, 200, 300, 310};
    cl_name_version list[COUNT_OF(numbers)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (numbers[i] == 200 ? has_all_of_c_2_0(target)
                              : numbers[i] <= compile_target_version(target)) {
            list[count++] = (cl_name_version){version_of_number(numbers[i]), "OpenCL C"};
        }
    }
    return answer_bytes(query, list, count * sizeof *list);
}

static cl_version extension_version(const char *name)
{
    static const cl_name_version revised[] = {
        {CL_MAKE_VERSION(2, 0, 0), "cl_khr_integer_dot_product"},
        {CL_MAKE_VERSION(1, 2, 0), "cl_intel_unified_shared_memory"},
    };
    for (size_t i = 0; i < COUNT_OF(revised); i++) {
        if (strcmp(revised[i].name, name) == 0) {
            return revised[i].version;
        }
    }
    return CL_MAKE_VERSION(1, 0, 0);
}

static cl_version feature_version(const char *name)
{
    (void)name;
    return CL_MAKE_VERSION(3, 0, 0);
}

// Returns how many there are. `list` may be NULL.
static size_t split_names(const char *names, cl_version (*version_of)(const char *name),
                          cl_name_version *list)
{
    size_t count = 0;
    for (names += strspn(names, " "); *names; names += strspn(names, " ")) {
        size_t length = strcspn(names, " ");
        if (list) {
            cl_name_version entry = {0};
            memcpy(entry.name, names, MIN(length, sizeof entry.name - 1));
            entry.version = version_of(entry.name);
            memcpy(&list[count], &entry, sizeof entry);
        }
        count++;
        names += length;
    }
    return count;
}

static cl_int answer_versioned_names(const Query *query, const char *names,
                                     cl_version (*version_of)(const char *name))
{
    size_t count = split_names(names, version_of, NULL);
    cl_int status = answer_reserve(query, count * sizeof(cl_name_version));
    if (status == CL_SUCCESS) {
        split_names(names, version_of, query->value);
    }
    return status;
}

cl_int answer_extension_versions(const Query *query, const char *names)
{
    return answer_versioned_names(query, names, extension_version);
}

cl_int answer_about_versions(const Query *query, const CompileTarget *target)
{
    cl_version version = version_of_number(compile_target_version(target));
    switch (query->name) {
    case CL_DEVICE_VERSION:
        return answer_version_text(query, version);
    case CL_DEVICE_NUMERIC_VERSION:
        return answer_uint(query, version);
    case CL_DEVICE_OPENCL_C_VERSION: // the newest that has all of the older ones
        return answer_string(query, has_all_of_c_2_0(target) ? "OpenCL C 2.0 AnyCL"
                                                             : "OpenCL C 1.2 AnyCL");
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return answer_language_versions(query, target);
    case CL_DEVICE_OPENCL_C_FEATURES:
        return answer_versioned_names(query, target->features, feature_version);
    default:
        return answer_extension_versions(query, target->extensions);
    }
}
