#include "picture.h"

#include <stdlib.h>

#include <png.h>

enum {
    MOST_PIXELS = 1 << 26
};

Picture make_picture(Example *example, int width, int height, int channels)
{
    return (Picture){width, height, channels,
                     make_array(example, (size_t)width * height, channels)};
}

static png_uint_32 format_of(int channels)
{
    return channels == 1 ? PNG_FORMAT_GRAY : channels == 3 ? PNG_FORMAT_RGB : PNG_FORMAT_RGBA;
}

Picture load_picture(const char *path, int channels)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    require(png_image_begin_read_from_file(&image, path), path, image.message);
    require((uint64_t)image.width * image.height <= MOST_PIXELS, path,
            "more than 64 million pixels");
    image.format = format_of(channels);
    Picture picture = {(int)image.width, (int)image.height, channels,
                       calloc(PNG_IMAGE_SIZE(image), 1)};
    require(picture.bytes, path, "out of memory");
    require(png_image_finish_read(&image, NULL, picture.bytes, 0, NULL), path, image.message);
    return picture;
}

Picture read_picture(Example *example, const char *path, int channels)
{
    Picture picture = load_picture(path, channels);
    example->arrays[example->array_count++] = picture.bytes;
    return picture;
}

void write_picture(const Picture *picture, const char *path)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)picture->width,
        .height = (png_uint_32)picture->height,
        .format = format_of(picture->channels),
    };
    require(png_image_write_to_file(&image, path, 0, picture->bytes, 0, NULL), path, image.message);
}
