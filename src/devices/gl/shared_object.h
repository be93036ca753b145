// An application's buffer, texture or renderbuffer, from any context of its share group.
#pragma once

#include <CL/cl_gl.h>

#include "devices/gl/driver.h"
#include "devices/gpu/device.h"
#include "runtime/memory.h"

typedef enum GlDirection {
    FROM_GL,
    TO_GL,
} GlDirection;

// How glReadPixels and glTexSubImage2D are told of a pixel.
typedef struct GlPixelType {
    GLenum format;
    GLenum type;
} GlPixelType;

typedef struct GlObject {
    cl_gl_object_type kind;
    GLuint name;
    GLenum target; // of a texture; it may be a cube's face
    GLint level;

    size_t size; // in bytes
    ImageLayout image;
    GlPixelType pixel;
    // GLES reads most formats only as four wide channels. If so, these differ from `pixel`.
    GlPixelType read_as;
} GlObject;

// Fills in all but the first four fields.
cl_int gl_object_inspect(const Gl *gl, GlObject *object, DeviceError *error);

// Whether reading it gives its own bytes, and so may go straight into a pixel buffer.
bool gl_object_reads_as_it_is(const GlObject *object);

// For an image, `bytes` is an offset if a pixel buffer is bound. Both leave no framebuffer bound.
cl_int gl_object_read(const Gl *gl, const GlObject *object, void *bytes, DeviceError *error);
cl_int gl_object_write(const Gl *gl, const GlObject *object, const void *bytes, DeviceError *error);

// Fails if the application has deleted it. Binding its name would then make a new object.
cl_int gl_object_check(const Gl *gl, const GlObject *object, DeviceError *error);

// Attaches one layer of an image to the framebuffer that is bound.
void gl_object_attach(const Gl *gl, const GlObject *object, size_t layer);
