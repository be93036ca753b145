// The entry points that make and count sub-devices.
#include "api/sub_device.h"

#include <string.h>

#include "api/check.h"
#include "api/emulation.h"
#include "runtime/sub_device.h"

static cl_uint most_parts(const Executor *device)
{
    const DeviceInfo *info = &device->device.info;
    return info->has_sub_devices && info->compute_units > 1
               ? MIN(info->compute_units, DEVICE_LIST_LIMIT)
               : 0;
}

cl_int answer_about_partitions(const Query *query, Executor *device)
{
    static const cl_device_partition_property none = 0;
    static const cl_device_partition_property ways[] = {CL_DEVICE_PARTITION_EQUALLY,
                                                        CL_DEVICE_PARTITION_BY_COUNTS};
    const Partition *partition = &device->partition;
    switch (query->name) {
    case CL_DEVICE_PARENT_DEVICE:
        return answer_pointer(query, device->parent);
    case CL_DEVICE_REFERENCE_COUNT:
        return answer_references(query, &device->object);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
        return answer_uint(query, most_parts(device));
    case CL_DEVICE_PARTITION_PROPERTIES:
        return most_parts(device) > 0 ? answer_bytes(query, ways, sizeof ways)
                                      : answer_bytes(query, &none, sizeof none);
    default:
        return answer_bytes(query, partition->properties, partition->length * sizeof none);
    }
}

static bool read_equal_parts(cl_int *status, const Executor *device,
                             const cl_device_partition_property *list, cl_uint *part_count)
{
    cl_uint units = device->device.info.compute_units;
    if (!REQUIRE(status, list[1] > 0 && list[2] == 0, CL_INVALID_VALUE,
                 "an equal partition takes one positive number of compute units") ||
        !REQUIRE(status, (uint64_t)list[1] <= units, CL_INVALID_DEVICE_PARTITION_COUNT,
                 "the device has only %u compute units", units) ||
        !REQUIRE(status, (uint64_t)list[1] < units, CL_DEVICE_PARTITION_FAILED,
                 "a part must be smaller than the device")) {
        return false;
    }
    *part_count = MIN(units / (cl_uint)list[1], most_parts(device));
    return true;
}

static bool read_counted_parts(cl_int *status, const Executor *device,
                               const cl_device_partition_property *list, cl_uint *part_count)
{
    const cl_device_partition_property *counts = list + 1;
    cl_uint units = device->device.info.compute_units;
    cl_uint left = units;
    for (; counts[*part_count] != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; ++*part_count) {
        cl_device_partition_property count = counts[*part_count];
        if (!REQUIRE(status,
                     *part_count < most_parts(device) && count > 0 && (uint64_t)count <= left,
                     CL_INVALID_DEVICE_PARTITION_COUNT,
                     "the counts must be positive, and together at most %u", units)) {
            return false;
        }
        left -= (cl_uint)count;
    }
    return REQUIRE(status, *part_count > 0, CL_INVALID_DEVICE_PARTITION_COUNT,
                   "the list of counts is empty");
}

static bool read_partition(cl_int *status, const Executor *device,
                           const cl_device_partition_property *list, Partition *partition,
                           cl_uint *part_count)
{
    if (most_parts(device) == 0) {
        emulation_lacks(CL_DEVICE_PARTITION_PROPERTIES, "sub-devices");
    }
    bool is_equal = list && list[0] == CL_DEVICE_PARTITION_EQUALLY;
    if (!REQUIRE(status, most_parts(device) > 0, CL_INVALID_VALUE,
                 "the device cannot be partitioned") ||
        !REQUIRE(status, is_equal || (list && list[0] == CL_DEVICE_PARTITION_BY_COUNTS),
                 CL_INVALID_VALUE, "the device is partitioned equally or by counts") ||
        !(is_equal ? read_equal_parts : read_counted_parts)(status, device, list, part_count)) {
        return false;
    }
    // The final zero is not read, since programs often let one zero end both lists.
    size_t given = is_equal ? 2 : *part_count + 2;
    *partition = (Partition){.length = given + 1};
    memcpy(partition->properties, list, given * sizeof *list);
    return true;
}

static cl_int create_parts(Executor *device, const Partition *partition, cl_uint count,
                           cl_device_id *parts)
{
    bool is_equal = partition->properties[0] == CL_DEVICE_PARTITION_EQUALLY;
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        cl_uint units = (cl_uint)partition->properties[is_equal ? 1 : 1 + i];
        parts[i] = sub_device_create(device, partition, units);
        if (!check_allocated(&status, parts[i])) {
            while (i-- > 0) {
                executor_release(parts[i]);
            }
            break;
        }
    }
    return status;
}

cl_int clCreateSubDevices(cl_device_id in_device, const cl_device_partition_property *properties,
                          cl_uint num_devices, cl_device_id *out_devices, cl_uint *num_devices_ret)
{
    Partition partition;
    cl_uint count = 0;
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, in_device, OBJECT_DEVICE) &&
        read_partition(&status, in_device, properties, &partition, &count) && out_devices &&
        REQUIRE(&status, num_devices >= count, CL_INVALID_VALUE,
                "the partition has %u sub-devices, and the list has room for %u", count,
                num_devices)) {
        status = create_parts(in_device, &partition, count, out_devices);
    }
    if (status == CL_SUCCESS && num_devices_ret) {
        *num_devices_ret = count;
    }
    return status;
}

cl_int clRetainDevice(cl_device_id device)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, device, OBJECT_DEVICE)) {
        executor_retain(device);
    }
    return status;
}

cl_int clReleaseDevice(cl_device_id device)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, device, OBJECT_DEVICE)) {
        executor_release(device);
    }
    return status;
}
