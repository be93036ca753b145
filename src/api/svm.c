// The entry points that allocate, free, copy, fill, map and move shared virtual memory. Each finds
// the allocation behind its pointers, and submits the command that a buffer would get.
#include "api/svm.h"

#include "api/memory.h"
#include "runtime/mapping.h"
#include "runtime/svm.h"
#include "support/heap.h"

enum {
    GRAIN_FLAGS = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS,
    SVM_FLAGS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY | GRAIN_FLAGS,
};

static bool check_svm_flags(cl_int *status, const Context *context, cl_svm_mem_flags flags)
{
    cl_device_svm_capabilities needed =
        (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0) |
        (flags & CL_MEM_SVM_ATOMICS ? CL_DEVICE_SVM_ATOMICS : 0);
    return REQUIRE(status, !(flags & ~(cl_svm_mem_flags)SVM_FLAGS), CL_INVALID_VALUE,
                   "the flags have a bit that is not for SVM") &&
           check_memory_flags(status, flags & ~(cl_svm_mem_flags)GRAIN_FLAGS) &&
           REQUIRE(status, needed != CL_DEVICE_SVM_ATOMICS, CL_INVALID_VALUE,
                   "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER") &&
           REQUIRE(status, !(needed & ~context->svm_of_all_devices), CL_INVALID_VALUE,
                   "a device of the context lacks fine-grained SVM or its atomics");
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, context, OBJECT_CONTEXT) &&
        check_svm(&status, context->svm_of_any_device) &&
        check_svm_flags(&status, context, flags) &&
        check_allocation_size(&status, size, allocation_limit(context)) &&
        check_alignment(&status, alignment)) {
        return svm_allocate(context, flags, size, alignment);
    }
    return NULL;
}

void clSVMFree(cl_context context, void *svm_pointer)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, context, OBJECT_CONTEXT) && svm_pointer &&
        !svm_free(context, svm_pointer)) {
        REFUSE(CL_INVALID_VALUE, "no SVM allocation of the context starts at %p", svm_pointer);
    }
}

static bool check_svm_submission(cl_int *status, const Submission *submission)
{
    return check_submission(status, submission) &&
           check_svm(status, submission->queue->executor->device.info.svm_capabilities);
}

// The caller releases the area, whatever the result.
static bool find_area(cl_int *status, const Submission *submission, const void *pointer,
                      size_t size, Area *area)
{
    *area = svm_find_area(submission->queue->context, pointer);
    return REQUIRE(status, pointer, CL_INVALID_VALUE, "the pointer is null") &&
           (!area->memory || check_range(status, area->memory, area->offset, size));
}

cl_int clEnqueueSVMFree(cl_command_queue command_queue, cl_uint num_svm_pointers,
                        void *svm_pointers[], SvmFreeCallback pfn_free_func, void *user_data,
                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                        cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_SVM_FREE, after, false, event};
    cl_int status = CL_SUCCESS;
    if (check_svm_submission(&status, &submission) &&
        REQUIRE(&status, (num_svm_pointers > 0) == (svm_pointers != NULL), CL_INVALID_VALUE,
                "the list of pointers and its length disagree")) {
        status =
            svm_free_submit(&submission, svm_pointers, num_svm_pointers, pfn_free_func, user_data);
    }
    return status;
}

cl_int enqueue_pointer_copy(const Submission *submission, void *to, const void *from, size_t size)
{
    Transfer transfer = {.extent = {size, 1, 1}};
    uintptr_t distance = MAX((uintptr_t)to, (uintptr_t)from) - MIN((uintptr_t)to, (uintptr_t)from);
    cl_int status = CL_SUCCESS;
    if (REQUIRE(&status, !to || !from || distance >= size, CL_MEM_COPY_OVERLAP,
                "the source and the target overlap") &&
        find_area(&status, submission, to, size, &transfer.to) &&
        find_area(&status, submission, from, size, &transfer.from)) {
        status = transfer_submit(submission, &transfer);
    }
    svm_release_area(&transfer.to);
    svm_release_area(&transfer.from);
    return status;
}

cl_int clEnqueueSVMMemcpy(cl_command_queue command_queue, cl_bool blocking_copy, void *dst_ptr,
                          const void *src_ptr, size_t size, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_SVM_MEMCPY, after, blocking_copy, event};
    cl_int status = CL_SUCCESS;
    return check_svm_submission(&status, &submission)
               ? enqueue_pointer_copy(&submission, dst_ptr, src_ptr, size)
               : status;
}

