// The entry points that read, write, copy, fill and map images.
#include <string.h>

#include "api/image.h"
#include "runtime/image_format.h"
#include "runtime/mapping.h"

static const size_t zero_origin[3];

static bool check_image(cl_int *status, cl_mem image, const Queue *queue)
{
    return check_memory_on_queue(status, image, queue) &&
           REQUIRE(status, memory_is_image(image), CL_INVALID_MEM_OBJECT,
                   "the call takes an image, not a buffer") &&
           REQUIRE(status, queue->executor->device.info.target.has_images, CL_INVALID_OPERATION,
                   "the queue's device has no images");
}

static void to_memory_order(const Memory *image, const size_t *coordinates, size_t ordered[3])
{
    bool swaps = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    ordered[0] = coordinates[0];
    ordered[1] = coordinates[swaps ? 2 : 1];
    ordered[2] = coordinates[swaps ? 1 : 2];
}

// Turns a region of pixels into a box of bytes.
static bool place_region(cl_int *status, cl_mem image, const size_t *origin, const size_t *region,
                         Area *area, size_t extent[3])
{
    if (!REQUIRE(status, origin && region, CL_INVALID_VALUE, "an origin or the region is null")) {
        return false;
    }
    const ImageLayout *layout = &image->image;
    size_t start[3];
    to_memory_order(image, origin, start);
    to_memory_order(image, region, extent);
    for (unsigned axis = 0; axis < 3; axis++) {
        size_t size = layout->extent[axis];
        if (!REQUIRE(status,
                     extent[axis] > 0 && start[axis] < size && extent[axis] <= size - start[axis],
                     CL_INVALID_VALUE, "the region is empty, or reaches outside the image")) {
            return false;
        }
    }
    extent[0] *= layout->pixel_size;
    *area = (Area){
        .memory = image,
        .offset = start[0] * layout->pixel_size + start[1] * layout->row_pitch +
                  start[2] * layout->slice_pitch,
        .row_pitch = layout->row_pitch,
        .slice_pitch = layout->slice_pitch,
    };
    return true;
}

static cl_int transfer_with_host(const Submission *submission, cl_mem image, const size_t *origin,
                                 const size_t *region, Area host, HostAccess access)
{
    Transfer transfer;
    Area *in_image = access == HOST_READS ? &transfer.from : &transfer.to;
    Area *in_host = access == HOST_READS ? &transfer.to : &transfer.from;
    cl_int status = CL_SUCCESS;
    if (!check_submission(&status, submission) || !check_image(&status, image, submission->queue) ||
        !REQUIRE(&status, host.pointer, CL_INVALID_VALUE, "the host pointer is null") ||
        !place_region(&status, image, origin, region, in_image, transfer.extent)) {
        return status;
    }
    *in_host = host;
    if (!image_type_has_slices(find_image_type(image->type))) {
        in_host->slice_pitch = 0;
    }
    if (place_box(&status, in_host, zero_origin, transfer.extent) &&
        check_host_access(&status, image, access)) {
        status = transfer_submit(submission, &transfer);
    }
    return status;
}

cl_int clEnqueueReadImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_read,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_READ_IMAGE, after, blocking_read, event};
    Area host = {.pointer = ptr, .row_pitch = row_pitch, .slice_pitch = slice_pitch};
    return transfer_with_host(&submission, image, origin, region, host, HOST_READS);
}

cl_int clEnqueueWriteImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_write,
                           const size_t *origin, const size_t *region, size_t input_row_pitch,
                           size_t input_slice_pitch, const void *ptr,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_WRITE_IMAGE, after, blocking_write, event};
    Area host = {
        .pointer = (void *)ptr, .row_pitch = input_row_pitch, .slice_pitch = input_slice_pitch};
    return transfer_with_host(&submission, image, origin, region, host, HOST_WRITES);
}

