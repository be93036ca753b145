#include "flow/files.h"

#include <math.h>
#include <stdio.h>

// A .flo file has this, then each pixel's motion; all little-endian, like the hosts of OpenCL.
typedef struct FloHeader {
    float tag;
    int32_t width;
    int32_t height;
} FloHeader;

static const float flo_tag = 202021.25F;
static const float unknown_motion = 1e9F;

static size_t pixel_count(const Motion *motion)
{
    return (size_t)motion->width * motion->height;
}

Motion make_motion(Example *example, int width, int height)
{
    return (Motion){width, height, make_array(example, (size_t)width * height, sizeof(cl_float2))};
}

Motion read_flo(Example *example, const char *path, int width, int height)
{
    FILE *file = fopen(path, "rb");
    FloHeader header;
    require(file && fread(&header, sizeof header, 1, file) == 1 && header.tag == flo_tag, path,
            "cannot read it as a .flo file");
    require(header.width == width && header.height == height, path,
            "its size is not the pictures'");
    Motion motion = make_motion(example, width, height);
    size_t count = pixel_count(&motion);
    require(fread(motion.pixels, sizeof *motion.pixels, count, file) == count, path,
            "it is truncated");
    fclose(file);
    return motion;
}

void write_flo(const Motion *motion, const char *path)
{
    FILE *file = fopen(path, "wb");
    require(file, path, "cannot write it");
    const FloHeader header = {flo_tag, motion->width, motion->height};
    fwrite(&header, sizeof header, 1, file);
    fwrite(motion->pixels, sizeof *motion->pixels, pixel_count(motion), file);
    require(!ferror(file) && fclose(file) == 0, path, "cannot write it");
}

void draw_motion(const Motion *motion, const Picture *picture)
{
    float fastest = 1e-6F;
    for (size_t i = 0; i < pixel_count(motion); i++) {
        fastest = fmaxf(fastest, hypotf(motion->pixels[i].s[0], motion->pixels[i].s[1]));
    }
    for (size_t i = 0; i < pixel_count(motion); i++) {
        const float *pixel = motion->pixels[i].s;
        float speed = hypotf(pixel[0], pixel[1]) / fastest;
        float direction = atan2f(pixel[1], pixel[0]);
        for (size_t channel = 0; channel < 3; channel++) {
            float tint = cosf(direction - (float)(2 * M_PI / 3) * (float)channel);
            picture->bytes[3 * i + channel] =
                (uint8_t)clamp((int)(255 - 200 * speed * (1 - tint)), 255);
        }
    }
}

double mean_endpoint_error(const Motion *motion, const Motion *truth)
{
    double sum = 0;
    double known = 0;
    for (size_t i = 0; i < pixel_count(motion); i++) {
        const float *found = motion->pixels[i].s;
        const float *wanted = truth->pixels[i].s;
        if (fabsf(wanted[0]) < unknown_motion && fabsf(wanted[1]) < unknown_motion) {
            sum += hypotf(found[0] - wanted[0], found[1] - wanted[1]);
            known++;
        }
    }
    return sum / known;
}
