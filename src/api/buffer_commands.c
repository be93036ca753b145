// The entry points that read, write, copy, fill and map buffers.
#include <string.h>

#include "api/memory.h"
#include "runtime/mapping.h"

static bool check_host_transfer(cl_int *status, const Submission *submission, cl_mem buffer,
                                const void *pointer, HostAccess access)
{
    return check_submission(status, submission) &&
           check_buffer(status, buffer, submission->queue) &&
           REQUIRE(status, pointer, CL_INVALID_VALUE, "the host pointer is null") &&
           check_host_access(status, buffer, access);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_READ_BUFFER, after, blocking_read, event};
    Transfer transfer = {{.pointer = ptr}, {.memory = buffer, .offset = offset}, {size, 1, 1}};
    cl_int status = CL_SUCCESS;
    if (check_host_transfer(&status, &submission, buffer, ptr, HOST_READS) &&
        check_range(&status, buffer, offset, size)) {
        status = transfer_submit(&submission, &transfer);
    }
    return status;
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr,
                            cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                            cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_WRITE_BUFFER, after, blocking_write, event};
    Transfer transfer = {
        {.memory = buffer, .offset = offset}, {.pointer = (void *)ptr}, {size, 1, 1}};
    cl_int status = CL_SUCCESS;
    if (check_host_transfer(&status, &submission, buffer, ptr, HOST_WRITES) &&
        check_range(&status, buffer, offset, size)) {
        status = transfer_submit(&submission, &transfer);
    }
    return status;
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_COPY_BUFFER, after, false, event};
    Transfer transfer = {{.memory = dst_buffer, .offset = dst_offset},
                         {.memory = src_buffer, .offset = src_offset},
                         {size, 1, 1}};
    cl_int status = CL_SUCCESS;
    if (check_submission(&status, &submission) &&
        check_buffer(&status, src_buffer, command_queue) &&
        check_buffer(&status, dst_buffer, command_queue) &&
        check_range(&status, src_buffer, src_offset, size) &&
        check_range(&status, dst_buffer, dst_offset, size) &&
        check_no_overlap(&status, &transfer)) {
        status = transfer_submit(&submission, &transfer);
    }
    return status;
}

static bool place_boxes(cl_int *status, Transfer *transfer, const size_t *to_origin,
                        const size_t *from_origin, const size_t *region)
{
    if (!place_box(status, &transfer->to, to_origin, region) ||
        !place_box(status, &transfer->from, from_origin, region)) {
        return false;
    }
    memcpy(transfer->extent, region, sizeof transfer->extent);
    return REQUIRE(status,
                   transfer->to.slice_pitch % transfer->to.row_pitch == 0 &&
                       transfer->from.slice_pitch % transfer->from.row_pitch == 0,
                   CL_INVALID_VALUE, "a slice pitch is not a multiple of its row pitch");
}

cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                               const size_t *buffer_origin, const size_t *host_origin,
                               const size_t *region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_READ_BUFFER_RECT, after, blocking_read,
                             event};
    Transfer transfer = {
        .to = {.pointer = ptr, .row_pitch = host_row_pitch, .slice_pitch = host_slice_pitch},
        .from = {.memory = buffer,
                 .row_pitch = buffer_row_pitch,
                 .slice_pitch = buffer_slice_pitch},
    };
    cl_int status = CL_SUCCESS;
    if (check_host_transfer(&status, &submission, buffer, ptr, HOST_READS) &&
        place_boxes(&status, &transfer, host_origin, buffer_origin, region)) {
        status = transfer_submit(&submission, &transfer);
    }
    return status;
}

cl_int clEnqueueWriteBufferRect(cl_command_queue command_queue, cl_mem buffer,
                                cl_bool blocking_write, const size_t *buffer_origin,
                                const size_t *host_origin, const size_t *region,
                                size_t buffer_row_pitch, size_t buffer_slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *ptr,
                                cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_WRITE_BUFFER_RECT, after, blocking_write,
                             event};
    Transfer transfer = {
        .to = {.memory = buffer, .row_pitch = buffer_row_pitch, .slice_pitch = buffer_slice_pitch},
        .from = {.pointer = (void *)ptr,
                 .row_pitch = host_row_pitch,
                 .slice_pitch = host_slice_pitch},
    };
    cl_int status = CL_SUCCESS;
    if (check_host_transfer(&status, &submission, buffer, ptr, HOST_WRITES) &&
        place_boxes(&status, &transfer, buffer_origin, host_origin, region)) {
        status = transfer_submit(&submission, &transfer);
    }
    return status;
}

cl_int clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                               const size_t *src_origin, const size_t *dst_origin,
                               const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
                               size_t dst_row_pitch, size_t dst_slice_pitch,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_COPY_BUFFER_RECT, after, false, event};
    Transfer transfer = {
        .to = {.memory = dst_buffer, .row_pitch = dst_row_pitch, .slice_pitch = dst_slice_pitch},
        .from = {.memory = src_buffer, .row_pitch = src_row_pitch, .slice_pitch = src_slice_pitch},
    };
    cl_int status = CL_SUCCESS;
    if (check_submission(&status, &submission) &&
        check_buffer(&status, src_buffer, command_queue) &&
        check_buffer(&status, dst_buffer, command_queue) &&
        place_boxes(&status, &transfer, dst_origin, src_origin, region) &&
        REQUIRE(&status,
                src_buffer != dst_buffer || transfer.to.row_pitch == transfer.from.row_pitch ||
                    transfer.to.slice_pitch == transfer.from.slice_pitch,
                CL_INVALID_VALUE, "a copy within one buffer has different pitches on each side") &&
        check_no_overlap(&status, &transfer)) {
        status = transfer_submit(&submission, &transfer);
    }
    return status;
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_FILL_BUFFER, after, false, event};
    Fill fill = {{.memory = buffer, .offset = offset}, {size, 1, 1}, pattern_size, {0}};
    cl_int status = CL_SUCCESS;
    if (check_submission(&status, &submission) && check_buffer(&status, buffer, command_queue) &&
        check_range(&status, buffer, offset, size) &&
        read_fill_pattern(&status, &fill, pattern, offset)) {
        status = fill_submit(&submission, &fill);
    }
    return status;
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
                         cl_map_flags map_flags, size_t offset, size_t size,
                         cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event, cl_int *errcode_ret)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_MAP_BUFFER, after, blocking_map, event};
    void *pointer = NULL;
    cl_int status = CL_SUCCESS;
    if (check_submission(&status, &submission) && check_buffer(&status, buffer, command_queue) &&
        REQUIRE(&status, size > 0, CL_INVALID_VALUE, "the range to map is empty") &&
        check_range(&status, buffer, offset, size) && check_map_flags(&status, buffer, map_flags)) {
        Area area = {.memory = buffer, .offset = offset};
        status = map_submit(&submission, &area, (size_t[]){size, 1, 1}, map_flags, &pointer);
    }
    return conclude(pointer, status, errcode_ret);
}