cl_int clEnqueueCopyImage(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_image,
                          const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                          cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_COPY_IMAGE, after, false, event};
    Transfer transfer;
    size_t target_extent[3];
    cl_int status = CL_SUCCESS;
    if (!check_submission(&status, &submission) ||
        !check_image(&status, src_image, command_queue) ||
        !check_image(&status, dst_image, command_queue) ||
        !REQUIRE(&status,
                 memcmp(&src_image->image.format, &dst_image->image.format,
                        sizeof(cl_image_format)) == 0,
                 CL_IMAGE_FORMAT_MISMATCH, "the images have different formats") ||
        !place_region(&status, src_image, src_origin, region, &transfer.from, transfer.extent) ||
        !place_region(&status, dst_image, dst_origin, region, &transfer.to, target_extent)) {
        return status;
    }
    if (target_extent[1] != transfer.extent[1]) {
        // The layers of a 1D array stand for the rows of the other image.
        transfer.to.row_pitch = dst_image->image.slice_pitch;
        transfer.to.slice_pitch = dst_image->image.row_pitch;
    }
    return check_no_overlap(&status, &transfer) ? transfer_submit(&submission, &transfer) : status;
}

static cl_int transfer_with_buffer(const Submission *submission, cl_mem image, const size_t *origin,
                                   const size_t *region, cl_mem buffer, size_t offset)
{
    bool fills_image = submission->type == CL_COMMAND_COPY_BUFFER_TO_IMAGE;
    Transfer transfer;
    Area *in_image = fills_image ? &transfer.to : &transfer.from;
    Area *in_buffer = fills_image ? &transfer.from : &transfer.to;
    *in_buffer = (Area){.memory = buffer};
    cl_int status = CL_SUCCESS;
    if (check_submission(&status, submission) && check_image(&status, image, submission->queue) &&
        check_buffer(&status, buffer, submission->queue) &&
        REQUIRE(&status, image->parent != buffer, CL_INVALID_MEM_OBJECT,
                "the image was made from this very buffer") &&
        place_region(&status, image, origin, region, in_image, transfer.extent) &&
        place_box(&status, in_buffer, (size_t[]){offset, 0, 0}, transfer.extent) &&
        check_no_overlap(&status, &transfer)) {
        status = transfer_submit(submission, &transfer);
    }
    return status;
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue command_queue, cl_mem src_image,
                                  cl_mem dst_buffer, const size_t *src_origin, const size_t *region,
                                  size_t dst_offset, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, after, false, event};
    return transfer_with_buffer(&submission, src_image, src_origin, region, dst_buffer, dst_offset);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue command_queue, cl_mem src_buffer,
                                  cl_mem dst_image, size_t src_offset, const size_t *dst_origin,
                                  const size_t *region, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, after, false, event};
    return transfer_with_buffer(&submission, dst_image, dst_origin, region, src_buffer, src_offset);
}

cl_int clEnqueueFillImage(cl_command_queue command_queue, cl_mem image, const void *fill_color,
                          const size_t *origin, const size_t *region,
                          cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_FILL_IMAGE, after, false, event};
    Fill fill = {0};
    cl_int status = CL_SUCCESS;
    if (check_submission(&status, &submission) && check_image(&status, image, command_queue) &&
        REQUIRE(&status, fill_color, CL_INVALID_VALUE, "the colour is null") &&
        place_region(&status, image, origin, region, &fill.to, fill.extent)) {
        fill.pattern_size = image->image.pixel_size;
        image_format_pack(image->image.format, fill_color, fill.pattern);
        status = fill_submit(&submission, &fill);
    }
    return status;
}

void *clEnqueueMapImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_map,
                        cl_map_flags map_flags, const size_t *origin, const size_t *region,
                        size_t *image_row_pitch, size_t *image_slice_pitch,
                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                        cl_event *event, cl_int *errcode_ret)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_MAP_IMAGE, after, blocking_map, event};
    Area area;
    size_t extent[3];
    cl_int status = CL_SUCCESS;
    if (!check_submission(&status, &submission) || !check_image(&status, image, command_queue) ||
        !place_region(&status, image, origin, region, &area, extent)) {
        return conclude(NULL, status, errcode_ret);
    }
    bool has_slices = image_type_has_slices(find_image_type(image->type));
    void *pointer = NULL;
    if (REQUIRE(&status, image_row_pitch && (image_slice_pitch || !has_slices), CL_INVALID_VALUE,
                "there is nowhere to put the mapping's pitches") &&
        check_map_flags(&status, image, map_flags)) {
        *image_row_pitch = area.row_pitch;
        if (image_slice_pitch) {
            *image_slice_pitch = has_slices ? area.slice_pitch : 0;
        }
        status = map_submit(&submission, &area, extent, map_flags, &pointer);
    }
    return conclude(pointer, status, errcode_ret);
}
