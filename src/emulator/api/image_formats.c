#include "emulator/api/image_formats.h"

#include <stdatomic.h>
#include <string.h>

#include "support/log.h"

#define OF_EVERY_VERSION(order)                                                                    \
    {order, CL_UNORM_INT8}, {order, CL_UNORM_INT16}, {order, CL_SIGNED_INT8},                      \
        {order, CL_SIGNED_INT16}, {order, CL_SIGNED_INT32}, {order, CL_UNSIGNED_INT8},             \
        {order, CL_UNSIGNED_INT16}, {order, CL_UNSIGNED_INT32}, {order, CL_HALF_FLOAT},            \
    {                                                                                              \
        order, CL_FLOAT                                                                            \
    }

enum {
    EMBEDDED_COUNT = 10,
    FULL_COUNT = 11,
};

// Each kind of device requires a longer start of the list. OpenCL 2 requires it all.
static const cl_image_format required[] = {
    OF_EVERY_VERSION(CL_RGBA), {CL_BGRA, CL_UNORM_INT8}, {CL_RGBA, CL_SNORM_INT8},
    {CL_RGBA, CL_SNORM_INT16}, OF_EVERY_VERSION(CL_R),   {CL_R, CL_SNORM_INT8},
    {CL_R, CL_SNORM_INT16},    OF_EVERY_VERSION(CL_RG),  {CL_RG, CL_SNORM_INT8},
    {CL_RG, CL_SNORM_INT16},
};

static size_t required_count(const Profile *profile)
{
    if (strcmp(profile_string(profile, CL_DEVICE_PROFILE, ""), "EMBEDDED_PROFILE") == 0) {
        return EMBEDDED_COUNT;
    }
    return profile->opencl_version / 100 == 2 ? COUNT_OF(required) : FULL_COUNT;
}

const cl_image_format *list_image_formats(const Profile *profile, size_t *count)
{
    static atomic_flag has_said = ATOMIC_FLAG_INIT;
    if (profile->image_formats) {
        *count = profile->image_format_count;
        return profile->image_formats;
    }
    *count = required_count(profile);
    if (!atomic_flag_test_and_set(&has_said)) {
        log_message(LOG_WARN,
                    "the image formats of %s are not known; the program is told of the %zu that "
                    "OpenCL requires",
                    profile->name, *count);
    }
    return required;
}

static bool is_listed(cl_image_format format, const cl_image_format *list, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (memcmp(&list[i], &format, sizeof format) == 0) {
            return true;
        }
    }
    return false;
}

bool may_have_image_format(const Profile *profile, cl_image_format format)
{
    static atomic_flag has_said = ATOMIC_FLAG_INIT;
    if (profile->image_formats) {
        return is_listed(format, profile->image_formats, profile->image_format_count);
    }
    if (!is_listed(format, required, required_count(profile)) &&
        !atomic_flag_test_and_set(&has_said)) {
        log_message(LOG_WARN,
                    "the image formats of %s are not known, and it may lack order 0x%x with type "
                    "0x%x, which OpenCL does not require",
                    profile->name, format.image_channel_order, format.image_channel_data_type);
    }
    return true;
}
