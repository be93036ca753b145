// Making shaders: our compiler's work, and then the driver's.
#pragma once

#include "devices/gl/context.h"

// Runs a compiler's work in an arena of its own, and turns its failure into an error.
cl_int run_in_arena(Arena **arena, void (*work)(Arena *arena, void *context), void *context,
                    DeviceError *error);

// Compiles the last shader of a program, and links it.
cl_int gl_link(Gl *gl, GLuint program, GLenum stage, const char *text, DeviceError *error);

// The same in two steps, between which the driver may work in the background.
GLuint gl_begin_link(const Gl *gl, GLuint program, GLenum stage, const char *text);
cl_int gl_end_link(Gl *gl, GLuint program, GLuint shader, DeviceError *error);

bool gl_is_linked(const Gl *gl, GLuint program);
