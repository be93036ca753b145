// The entry points for buffers, and those for any memory object.
#include "api/memory.h"

#include <string.h>

#include "api/emulation.h"
#include "api/query.h"
#include "runtime/mapping.h"
#include "runtime/scheduler.h"
#include "runtime/svm.h"

enum {
    KERNEL_ACCESS_FLAGS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS_FLAGS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    POINTER_FLAGS = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

static bool has_at_most_one(cl_mem_flags flags, cl_mem_flags group)
{
    return __builtin_popcountll(flags & group) <= 1;
}

bool check_memory_properties(cl_int *status, const cl_mem_properties *properties)
{
    return REQUIRE(status, !properties || properties[0] == 0, CL_INVALID_PROPERTY,
                   "AnyCL has no properties for memory objects");
}

bool check_memory_flags(cl_int *status, cl_mem_flags flags)
{
    cl_mem_flags unknown = flags & ~(KERNEL_ACCESS_FLAGS | HOST_ACCESS_FLAGS | POINTER_FLAGS);
    return REQUIRE(status, !unknown || emulation_ignores(unknown, true), CL_INVALID_VALUE,
                   "the memory flags have an unknown bit") &&
           REQUIRE(status,
                   has_at_most_one(flags, KERNEL_ACCESS_FLAGS) &&
                       has_at_most_one(flags, HOST_ACCESS_FLAGS),
                   CL_INVALID_VALUE, "the memory flags give two kinds of access") &&
           REQUIRE(status, !(flags & CL_MEM_USE_HOST_PTR) || has_at_most_one(flags, POINTER_FLAGS),
                   CL_INVALID_VALUE, "CL_MEM_USE_HOST_PTR excludes allocating and copying");
}

bool check_host_pointer(cl_int *status, cl_mem_flags flags, const void *pointer)
{
    bool needs_pointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
    return REQUIRE(status, needs_pointer == (pointer != NULL), CL_INVALID_HOST_PTR,
                   "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
}

bool inherit_memory_flags(cl_int *status, cl_mem_flags *flags, const Memory *parent)
{
    cl_mem_flags kernel_access = *flags & KERNEL_ACCESS_FLAGS;
    cl_mem_flags host_access = *flags & HOST_ACCESS_FLAGS;
    cl_mem_flags kernel_limit = parent->flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
    cl_mem_flags host_limit = parent->flags & HOST_ACCESS_FLAGS;
    bool widens = (kernel_limit && kernel_access && kernel_access != kernel_limit) ||
                  (host_limit && host_access && host_access != host_limit &&
                   host_access != CL_MEM_HOST_NO_ACCESS);
    if (!REQUIRE(status, !(*flags & POINTER_FLAGS), CL_INVALID_VALUE,
                 "an object that is made from a buffer takes no host pointer flags") ||
        !REQUIRE(status, !widens, CL_INVALID_VALUE,
                 "the flags allow an access that the buffer does not")) {
        return false;
    }
    *flags |= parent->flags & (POINTER_FLAGS | (kernel_access ? 0 : KERNEL_ACCESS_FLAGS) |
                               (host_access ? 0 : HOST_ACCESS_FLAGS));
    return true;
}

cl_ulong allocation_limit(const Context *context)
{
    const DeviceList *devices = &context->made_with.devices;
    cl_ulong limit = 0;
    for (unsigned i = 0; i < devices->count; i++) {
        limit = MAX(limit, devices->items[i]->device.info.max_allocation_size);
    }
    return limit;
}

bool check_allocation_size(cl_int *status, size_t size, cl_ulong limit)
{
    return REQUIRE(status, size > 0 && size <= limit, CL_INVALID_BUFFER_SIZE,
                   "an allocation has from 1 to %llu bytes, not %zu", (unsigned long long)limit,
                   size);
}

bool check_alignment(cl_int *status, cl_uint alignment)
{
    return REQUIRE(status, alignment == 0 || is_power_of_two(alignment), CL_INVALID_VALUE,
                   "an alignment of %u is no power of two", alignment);
}

// A buffer that uses an SVM pointer is a view of that allocation.
static cl_int create_buffer(Context *context, cl_mem_flags flags, size_t size, void *host_pointer,
                            Memory **buffer)
{
    Area shared = flags & CL_MEM_USE_HOST_PTR ? svm_find_area(context, host_pointer) : (Area){0};
    if (!shared.memory) {
        return buffer_create(context, flags, size, host_pointer, buffer);
    }
    cl_int status = CL_SUCCESS;
    size_t room = shared.memory->size - shared.offset;
    if (REQUIRE(&status, size <= room, CL_INVALID_BUFFER_SIZE,
                "the SVM allocation has %zu bytes from that pointer on, not %zu", room, size)) {
        *buffer = memory_create_view(shared.memory, flags, shared.offset, size);
        check_allocated(&status, *buffer);
    }
    svm_release_area(&shared);
    return status;
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host_ptr,
                                    cl_int *errcode_ret)
{
    Memory *buffer = NULL;
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, context, OBJECT_CONTEXT) &&
        check_memory_properties(&status, properties) && check_memory_flags(&status, flags) &&
        check_allocation_size(&status, size, allocation_limit(context)) &&
        check_host_pointer(&status, flags, host_ptr)) {
        status = create_buffer(context, flags ? flags : CL_MEM_READ_WRITE, size, host_ptr, &buffer);
    }
    if (buffer) {
        buffer->has_property_list = properties != NULL;
    }
    return conclude(buffer, status, errcode_ret);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    return clCreateBufferWithProperties(context, NULL, flags, size, host_ptr, errcode_ret);
}

