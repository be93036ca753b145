#include "devices/cpu/cpu.h"

#include <stdio.h>

#include "devices/cpu/group_size.h"
#include "devices/cpu/kernel.h"
#include "devices/cpu/launch.h"
#include "devices/cpu/machine.h"
#include "runtime/settings.h"

enum {
    PREFERRED_GROUP_MULTIPLE = 32,
    LOCAL_MEMORY_SIZE = 256 << 10,
    MAX_CONSTANT_SIZE = 16 << 20,
};

static const char extensions[] =
    "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
    "cl_khr_fp16 cl_khr_fp64 cl_khr_3d_image_writes cl_khr_depth_images cl_khr_srgb_image_writes "
    "cl_khr_subgroups cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative "
    "cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_vote cl_intel_subgroups "
    "cl_khr_subgroup_rotate cl_khr_subgroup_extended_types cl_khr_subgroup_clustered_reduce "
    "cl_khr_subgroup_non_uniform_arithmetic cl_khr_extended_bit_ops "
    "cl_khr_device_uuid cl_khr_gl_sharing cl_khr_suggested_local_work_size "
    "cl_khr_image2d_from_buffer "
    "cl_khr_integer_dot_product cl_intel_unified_shared_memory "
    "cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long "
    "cl_intel_required_subgroup_size "
    "cl_intel_spirv_subgroups " EXTENSIONS_OF_SPIRV;

static const char features[] =
    "__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst "
    "__opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices "
    "__opencl_c_int64 __opencl_c_fp64 __opencl_c_images __opencl_c_3d_image_writes "
    "__opencl_c_pipes __opencl_c_device_enqueue "
    "__opencl_c_read_write_images __opencl_c_generic_address_space "
    "__opencl_c_program_scope_global_variables " FEATURES_OF_DOT_PRODUCTS " "
    "__opencl_c_work_group_collective_functions __opencl_c_subgroups";

static cl_int start(Device *device, DeviceError *error)
{
    device->state = launcher_create(device->info.compute_units);
    if (!device->state) {
        snprintf(error->reason, sizeof error->reason, "out of memory");
        return CL_OUT_OF_HOST_MEMORY;
    }
    return CL_SUCCESS;
}

static void stop(Device *device)
{
    if (!device->is_sub_device) {
        native_stop();
    }
    launcher_destroy(device->state);
    device->state = NULL;
}

static cl_int launch(Device *device, const Launch *request, DeviceError *error)
{
    return launcher_run(device->state, request, error);
}

static void forget_kernel(Device *device, DeviceKernel *kernel)
{
    (void)device;
    cpu_kernel_forget(kernel);
}

static bool suggest_group_size(const Device *device, const Launch *request, size_t local_size[3])
{
    CpuKernel facts = {0};
    if (!cpu_kernel_survey(&facts, request->kernel)) {
        return false;
    }
    choose_group_size(request->global_size, facts.sees_groups, device->info.compute_units,
                      local_size);
    return true;
}

static const DeviceOps ops = {
    .start = start,
    .stop = stop,
    .launch = launch,
    .forget_kernel = forget_kernel,
    .suggest_group_size = suggest_group_size,
};

void cpu_describe(Device *device)
{
    uint32_t traits = native_traits();
    bool has_fma = traits & (1U << IR_TRAIT_FMA);
    cl_device_fp_config ieee = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    DeviceInfo *info = &device->info;
    *info = (DeviceInfo){
        .type = CL_DEVICE_TYPE_CPU,
        .has_sub_devices = true,
        .has_native_kernels = true,
        .has_dot_product_instructions = native_has_dot_product(),
        .compute_units = settings()->threads,
        .preferred_group_multiple = PREFERRED_GROUP_MULTIPLE,
        .max_group_size = INTERPRETER_MAX_GROUP_SIZE,
        .max_item_sizes = {INTERPRETER_MAX_GROUP_SIZE, INTERPRETER_MAX_GROUP_SIZE,
                           INTERPRETER_MAX_GROUP_SIZE},
        .has_non_uniform_groups = true,
        .local_memory_size = LOCAL_MEMORY_SIZE,
        .max_constant_size = MAX_CONSTANT_SIZE,
        .svm_capabilities = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                            CL_DEVICE_SVM_ATOMICS,
        .single_fp_config = ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | (has_fma ? CL_FP_FMA : 0) |
                            (traits & (1U << IR_TRAIT_DENORMALS) ? CL_FP_DENORM : 0),
        // cl_khr_fp64 requires the directed modes, which a kernel can ask of conversions only.
        .double_fp_config =
            ieee | CL_FP_FMA | CL_FP_DENORM | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF,
        .target =
            {
                .pointer_bits = sizeof(void *) * 8,
                .extensions = extensions,
                .features = features,
                .has_images = true,
                .has_fast_fma = has_fma,
                .sub_group_size = USUAL_SUB_GROUP_SIZE,
            },
    };
    machine_describe(info);
    info->max_allocation_size = info->global_memory_size / 2;
    device->ops = &ops;
    device->needs_own_thread = false;
}
