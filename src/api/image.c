// The entry points that make and describe images.
#include "api/image.h"

#include <string.h>

#include "api/device_limits.h"
#include "api/emulation.h"
#include "api/query.h"

const ImageType *find_image_type(cl_mem_object_type name)
{
    static const ImageType types[] = {
        {CL_MEM_OBJECT_IMAGE1D, .kind = IR_IMAGE_1D},
        {CL_MEM_OBJECT_IMAGE1D_BUFFER, .kind = IR_IMAGE_1D_BUFFER},
        {CL_MEM_OBJECT_IMAGE1D_ARRAY, IR_IMAGE_1D_ARRAY, .has_layers = true},
        {CL_MEM_OBJECT_IMAGE2D, IR_IMAGE_2D, .has_height = true},
        {CL_MEM_OBJECT_IMAGE2D_ARRAY, IR_IMAGE_2D_ARRAY, .has_height = true, .has_layers = true},
        {CL_MEM_OBJECT_IMAGE3D, IR_IMAGE_3D, .has_height = true, .has_depth = true},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].name == name) {
            return &types[i];
        }
    }
    return NULL;
}

// The widest buffer image of any device; 0 if none has images.
static size_t buffer_image_limit(const Context *context)
{
    const DeviceList *devices = &context->made_with.devices;
    size_t limit = 0;
    for (unsigned i = 0; i < devices->count; i++) {
        if (devices->items[i]->device.info.target.has_images) {
            size_t usual = image_buffer_size_limit(devices->items[i]);
            limit = MAX(limit, (size_t)emulation_number(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, usual));
        }
    }
    return limit;
}

bool check_context_has_images(cl_int *status, const Context *context)
{
    return REQUIRE(status, buffer_image_limit(context) > 0, CL_INVALID_OPERATION,
                   "no device of the context has images");
}

static bool takes_depth(const Context *context, cl_mem_object_type type)
{
    return (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY) &&
           context_has_feature(context, "cl_khr_depth_images");
}

static cl_uint list_formats(cl_image_format *list, cl_uint capacity, bool with_depth)
{
    size_t count = 0;
    const cl_image_format *formats = emulation_image_formats(&count);
    for (size_t i = 0; formats && i < MIN(count, capacity); i++) {
        list[i] = formats[i];
    }
    return formats ? (cl_uint)count : image_format_list(list, capacity, with_depth);
}

static bool read_format(cl_int *status, const cl_image_format *format, ImageLayout *layout)
{
    bool is_on_device = format && emulation_has_image_format(*format); // a vendor's may be invalid
    if (!REQUIRE(status, format && image_format_is_valid(*format),
                 CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "there is no such image format")) {
        return false;
    }
    layout->format = *format;
    layout->pixel_size = image_format_pixel_size(*format);
    return REQUIRE(status, is_on_device && layout->pixel_size > 0, CL_IMAGE_FORMAT_NOT_SUPPORTED,
                   "the device has no images of order 0x%x and type 0x%x",
                   format->image_channel_order, format->image_channel_data_type);
}

// Before OpenCL 2.0 it is an extension.
static bool has_2d_images_from_buffers(const Context *context)
{
    const CompileTarget *target = &context->made_with.devices.items[0]->device.info.target;
    return context_has_feature(context, "cl_khr_image2d_from_buffer") ||
           compile_target_version(target) / 100 == 2;
}

