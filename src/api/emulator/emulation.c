// Makes the entry points answer and refuse as the profile's device does. This takes the place of
// ../emulation.c.
#include "api/emulation.h"

#include <string.h>

#include "api/check.h"
#include "api/emulator/describe.h"
#include "profile/queries.h"
#include "support/log.h"

static bool is_query_of(const ProfileQuery *query, ObjectKind kind)
{
    return query->id != CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE &&
           is_platform_query(query) == (kind == OBJECT_PLATFORM);
}

bool emulation_answers(const Query *query, ObjectKind asked, cl_int *status)
{
    const Profile *profile = active_profile();
    const ProfileAnswer *answer = profile_answer(profile, query->name);
    if (answer && is_query_of(find_query_by_id(query->name), asked)) {
        *status = answer_bytes(query, answer->bytes, answer->size);
        return true;
    }
    if (profile->answers && query_first_version(query->name) > profile->opencl_version) {
        *status = answer_unknown(query);
        return true;
    }
    return false;
}

uint64_t emulation_number(cl_uint query, uint64_t usual)
{
    return profile_number(active_profile(), query, usual);
}

const cl_image_format *emulation_image_formats(size_t *count)
{
    *count = active_profile()->image_format_count;
    return active_profile()->image_formats;
}

static bool check_constant_memory(cl_int *status, const Kernel *kernel)
{
    const IrKernel *ir = kernel->signature;
    unsigned long long size_limit =
        emulation_number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, UINT64_MAX);
    unsigned count_limit = (unsigned)emulation_number(CL_DEVICE_MAX_CONSTANT_ARGS, CL_UINT_MAX);
    unsigned count = 0;
    for (unsigned i = 0; i < kernel->argument_count; i++) {
        const IrArgument *argument = &ir->arguments.items[i];
        if (argument->kind != IR_ARGUMENT_BUFFER || argument->space != IR_CONSTANT_SPACE) {
            continue;
        }
        count++;
        const Memory *memory = kernel->arguments[i].memory;
        if (!REQUIRE(
                status, !memory || memory->size <= size_limit, CL_OUT_OF_RESOURCES,
                "constant argument %u of kernel '%s' has %zu bytes, and the device allows %llu", i,
                ir->name, memory->size, size_limit)) {
            return false;
        }
    }
    return REQUIRE(status, count <= count_limit, CL_OUT_OF_RESOURCES,
                   "kernel '%s' has %u constant arguments, and the device allows %u", ir->name,
                   count, count_limit);
}

bool emulation_check_launch(cl_int *status, const Kernel *kernel, const Launch *range)
{
    const ProfileBehaviour *behaviour = &active_profile()->behaviour;
    for (unsigned axis = 0; behaviour->address_bits == 32 && axis < 3; axis++) {
        uint64_t size = range->global_size[axis];
        if (!REQUIRE(status, size <= UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE,
                     "the size of dimension %u overflows the device's size_t", axis) ||
            !REQUIRE(status, range->global_offset[axis] <= UINT32_MAX - size,
                     CL_INVALID_GLOBAL_OFFSET,
                     "the ids of dimension %u overflow the device's size_t", axis)) {
            return false;
        }
    }
    return check_constant_memory(status, kernel);
}

// An error code alone would pass for the device's own.
static void say_not_emulated(const char *feature)
{
    log_message(LOG_ERROR, "not emulated, though %s has it: %s", active_profile()->name, feature);
}

void emulation_lacks(cl_device_info query, const char *feature)
{
    const ProfileAnswer *answer = profile_answer(active_profile(), query);
    for (size_t i = 0; answer && i < answer->size; i++) {
        if (((const char *)answer->bytes)[i] != 0) {
            say_not_emulated(feature);
            return;
        }
    }
}

void emulation_lacks_extension(const char *extension, const char *feature)
{
    if (strstr(profile_string(active_profile(), CL_DEVICE_EXTENSIONS, ""), extension)) {
        say_not_emulated(feature);
    }
}
