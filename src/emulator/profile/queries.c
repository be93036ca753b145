#include "emulator/profile/queries.h"

#include <CL/cl_ext.h>
#include <string.h>

#include "support/util.h"

#define NAMED(constant) #constant, constant

static const QuerySymbol device_types[] = {
    {NAMED(CL_DEVICE_TYPE_DEFAULT), "Default"}, {NAMED(CL_DEVICE_TYPE_CPU), "CPU"},
    {NAMED(CL_DEVICE_TYPE_GPU), "GPU"},         {NAMED(CL_DEVICE_TYPE_ACCELERATOR), "Accelerator"},
    {NAMED(CL_DEVICE_TYPE_CUSTOM), "Custom"},   {0},
};

static const QuerySymbol float_flags[] = {
    {NAMED(CL_FP_DENORM), "Denormals"},
    {NAMED(CL_FP_INF_NAN), "Infinity and NANs"},
    {NAMED(CL_FP_ROUND_TO_NEAREST), "Round to nearest"},
    {NAMED(CL_FP_ROUND_TO_ZERO), "Round to zero"},
    {NAMED(CL_FP_ROUND_TO_INF), "Round to infinity"},
    {NAMED(CL_FP_FMA), "IEEE754-2008 fused multiply-add"},
    {NAMED(CL_FP_SOFT_FLOAT), "Support is emulated in software"},
    {NAMED(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT), "Correctly-rounded divide and sqrt operations"},
    {0},
};

static const QuerySymbol svm_flags[] = {
    {NAMED(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER), "Coarse-grained buffer sharing"},
    {NAMED(CL_DEVICE_SVM_FINE_GRAIN_BUFFER), "Fine-grained buffer sharing"},
    {NAMED(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM), "Fine-grained system sharing"},
    {NAMED(CL_DEVICE_SVM_ATOMICS), "Atomics"},
    {0},
};

static const QuerySymbol atomic_flags[] = {
    {NAMED(CL_DEVICE_ATOMIC_ORDER_RELAXED), "relaxed"},
    {NAMED(CL_DEVICE_ATOMIC_ORDER_ACQ_REL), "acquire/release"},
    {NAMED(CL_DEVICE_ATOMIC_ORDER_SEQ_CST), "sequentially-consistent"},
    {NAMED(CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM), "work-item scope"},
    {NAMED(CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP), "work-group scope"},
    {NAMED(CL_DEVICE_ATOMIC_SCOPE_DEVICE), "device scope"},
    {NAMED(CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES), "all-devices scope"},
    {0},
};

static const QuerySymbol queue_flags[] = {
    {NAMED(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), "Out-of-order execution"},
    {NAMED(CL_QUEUE_PROFILING_ENABLE), "Profiling"},
    {0},
};

static const QuerySymbol enqueue_flags[] = {
    {NAMED(CL_DEVICE_QUEUE_SUPPORTED), "supported"},
    {NAMED(CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT), "replaceable default queue"},
    {0},
};

static const QuerySymbol execution_flags[] = {
    {NAMED(CL_EXEC_KERNEL), "Run OpenCL kernels"},
    {NAMED(CL_EXEC_NATIVE_KERNEL), "Run native kernels"},
    {0},
};

static const QuerySymbol cache_types[] = {
    {NAMED(CL_NONE), "None"},
    {NAMED(CL_READ_ONLY_CACHE), "Read-Only"},
    {NAMED(CL_READ_WRITE_CACHE), "Read/Write"},
    {0},
};

static const QuerySymbol local_memory_types[] = {
    {NAMED(CL_NONE), "None"},
    {NAMED(CL_LOCAL), "Local"},
    {NAMED(CL_GLOBAL), "Global"},
    {0},
};

static const QuerySymbol partition_types[] = {
    {NAMED(CL_NONE), "None"},
    {NAMED(CL_DEVICE_PARTITION_EQUALLY), "equally"},
    {NAMED(CL_DEVICE_PARTITION_BY_COUNTS), "by counts"},
    {NAMED(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN), "by affinity domain"},
    {NAMED(CL_DEVICE_PARTITION_BY_NAMES_INTEL), "by names (Intel)"},
    {0},
};

