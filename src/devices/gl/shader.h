// Has the GL driver compile and link a shader.
#pragma once

#include "devices/gl/driver.h"

// Compiles the last shader of a program, and links it.
cl_int gl_link(GlDriver *driver, GLuint program, GLenum stage, const char *text,
               DeviceError *error);

// The same in two steps, between which the driver may work in the background.
GLuint gl_begin_link(const Gl *gl, GLuint program, GLenum stage, const char *text);
cl_int gl_end_link(GlDriver *driver, GLuint program, GLuint shader, DeviceError *error);

bool gl_is_linked(const Gl *gl, GLuint program);
