// Makes any device pass for a plain OpenCL 1.2 GPU, since applications choose their kernels by what
// the device says of itself.
#include "recorder.h"

enum {
    GROUP_SIZE = 256,
};

typedef struct Answer {
    cl_uint name;
    size_t size;
    const void *value;
} Answer;

// clang-format off
#define TEXT(name, text) {name, sizeof(text), text}
#define VALUE(name, type, ...) {name, sizeof((type[]){__VA_ARGS__}), (type[]){__VA_ARGS__}}
// clang-format on

// The names of platform, device and kernel queries are all different, so they share one table.
static const Answer answers[] = {
    TEXT(CL_PLATFORM_NAME, "Plain"),
    TEXT(CL_PLATFORM_VENDOR, "Plain"),
    TEXT(CL_PLATFORM_VERSION, "OpenCL 1.2 Plain"),
    TEXT(CL_DEVICE_NAME, "Plain GPU"),
    TEXT(CL_DEVICE_VENDOR, "Plain"),
    TEXT(CL_DEVICE_VERSION, "OpenCL 1.2 Plain"),
    TEXT(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 Plain"),
    TEXT(CL_DEVICE_EXTENSIONS,
         "cl_khr_byte_addressable_store cl_khr_3d_image_writes "
         "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics "
         "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics"),
    VALUE(CL_DEVICE_TYPE, cl_device_type, CL_DEVICE_TYPE_GPU),
    VALUE(CL_DEVICE_VENDOR_ID, cl_uint, 0),
    VALUE(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint, 16),
    VALUE(CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t, GROUP_SIZE),
    VALUE(CL_DEVICE_MAX_WORK_ITEM_SIZES, size_t, GROUP_SIZE, GROUP_SIZE, 64),
    VALUE(CL_DEVICE_LOCAL_MEM_TYPE, cl_uint, CL_LOCAL),
    VALUE(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, 32 << 10),
    VALUE(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong, 64 << 10),
    VALUE(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong, 4ULL << 30),
    VALUE(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong, 1 << 30),
    VALUE(CL_DEVICE_SINGLE_FP_CONFIG, cl_ulong, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN),
    VALUE(CL_DEVICE_DOUBLE_FP_CONFIG, cl_ulong, 0),
    VALUE(CL_DEVICE_HALF_FP_CONFIG, cl_ulong, 0),
    VALUE(CL_DEVICE_SVM_CAPABILITIES, cl_ulong, 0),
    VALUE(CL_DEVICE_MAX_NUM_SUB_GROUPS, cl_uint, 0),
    VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, cl_uint, 1),
    VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, cl_uint, 1),
    VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, cl_uint, 1),
    VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, cl_uint, 1),
    VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, cl_uint, 1),
    VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, cl_uint, 0),
    VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, cl_uint, 0),
    VALUE(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, cl_uint, 1),
    VALUE(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, cl_uint, 1),
    VALUE(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, cl_uint, 1),
    VALUE(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, cl_uint, 0),
    VALUE(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, cl_uint, 0),
    VALUE(CL_KERNEL_WORK_GROUP_SIZE, size_t, GROUP_SIZE),
    VALUE(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t, 32),
};

static const Answer *find_answer(cl_uint name)
{
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
        if (answers[i].name == name) {
            return &answers[i];
        }
    }
    return NULL;
}

static cl_int platform_info(cl_platform_id platform, cl_uint name, size_t size, void *value,
                            size_t *size_out)
{
    const Answer *answer = find_answer(name);
    return answer ? reply(answer->value, answer->size, size, value, size_out)
                  : below->clGetPlatformInfo(platform, name, size, value, size_out);
}

static cl_int device_info(cl_device_id device, cl_uint name, size_t size, void *value,
                          size_t *size_out)
{
    const Answer *answer = find_answer(name);
    return answer ? reply(answer->value, answer->size, size, value, size_out)
                  : below->clGetDeviceInfo(device, name, size, value, size_out);
}

static cl_int group_info(cl_kernel kernel, cl_device_id device, cl_uint name, size_t size,
                         void *value, size_t *size_out)
{
    const Answer *answer = find_answer(name);
    return answer ? reply(answer->value, answer->size, size, value, size_out)
                  : below->clGetKernelWorkGroupInfo(kernel, device, name, size, value, size_out);
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                           cl_device_id *devices, cl_uint *count)
{
    if (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) {
        return below->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, devices, count);
    }
    if (count) {
        *count = 0;
    }
    return CL_DEVICE_NOT_FOUND;
}

static cl_context create_context(const cl_context_properties *properties, cl_device_type type,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *status)
{
    (void)type;
    return below->clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, notify, data, status);
}

void disguise_as_gpu(cl_icd_dispatch *layer)
{
    layer->clGetPlatformInfo = platform_info;
    layer->clGetDeviceInfo = device_info;
    layer->clGetKernelWorkGroupInfo = group_info;
    layer->clGetDeviceIDs = list_devices;
    layer->clCreateContextFromType = create_context;
}