static bool check_description(cl_int *status, const Context *context,
                              const cl_image_desc *description)
{
    if (!REQUIRE(status, description && find_image_type(description->image_type),
                 CL_INVALID_IMAGE_DESCRIPTOR, "the descriptor names no type of image")) {
        return false;
    }
    const Memory *parent = description->buffer;
    cl_mem_object_type from = object_is(parent, OBJECT_MEMORY) ? parent->type : 0;
    bool is_2d = description->image_type == CL_MEM_OBJECT_IMAGE2D;
    bool is_2d_view = is_2d && (from == CL_MEM_OBJECT_BUFFER || from == CL_MEM_OBJECT_IMAGE2D);
    bool suits = description->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER
                     ? from == CL_MEM_OBJECT_BUFFER
                     : !parent || is_2d_view;
    if (description->num_mip_levels > 0) {
        emulation_lacks_extension("cl_khr_mipmap_image", "mipmaps");
    }
    return REQUIRE(status, description->num_mip_levels == 0 && description->num_samples == 0,
                   CL_INVALID_IMAGE_DESCRIPTOR, "AnyCL has no mipmaps and no multisampling") &&
           REQUIRE(status, !is_2d_view || has_2d_images_from_buffers(context), CL_INVALID_OPERATION,
                   "the device cannot make a 2D image from another object") &&
           REQUIRE(status, suits, CL_INVALID_IMAGE_DESCRIPTOR,
                   "a buffer image needs a buffer, a 2D image may have a buffer or a 2D image, "
                   "and no other is made from an object") &&
           REQUIRE(status, !parent || parent->context == context, CL_INVALID_IMAGE_DESCRIPTOR,
                   "the object belongs to another context");
}

static bool read_extent(cl_int *status, const Context *context, const cl_image_desc *description,
                        size_t extent[3])
{
    const ImageType *type = find_image_type(description->image_type);
    uint64_t limit[3] = {emulation_number(CL_DEVICE_IMAGE2D_MAX_WIDTH, IMAGE_2D_SIZE_LIMIT),
                         emulation_number(CL_DEVICE_IMAGE2D_MAX_HEIGHT, IMAGE_2D_SIZE_LIMIT),
                         emulation_number(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, IMAGE_LAYER_LIMIT)};
    if (type->has_depth) {
        limit[0] = emulation_number(CL_DEVICE_IMAGE3D_MAX_WIDTH, IMAGE_3D_SIZE_LIMIT);
        limit[1] = emulation_number(CL_DEVICE_IMAGE3D_MAX_HEIGHT, IMAGE_3D_SIZE_LIMIT);
        limit[2] = emulation_number(CL_DEVICE_IMAGE3D_MAX_DEPTH, IMAGE_3D_SIZE_LIMIT);
    } else if (description->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        limit[0] = buffer_image_limit(context);
    }
    extent[0] = description->image_width;
    extent[1] = type->has_height ? description->image_height : 1;
    extent[2] = type->has_depth ? description->image_depth : 1;
    if (type->has_layers) {
        extent[2] = description->image_array_size;
    }
    return REQUIRE(status, extent[0] && extent[1] && extent[2], CL_INVALID_IMAGE_DESCRIPTOR,
                   "the image is empty") &&
           REQUIRE(status, extent[0] <= limit[0] && extent[1] <= limit[1] && extent[2] <= limit[2],
                   CL_INVALID_IMAGE_SIZE,
                   "an image of %zu x %zu x %zu is beyond the device's limits", extent[0],
                   extent[1], extent[2]);
}

static bool read_pitches(cl_int *status, const Context *context, const cl_image_desc *description,
                         const void *host_pointer, ImageLayout *layout)
{
    const ImageType *type = find_image_type(description->image_type);
    size_t given_row =
        type->name == CL_MEM_OBJECT_IMAGE1D_BUFFER ? 0 : description->image_row_pitch;
    size_t given_slice = image_type_has_slices(type) ? description->image_slice_pitch : 0;
    uint64_t row_size = (uint64_t)layout->extent[0] * layout->pixel_size;
    uint64_t row_pitch = given_row ? given_row : row_size;
    uint64_t slice_size = MIN(row_pitch, UINT32_MAX) * layout->extent[1];
    uint64_t slice_pitch = given_slice ? given_slice : slice_size;
    layout->row_pitch = (size_t)row_pitch;
    layout->slice_pitch = (size_t)slice_pitch;
    return REQUIRE(status, host_pointer || description->buffer || (!given_row && !given_slice),
                   CL_INVALID_IMAGE_DESCRIPTOR, "there are pitches, but no host pointer") &&
           REQUIRE(status, row_pitch >= row_size && row_pitch % layout->pixel_size == 0,
                   CL_INVALID_IMAGE_DESCRIPTOR,
                   "the row pitch is less than a row, or no multiple of a pixel") &&
           REQUIRE(status, slice_pitch >= slice_size && slice_pitch % row_pitch == 0,
                   CL_INVALID_IMAGE_DESCRIPTOR,
                   "the slice pitch is less than a slice, or no multiple of the row pitch") &&
           REQUIRE(status,
                   slice_pitch <= UINT32_MAX &&
                       slice_pitch * layout->extent[2] <= MIN(SIZE_MAX, UINT32_MAX) &&
                       row_size * layout->extent[1] * layout->extent[2] <=
                           allocation_limit(context),
                   CL_MEM_OBJECT_ALLOCATION_FAILURE, "the image is too large to allocate");
}

