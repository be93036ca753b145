#include "compiler/front/opencl_c/request.h"

#include <string.h>

static bool lists(const CompileTarget *target, const char *name, size_t length)
{
    return text_has_word(target->extensions, name, length) ||
           text_has_word(target->features, name, length);
}

bool compile_target_has(const CompileTarget *target, const char *name)
{
    return lists(target, name, strlen(name));
}

bool compile_target_has_all(const CompileTarget *target, const char *names)
{
    while (*names && lists(target, names, strcspn(names, " "))) {
        names += strcspn(names, " ");
        names += strspn(names, " ");
    }
    return !*names;
}

unsigned compile_target_version(const CompileTarget *target)
{
    static const char required_by_3_1[] =
        "cl_khr_il_program cl_khr_spirv_queries cl_khr_device_uuid cl_khr_extended_bit_ops "
        "cl_khr_integer_dot_product cl_khr_suggested_local_work_size cl_khr_subgroup_rotate "
        "cl_khr_subgroup_extended_types cl_khr_subgroup_shuffle "
        "cl_khr_subgroup_shuffle_relative " FEATURE_SUB_GROUPS;
    if (target->opencl_version) {
        return target->opencl_version;
    }
    return compile_target_has_all(target, required_by_3_1) ? 310 : 300;
}

bool compile_target_takes(const CompileTarget *target, const BuildOptions *options, Text *log)
{
    for (size_t i = 0; i < options->vendor_options.count; i++) {
        const VendorOption *option = &options->vendor_options.items[i];
        if (!compile_target_has(target, option->extension)) {
            text_printf(log, "error: '%.200s' is not an option of this device, which lacks %s\n",
                        option->word, option->extension);
            return false;
        }
        if (option->is_unemulated) {
            text_printf(log, "error: '%.200s' is not emulated, though the device has %s\n",
                        option->word, option->extension);
            return false;
        }
    }
    return true;
}
