// The platform's entry points, and those by which an ICD loader finds them.
#include "api/platform.h"

#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#include <anycl/embed.h>
#include <stdio.h>
#include <string.h>

#include "api/check.h"
#include "api/discovery.h"
#include "api/dispatch.h"
#include "api/emulation.h"
#include "api/stand_in.h"
#include "api/version.h"
#include "support/heap.h"
#include "support/text.h"

struct _cl_platform_id {
    Object object;
};

static struct _cl_platform_id anycl = {{.dispatch = &dispatch_table, .kind = OBJECT_PLATFORM}};

cl_platform_id the_platform(void)
{
    return &anycl;
}

bool check_platform(cl_int *status, cl_platform_id platform)
{
    return REQUIRE(status, !platform || platform == &anycl, CL_INVALID_PLATFORM,
                   "the handle is not AnyCL's platform");
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    cl_int status = CL_SUCCESS;
    if (!check_output_list(&status, num_entries, platforms, num_platforms)) {
        return status;
    }
    if (platforms) {
        platforms[0] = &anycl;
    }
    if (num_platforms) {
        *num_platforms = 1;
    }
    return CL_SUCCESS;
}

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms,
                              cl_uint *num_platforms)
{
    stand_in_note_loader();
    return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

static bool all_have_extension(const DeviceList *devices, const char *name, size_t length)
{
    bool all_have = true;
    for (unsigned i = 0; i < devices->count && all_have; i++) {
        all_have = text_has_word(devices->items[i]->device.info.target.extensions, name, length);
    }
    return all_have;
}

// The platform's own, and those that all its devices have.
static cl_int answer_extensions(const Query *query)
{
    static const char own[] = "cl_khr_icd";
    const DeviceList *devices = &discover_devices()->offered;
    const char *name = devices->count ? devices->items[0]->device.info.target.extensions : "";
    char *list = heap_alloc(sizeof own + 1 + strlen(name));
    if (!list) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    char *end = stpcpy(list, own);
    for (name += strspn(name, " "); *name; name += strspn(name, " ")) {
        size_t length = strcspn(name, " ");
        if (all_have_extension(devices, name, length) && !text_has_word(own, name, length)) {
            end += sprintf(end, " %.*s", (int)length, name);
        }
        name += length;
    }
    cl_int status = query->name == CL_PLATFORM_EXTENSIONS ? answer_string(query, list)
                                                          : answer_extension_versions(query, list);
    heap_free(list);
    return status;
}

// An ICD loader that asks for this by name gets AnyCL's own answers. It would reject an emulated
// platform that lacks cl_khr_icd.
static cl_int get_own_platform_info(cl_platform_id platform, cl_platform_info param_name,
                                    size_t param_value_size, void *param_value,
                                    size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_platform(&status, platform)) {
        return status;
    }
    switch (param_name) {
    case CL_PLATFORM_PROFILE:
        return answer_string(&query, "FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return answer_version_text(&query, platform_version());
    case CL_PLATFORM_NUMERIC_VERSION:
        return answer_uint(&query, platform_version());
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
        return answer_string(&query, "AnyCL");
    case CL_PLATFORM_EXTENSIONS:
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return answer_extensions(&query);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return answer_ulong(&query, 1);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return answer_string(&query, "ANYCL");
    default:
        return answer_unknown(&query);
    }
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_platform(&status, platform) || emulation_answers(&query, OBJECT_PLATFORM, &status)) {
        return status;
    }
    return get_own_platform_info(platform, param_name, param_value_size, param_value,
                                 param_value_size_ret);
}