static bool check_fits_buffer(cl_int *status, const Memory *buffer, cl_mem_object_type type,
                              const ImageLayout *layout)
{
    size_t pixel = layout->pixel_size;
    uint64_t pitch_unit = MAX(emulation_number(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 1), 1);
    uint64_t start_unit = MAX(emulation_number(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, 1), 1);
    bool is_aligned = layout->row_pitch % (pitch_unit * pixel) == 0 &&
                      (uintptr_t)buffer->user_pointer % (start_unit * pixel) == 0;
    return REQUIRE(status, type != CL_MEM_OBJECT_IMAGE2D || is_aligned,
                   CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                   "the row pitch must be a multiple of %u pixels, and the host pointer of %u",
                   (unsigned)pitch_unit, (unsigned)start_unit) &&
           REQUIRE(status, layout->slice_pitch <= buffer->size, CL_INVALID_IMAGE_SIZE,
                   "the image is larger than its buffer");
}

// The new image takes the other's pitches.
static bool match_image(cl_int *status, const ImageLayout *other, ImageLayout *layout)
{
    layout->row_pitch = other->row_pitch;
    layout->slice_pitch = other->slice_pitch;
    return REQUIRE(status, image_formats_share_pixels(other->format, layout->format),
                   CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                   "the format does not suit that of the image which it is made from") &&
           REQUIRE(status, memcmp(other->extent, layout->extent, sizeof other->extent) == 0,
                   CL_INVALID_IMAGE_DESCRIPTOR,
                   "the size is not that of the image which it is made from");
}

static cl_int create_view(cl_mem_flags flags, const cl_image_desc *description, ImageLayout *layout,
                          Memory **image)
{
    Memory *parent = description->buffer;
    cl_mem_object_type type = description->image_type;
    cl_int status = CL_SUCCESS;
    if (!inherit_memory_flags(&status, &flags, parent) ||
        !(memory_is_image(parent) ? match_image(&status, &parent->image, layout)
                                  : check_fits_buffer(&status, parent, type, layout))) {
        return status;
    }
    *image = memory_create_view(parent, flags, 0, layout->slice_pitch);
    if (check_allocated(&status, *image)) {
        (*image)->type = type;
        (*image)->image = *layout;
    }
    return status;
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *image_format,
                                   const cl_image_desc *image_desc, void *host_ptr,
                                   cl_int *errcode_ret)
{
    ImageLayout layout;
    Memory *image = NULL;
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, context, OBJECT_CONTEXT) &&
        check_context_has_images(&status, context) &&
        check_memory_properties(&status, properties) && check_memory_flags(&status, flags) &&
        read_format(&status, image_format, &layout) &&
        check_description(&status, context, image_desc) &&
        REQUIRE(&status,
                image_format->image_channel_order != CL_DEPTH ||
                    takes_depth(context, image_desc->image_type),
                CL_IMAGE_FORMAT_NOT_SUPPORTED, "the device has no depth images of this type") &&
        (image_desc->buffer || check_host_pointer(&status, flags, host_ptr)) &&
        read_extent(&status, context, image_desc, layout.extent) &&
        read_pitches(&status, context, image_desc, host_ptr, &layout)) {
        status = image_desc->buffer
                     ? create_view(flags, image_desc, &layout, &image)
                     : image_create(context, flags ? flags : CL_MEM_READ_WRITE,
                                    image_desc->image_type, &layout, host_ptr, &image);
    }
    if (image) {
        image->has_property_list = properties != NULL;
    }
    return conclude(image, status, errcode_ret);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret)
{
    return clCreateImageWithProperties(context, NULL, flags, image_format, image_desc, host_ptr,
                                       errcode_ret);
}

