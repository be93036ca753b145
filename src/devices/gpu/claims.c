#include "devices/gpu/claims.h"

#include <stdio.h>
#include <string.h>

#include "support/resources.h"

enum {
    COARSEST_BINDING_ALIGNMENT = 256,
    SMALLEST_SUB_GROUP = 4,
    SMALLEST_GROUP_LIMIT = 256, // programs assume it, so larger groups than the driver's are merged
    LARGEST_GROUP_LIMIT = 1024,
    LARGEST_CONSTANT_SIZE = 1 << 24,
    AMPLE_BUFFER_SIZE = 1 << 30, // OpenCL asks no more of a device, whatever its memory
    FEWEST_BINDINGS_TO_SHARE = 16,
};

#define EXTENSIONS                                                                                 \
    "cl_khr_device_uuid cl_khr_gl_sharing cl_khr_suggested_local_work_size "                       \
    "cl_khr_image2d_from_buffer "                                                                  \
    "cl_khr_integer_dot_product cl_khr_depth_images cl_khr_srgb_image_writes "                     \
    "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "                              \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "                        \
    "cl_khr_local_int32_extended_atomics cl_khr_3d_image_writes cl_khr_subgroups "                 \
    "cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative cl_khr_subgroup_rotate "             \
    "cl_khr_subgroup_extended_types cl_khr_extended_bit_ops "                                      \
    "cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_vote "                                     \
    "cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_clustered_reduce "                     \
    "cl_intel_required_subgroup_size " EXTENSIONS_OF_SPIRV

const CompileTarget compute_compile_target = {
    .pointer_bits = sizeof(void *) * 8, // the cpu device's, which may have to run the same module
    .extensions = EXTENSIONS,
    .features = "__opencl_c_int64 __opencl_c_images __opencl_c_3d_image_writes "
                "__opencl_c_read_write_images __opencl_c_generic_address_space "
                "__opencl_c_program_scope_global_variables " FEATURES_OF_DOT_PRODUCTS " "
                "__opencl_c_work_group_collective_functions __opencl_c_subgroups "
                "__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst "
                "__opencl_c_atomic_scope_device",
    .has_images = true,
    .sub_group_size = USUAL_SUB_GROUP_SIZE,
};

static void limit_bindings(GpuFacts *facts)
{
    ShaderTarget *target = &facts->target;
    bool is_narrow = sizeof(void *) == sizeof(uint32_t);
    uint64_t size_limit = is_narrow ? 1 << NARROW_BINDING_BITS : VARIANT_NARROW_OBJECT_SIZE;
    facts->binding_alignment = MAX(facts->binding_alignment, COARSEST_BINDING_ALIGNMENT);
    target->binding_size = (uint32_t)MIN(target->binding_size, size_limit);
    target->binding_size -= target->binding_size % facts->binding_alignment;
    target->block_count =
        MIN(target->block_count, is_narrow ? NARROW_BINDING_LIMIT : SHADER_BINDING_LIMIT);
}

void read_claims(Gpu *gpu)
{
    GpuFacts *facts = &gpu->facts;
    gpu->api->read_claims(gpu->driver, facts);
    limit_bindings(facts);
    facts->target.proves_completion = !gpu->driver->reports_resets;

    // Sub-groups narrower than any vector of the CPU, where a launch may have to run, go unused.
    uint32_t native = facts->target.sub_group_size;
    bool is_usable = is_power_of_two(native) && native >= SMALLEST_SUB_GROUP;
    facts->target.sub_group_size = is_usable ? native : 0;
    facts->sub_group_size =
        is_usable ? MIN(native, LARGEST_REQUIRED_SUB_GROUP) : USUAL_SUB_GROUP_SIZE;
}

// Memory that the host sees cannot be moved together for a launch that is short of bindings.
void settle_claims(GpuFacts *facts)
{
    if (facts->target.capabilities & SHADER_BUFFER_ADDRESSES) {
        facts->target.block_count = facts->target.binding_size = UINT32_MAX;
        limit_bindings(facts);
    }
    facts->shares_host_memory &= facts->target.block_count >= FEWEST_BINDINGS_TO_SHARE;
}

bool has_real_pointers(const GpuFacts *facts)
{
    uint32_t needed = SHADER_BUFFER_ADDRESSES | SHADER_INT64;
    return (facts->target.capabilities & needed) == needed && sizeof(void *) == sizeof(uint64_t);
}