static const QuerySymbol affinity_domains[] = {
    {NAMED(CL_DEVICE_AFFINITY_DOMAIN_NUMA), "NUMA"},
    {NAMED(CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE), "L4 cache"},
    {NAMED(CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE), "L3 cache"},
    {NAMED(CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE), "L2 cache"},
    {NAMED(CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE), "L1 cache"},
    {NAMED(CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE), "next partitionable"},
    {0},
};

static const QuerySymbol memory_handles[] = {
    {NAMED(CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR), "Opaque FD"},
    {NAMED(CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR), "DMA buffer"},
    {0},
};

static const QuerySymbol semaphore_handles[] = {
    {NAMED(CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR), "Opaque FD"},
    {NAMED(CL_SEMAPHORE_HANDLE_SYNC_FD_KHR), "Sync FD"},
    {0},
};

static const QuerySymbol unified_memory_flags[] = {
    {NAMED(CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL), "USM access"},
    {NAMED(CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL), "USM atomic access"},
    {NAMED(CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL), "USM concurrent access"},
    {NAMED(CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL),
     "USM concurrent atomic access"},
    {0},
};

// A provisional extension, whose names come and go in Khronos's headers.
static const QuerySymbol command_buffer_flags[] = {
    {"CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR", 1, "kernel printf"},
    {"CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR", 2, "device side enqueue"},
    {"CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR", 4, "simultaneous use"},
    {"CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR", 8, "out of order"},
    {0},
};

const QuerySymbol channel_orders[] = {
    {NAMED(CL_R), NULL},         {NAMED(CL_A), NULL},
    {NAMED(CL_RG), NULL},        {NAMED(CL_RA), NULL},
    {NAMED(CL_RGB), NULL},       {NAMED(CL_RGBA), NULL},
    {NAMED(CL_BGRA), NULL},      {NAMED(CL_ARGB), NULL},
    {NAMED(CL_ABGR), NULL},      {NAMED(CL_INTENSITY), NULL},
    {NAMED(CL_LUMINANCE), NULL}, {NAMED(CL_Rx), NULL},
    {NAMED(CL_RGx), NULL},       {NAMED(CL_RGBx), NULL},
    {NAMED(CL_DEPTH), NULL},     {NAMED(CL_sRGB), NULL},
    {NAMED(CL_sRGBx), NULL},     {NAMED(CL_sRGBA), NULL},
    {NAMED(CL_sBGRA), NULL},     {0},
};

const QuerySymbol channel_types[] = {
    {NAMED(CL_SNORM_INT8), NULL},
    {NAMED(CL_SNORM_INT16), NULL},
    {NAMED(CL_UNORM_INT8), NULL},
    {NAMED(CL_UNORM_INT16), NULL},
    {NAMED(CL_UNORM_SHORT_565), NULL},
    {NAMED(CL_UNORM_SHORT_555), NULL},
    {NAMED(CL_UNORM_INT_101010), NULL},
    {NAMED(CL_UNORM_INT_101010_2), NULL},
    {NAMED(CL_SIGNED_INT8), NULL},
    {NAMED(CL_SIGNED_INT16), NULL},
    {NAMED(CL_SIGNED_INT32), NULL},
    {NAMED(CL_UNSIGNED_INT8), NULL},
    {NAMED(CL_UNSIGNED_INT16), NULL},
    {NAMED(CL_UNSIGNED_INT32), NULL},
    {NAMED(CL_HALF_FLOAT), NULL},
    {NAMED(CL_FLOAT), NULL},
    {0},
};

