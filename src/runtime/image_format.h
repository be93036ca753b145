// The image formats that every device has, since images are built-in functions over linear memory.
#pragma once

#include <CL/cl.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    PIXEL_SIZE_LIMIT = 16,
};

// Whether the specification defines the format at all.
bool image_format_is_valid(cl_image_format format);
// 0 if the format is not supported.
size_t image_format_pixel_size(cl_image_format format);

// Whether an image of one format may be made from an image of the other.
bool image_formats_share_pixels(cl_image_format a, cl_image_format b);

// Writes up to `capacity` of the supported formats, and returns how many there are.
cl_uint image_format_list(cl_image_format *formats, cl_uint capacity, bool with_depth);

// `color` is four floats, ints or uints, as the format's type asks, or one float for a depth.
void image_format_pack(cl_image_format format, const void *color, uint8_t *pixel);
