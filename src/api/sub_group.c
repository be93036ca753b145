// What the host can ask about a kernel's sub-groups, on a device that has them.
#include <CL/cl_ext.h>

#include "api/check.h"
#include "api/query.h"
#include "runtime/kernel.h"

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

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device,
                               cl_kernel_sub_group_info param_name, size_t input_value_size,
                               const void *input_value, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, kernel, OBJECT_KERNEL)) {
        return status;
    }
    const DeviceList *devices = &kernel->program->devices;
    device = device ? device : devices->items[0];
    if (!check_device_of(&status, devices, device) ||
        !REQUIRE(&status, device->device.info.target.sub_group_size, CL_INVALID_OPERATION,
                 "the device does not have sub-groups")) {
        return status;
    }
    const DeviceInfo *info = &device->device.info;
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    size_t width = compile_target_sub_group_size(&info->target, kernel->signature);
    switch (param_name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return answer_for_group(&query, width, input_value, input_value_size);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return answer_size(&query, (size_t)divide_up(info->max_group_size, width));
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
