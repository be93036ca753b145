// Fills in a canvas's facts.
#pragma once

#include "devices/gl/gles2/canvas.h"

// The limits that the driver states, or those of ES 2.0 under ANYCL_GLES_LIMITS=minimum.
void read_canvas_limits(Canvas *canvas);

// The self-test. False, with the reason, if the GPU cannot compute exactly.
bool examine_canvas(Canvas *canvas, DeviceError *error);
