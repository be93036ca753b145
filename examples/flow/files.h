// Motion in Middlebury's .flo files, and as a picture. An error ends the program, with a message.
#pragma once

#include "picture.h"

typedef struct Motion {
    int width;
    int height;
    cl_float2 *pixels; // across and down
} Motion;

Motion make_motion(Example *example, int width, int height);
Motion read_flo(Example *example, const char *path, int width, int height);
void write_flo(const Motion *motion, const char *path);

// Hue is direction, and the fastest motion has the fullest colour.
void draw_motion(const Motion *motion, const Picture *picture);

// Pixels whose true motion is not known are left out.
double mean_endpoint_error(const Motion *motion, const Motion *truth);
