// Runs a launch as draws.
#pragma once

#include "devices/gl/gles2/canvas.h"

cl_int draw_launch(Canvas *canvas, const Launch *launch, DeviceError *error);
