// Making shaders: our compiler's work, and then the driver's.
#pragma once

#include "devices/gl/context.h"

// Runs a compiler's work in an arena of its own, and turns its failure into an error.
cl_int run_in_arena(Arena **arena, void (*work)(Arena *arena, void *context), void *context,
                    DeviceError *error);

// Compiles the last shader of a program, and links it.
cl_int gl_link(const Gl *gl, GLuint program, GLenum stage, const char *text, DeviceError *error);
bool gl_is_linked(const Gl *gl, GLuint program);