const ProfileQuery profile_queries[] = {
    {NAMED(CL_PLATFORM_NAME), QUERY_STRING, .label = "Platform Name"},
    {NAMED(CL_PLATFORM_VENDOR), QUERY_STRING, .label = "Platform Vendor"},
    {NAMED(CL_PLATFORM_VERSION), QUERY_STRING, .label = "Platform Version"},
    {NAMED(CL_PLATFORM_PROFILE), QUERY_STRING, .label = "Platform Profile"},
    {NAMED(CL_PLATFORM_EXTENSIONS), QUERY_STRING, .label = "Platform Extensions"},
    {NAMED(CL_PLATFORM_EXTENSIONS_WITH_VERSION), QUERY_VERSIONED_NAMES,
     .label = "Platform Extensions with Version"},
    {NAMED(CL_PLATFORM_NUMERIC_VERSION), QUERY_VERSION, .label = "Platform Numeric Version"},
    {NAMED(CL_PLATFORM_ICD_SUFFIX_KHR), QUERY_STRING,
     .label = "Platform Extensions function suffix"},
    {NAMED(CL_PLATFORM_HOST_TIMER_RESOLUTION), QUERY_ULONG,
     .label = "Platform Host timer resolution"},
    {NAMED(CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR), QUERY_SYMBOLS,
     .label = "Platform External memory handle types", .symbols = memory_handles},
    {NAMED(CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR), QUERY_SYMBOLS,
     .label = "Platform External semaphore import types", .symbols = semaphore_handles},

    {NAMED(CL_DEVICE_NAME), QUERY_STRING, .label = "Device Name"},
    {NAMED(CL_DEVICE_VENDOR), QUERY_STRING, .label = "Device Vendor"},
    {NAMED(CL_DEVICE_VENDOR_ID), QUERY_UINT, .label = "Device Vendor ID"},
    {NAMED(CL_DEVICE_VERSION), QUERY_STRING, .label = "Device Version"},
    {NAMED(CL_DEVICE_NUMERIC_VERSION), QUERY_VERSION, .label = "Device Numeric Version"},
    {NAMED(CL_DRIVER_VERSION), QUERY_STRING, .label = "Driver Version"},
    {NAMED(CL_DEVICE_OPENCL_C_VERSION), QUERY_STRING, .label = "Device OpenCL C Version"},
    {NAMED(CL_DEVICE_OPENCL_C_ALL_VERSIONS), QUERY_VERSIONED_NAMES,
     .label = "Device OpenCL C all versions"},
    {NAMED(CL_DEVICE_OPENCL_C_FEATURES), QUERY_VERSIONED_NAMES,
     .label = "Device OpenCL C features"},
    {NAMED(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED), QUERY_STRING,
     .label = "Latest conformance test passed", .alias = "Latest comfornace test passed"},
    {NAMED(CL_DEVICE_TYPE), QUERY_FLAGS, .label = "Device Type", .symbols = device_types},
    {NAMED(CL_DEVICE_PROFILE), QUERY_STRING, .label = "Device Profile"},
    {NAMED(CL_DEVICE_AVAILABLE), QUERY_BOOL, .label = "Device Available"},
    {NAMED(CL_DEVICE_COMPILER_AVAILABLE), QUERY_BOOL, .label = "Compiler Available"},
    {NAMED(CL_DEVICE_LINKER_AVAILABLE), QUERY_BOOL, .label = "Linker Available"},
    {NAMED(CL_DEVICE_MAX_COMPUTE_UNITS), QUERY_UINT, .label = "Max compute units"},
    {NAMED(CL_DEVICE_MAX_CLOCK_FREQUENCY), QUERY_UINT, .label = "Max clock frequency"},
    {NAMED(CL_DEVICE_PARTITION_MAX_SUB_DEVICES), QUERY_UINT, .label = "Max number of sub-devices"},
    {NAMED(CL_DEVICE_PARTITION_PROPERTIES), QUERY_PROPERTIES, .label = "Supported partition types",
     .symbols = partition_types},
    {NAMED(CL_DEVICE_PARTITION_AFFINITY_DOMAIN), QUERY_FLAGS, .label = "Supported affinity domains",
     .symbols = affinity_domains},
    {NAMED(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), QUERY_UINT, .label = "Max work item dimensions"},
    {NAMED(CL_DEVICE_MAX_WORK_ITEM_SIZES), QUERY_SIZES, .label = "Max work item sizes"},
    {NAMED(CL_DEVICE_MAX_WORK_GROUP_SIZE), QUERY_SIZE, .label = "Max work group size"},
    {NAMED(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), QUERY_SIZE,
     .label = "Preferred work group size multiple (device)"},
    {NAMED(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), QUERY_SIZE,
     .label = "Preferred work group size multiple (kernel)",
     .alias = "Preferred work group size multiple"},
    {NAMED(CL_DEVICE_MAX_NUM_SUB_GROUPS), QUERY_UINT, .label = "Max sub-groups per work group"},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR), QUERY_UINT, .label = "char"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR), QUERY_UINT, .label = "char", .part = 1},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT), QUERY_UINT, .label = "short"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT), QUERY_UINT, .label = "short", .part = 1},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT), QUERY_UINT, .label = "int"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT), QUERY_UINT, .label = "int", .part = 1},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG), QUERY_UINT, .label = "long"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG), QUERY_UINT, .label = "long", .part = 1},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF), QUERY_UINT, .label = "half"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF), QUERY_UINT, .label = "half", .part = 1},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT), QUERY_UINT, .label = "float"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), QUERY_UINT, .label = "float", .part = 1},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE), QUERY_UINT, .label = "double"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE), QUERY_UINT, .label = "double", .part = 1},
    {NAMED(CL_DEVICE_HALF_FP_CONFIG), QUERY_FLAGS, .label = "Half-precision Floating-point support",
     .symbols = float_flags},
    {NAMED(CL_DEVICE_SINGLE_FP_CONFIG), QUERY_FLAGS,
     .label = "Single-precision Floating-point support", .symbols = float_flags},
    {NAMED(CL_DEVICE_DOUBLE_FP_CONFIG), QUERY_FLAGS,
     .label = "Double-precision Floating-point support", .symbols = float_flags},
    {NAMED(CL_DEVICE_ADDRESS_BITS), QUERY_UINT, .label = "Address bits"},
    {NAMED(CL_DEVICE_ENDIAN_LITTLE), QUERY_BOOL, .label = "Address bits"},
    {NAMED(CL_DEVICE_GLOBAL_MEM_SIZE), QUERY_ULONG, .label = "Global memory size"},
    {NAMED(CL_DEVICE_ERROR_CORRECTION_SUPPORT), QUERY_BOOL, .label = "Error Correction support"},
    {NAMED(CL_DEVICE_MAX_MEM_ALLOC_SIZE), QUERY_ULONG, .label = "Max memory allocation"},
    {NAMED(CL_DEVICE_HOST_UNIFIED_MEMORY), QUERY_BOOL,
     .label = "Unified memory for Host and Device"},
    {NAMED(CL_DEVICE_SVM_CAPABILITIES), QUERY_FLAGS,
     .label = "Shared Virtual Memory (SVM) capabilities", .symbols = svm_flags},
    {NAMED(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE), QUERY_UINT,
     .label = "Minimum alignment for any data type"},
    {NAMED(CL_DEVICE_MEM_BASE_ADDR_ALIGN), QUERY_UINT, .label = "Alignment of base address"},
    {NAMED(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT), QUERY_UINT, .label = "SVM"},
    {NAMED(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT), QUERY_UINT, .label = "Global"},
    {NAMED(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT), QUERY_UINT, .label = "Local"},
    {NAMED(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES), QUERY_FLAGS,
     .label = "Atomic memory capabilities", .symbols = atomic_flags},
    {NAMED(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES), QUERY_FLAGS, .label = "Atomic fence capabilities",
     .symbols = atomic_flags},
    {NAMED(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE), QUERY_SIZE,
     .label = "Max size for global variable"},
    {NAMED(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE), QUERY_SIZE,
     .label = "Preferred total size of global vars"},
    {NAMED(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE), QUERY_SYMBOL, .label = "Global Memory cache type",
     .symbols = cache_types},
    {NAMED(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), QUERY_ULONG, .label = "Global Memory cache size"},
    {NAMED(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE), QUERY_UINT,
     .label = "Global Memory cache line size", .alias = "Global Memory cache line"},
    {NAMED(CL_DEVICE_IMAGE_SUPPORT), QUERY_BOOL, .label = "Image support"},
    {NAMED(CL_DEVICE_MAX_SAMPLERS), QUERY_UINT, .label = "Max number of samplers per kernel"},
    {NAMED(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), QUERY_SIZE,
     .label = "Max size for 1D images from buffer"},
    {NAMED(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE), QUERY_SIZE, .label = "Max 1D or 2D image array size"},
    {NAMED(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT), QUERY_UINT,
     .label = "Base address alignment for 2D image buffers"},
    {NAMED(CL_DEVICE_IMAGE_PITCH_ALIGNMENT), QUERY_UINT,
     .label = "Pitch alignment for 2D image buffers"},
    {NAMED(CL_DEVICE_IMAGE2D_MAX_WIDTH), QUERY_SIZE, .label = "Max 2D image size"},
    {NAMED(CL_DEVICE_IMAGE2D_MAX_HEIGHT), QUERY_SIZE, .label = "Max 2D image size", .part = 1},
    {NAMED(CL_DEVICE_IMAGE3D_MAX_WIDTH), QUERY_SIZE, .label = "Max 3D image size"},
    {NAMED(CL_DEVICE_IMAGE3D_MAX_HEIGHT), QUERY_SIZE, .label = "Max 3D image size", .part = 1},
    {NAMED(CL_DEVICE_IMAGE3D_MAX_DEPTH), QUERY_SIZE, .label = "Max 3D image size", .part = 2},
    {NAMED(CL_DEVICE_MAX_READ_IMAGE_ARGS), QUERY_UINT, .label = "Max number of read image args"},
    {NAMED(CL_DEVICE_MAX_WRITE_IMAGE_ARGS), QUERY_UINT, .label = "Max number of write image args"},
    {NAMED(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS), QUERY_UINT,
     .label = "Max number of read/write image args"},
    {NAMED(CL_DEVICE_PIPE_SUPPORT), QUERY_BOOL, .label = "Pipe support"},
    {NAMED(CL_DEVICE_MAX_PIPE_ARGS), QUERY_UINT, .label = "Max number of pipe args"},
    {NAMED(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS), QUERY_UINT,
     .label = "Max active pipe reservations"},
    {NAMED(CL_DEVICE_PIPE_MAX_PACKET_SIZE), QUERY_UINT, .label = "Max pipe packet size"},
    {NAMED(CL_DEVICE_LOCAL_MEM_TYPE), QUERY_SYMBOL, .label = "Local memory type",
     .symbols = local_memory_types},
    {NAMED(CL_DEVICE_LOCAL_MEM_SIZE), QUERY_ULONG, .label = "Local memory size"},
    {NAMED(CL_DEVICE_MAX_CONSTANT_ARGS), QUERY_UINT, .label = "Max number of constant args"},
    {NAMED(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), QUERY_ULONG, .label = "Max constant buffer size"},
    {NAMED(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT), QUERY_BOOL,
     .label = "Generic address space support"},
    {NAMED(CL_DEVICE_MAX_PARAMETER_SIZE), QUERY_SIZE, .label = "Max size of kernel argument"},
    {NAMED(CL_DEVICE_QUEUE_PROPERTIES), QUERY_FLAGS, .label = "Queue properties",
     .alias = "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES", .symbols = queue_flags},
    {NAMED(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES), QUERY_FLAGS,
     .label = "Device enqueue capabilities", .symbols = enqueue_flags},
    {NAMED(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES), QUERY_FLAGS,
     .label = "Queue properties (on device)", .symbols = queue_flags},
    {NAMED(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE), QUERY_UINT, .label = "Preferred size",
     .heading = "Queue properties (on device)"},
    {NAMED(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE), QUERY_UINT, .label = "Max size",
     .heading = "Queue properties (on device)"},
    {NAMED(CL_DEVICE_MAX_ON_DEVICE_QUEUES), QUERY_UINT, .label = "Max queues on device"},
    {NAMED(CL_DEVICE_MAX_ON_DEVICE_EVENTS), QUERY_UINT, .label = "Max events on device"},
    {NAMED(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC), QUERY_BOOL,
     .label = "Prefer user sync for interop"},
    {NAMED(CL_DEVICE_PROFILING_TIMER_RESOLUTION), QUERY_SIZE,
     .label = "Profiling timer resolution"},
    {NAMED(CL_DEVICE_EXECUTION_CAPABILITIES), QUERY_FLAGS, .label = "Execution capabilities",
     .symbols = execution_flags},
    {NAMED(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT), QUERY_BOOL,
     .label = "Non-uniform work-groups"},
    {NAMED(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT), QUERY_BOOL,
     .label = "Work-group collective functions"},
    {NAMED(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS), QUERY_BOOL,
     .label = "Sub-group independent forward progress"},
    {NAMED(CL_DEVICE_IL_VERSION), QUERY_STRING, .label = "IL version"},
    {NAMED(CL_DEVICE_ILS_WITH_VERSION), QUERY_VERSIONED_NAMES, .label = "ILs with version"},
    {NAMED(CL_DEVICE_PRINTF_BUFFER_SIZE), QUERY_SIZE, .label = "printf() buffer size"},
    {NAMED(CL_DEVICE_BUILT_IN_KERNELS), QUERY_STRING, .label = "Built-in kernels"},
    {NAMED(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION), QUERY_VERSIONED_NAMES,
     .label = "Built-in kernels with version"},
    {NAMED(CL_DEVICE_EXTENSIONS), QUERY_STRING, .label = "Device Extensions"},
    {NAMED(CL_DEVICE_EXTENSIONS_WITH_VERSION), QUERY_VERSIONED_NAMES,
     .label = "Device Extensions with Version"},

    {NAMED(CL_DEVICE_UUID_KHR), QUERY_BYTES, .label = "Device UUID"},
    {NAMED(CL_DRIVER_UUID_KHR), QUERY_BYTES, .label = "Driver UUID"},
    {NAMED(CL_DEVICE_LUID_VALID_KHR), QUERY_BOOL, .label = "Valid Device LUID"},
    {NAMED(CL_DEVICE_LUID_KHR), QUERY_BYTES, .label = "Device LUID"},
    {NAMED(CL_DEVICE_NODE_MASK_KHR), QUERY_UINT, .label = "Device Node Mask"},
    {NAMED(CL_DEVICE_SPIR_VERSIONS), QUERY_STRING, .label = "SPIR versions"},
    {NAMED(CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT), QUERY_VERSION,
     .label = "Device C++ for OpenCL Numeric Version"},
    {NAMED(CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR), QUERY_SYMBOLS,
     .label = "External memory handle types", .symbols = memory_handles},
    {NAMED(CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR), QUERY_SYMBOLS,
     .label = "External semaphore import types", .symbols = semaphore_handles},
    {NAMED(CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR), QUERY_SYMBOLS,
     .label = "External semaphore export types", .symbols = semaphore_handles},
    {NAMED(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV), QUERY_UINT, .label = "Compute Capability (NV)"},
    {NAMED(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV), QUERY_UINT, .label = "Compute Capability (NV)",
     .part = 1},
    {NAMED(CL_DEVICE_REGISTERS_PER_BLOCK_NV), QUERY_UINT, .label = "Registers per block (NV)"},
    {NAMED(CL_DEVICE_WARP_SIZE_NV), QUERY_UINT, .label = "Warp size (NV)"},
    {NAMED(CL_DEVICE_GPU_OVERLAP_NV), QUERY_BOOL,
     .label = "Concurrent copy and kernel execution (NV)"},
    {NAMED(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV), QUERY_BOOL, .label = "Kernel execution timeout (NV)"},
    {NAMED(CL_DEVICE_INTEGRATED_MEMORY_NV), QUERY_BOOL, .label = "Integrated memory (NV)"},
    {NAMED(CL_DEVICE_SUB_GROUP_SIZES_INTEL), QUERY_SIZES, .label = "Sub-group sizes (Intel)"},
    {NAMED(CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL), QUERY_SIZE, .label = "Max planar YUV image size"},
    {NAMED(CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL), QUERY_SIZE, .label = "Max planar YUV image size",
     .part = 1},
    {NAMED(CL_DEVICE_ME_VERSION_INTEL), QUERY_UINT,
     .label = "Motion Estimation accelerator version (Intel)"},
    {NAMED(CL_DEVICE_AVC_ME_VERSION_INTEL), QUERY_UINT,
     .label = "Device-side AVC Motion Estimation version"},
    {NAMED(CL_DEVICE_AVC_ME_SUPPORTS_TEXTURE_SAMPLER_USE_INTEL), QUERY_BOOL,
     .label = "Supports texture sampler use"},
    {NAMED(CL_DEVICE_AVC_ME_SUPPORTS_PREEMPTION_INTEL), QUERY_BOOL, .label = "Supports preemption"},
    {NAMED(CL_DEVICE_PAGE_SIZE_QCOM), QUERY_SIZE, .label = "Page size (QCOM)"},
    {NAMED(CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM), QUERY_SIZE,
     .label = "External memory padding (QCOM)"},
    {NAMED(CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM), QUERY_BIT_NUMBERS, .label = "Available core IDs",
     .alias = "Available core IDs (ARM)"},
    {NAMED(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL), QUERY_FLAGS,
     .label = "Host USM capabilities (Intel)", .symbols = unified_memory_flags},
    {NAMED(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL), QUERY_FLAGS,
     .label = "Device USM capabilities (Intel)", .symbols = unified_memory_flags},
    {NAMED(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL), QUERY_FLAGS,
     .label = "Single-Device USM caps (Intel)", .symbols = unified_memory_flags},
    {NAMED(CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL), QUERY_FLAGS,
     .label = "Cross-Device USM caps (Intel)", .symbols = unified_memory_flags},
    {NAMED(CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL), QUERY_FLAGS,
     .label = "Shared System USM caps (Intel)", .symbols = unified_memory_flags},
    {NAMED(CL_DEVICE_ID_INTEL), QUERY_UINT, .label = "Device ID (Intel)"},
    {NAMED(CL_DEVICE_NUM_SLICES_INTEL), QUERY_UINT, .label = "Slices (Intel)"},
    {NAMED(CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL), QUERY_UINT,
     .label = "Sub-slices per slice (Intel)"},
    {NAMED(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL), QUERY_UINT,
     .label = "EUs per sub-slice (Intel)"},
    {NAMED(CL_DEVICE_NUM_THREADS_PER_EU_INTEL), QUERY_UINT, .label = "Threads per EU (Intel)"},
    // Some versions of Khronos's headers lack these.
    {"CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR", 0x12A9, QUERY_FLAGS,
     .label = "Command buffer capabilities", .symbols = command_buffer_flags},
    {"CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR", 0x12AA, QUERY_FLAGS,
     .label = "Required queue properties for command buffer", .symbols = queue_flags},
    {"CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV", 0x4007, QUERY_UINT,
     .label = "Number of async copy engines"},
    {"CL_DEVICE_PCI_BUS_ID_NV", 0x4008, QUERY_UINT, .label = NULL},
    {"CL_DEVICE_PCI_SLOT_ID_NV", 0x4009, QUERY_UINT, .label = NULL},
    {"CL_DEVICE_PCI_DOMAIN_ID_NV", 0x400A, QUERY_UINT, .label = NULL},
    {"CL_DEVICE_CORE_TEMPERATURE_ALTERA", 0x40F3, QUERY_UINT, .label = "Core Temperature (Altera)"},
};

