#include "picture.h"

#include <png.h>

enum {
    MOST_PIXELS = 1 << 26
};

Picture make_picture(Example *example, int width, int height, int channels)
{
    return (Picture){width, height, channels,
                     make_array(example, (size_t)width * height, channels)};
}

Picture read_picture(Example *example, const char *path, int channels)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    require(png_image_begin_read_from_file(&image, path), path, image.message);
    require((uint64_t)image.width * image.height <= MOST_PIXELS, path,
            "more than 64 million pixels");
    image.format = channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
    Picture picture = make_picture(example, (int)image.width, (int)image.height, channels);
    require(png_image_finish_read(&image, NULL, picture.bytes, 0, NULL), path, image.message);
    return picture;
}

void write_picture(const Picture *picture, const char *path)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)picture->width,
        .height = (png_uint_32)picture->height,
        .format = picture->channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB,
    };
    require(png_image_write_to_file(&image, path, 0, picture->bytes, 0, NULL), path, image.message);
}
