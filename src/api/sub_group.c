// What the host can ask about a kernel's sub-groups, on a device that has them.
#include "api/sub_group.h"

#include "api/check.h"
#include "api/emulation.h"
#include "runtime/kernel.h"

bool has_required_sub_group_sizes(const DeviceInfo *info)
{
    return compile_target_has(&info->target, "cl_intel_required_subgroup_size");
}

cl_int answer_about_sub_groups(const Query *query, const DeviceInfo *info)
{
    static const size_t sizes[] = {SMALLEST_REQUIRED_SUB_GROUP, USUAL_SUB_GROUP_SIZE,
                                   LARGEST_REQUIRED_SUB_GROUP};
    if (query->name == CL_DEVICE_SUB_GROUP_SIZES_INTEL) {
        return has_required_sub_group_sizes(info) ? answer_bytes(query, sizes, sizeof sizes)
                                                  : answer_unknown(query);
    }
    size_t smallest = MIN(info->target.sub_group_size, SMALLEST_REQUIRED_SUB_GROUP);
    return answer_uint(query, smallest ? (cl_uint)divide_up(info->max_group_size, smallest) : 0);
}

static cl_int answer_for_group(const Query *query, size_t width, const size_t *local_size,
                               size_t bytes)
{
    size_t dimensions = bytes / sizeof *local_size;
    if (!local_size || dimensions < 1 || dimensions > 3 || bytes % sizeof *local_size != 0) {
        return REFUSE(CL_INVALID_VALUE, "the query needs a group size of 1 to 3 dimensions");
    }
    size_t items = 1;
    for (size_t axis = 0; axis < dimensions; axis++) {
        items *= local_size[axis];
    }
    bool wants_count = query->name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE;
    return answer_size(query, wants_count ? (size_t)divide_up(items, width) : width);
}

// One row of so many whole sub-groups, or zeros if the kernel can have no such group.
static cl_int answer_for_count(const Query *query, const IrKernel *kernel, size_t width,
                               size_t group_limit, const size_t *count, size_t bytes)
{
    size_t room = query->value ? query->capacity : sizeof(size_t[3]);
    size_t dimensions = MIN(room / sizeof(size_t), 3);
    if (!count || bytes != sizeof *count || dimensions == 0) {
        return REFUSE(CL_INVALID_VALUE, "the query needs a count, and room for a group size");
    }
    const uint32_t *required = kernel->required_size;
    size_t size[3] = {*count * width, 1, 1};
    bool is_allowed = !required[0] || (required[0] == size[0] && required[1] * required[2] == 1);
    if (*count == 0 || *count > group_limit / width || !is_allowed) {
        size[0] = size[1] = size[2] = 0;
    }
    return answer_bytes(query, size, dimensions * sizeof(size_t));
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device,
                               cl_kernel_sub_group_info param_name, size_t input_value_size,
                               const void *input_value, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    cl_int status = CL_SUCCESS;
    if (!check_kernel_on_device(&status, kernel, &device) ||
        !REQUIRE(&status, device->device.info.target.sub_group_size, CL_INVALID_OPERATION,
                 "the device does not have sub-groups")) {
        return status;
    }
    const DeviceInfo *info = &device->device.info;
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    size_t width = ir_sub_group_size(kernel->signature, info->target.sub_group_size);
    size_t group_limit =
        emulation_group_limit(kernel_built_for(kernel, device), info->max_group_size);
    switch (param_name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return answer_for_group(&query, width, input_value, input_value_size);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return answer_size(&query, (size_t)divide_up(group_limit, width));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return answer_for_count(&query, kernel->signature, width, group_limit, input_value,
                                input_value_size);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return answer_size(&query, ir_sub_group_size(kernel->signature, 0));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return answer_size(&query, 0);
    default:
        return answer_unknown(&query);
    }
}

cl_int clGetKernelSubGroupInfoKHR(cl_kernel in_kernel, cl_device_id in_device,
                                  cl_kernel_sub_group_info param_name, size_t input_value_size,
                                  const void *input_value, size_t param_value_size,
                                  void *param_value, size_t *param_value_size_ret)
{
    return clGetKernelSubGroupInfo(in_kernel, in_device, param_name, input_value_size, input_value,
                                   param_value_size, param_value, param_value_size_ret);
}