const size_t profile_query_count = COUNT_OF(profile_queries);

const ProfileQuery *find_query_by_name(const char *name)
{
    for (size_t i = 0; i < profile_query_count; i++) {
        if (strcmp(profile_queries[i].name, name) == 0) {
            return &profile_queries[i];
        }
    }
    return NULL;
}

const ProfileQuery *find_query_by_id(cl_uint id)
{
    for (size_t i = 0; i < profile_query_count; i++) {
        if (profile_queries[i].id == id) {
            return &profile_queries[i];
        }
    }
    return NULL;
}

const QuerySymbol *find_symbol(const QuerySymbol *symbols, const char *name)
{
    for (; symbols->name; symbols++) {
        if (strcmp(symbols->name, name) == 0) {
            return symbols;
        }
    }
    return NULL;
}

const char *symbol_name(const QuerySymbol *symbols, cl_ulong value)
{
    while (symbols->name && symbols->value != value) {
        symbols++;
    }
    return symbols->name;
}

bool is_list_query(const ProfileQuery *query)
{
    return query->type == QUERY_SIZES || query->type == QUERY_VERSIONED_NAMES ||
           query->type == QUERY_SYMBOLS || query->type == QUERY_PROPERTIES;
}

bool is_platform_query(const ProfileQuery *query)
{
    return strstr(query->name, "CL_PLATFORM_") == query->name;
}

unsigned query_first_version(cl_uint id)
{
    static const struct {
        cl_uint first;
        cl_uint last;
        unsigned version;
    } ranges[] = {
        {CL_PLATFORM_HOST_TIMER_RESOLUTION, CL_PLATFORM_HOST_TIMER_RESOLUTION, 210},
        {CL_PLATFORM_NUMERIC_VERSION, CL_PLATFORM_EXTENSIONS_WITH_VERSION, 300},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_OPENCL_C_VERSION, 110},
        {CL_DEVICE_LINKER_AVAILABLE, CL_DEVICE_PRINTF_BUFFER_SIZE, 120},
        {CL_DEVICE_IMAGE_PITCH_ALIGNMENT, CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 200},
        {CL_DEVICE_IL_VERSION, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, 210},
        {CL_DEVICE_NUMERIC_VERSION, CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, 300},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (id >= ranges[i].first && id <= ranges[i].last) {
            return ranges[i].version;
        }
    }
    return 100;
}
