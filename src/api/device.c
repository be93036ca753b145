// What a device says of itself.
#include <CL/cl_ext.h>
#include <string.h>

#include "api/check.h"
#include "api/device_limits.h"
#include "api/emulation.h"
#include "api/il.h"
#include "api/platform.h"
#include "api/query.h"
#include "api/sub_device.h"
#include "api/sub_group.h"
#include "api/usm.h"
#include "api/version.h"
#include "compiler/ir/program_variables.h"
#include "runtime/printf.h"

enum {
    NOMINAL_CLOCK_MHZ = 1000, // where the system does not tell
};

typedef enum ValueType {
    UINT_VALUE,
    ULONG_VALUE,
    SIZE_VALUE,
} ValueType;

typedef struct FixedAnswer {
    cl_device_info name;
    ValueType type;
    cl_uint value;
} FixedAnswer;

static const FixedAnswer fixed_answers[] = {
    {CL_DEVICE_AVAILABLE, UINT_VALUE, CL_TRUE},
    {CL_DEVICE_COMPILER_AVAILABLE, UINT_VALUE, CL_TRUE},
    {CL_DEVICE_LINKER_AVAILABLE, UINT_VALUE, CL_TRUE},
    {CL_DEVICE_ENDIAN_LITTLE, UINT_VALUE, CL_TRUE},
    {CL_DEVICE_ERROR_CORRECTION_SUPPORT, UINT_VALUE, CL_FALSE},
    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, UINT_VALUE, 3},
    {CL_DEVICE_MAX_PARAMETER_SIZE, SIZE_VALUE, PARAMETER_SIZE_LIMIT},
    {CL_DEVICE_MAX_CONSTANT_ARGS, UINT_VALUE, CONSTANT_ARGUMENT_LIMIT},
    {CL_DEVICE_MEM_BASE_ADDR_ALIGN, UINT_VALUE, MEMORY_ALIGNMENT * 8},
    {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, UINT_VALUE, MEMORY_ALIGNMENT},
    {CL_DEVICE_PROFILING_TIMER_RESOLUTION, SIZE_VALUE, 1},
    {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, ULONG_VALUE, QUEUE_PROPERTIES},
    {CL_DEVICE_PRINTF_BUFFER_SIZE, SIZE_VALUE, PRINTF_BUFFER_SIZE},
    {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, UINT_VALUE, CL_TRUE},
    {CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, UINT_VALUE, 0},
    {CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, UINT_VALUE, 0},
    {CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, UINT_VALUE, 0},
    // The compiler merges work-items, so a kernel gains nothing from vectors.
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, UINT_VALUE, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, UINT_VALUE, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, UINT_VALUE, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, UINT_VALUE, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, UINT_VALUE, 1},

    // Absent features.
    {CL_DEVICE_LUID_VALID_KHR, UINT_VALUE, CL_FALSE},
    {CL_DEVICE_LUID_KHR, ULONG_VALUE, 0},
    {CL_DEVICE_NODE_MASK_KHR, UINT_VALUE, 0},
    {CL_DEVICE_PARTITION_AFFINITY_DOMAIN, ULONG_VALUE, 0},
};

