// Finds out that a driver has dropped draws, or the system has cut one short, without an error.
#pragma once

#include "devices/gl/gles2/canvas.h"

// The first time that a brush is in use, with its words and textures: fails unless the driver draws
// with it. It must not discard the texel at this place of its outputs, which stay untouched.
cl_int prove_brush(Canvas *canvas, Brush *brush, unsigned output_count, Rectangle texel,
                   DeviceError *error);

// Where the target proves completion, these two go around draws that write every texel of the span.
// The second changes the brush in use and the bound textures.
cl_int expect_draws(Canvas *canvas, const Surface *output, Span span, DeviceError *error);
cl_int record_draws(Canvas *canvas, const Surface *output, Span span, DeviceError *error);

// Fails, and gives the driver up, unless all recorded draws were completed. It waits for the GPU
// only if there are any.
cl_int confirm_draws(Canvas *canvas, DeviceError *error);