// Where the API does not tell, the GPU is taken to get a quarter of the host's memory.
uint64_t memory_size(const GpuFacts *facts)
{
    if (facts->memory_mib > 0) {
        return (uint64_t)facts->memory_mib << 20;
    }
    return usable_memory_size() / 4;
}

// Without real pointers, it may span half of the bindings, so that a kernel can read one such
// buffer and write another.
uint64_t largest_buffer(const GpuFacts *facts)
{
    uint64_t bindings = MAX((facts->target.block_count - 1) / 2, 2);
    uint64_t size = MIN(bindings * facts->target.binding_size, VARIANT_NARROW_OBJECT_SIZE);
    if (has_real_pointers(facts)) {
        size = MAX(size, memory_size(facts) / 4);
    }
    return facts->largest_buffer_mib > 0 ? MIN(size, (uint64_t)facts->largest_buffer_mib << 20)
                                         : size;
}

static void describe_memory(const GpuFacts *facts, DeviceInfo *info)
{
    uint64_t largest = largest_buffer(facts);
    // OpenCL wants a buffer to be able to take a quarter of the memory.
    bool is_ample = has_real_pointers(facts) && largest >= AMPLE_BUFFER_SIZE;
    info->global_memory_size = is_ample ? memory_size(facts) : MIN(memory_size(facts), largest * 4);
    info->max_allocation_size = MIN(memory_size(facts), largest);
    info->max_constant_size = MIN(facts->target.binding_size, LARGEST_CONSTANT_SIZE);
    info->shares_host_memory = facts->shares_host_memory;
    info->svm_capabilities = has_real_pointers(facts) ? CL_DEVICE_SVM_COARSE_GRAIN_BUFFER : 0;
}

static void describe_language(const GpuFacts *facts, DeviceInfo *info)
{
    CompileTarget *target = &info->target;
    *target = compute_compile_target;
    target->has_fast_fma = (facts->target.guarantees & SHADER_FUSED_FMA) != 0;
    target->sub_group_size = facts->sub_group_size;
    target->is_embedded_profile = !facts->rounds_to_nearest || !facts->has_infinity_and_nan;
    bool has_doubles = info->double_fp_config != 0;
    bool has_long_atomics = (facts->target.capabilities & SHADER_INT64_ATOMICS) != 0;
    snprintf(info->extension_list, sizeof info->extension_list, "%s%s%s%s%s%s", target->extensions,
             info->has_native_halves ? " cl_khr_fp16" : "", has_doubles ? " cl_khr_fp64" : "",
             has_long_atomics ? " cl_khr_int64_base_atomics cl_khr_int64_extended_atomics" : "",
             has_real_pointers(facts) ? " cl_intel_unified_shared_memory" : "",
             target->is_embedded_profile ? " cles_khr_int64" : "");
    snprintf(info->feature_list, sizeof info->feature_list, "%s%s", target->features,
             has_doubles ? " __opencl_c_fp64" : "");
    target->extensions = info->extension_list;
    target->features = info->feature_list;
}

void describe_compute_device(const void *facts, DeviceInfo *info)
{
    const GpuFacts *known = facts;
    size_t group_limit =
        MIN(MAX(known->target.max_invocations, SMALLEST_GROUP_LIMIT), LARGEST_GROUP_LIMIT);
    info->max_group_size = group_limit;
    for (unsigned d = 0; d < 3; d++) {
        info->max_item_sizes[d] = group_limit;
    }
    describe_memory(known, info);

    bool has_fma = (known->target.guarantees & SHADER_FUSED_FMA) != 0;
    info->single_fp_config =
        (known->rounds_to_nearest ? CL_FP_ROUND_TO_NEAREST : CL_FP_ROUND_TO_ZERO) |
        (known->has_infinity_and_nan ? CL_FP_INF_NAN : 0) | (has_fma ? CL_FP_FMA : 0);
    info->has_native_halves = shader_has_type(&known->target, IR_F16);
    if (shader_has_type(&known->target, IR_F64)) {
        // cl_khr_fp64 requires the directed modes, which a kernel can ask of conversions only.
        info->double_fp_config = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_FMA |
                                 CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_DENORM;
    }
    info->has_dot_product_instructions =
        known->has_quick_dot_products && known->target.capabilities & SHADER_DOT_PRODUCTS;
    memcpy(info->uuid, known->uuid, sizeof info->uuid);
    describe_language(known, info);
}