// Each is zero on a device that does not list the feature or the extension.
static const struct {
    const char *feature;
    FixedAnswer answer;
} feature_answers[] = {
    {FEATURE_IMAGES, {CL_DEVICE_IMAGE_SUPPORT, UINT_VALUE, CL_TRUE}},
    {FEATURE_IMAGES, {CL_DEVICE_MAX_READ_IMAGE_ARGS, UINT_VALUE, READ_IMAGE_ARGUMENT_LIMIT}},
    {FEATURE_IMAGES, {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, UINT_VALUE, WRITE_IMAGE_ARGUMENT_LIMIT}},
    {FEATURE_IMAGES, {CL_DEVICE_MAX_SAMPLERS, UINT_VALUE, SAMPLER_LIMIT}},
    {FEATURE_IMAGES, {CL_DEVICE_IMAGE2D_MAX_WIDTH, SIZE_VALUE, IMAGE_2D_SIZE_LIMIT}},
    {FEATURE_IMAGES, {CL_DEVICE_IMAGE2D_MAX_HEIGHT, SIZE_VALUE, IMAGE_2D_SIZE_LIMIT}},
    {FEATURE_IMAGES, {CL_DEVICE_IMAGE3D_MAX_WIDTH, SIZE_VALUE, IMAGE_3D_SIZE_LIMIT}},
    {FEATURE_IMAGES, {CL_DEVICE_IMAGE3D_MAX_HEIGHT, SIZE_VALUE, IMAGE_3D_SIZE_LIMIT}},
    {FEATURE_IMAGES, {CL_DEVICE_IMAGE3D_MAX_DEPTH, SIZE_VALUE, IMAGE_3D_SIZE_LIMIT}},
    {FEATURE_IMAGES, {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, SIZE_VALUE, IMAGE_LAYER_LIMIT}},
    // Images are linear memory, so any pixel may start one, or a row.
    {"cl_khr_image2d_from_buffer", {CL_DEVICE_IMAGE_PITCH_ALIGNMENT, UINT_VALUE, 1}},
    {"cl_khr_image2d_from_buffer", {CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, UINT_VALUE, 1}},
    {"cl_khr_integer_dot_product",
     {CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR, ULONG_VALUE,
      CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
          CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR}},
    {"cl_khr_fp16", {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, UINT_VALUE, 1}},
    {"cl_khr_fp16", {CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, UINT_VALUE, 1}},
    {FEATURE_READ_WRITE_IMAGES,
     {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, UINT_VALUE, WRITE_IMAGE_ARGUMENT_LIMIT}},
    {FEATURE_GLOBAL_VARIABLES,
     {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, SIZE_VALUE, GLOBAL_VARIABLE_SIZE_LIMIT}},
    {FEATURE_GLOBAL_VARIABLES,
     {CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, SIZE_VALUE, GLOBAL_VARIABLES_TOTAL_LIMIT}},
    {FEATURE_PIPES, {CL_DEVICE_PIPE_SUPPORT, UINT_VALUE, CL_TRUE}},
    {FEATURE_PIPES, {CL_DEVICE_MAX_PIPE_ARGS, UINT_VALUE, PIPE_ARGUMENT_LIMIT}},
    {FEATURE_PIPES, {CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, UINT_VALUE, CLAIMED_FOR_NO_LIMIT}},
    {FEATURE_PIPES, {CL_DEVICE_PIPE_MAX_PACKET_SIZE, UINT_VALUE, PIPE_PACKET_SIZE_LIMIT}},
    {FEATURE_DEVICE_ENQUEUE,
     {CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, ULONG_VALUE,
      CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT}},
    {FEATURE_DEVICE_ENQUEUE, {CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, ULONG_VALUE, QUEUE_PROPERTIES}},
    {FEATURE_DEVICE_ENQUEUE,
     {CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, UINT_VALUE, USUAL_DEVICE_QUEUE_SIZE}},
    {FEATURE_DEVICE_ENQUEUE,
     {CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, UINT_VALUE, DEVICE_QUEUE_SIZE_LIMIT}},
    {FEATURE_DEVICE_ENQUEUE, {CL_DEVICE_MAX_ON_DEVICE_QUEUES, UINT_VALUE, CLAIMED_FOR_NO_LIMIT}},
    {FEATURE_DEVICE_ENQUEUE, {CL_DEVICE_MAX_ON_DEVICE_EVENTS, UINT_VALUE, CLAIMED_FOR_NO_LIMIT}},
    {FEATURE_GENERIC_SPACE, {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, UINT_VALUE, CL_TRUE}},
    {FEATURE_SUB_GROUPS, {CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, UINT_VALUE, CL_TRUE}},
    {"__opencl_c_work_group_collective_functions",
     {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, UINT_VALUE, CL_TRUE}},
};

static cl_int answer_fixed(const Query *query, ValueType type, cl_uint value)
{
    if (type == UINT_VALUE) {
        return answer_uint(query, value);
    }
    return type == ULONG_VALUE ? answer_ulong(query, value) : answer_size(query, value);
}

static cl_int answer_from_tables(const Query *query, const CompileTarget *target)
{
    for (size_t i = 0; i < COUNT_OF(feature_answers); i++) {
        const FixedAnswer *answer = &feature_answers[i].answer;
        if (answer->name == query->name) {
            bool is_listed = compile_target_has(target, feature_answers[i].feature);
            return answer_fixed(query, answer->type, is_listed ? answer->value : 0);
        }
    }
    for (size_t i = 0; i < COUNT_OF(fixed_answers); i++) {
        if (fixed_answers[i].name == query->name) {
            return answer_fixed(query, fixed_answers[i].type, fixed_answers[i].value);
        }
    }
    return answer_unknown(query);
}

