// PNG files for the examples. An error ends the program, with a message.
#pragma once

#include "common.h"

typedef struct Picture {
    int width;
    int height;
    int channels; // 1 for grey, 3 for red, green and blue, 4 with alpha
    uint8_t *bytes;
} Picture;

Picture make_picture(Example *example, int width, int height, int channels);
Picture read_picture(Example *example, const char *path, int channels);
Picture load_picture(const char *path, int channels); // the caller frees its bytes
void write_picture(const Picture *picture, const char *path);
