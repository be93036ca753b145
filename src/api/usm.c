// The entry points of cl_intel_unified_shared_memory. Its allocations are SVM: a device allocation
// is coarse-grained and never mapped, and a host or shared one is fine-grained.
#include "api/usm.h"

#include <CL/cl_ext.h>

#include "api/kernel.h"
#include "api/memory.h"
#include "api/svm.h"
#include "runtime/scheduler.h"
#include "runtime/svm.h"

enum {
    PLACEMENT_FLAGS =
        CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL,
};

static bool has_usm(const DeviceInfo *info)
{
    return compile_target_has(&info->target, "cl_intel_unified_shared_memory");
}

static cl_bitfield capabilities(const DeviceInfo *info, UsmKind kind)
{
    cl_device_svm_capabilities svm = info->svm_capabilities;
    bool is_fine_grained = svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
    if (!has_usm(info) || (kind != USM_DEVICE && !is_fine_grained)) {
        return 0;
    }
    return CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
           (is_fine_grained ? CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL : 0) |
           (svm & CL_DEVICE_SVM_ATOMICS ? CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL
                                        : 0);
}

cl_int answer_usm_capabilities(const Query *query, const DeviceInfo *info)
{
    if (!has_usm(info)) {
        return answer_unknown(query);
    }
    switch (query->name) {
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
        return answer_ulong(query, capabilities(info, USM_HOST));
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
        return answer_ulong(query, capabilities(info, USM_DEVICE));
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
        return answer_ulong(query, 0);
    default:
        return answer_ulong(query, capabilities(info, USM_SHARED));
    }
}

// The largest allocation of this kind for the device, or for any of the context's if that is NULL.
// It is 0 if there are none.
static cl_ulong size_limit(const Context *context, const Executor *device, UsmKind kind)
{
    const DeviceList *devices = &context->made_with.devices;
    cl_ulong limit = 0;
    for (unsigned i = 0; i < devices->count; i++) {
        const DeviceInfo *info = &devices->items[i]->device.info;
        if ((!device || device == devices->items[i]) && capabilities(info, kind)) {
            limit = MAX(limit, info->max_allocation_size);
        }
    }
    return limit;
}

static bool check_kind(cl_int *status, const Context *context, const Executor *device, UsmKind kind)
{
    return REQUIRE(status, size_limit(context, device, kind) > 0, CL_INVALID_OPERATION,
                   "the device has no unified shared memory of this kind");
}

static bool read_properties(cl_int *status, const cl_mem_properties_intel *list, UsmTerms *terms)
{
    if (!list || list[0] == 0) {
        return true;
    }
    if (!REQUIRE(status, list[0] == CL_MEM_ALLOC_FLAGS_INTEL && list[2] == 0, CL_INVALID_PROPERTY,
                 "an allocation has one property, CL_MEM_ALLOC_FLAGS_INTEL")) {
        return false;
    }
    terms->flags = list[1];
    cl_bitfield known =
        CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (terms->kind == USM_SHARED ? PLACEMENT_FLAGS : 0);
    return REQUIRE(status,
                   !(terms->flags & ~known) && (terms->flags & PLACEMENT_FLAGS) != PLACEMENT_FLAGS,
                   CL_INVALID_PROPERTY, "the flags do not suit this kind of allocation");
}

// Alignments above the largest type's, which the extension lets a driver refuse, are granted.
static void *allocate(cl_context context, UsmTerms terms, const cl_mem_properties_intel *properties,
                      size_t size, cl_uint alignment, cl_int *errcode_ret)
{
    void *pointer = NULL;
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, context, OBJECT_CONTEXT) &&
        ((!terms.device && terms.kind != USM_DEVICE) ||
         check_device_of(&status, &context->made_with.devices, terms.device)) &&
        check_kind(&status, context, terms.device, terms.kind) &&
        check_alignment(&status, alignment) && read_properties(&status, properties, &terms) &&
        check_allocation_size(&status, size, size_limit(context, terms.device, terms.kind))) {
        pointer = usm_allocate(context, &terms, size, alignment);
        check_allocated(&status, pointer);
    }
    return conclude(pointer, status, errcode_ret);
}

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties,
                          size_t size, cl_uint alignment, cl_int *errcode_ret)
{
    UsmTerms terms = {.kind = USM_HOST};
    return allocate(context, terms, properties, size, alignment, errcode_ret);
}

void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *errcode_ret)
{
    UsmTerms terms = {.kind = USM_DEVICE, .device = device};
    return allocate(context, terms, properties, size, alignment, errcode_ret);
}

void *clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *errcode_ret)
{
    UsmTerms terms = {.kind = USM_SHARED, .device = device};
    return allocate(context, terms, properties, size, alignment, errcode_ret);
}

static cl_int free_allocation(cl_context context, void *pointer, bool blocks)
{
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, context, OBJECT_CONTEXT) || !pointer) {
        return status;
    }
    Area area = svm_find_area(context, pointer);
    if (REQUIRE(&status, area.memory && area.memory->usm.kind && area.offset == 0, CL_INVALID_VALUE,
                "no unified allocation of the context starts at %p", pointer)) {
        if (blocks) {
            scheduler_wait_for_users(area.memory);
        }
        svm_free(context, pointer);
    }
    svm_release_area(&area);
    return status;
}

cl_int clMemFreeINTEL(cl_context context, void *ptr)
{
    return free_allocation(context, ptr, false);
}