static cl_int answer_vector_width(const Query *query, const DeviceInfo *info, size_t element_size)
{
    return answer_uint(query, (cl_uint)MIN(MAX(info->native_vector_bytes / element_size, 1), 16));
}

static cl_device_atomic_capabilities atomic_capabilities(const CompileTarget *target)
{
    static const struct {
        const char *feature;
        cl_device_atomic_capabilities bit;
    } optional[] = {
        {FEATURE_ACQUIRE_RELEASE, CL_DEVICE_ATOMIC_ORDER_ACQ_REL},
        {FEATURE_SEQ_CST, CL_DEVICE_ATOMIC_ORDER_SEQ_CST},
        {FEATURE_DEVICE_SCOPE, CL_DEVICE_ATOMIC_SCOPE_DEVICE},
        {FEATURE_ALL_DEVICES_SCOPE, CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES},
    };
    cl_device_atomic_capabilities bits =
        CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
    for (size_t i = 0; i < COUNT_OF(optional); i++) {
        bits |= compile_target_has(target, optional[i].feature) ? optional[i].bit : 0;
    }
    return bits;
}

// Where the hardware tells none, it follows from what stays the same between runs and releases.
static cl_int answer_uuid(const Query *query, const DeviceInfo *info)
{
    static const uint8_t none[CL_UUID_SIZE_KHR];
    static const char driver[] = "AnyCL " ANYCL_VERSION;
    if (query->name == CL_DEVICE_UUID_KHR && memcmp(info->uuid, none, sizeof none) != 0) {
        return answer_bytes(query, info->uuid, sizeof info->uuid);
    }
    const char *name = query->name == CL_DEVICE_UUID_KHR ? info->name : driver;
    Hash128 hash = hash_bytes_128(name, strlen(name));
    uint8_t uuid[CL_UUID_SIZE_KHR];
    memcpy(uuid, &hash, sizeof uuid);
    uuid[6] = (uuid[6] & 0x0f) | 0x80; // version 8 of RFC 9562, whose bits are the vendor's
    uuid[8] = (uuid[8] & 0x3f) | 0x80;
    return answer_bytes(query, uuid, sizeof uuid);
}

static cl_int answer_dot_product_acceleration(const Query *query, const DeviceInfo *info)
{
    cl_bool has = info->has_dot_product_instructions;
    const cl_device_integer_dot_product_acceleration_properties_khr accelerated = {
        .signed_accelerated = has,
        .unsigned_accelerated = has,
        .mixed_signedness_accelerated = has};
    return answer_bytes(query, &accelerated, sizeof accelerated);
}

static cl_device_fp_config half_fp_config(const DeviceInfo *info)
{
    if (!compile_target_has(&info->target, "cl_khr_fp16")) {
        return 0;
    }
    return CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM | CL_FP_FMA |
           (info->has_native_halves ? 0 : CL_FP_SOFT_FLOAT);
}

