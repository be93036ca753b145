// Turns a profile's answers into the limits that the runtime checks, and the compiler's target.
#include "emulator/device/describe.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "emulator/device/extensions.h"
#include "support/text.h"

enum {
    WIDEST_BALLOT = 128,
};

typedef struct Describing {
    DeviceInfo *info;
    const Profile *profile;
} Describing;

static void append_listed_features(Text *features, const ProfileAnswer *answer)
{
    const cl_name_version *names = answer->bytes;
    for (size_t i = 0; i < answer->size / sizeof *names; i++) {
        text_printf(features, "%s ", names[i].name);
    }
}

// A device before OpenCL 3.0 lists no features, but its version, extensions and limits imply them.
static const char *features_of(const Profile *profile, const CompileTarget *target)
{
    Text features = {.arena = profile->arena};
    const ProfileAnswer *listed = profile_answer(profile, CL_DEVICE_OPENCL_C_FEATURES);
    if (listed) {
        append_listed_features(&features, listed);
        return text_string(&features);
    }
    bool is_version_2 = profile->opencl_version / 100 == 2;
    uint64_t atomics = profile_number(profile, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,
                                      is_version_2 ? UINT64_MAX : 0);
    const struct {
        bool is_present;
        const char *names;
    } implied[] = {
        {!target->is_embedded_profile || compile_target_has(target, "cles_khr_int64"),
         "__opencl_c_int64"},
        {compile_target_has(target, "cl_khr_fp64"), "__opencl_c_fp64"},
        {target->has_images, "__opencl_c_images"},
        {compile_target_has(target, "cl_khr_3d_image_writes"), "__opencl_c_3d_image_writes"},
        {profile_number(profile, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS,
                        target->has_images && is_version_2) != 0,
         FEATURE_READ_WRITE_IMAGES},
        {profile_number(profile, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, is_version_2) != 0,
         FEATURE_GENERIC_SPACE},
        {profile_number(profile, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, is_version_2) != 0,
         FEATURE_GLOBAL_VARIABLES},
        {is_version_2, "__opencl_c_pipes __opencl_c_device_enqueue "
                       "__opencl_c_work_group_collective_functions"},
        {atomics & CL_DEVICE_ATOMIC_ORDER_ACQ_REL, FEATURE_ACQUIRE_RELEASE},
        {atomics & CL_DEVICE_ATOMIC_ORDER_SEQ_CST, FEATURE_SEQ_CST},
        {atomics & CL_DEVICE_ATOMIC_SCOPE_DEVICE, FEATURE_DEVICE_SCOPE},
        {atomics & CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES, FEATURE_ALL_DEVICES_SCOPE},
    };
    for (size_t i = 0; i < COUNT_OF(implied); i++) {
        if (implied[i].is_present) {
            text_printf(&features, "%s ", implied[i].names);
        }
    }
    return text_string(&features);
}

static unsigned sub_group_size_of(const Profile *profile, const CompileTarget *target)
{
    if (!compile_target_has(target, "cl_khr_subgroups") &&
        !compile_target_has(target, "cl_intel_subgroups") &&
        !compile_target_has(target, FEATURE_SUB_GROUPS)) {
        return 0;
    }
    return 1U << floor_log2(MIN(profile->behaviour.simd_width, WIDEST_BALLOT));
}

static void describe_target(CompileTarget *target, const Profile *profile)
{
    *target = (CompileTarget){
        .pointer_bits = profile->behaviour.address_bits,
        .opencl_version = profile->opencl_version,
        .extensions = profile_string(profile, CL_DEVICE_EXTENSIONS, ""),
        .macros = profile->macros,
        .has_images = profile_number(profile, CL_DEVICE_IMAGE_SUPPORT, CL_FALSE),
        .has_fast_fma = (profile_number(profile, CL_DEVICE_SINGLE_FP_CONFIG, 0) & CL_FP_FMA) != 0,
        .is_embedded_profile =
            strcmp(profile_string(profile, CL_DEVICE_PROFILE, ""), "EMBEDDED_PROFILE") == 0,
    };
    target->features = features_of(profile, target);
    target->missing = list_missing_features(profile->arena, target);
    target->sub_group_size = sub_group_size_of(profile, target);
}