static size_t sub_buffer_alignment(void)
{
    size_t bytes = (size_t)emulation_number(CL_DEVICE_MEM_BASE_ADDR_ALIGN, 0) / 8;
    return bytes ? bytes : MEMORY_ALIGNMENT;
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                         cl_buffer_create_type buffer_create_type, const void *buffer_create_info,
                         cl_int *errcode_ret)
{
    const cl_buffer_region *region = buffer_create_info;
    Memory *part = NULL;
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, buffer, OBJECT_MEMORY) &&
        REQUIRE(&status, memory_is_buffer(buffer) && !buffer->parent, CL_INVALID_MEM_OBJECT,
                "a sub-buffer is made from a whole buffer") &&
        check_memory_flags(&status, flags) && inherit_memory_flags(&status, &flags, buffer) &&
        REQUIRE(&status, buffer_create_type == CL_BUFFER_CREATE_TYPE_REGION && region,
                CL_INVALID_VALUE, "a sub-buffer needs a region") &&
        REQUIRE(&status, region->size > 0, CL_INVALID_BUFFER_SIZE, "the region is empty") &&
        check_range(&status, buffer, region->origin, region->size) &&
        REQUIRE(&status, region->origin % sub_buffer_alignment() == 0,
                CL_MISALIGNED_SUB_BUFFER_OFFSET,
                "a sub-buffer starts at a multiple of %zu bytes, not at %zu",
                sub_buffer_alignment(), region->origin)) {
        part = memory_create_view(buffer, flags, region->origin, region->size);
        check_allocated(&status, part);
    }
    return conclude(part, status, errcode_ret);
}

cl_int clRetainMemObject(cl_mem memobj)
{
    return retain_handle(memobj, OBJECT_MEMORY);
}

cl_int clReleaseMemObject(cl_mem memobj)
{
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, memobj, OBJECT_MEMORY)) {
        return status;
    }
    // Commands that nobody waits for must not keep the memory for ever.
    const DeviceList *devices = &memobj->context->made_with.devices;
    for (unsigned i = 0; i < devices->count && memobj->object.references > 1; i++) {
        scheduler_nudge(devices->items[i]);
    }
    memory_release(memobj);
    return CL_SUCCESS;
}

cl_int clSetMemObjectDestructorCallback(cl_mem memobj,
                                        void(CL_CALLBACK *pfn_notify)(cl_mem, void *),
                                        void *user_data)
{
    Destructor destructor = {.of_memory = pfn_notify, .user_data = user_data};
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, memobj, OBJECT_MEMORY) &&
        REQUIRE(&status, pfn_notify, CL_INVALID_VALUE, "the callback is null") &&
        !destructor_push(&memobj->destructors, destructor)) {
        status = CL_OUT_OF_HOST_MEMORY;
    }
    return status;
}

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size,
                          void *param_value, size_t *param_value_size_ret)
{
    static const cl_mem_properties empty_list = 0;
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, memobj, OBJECT_MEMORY)) {
        return status;
    }
    switch (param_name) {
    case CL_MEM_TYPE:
        return answer_uint(&query, memobj->type);
    case CL_MEM_FLAGS:
        return answer_ulong(&query, memobj->flags);
    case CL_MEM_SIZE:
        return answer_size(&query, memobj->size);
    case CL_MEM_HOST_PTR:
        return answer_pointer(&query, memobj->user_pointer);
    case CL_MEM_MAP_COUNT:
        return answer_uint(&query, mapping_count(memobj));
    case CL_MEM_REFERENCE_COUNT:
        return answer_references(&query, &memobj->object);
    case CL_MEM_CONTEXT:
        return answer_pointer(&query, memobj->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return answer_pointer(&query, memobj->parent);
    case CL_MEM_OFFSET:
        return answer_size(&query, memobj->parent && memory_is_buffer(memobj)
                                       ? memobj->offset - memobj->parent->offset
                                       : 0);
    case CL_MEM_USES_SVM_POINTER:
        return answer_uint(&query, memobj->root->is_svm);
    case CL_MEM_PROPERTIES:
        return answer_bytes(&query, &empty_list, memobj->has_property_list ? sizeof empty_list : 0);
    default:
        return answer_unknown(&query);
    }
}