static cl_int answer_about_hardware(const Query *query, const Executor *device)
{
    const DeviceInfo *info = &device->device.info;
    bool has_double = info->double_fp_config != 0;
    switch (query->name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return answer_uint(query, info->compute_units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        // Programs rank devices by units times clock, and would take one with 0 for useless.
        return answer_uint(query, info->clock_mhz > 0 ? info->clock_mhz : NOMINAL_CLOCK_MHZ);
    case CL_DEVICE_UUID_KHR:
    case CL_DRIVER_UUID_KHR:
        return answer_uuid(query, info);
    case CL_DEVICE_EXECUTION_CAPABILITIES:
        return answer_ulong(query, CL_EXEC_KERNEL |
                                       (info->has_native_kernels ? CL_EXEC_NATIVE_KERNEL : 0));
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
        return answer_dot_product_acceleration(query, info);
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
        return answer_usm_capabilities(query, info);
    case CL_DEVICE_ADDRESS_BITS:
        return answer_uint(query, info->target.pointer_bits);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return answer_size(query, info->max_group_size);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return answer_bytes(query, info->max_item_sizes, sizeof info->max_item_sizes);
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
        return answer_uint(query, info->has_non_uniform_groups);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return answer_size(query, info->preferred_group_multiple);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
        return answer_about_sub_groups(query, info);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
        return answer_vector_width(query, info, sizeof(cl_char));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
        return answer_vector_width(query, info, sizeof(cl_short));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
        return answer_vector_width(query, info, sizeof(cl_int));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
        return answer_vector_width(query, info, sizeof(cl_long));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
        return has_double ? answer_vector_width(query, info, sizeof(cl_double))
                          : answer_uint(query, 0);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
        return answer_uint(query, has_double);
    case CL_DEVICE_HALF_FP_CONFIG:
        return answer_ulong(query, half_fp_config(info));
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return answer_ulong(query, info->single_fp_config);
    case CL_DEVICE_DOUBLE_FP_CONFIG:
        return answer_ulong(query, info->double_fp_config);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return answer_ulong(query, info->global_memory_size);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return answer_ulong(query, info->max_allocation_size);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return answer_uint(query, !executor_has_storage(device) || info->shares_host_memory);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
        return answer_uint(query, info->cache_size ? CL_READ_WRITE_CACHE : CL_NONE);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
        return answer_ulong(query, info->cache_size);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
        return answer_uint(query, info->cache_line_size);
    case CL_DEVICE_LOCAL_MEM_TYPE:
        return answer_uint(query, info->has_dedicated_local_memory ? CL_LOCAL : CL_GLOBAL);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return answer_ulong(query, info->local_memory_size);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
        return answer_ulong(query, atomic_capabilities(&info->target));
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return answer_ulong(query, atomic_capabilities(&info->target) |
                                       CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                       CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    case CL_DEVICE_SVM_CAPABILITIES:
        return answer_ulong(query, info->svm_capabilities);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
        return answer_ulong(query, info->max_constant_size);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
        return answer_size(query, info->target.has_images ? image_buffer_size_limit(device) : 0);
    default:
        return answer_from_tables(query, &info->target);
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, device, OBJECT_DEVICE)) {
        return status;
    }
    if (emulation_answers(&query, OBJECT_DEVICE, &status)) {
        return status;
    }
    const DeviceInfo *info = &device->device.info;
    switch (param_name) {
    case CL_DEVICE_PLATFORM:
        return answer_pointer(&query, the_platform());
    case CL_DEVICE_TYPE:
        return answer_ulong(&query, info->type);
    case CL_DEVICE_NAME:
        return answer_string(&query, info->name);
    case CL_DEVICE_VENDOR:
        return answer_string(&query, info->vendor);
    case CL_DEVICE_VENDOR_ID:
        return answer_uint(&query, info->vendor_id);
    case CL_DRIVER_VERSION:
        return answer_string(&query, ANYCL_VERSION);
    case CL_DEVICE_PROFILE:
        return answer_string(&query, info->target.is_embedded_profile ? "EMBEDDED_PROFILE"
                                                                      : "FULL_PROFILE");
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
        return answer_string(&query, "v0000-01-01-00"); // none: AnyCL is not certified
    case CL_DEVICE_VERSION:
    case CL_DEVICE_NUMERIC_VERSION:
    case CL_DEVICE_OPENCL_C_VERSION:
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
    case CL_DEVICE_OPENCL_C_FEATURES:
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return answer_about_versions(&query, &info->target);
    case CL_DEVICE_EXTENSIONS:
        return answer_string(&query, info->target.extensions);
    case CL_DEVICE_BUILT_IN_KERNELS:
        return answer_string(&query, "");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
        return answer_bytes(&query, NULL, 0);
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR:
    case CL_DEVICE_SPIRV_EXTENSIONS_KHR:
    case CL_DEVICE_SPIRV_CAPABILITIES_KHR:
        return answer_about_spirv(&query, &info->target);
    case CL_DEVICE_PARENT_DEVICE:
    case CL_DEVICE_REFERENCE_COUNT:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    case CL_DEVICE_PARTITION_PROPERTIES:
    case CL_DEVICE_PARTITION_TYPE:
        return answer_about_partitions(&query, device);
    default:
        return answer_about_hardware(&query, device);
    }
}

// Profiling reads the host's clock for every device.
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp,
                               cl_ulong *host_timestamp)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, device, OBJECT_DEVICE) &&
        REQUIRE(&status, device_timestamp && host_timestamp, CL_INVALID_VALUE,
                "there is nowhere to put the time")) {
        *device_timestamp = *host_timestamp = monotonic_nanoseconds();
    }
    return status;
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
    cl_ulong device_timestamp;
    return clGetDeviceAndHostTimer(device, &device_timestamp, host_timestamp);
}