static void describe_memory(DeviceInfo *info, const Profile *profile)
{
    info->global_memory_size =
        profile_number(profile, CL_DEVICE_GLOBAL_MEM_SIZE, info->global_memory_size);
    info->max_allocation_size =
        profile_number(profile, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->global_memory_size / 4);
    info->cache_size = profile_number(profile, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 0);
    info->cache_line_size =
        (cl_uint)profile_number(profile, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 0);
    info->local_memory_size =
        profile_number(profile, CL_DEVICE_LOCAL_MEM_SIZE, info->local_memory_size);
    info->has_dedicated_local_memory =
        profile_number(profile, CL_DEVICE_LOCAL_MEM_TYPE, CL_LOCAL) == CL_LOCAL;
    info->svm_capabilities =
        profile_number(profile, CL_DEVICE_SVM_CAPABILITIES,
                       profile->opencl_version / 100 == 2 ? CL_DEVICE_SVM_COARSE_GRAIN_BUFFER : 0);
    info->max_constant_size =
        profile_number(profile, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, info->max_constant_size);
}

static void describe(Arena *arena, void *context)
{
    (void)arena; // it is the profile's
    DeviceInfo *info = ((Describing *)context)->info;
    const Profile *profile = ((Describing *)context)->profile;
    snprintf(info->name, sizeof info->name, "%s", profile_string(profile, CL_DEVICE_NAME, ""));
    snprintf(info->vendor, sizeof info->vendor, "%s",
             profile_string(profile, CL_DEVICE_VENDOR, ""));
    info->type = profile_number(profile, CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU);
    info->compute_units = profile->behaviour.compute_units;
    info->clock_mhz = (cl_uint)profile_number(profile, CL_DEVICE_MAX_CLOCK_FREQUENCY, 0);
    info->native_vector_bytes = 0;
    info->preferred_group_multiple = (cl_uint)profile_number(
        profile, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, profile->behaviour.simd_width);
    info->max_group_size = (size_t)profile_number(profile, CL_DEVICE_MAX_WORK_GROUP_SIZE, 1);
    const ProfileAnswer *sizes = profile_answer(profile, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    for (unsigned axis = 0; axis < 3; axis++) {
        info->max_item_sizes[axis] =
            sizes ? ((const size_t *)sizes->bytes)[axis] : info->max_group_size;
    }
    info->has_non_uniform_groups = profile_number(profile, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT,
                                                  profile->opencl_version / 100 == 2);
    info->has_native_kernels =
        profile_number(profile, CL_DEVICE_EXECUTION_CAPABILITIES, 0) & CL_EXEC_NATIVE_KERNEL;
    describe_memory(info, profile);
    describe_target(&info->target, profile);
    info->has_non_uniform_groups |=
        compile_target_has(&info->target, "cl_arm_non_uniform_work_group_size");
    info->single_fp_config =
        profile_number(profile, CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST);
    if (!compile_target_has(&info->target, "cl_khr_fp64")) {
        info->double_fp_config = 0;
    }
}

bool describe_from_profile(DeviceInfo *info, const Profile *profile)
{
    return arena_guard(profile->arena, describe, &(Describing){info, profile}) == ARENA_OK;
}

bool kernels_fit_device(const IrModule *module, const DeviceInfo *info, const Profile *profile,
                        Text *log)
{
    const ProfileBehaviour *truth = &profile->behaviour;
    uint64_t most_items =
        truth->true_max_group_size ? truth->true_max_group_size : info->max_group_size;
    uint64_t most_bytes =
        truth->true_local_memory_size ? truth->true_local_memory_size : info->local_memory_size;
    size_t length_before = log->length;
    for (size_t i = 0; i < module->kernels.count; i++) {
        const IrKernel *kernel = module->kernels.items[i];
        const uint32_t *size = kernel->required_size;
        bool is_too_large = (double)size[0] * size[1] * size[2] > (double)most_items;
        for (unsigned axis = 0; axis < 3; axis++) {
            is_too_large |= size[axis] > info->max_item_sizes[axis];
        }
        if (is_too_large) {
            text_printf(log,
                        "error: kernel '%s' requires groups of %u x %u x %u, and %s runs at most "
                        "%" PRIu64 " items, within %zu x %zu x %zu\n",
                        kernel->name, size[0], size[1], size[2], profile->name, most_items,
                        info->max_item_sizes[0], info->max_item_sizes[1], info->max_item_sizes[2]);
        }
        if (kernel->local_size > most_bytes) {
            text_printf(log,
                        "error: kernel '%s' has %" PRIu64
                        " bytes of local memory, and %s has %" PRIu64 "\n",
                        kernel->name, (uint64_t)kernel->local_size, profile->name, most_bytes);
        }
    }
    return log->length == length_before;
}