bool find_devices(cl_int *status, cl_device_type type, bool only_counts, DeviceList *found)
{
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    // A program that keeps the type in an int passes CL_DEVICE_TYPE_ALL with its sign extended.
    bool is_all = type == CL_DEVICE_TYPE_ALL || type == ~(cl_device_type)0;
    if (!REQUIRE(status, is_all || (type != 0 && !(type & ~known)), CL_INVALID_DEVICE_TYPE,
                 "0x%llx is not a device type", (unsigned long long)type)) {
        return false;
    }
    const Discovery *discovery = discover_devices();
    const DeviceList *offered = &discovery->offered;
    found->count = 0;
    for (unsigned i = 0; i < offered->count; i++) {
        cl_device_type own = offered->items[i]->device.info.type;
        bool is_hidden = is_all && offered->items[i] == discovery->unlisted;
        if (type & (own | (i == 0 ? CL_DEVICE_TYPE_DEFAULT : 0)) && !is_hidden) {
            found->items[found->count++] = offered->items[i];
        }
    }
    stand_in_note_request(type, found->count == 0 && offered->count > 0, only_counts);
    return REQUIRE(status, found->count > 0 || !discovery->lacked_memory, CL_OUT_OF_HOST_MEMORY,
                   "memory ran out in the search for devices") &&
           REQUIRE(status, found->count > 0, CL_DEVICE_NOT_FOUND,
                   "no device of this type is offered; `anycl devices` says why");
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    cl_int status = CL_SUCCESS;
    DeviceList found = {0};
    if (check_platform(&status, platform) &&
        check_output_list(&status, num_entries, devices, num_devices) &&
        find_devices(&status, device_type, !devices, &found) && devices) {
        memcpy(devices, found.items, MIN(found.count, num_entries) * sizeof *devices);
    }
    if (num_devices && (status == CL_SUCCESS || status == CL_DEVICE_NOT_FOUND)) {
        *num_devices = found.count;
    }
    return status;
}

static cl_int get_absent_device(cl_platform_id platform, cl_uint index, const char **name,
                                const char **reason)
{
    const Discovery *discovery = discover_devices();
    cl_int status = CL_SUCCESS;
    if (!check_platform(&status, platform)) {
        return status;
    }
    if (index >= discovery->absent_count || !name || !reason) {
        return CL_INVALID_VALUE;
    }
    *name = discovery->absent[index].name;
    *reason = discovery->absent[index].why.reason;
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *func_name)
{
    static const struct {
        const char *name;
        void *address;
    } functions[] = {
        {"clIcdGetPlatformIDsKHR", (void *)clIcdGetPlatformIDsKHR},
        {"clGetPlatformInfo", (void *)get_own_platform_info},
        {"clGetKernelSubGroupInfoKHR", (void *)clGetKernelSubGroupInfoKHR},
        {"clGetKernelSuggestedLocalWorkSizeKHR", (void *)clGetKernelSuggestedLocalWorkSizeKHR},
        {"clHostMemAllocINTEL", (void *)clHostMemAllocINTEL},
        {"clDeviceMemAllocINTEL", (void *)clDeviceMemAllocINTEL},
        {"clSharedMemAllocINTEL", (void *)clSharedMemAllocINTEL},
        {"clMemFreeINTEL", (void *)clMemFreeINTEL},
        {"clMemBlockingFreeINTEL", (void *)clMemBlockingFreeINTEL},
        {"clGetMemAllocInfoINTEL", (void *)clGetMemAllocInfoINTEL},
        {"clSetKernelArgMemPointerINTEL", (void *)clSetKernelArgMemPointerINTEL},
        {"clEnqueueMemFillINTEL", (void *)clEnqueueMemFillINTEL},
        {"clEnqueueMemsetINTEL", (void *)clEnqueueMemsetINTEL},
        {"clEnqueueMemcpyINTEL", (void *)clEnqueueMemcpyINTEL},
        {"clEnqueueMigrateMemINTEL", (void *)clEnqueueMigrateMemINTEL},
        {"clEnqueueMemAdviseINTEL", (void *)clEnqueueMemAdviseINTEL},
        {"clCreateProgramWithILKHR", (void *)clCreateProgramWithIL},
        {"clGetAbsentDeviceANYCL", (void *)get_absent_device},
        {"clSetCacheFolderANYCL", (void *)clSetCacheFolderANYCL},
        {"clSetGLSourceANYCL", (void *)clSetGLSourceANYCL},
        {"clSetVulkanLoaderANYCL", (void *)clSetVulkanLoaderANYCL},
        {"clSetLogCallbackANYCL", (void *)clSetLogCallbackANYCL},
    };
    if (func_name && strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0) {
        stand_in_note_loader(); // which may ask about the platform before it calls that
    }
    for (size_t i = 0; func_name && i < COUNT_OF(functions); i++) {
        if (strcmp(func_name, functions[i].name) == 0) {
            return functions[i].address;
        }
    }
    if (func_name && strcmp(func_name, "clGetGLContextInfoKHR") == 0 && !linked_emulation()) {
        return (void *)clGetGLContextInfoKHR;
    }
    if (func_name) {
        emulation_lacks_entry_point(func_name);
    }
    return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
    return platform == &anycl ? clGetExtensionFunctionAddress(func_name) : NULL;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    return platform == &anycl ? CL_SUCCESS : refuse_handle(OBJECT_PLATFORM);
}

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}