cl_int enqueue_pointer_fill(const Submission *submission, void *to, const void *pattern,
                            size_t pattern_size, size_t size)
{
    Fill fill = {.extent = {size, 1, 1}, .pattern_size = pattern_size};
    cl_int status = CL_SUCCESS;
    if (find_area(&status, submission, to, size, &fill.to) &&
        read_fill_pattern(&status, &fill, pattern, (uintptr_t)to)) {
        status = fill_submit(submission, &fill);
    }
    svm_release_area(&fill.to);
    return status;
}

cl_int clEnqueueSVMMemFill(cl_command_queue command_queue, void *svm_ptr, const void *pattern,
                           size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_SVM_MEMFILL, after, false, event};
    cl_int status = CL_SUCCESS;
    return check_svm_submission(&status, &submission)
               ? enqueue_pointer_fill(&submission, svm_ptr, pattern, pattern_size, size)
               : status;
}

// Only coarse-grained memory needs a mapping; for the rest, either command just takes its turn.
static bool needs_mapping(const Area *area)
{
    return area->memory && !(area->memory->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER);
}

cl_int clEnqueueSVMMap(cl_command_queue command_queue, cl_bool blocking_map, cl_map_flags flags,
                       void *svm_ptr, size_t size, cl_uint num_events_in_wait_list,
                       const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_SVM_MAP, after, blocking_map, event};
    Area area = {0};
    cl_int status = CL_SUCCESS;
    if (check_svm_submission(&status, &submission) &&
        find_area(&status, &submission, svm_ptr, size, &area) &&
        REQUIRE(&status, size > 0, CL_INVALID_VALUE, "the range to map is empty") &&
        check_map_flags(&status, NULL, flags)) {
        status = needs_mapping(&area)
                     ? map_submit(&submission, &area, (size_t[]){size, 1, 1}, flags, &svm_ptr)
                     : queue_submit_marker(&submission);
    }
    svm_release_area(&area);
    return status;
}

cl_int clEnqueueSVMUnmap(cl_command_queue command_queue, void *svm_ptr,
                         cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_SVM_UNMAP, after, false, event};
    Area area = {0};
    cl_int status = CL_SUCCESS;
    if (check_svm_submission(&status, &submission) &&
        find_area(&status, &submission, svm_ptr, 0, &area)) {
        status = area.memory ? unmap_submit(&submission, area.memory, svm_ptr) : CL_INVALID_VALUE;
        if (status == CL_INVALID_VALUE) { // it was not mapped, for which no error is specified
            status = queue_submit_marker(&submission);
        }
    }
    svm_release_area(&area);
    return status;
}

// Whole allocations move, so their contents are kept whatever the flags allow.
static cl_int migrate(const Submission *submission, const void **pointers, const size_t *sizes,
                      cl_uint count, cl_mem_migration_flags flags)
{
    Memory **allocations = heap_alloc(count * sizeof *allocations);
    cl_int status = CL_SUCCESS;
    bool is_sound = check_allocated(&status, allocations);
    for (cl_uint i = 0; is_sound && i < count; i++) {
        Area area;
        is_sound =
            find_area(&status, submission, pointers[i], sizes ? sizes[i] : 0, &area) &&
            REQUIRE(&status, area.memory && svm_suits(area.memory, submission->queue->executor),
                    CL_INVALID_VALUE, "pointer %u is in no SVM allocation that the device can use",
                    i);
        allocations[i] = area.memory;
    }
    if (is_sound) {
        status =
            migration_submit(submission, allocations, count, flags & CL_MIGRATE_MEM_OBJECT_HOST);
    }
    for (cl_uint i = 0; allocations && i < count && allocations[i]; i++) {
        memory_release(allocations[i]);
    }
    heap_free(allocations);
    return status;
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue command_queue, cl_uint num_svm_pointers,
                              const void **svm_pointers, const size_t *sizes,
                              cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_SVM_MIGRATE_MEM, after, false, event};
    cl_int status = CL_SUCCESS;
    if (check_svm_submission(&status, &submission) &&
        REQUIRE(&status, num_svm_pointers > 0 && svm_pointers, CL_INVALID_VALUE,
                "there is nothing to migrate") &&
        check_migration_flags(&status, flags)) {
        status = migrate(&submission, svm_pointers, sizes, num_svm_pointers, flags);
    }
    return status;
}
