#include "devices/gpu/claims.h"

#include "support/resources.h"

enum {
    COARSEST_BINDING_ALIGNMENT = 256,
    SMALLEST_SUB_GROUP = 4,
    SMALLEST_GROUP_LIMIT = 256, // programs assume it, so larger groups than the driver's are merged
    LARGEST_GROUP_LIMIT = 1024,
    LARGEST_CONSTANT_SIZE = 1 << 24,
};

#define EXTENSIONS                                                                                 \
    "cl_khr_device_uuid cl_khr_suggested_local_work_size cl_khr_image2d_from_buffer "              \
    "cl_khr_integer_dot_product "                                                                  \
    "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "                              \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "                        \
    "cl_khr_local_int32_extended_atomics cl_khr_3d_image_writes cl_khr_subgroups "                 \
    "cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative cl_khr_subgroup_rotate "             \
    "cl_khr_subgroup_extended_types cl_khr_extended_bit_ops "                                      \
    "cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_vote "                                     \
    "cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_clustered_reduce"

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

// A GPU that shares the host's memory is taken to get a quarter.
static uint64_t memory_size(const GpuFacts *facts)
{
    if (facts->memory_mib > 0) {
        return (uint64_t)facts->memory_mib << 20;
    }
    return usable_memory_size() / 4;
}

// It may span half of the bindings, so that a kernel can read one such buffer and write another.
uint64_t largest_buffer(const GpuFacts *facts)
{
    uint64_t bindings = MAX((facts->target.block_count - 1) / 2, 2);
    return MIN(bindings * facts->target.binding_size, VARIANT_NARROW_OBJECT_SIZE);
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
    // OpenCL wants a buffer to be able to take a quarter of the memory.
    info->global_memory_size = MIN(memory_size(known), largest_buffer(known) * 4);
    info->max_allocation_size = MIN(memory_size(known), largest_buffer(known));
    info->max_constant_size = MIN(known->target.binding_size, LARGEST_CONSTANT_SIZE);

    bool has_fma = (known->target.guarantees & SHADER_FUSED_FMA) != 0;
    info->single_fp_config =
        (known->rounds_to_nearest ? CL_FP_ROUND_TO_NEAREST : CL_FP_ROUND_TO_ZERO) |
        (known->has_infinity_and_nan ? CL_FP_INF_NAN : 0) | (has_fma ? CL_FP_FMA : 0);
    info->target = compute_compile_target;
    info->target.has_fast_fma = has_fma;
    info->target.sub_group_size = known->sub_group_size;
    if (!known->rounds_to_nearest || !known->has_infinity_and_nan) {
        info->target.is_embedded_profile = true;
        info->target.extensions = EXTENSIONS " cles_khr_int64";
    }
}