// The calls of OpenCL 1.0 have no descriptor to blame.
static cl_mem create_image_by_sizes(cl_context context, cl_mem_flags flags,
                                    const cl_image_format *format, const cl_image_desc *description,
                                    void *host_pointer, cl_int *errcode_ret)
{
    cl_int status = CL_SUCCESS;
    cl_mem image = clCreateImage(context, flags, format, description, host_pointer, &status);
    return conclude(image, status == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : status,
                    errcode_ret);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_row_pitch,
                       void *host_ptr, cl_int *errcode_ret)
{
    cl_image_desc description = {
        .image_type = CL_MEM_OBJECT_IMAGE2D,
        .image_width = image_width,
        .image_height = image_height,
        .image_row_pitch = image_row_pitch,
    };
    return create_image_by_sizes(context, flags, image_format, &description, host_ptr, errcode_ret);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_depth,
                       size_t image_row_pitch, size_t image_slice_pitch, void *host_ptr,
                       cl_int *errcode_ret)
{
    cl_image_desc description = {
        .image_type = CL_MEM_OBJECT_IMAGE3D,
        .image_width = image_width,
        .image_height = image_height,
        .image_depth = image_depth > 1 ? image_depth : 0, // this call wants two slices at least
        .image_row_pitch = image_row_pitch,
        .image_slice_pitch = image_slice_pitch,
    };
    return create_image_by_sizes(context, flags, image_format, &description, host_ptr, errcode_ret);
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
                                  cl_mem_object_type image_type, cl_uint num_entries,
                                  cl_image_format *image_formats, cl_uint *num_image_formats)
{
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, context, OBJECT_CONTEXT) ||
        !check_memory_flags(&status, flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE) ||
        !REQUIRE(&status, find_image_type(image_type), CL_INVALID_VALUE,
                 "0x%x is not a type of image", image_type) ||
        !REQUIRE(&status, !image_formats || num_entries > 0, CL_INVALID_VALUE,
                 "the list to fill has no room")) {
        return status;
    }
    bool is_written = (flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_WRITE)) != 0;
    bool is_offered = context_has_feature(context, FEATURE_IMAGES) &&
                      (!(flags & CL_MEM_KERNEL_READ_AND_WRITE) ||
                       context_has_feature(context, FEATURE_READ_WRITE_IMAGES)) &&
                      (!is_written || image_type != CL_MEM_OBJECT_IMAGE3D ||
                       context_has_feature(context, FEATURE_3D_IMAGE_WRITES));
    cl_uint count = is_offered ? list_formats(image_formats, image_formats ? num_entries : 0,
                                              takes_depth(context, image_type))
                               : 0;
    if (num_image_formats) {
        *num_image_formats = count;
    }
    return CL_SUCCESS;
}

cl_int clGetImageInfo(cl_mem image, cl_image_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, image, OBJECT_MEMORY) ||
        !REQUIRE(&status, memory_is_image(image), CL_INVALID_MEM_OBJECT,
                 "the call takes an image, not a buffer")) {
        return status;
    }
    const ImageLayout *layout = &image->image;
    const ImageType *type = find_image_type(image->type);
    switch (param_name) {
    case CL_IMAGE_FORMAT:
        return answer_bytes(&query, &layout->format, sizeof layout->format);
    case CL_IMAGE_ELEMENT_SIZE:
        return answer_size(&query, layout->pixel_size);
    case CL_IMAGE_ROW_PITCH:
        return answer_size(&query, layout->row_pitch);
    case CL_IMAGE_SLICE_PITCH:
        return answer_size(&query, image_type_has_slices(type) ? layout->slice_pitch : 0);
    case CL_IMAGE_WIDTH:
        return answer_size(&query, layout->extent[0]);
    case CL_IMAGE_HEIGHT:
        return answer_size(&query, type->has_height ? layout->extent[1] : 0);
    case CL_IMAGE_DEPTH:
        return answer_size(&query, type->has_depth ? layout->extent[2] : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return answer_size(&query, type->has_layers ? layout->extent[2] : 0);
    case CL_IMAGE_BUFFER:
        return answer_pointer(
            &query, image->parent && memory_is_buffer(image->parent) ? image->parent : NULL);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
        return answer_uint(&query, 0);
    default:
        return answer_unknown(&query);
    }
}
