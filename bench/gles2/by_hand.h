// Floats packed into RGBA8 by hand, as an ES 2.0 programmer does it without OpenCL.
#pragma once

#include "devices/gl/shader.h"

// A shader over square matrices, of which it reads two and writes one.
typedef struct HandJob {
    GlDriver *driver;
    const Gl *gl;
    GLsizei side;
    GLuint program;
    GLuint textures[3];
    GLuint framebuffer;
} HandJob;

// `body` is a GLSL function `float compute()`. It may use SIDE, `at` (its pixel's texture
// coordinates), and `get(a, place)` and `get(b, place)`.
bool hand_job_create(HandJob *job, GlDriver *driver, const char *body, int side, const float *a,
                     const float *b, DeviceError *error);
void hand_job_run(const HandJob *job);
void hand_job_read(const HandJob *job, float *results);
void hand_job_destroy(HandJob *job);