bool check_buffer(cl_int *status, cl_mem buffer, const Queue *queue)
{
    return check_memory_on_queue(status, buffer, queue) &&
           REQUIRE(status, memory_is_buffer(buffer), CL_INVALID_MEM_OBJECT,
                   "the call takes a buffer, not an image or a pipe");
}

bool check_range(cl_int *status, const Memory *buffer, size_t offset, size_t size)
{
    return REQUIRE(status, offset <= buffer->size && size <= buffer->size - offset,
                   CL_INVALID_VALUE, "%zu bytes at offset %zu do not fit in a buffer of %zu", size,
                   offset, buffer->size);
}

bool check_host_access(cl_int *status, const Memory *memory, HostAccess access)
{
    bool may_read = !(memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS));
    bool may_write = !(memory->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS));
    return REQUIRE(status, may_read || !(access & HOST_READS), CL_INVALID_OPERATION,
                   "the object's flags forbid the host to read it") &&
           REQUIRE(status, may_write || !(access & HOST_WRITES), CL_INVALID_OPERATION,
                   "the object's flags forbid the host to write it");
}

bool check_map_flags(cl_int *status, const Memory *memory, cl_map_flags flags)
{
    HostAccess access = (flags & CL_MAP_READ ? HOST_READS : 0) |
                        (flags & ~(cl_map_flags)CL_MAP_READ ? HOST_WRITES : 0);
    return REQUIRE(status,
                   flags == CL_MAP_WRITE_INVALIDATE_REGION ||
                       !(flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE)),
                   CL_INVALID_VALUE, "the map flags are unknown, or exclude each other") &&
           (!memory || check_host_access(status, memory, access));
}

bool check_migration_flags(cl_int *status, cl_mem_migration_flags flags)
{
    const cl_mem_migration_flags known =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    return REQUIRE(status, !(flags & ~known), CL_INVALID_VALUE,
                   "the migration flags have an unknown bit");
}

bool read_fill_pattern(cl_int *status, Fill *fill, const void *pattern, size_t start)
{
    size_t size = fill->pattern_size;
    if (!REQUIRE(status, pattern && is_power_of_two(size) && size <= FILL_PATTERN_LIMIT,
                 CL_INVALID_VALUE, "a pattern's size is a power of two up to %d",
                 FILL_PATTERN_LIMIT) ||
        !REQUIRE(status, start % size == 0 && fill->extent[0] % size == 0, CL_INVALID_VALUE,
                 "the start and the size are not multiples of the pattern's size")) {
        return false;
    }
    memcpy(fill->pattern, pattern, size);
    return true;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_UNMAP_MEM_OBJECT, after, false, event};
    cl_int status = CL_SUCCESS;
    if (!check_submission(&status, &submission) ||
        !check_memory_on_queue(&status, memobj, command_queue)) {
        return status;
    }
    status = unmap_submit(&submission, memobj, mapped_ptr);
    return status == CL_INVALID_VALUE
               ? REFUSE(CL_INVALID_VALUE, "the object is not mapped at that pointer")
               : status;
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue command_queue, cl_uint num_mem_objects,
                                  const cl_mem *mem_objects, cl_mem_migration_flags flags,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                  cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, after, false, event};
    cl_int status = CL_SUCCESS;
    bool is_sound = check_submission(&status, &submission) &&
                    REQUIRE(&status, num_mem_objects > 0 && mem_objects, CL_INVALID_VALUE,
                            "there are no objects to migrate") &&
                    check_migration_flags(&status, flags);
    for (cl_uint i = 0; is_sound && i < num_mem_objects; i++) {
        is_sound = check_memory_on_queue(&status, mem_objects[i], command_queue);
    }
    return is_sound ? migration_submit(&submission, mem_objects, num_mem_objects, flags) : status;
}