cl_int clMemBlockingFreeINTEL(cl_context context, void *ptr)
{
    return free_allocation(context, ptr, true);
}

static cl_int answer_about_allocation(const Query *query, const Memory *allocation)
{
    static const cl_unified_shared_memory_type_intel types[] = {
        [USM_NONE] = CL_MEM_TYPE_UNKNOWN_INTEL,
        [USM_HOST] = CL_MEM_TYPE_HOST_INTEL,
        [USM_DEVICE] = CL_MEM_TYPE_DEVICE_INTEL,
        [USM_SHARED] = CL_MEM_TYPE_SHARED_INTEL,
    };
    switch (query->name) {
    case CL_MEM_ALLOC_TYPE_INTEL:
        return answer_uint(query, types[allocation->usm.kind]);
    case CL_MEM_ALLOC_BASE_PTR_INTEL:
        return answer_pointer(query, allocation->user_pointer);
    case CL_MEM_ALLOC_SIZE_INTEL:
        return answer_size(query, allocation->size);
    case CL_MEM_ALLOC_DEVICE_INTEL:
        return answer_pointer(query, allocation->usm.device);
    case CL_MEM_ALLOC_FLAGS_INTEL:
        return answer_ulong(query, allocation->usm.flags);
    default:
        return answer_unknown(query);
    }
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void *ptr, cl_mem_info_intel param_name,
                              size_t param_value_size, void *param_value,
                              size_t *param_value_size_ret)
{
    static const Memory no_allocation;
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, context, OBJECT_CONTEXT)) {
        return status;
    }
    Area area = svm_find_area(context, ptr);
    bool is_inside = area.memory && area.memory->usm.kind && area.offset < area.memory->size;
    status = answer_about_allocation(&query, is_inside ? area.memory : &no_allocation);
    svm_release_area(&area);
    return status;
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
    cl_int status = CL_SUCCESS;
    if (check_pointer_argument(&status, kernel, arg_index) &&
        check_kind(&status, kernel->program->context, NULL, USM_DEVICE)) {
        kernel_set_usm_pointer(kernel, arg_index, arg_value);
    }
    return status;
}

cl_int set_usm_exec_info(Kernel *kernel, cl_kernel_exec_info name, size_t size, const void *value)
{
    UsmKind kind = USM_DEVICE;
    if (name == CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL) {
        kind = USM_HOST;
    } else if (name == CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL) {
        kind = USM_SHARED;
    }
    cl_int status = CL_SUCCESS;
    // SYCL sets all three kinds on any device, so one that it lacks is no error.
    if (!check_kind(&status, kernel->program->context, NULL, USM_DEVICE)) {
        return status;
    }
    if (name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL) {
        return set_pointer_list(&kernel->indirect_usm, size, value);
    }
    if (REQUIRE(&status, size == sizeof(cl_bool), CL_INVALID_VALUE,
                "the value is not of a cl_bool's size")) {
        kernel->indirect_kinds &= ~(1U << kind);
        kernel->indirect_kinds |= *(const cl_bool *)value ? 1U << kind : 0;
    }
    return status;
}

static bool check_usm_submission(cl_int *status, const Submission *submission)
{
    return check_submission(status, submission) &&
           check_kind(status, submission->queue->context, submission->queue->executor, USM_DEVICE);
}

cl_int clEnqueueMemFillINTEL(cl_command_queue command_queue, void *dst_ptr, const void *pattern,
                             size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                             const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_MEMFILL_INTEL, after, false, event};
    cl_int status = CL_SUCCESS;
    return check_usm_submission(&status, &submission)
               ? enqueue_pointer_fill(&submission, dst_ptr, pattern, pattern_size, size)
               : status;
}

cl_int clEnqueueMemsetINTEL(cl_command_queue command_queue, void *dst_ptr, cl_int value,
                            size_t size, cl_uint num_events_in_wait_list,
                            const cl_event *event_wait_list, cl_event *event)
{
    const uint8_t byte = (uint8_t)value;
    return clEnqueueMemFillINTEL(command_queue, dst_ptr, &byte, 1, size, num_events_in_wait_list,
                                 event_wait_list, event);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue command_queue, cl_bool blocking, void *dst_ptr,
                            const void *src_ptr, size_t size, cl_uint num_events_in_wait_list,
                            const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_MEMCPY_INTEL, after, blocking, event};
    cl_int status = CL_SUCCESS;
    return check_usm_submission(&status, &submission)
               ? enqueue_pointer_copy(&submission, dst_ptr, src_ptr, size)
               : status;
}

// Both hints just take their turn: the allocations that could move are used in place.
cl_int clEnqueueMigrateMemINTEL(cl_command_queue command_queue, const void *ptr, size_t size,
                                cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                                const cl_event *event_wait_list, cl_event *event)
{
    (void)ptr;
    (void)size;
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_MIGRATEMEM_INTEL, after, false, event};
    cl_int status = CL_SUCCESS;
    return check_usm_submission(&status, &submission) && check_migration_flags(&status, flags)
               ? queue_submit_marker(&submission)
               : status;
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue command_queue, const void *ptr, size_t size,
                               cl_mem_advice_intel advice, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event)
{
    (void)ptr;
    (void)size;
    (void)advice;
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_MEMADVISE_INTEL, after, false, event};
    cl_int status = CL_SUCCESS;
    return check_usm_submission(&status, &submission) ? queue_submit_marker(&submission) : status;
}
