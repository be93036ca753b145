// A buffer is never mapped, which would make some drivers move it to the host's memory for good.
// Reads and large writes go through staging buffers.
#include <string.h>

#include "devices/gl/gles3/ops.h"

enum {
    STAGING_SIZE = 8 << 20,
    SMALLEST_STAGED_WRITE = 1 << 20,
};

// Checks the storage that the new buffer was given, and deletes the buffer if it has none.
static cl_int check_creation(GlDriver *driver, GLuint *name, DeviceError *error)
{
    cl_int status = gl_check(driver, "making a buffer", error);
    if (status != CL_SUCCESS) {
        driver->gl.DeleteBuffers(1, name);
        *name = 0;
    }
    return status;
}

cl_int gles3_create_buffer(GpuDriver *driver, size_t size, DriverBuffer *buffer, DeviceError *error)
{
    Gles3 *gles3 = (Gles3 *)driver;
    const Gl *gl = &gles3->driver.gl;
    GLuint name = 0;
    gl->GenBuffers(1, &name);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, name);
    if (gles3->has_buffer_storage) {
        gl->BufferStorageEXT(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL,
                             GL_DYNAMIC_STORAGE_BIT_EXT);
    } else {
        gl->BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL, GL_DYNAMIC_COPY);
    }
    cl_int status = check_creation(&gles3->driver, &name, error);
    *buffer = name;
    return status;
}

void gles3_destroy_buffer(GpuDriver *driver, DriverBuffer buffer)
{
    Gles3 *gles3 = (Gles3 *)driver;
    gles3->driver.gl.DeleteBuffers(1, &(GLuint){(GLuint)buffer});
    memset(gles3->bound, 0, sizeof gles3->bound); // GL may give its name to another
}

void gles3_copy(GpuDriver *driver, BufferRange to, BufferRange from)
{
    const Gl *gl = &((GlDriver *)driver)->gl;
    gl->BindBuffer(GL_COPY_READ_BUFFER, (GLuint)from.buffer);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, (GLuint)to.buffer);
    gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)from.offset,
                          (GLintptr)to.offset, (GLsizeiptr)from.size);
}

static cl_int create_staging(GlDriver *driver, GLuint *staging, GLenum usage, DeviceError *error)
{
    if (*staging) {
        return CL_SUCCESS;
    }
    driver->gl.GenBuffers(1, staging);
    driver->gl.BindBuffer(GL_COPY_WRITE_BUFFER, *staging);
    driver->gl.BufferData(GL_COPY_WRITE_BUFFER, STAGING_SIZE, NULL, usage);
    return check_creation(driver, staging, error);
}

// Copies from the staging buffer to `to`, or, if that is NULL, from `from` to the staging buffer.
static cl_int copy_mapped(GlDriver *driver, BufferRange staging, void *to, const void *from,
                          DeviceError *error)
{
    const Gl *gl = &driver->gl;
    GLbitfield access = to ? GL_MAP_READ_BIT : GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT;
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, (GLuint)staging.buffer);
    void *bytes = gl->MapBufferRange(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)staging.size, access);
    if (bytes) {
        memcpy(to ? to : bytes, to ? bytes : from, staging.size);
    }
    bool is_intact = bytes && gl->UnmapBuffer(GL_COPY_WRITE_BUFFER);
    cl_int status = gl_check_results(driver, "transferring a buffer", error);
    if (status == CL_SUCCESS && !is_intact) {
        return device_fail(error, CL_OUT_OF_RESOURCES, "the GL driver lost a buffer's contents");
    }
    return status;
}

// As much as a staging buffer holds of the range, from `start` on.
static BufferRange part_of(BufferRange range, size_t start)
{
    return (BufferRange){range.buffer, range.offset + start, MIN(range.size - start, STAGING_SIZE)};
}

static cl_int write_staged(Gles3 *gles3, BufferRange to, const uint8_t *from, DeviceError *error)
{
    GlDriver *driver = &gles3->driver;
    cl_int status = create_staging(driver, &gles3->upload_staging, GL_STREAM_DRAW, error);
    for (size_t done = 0; done < to.size && status == CL_SUCCESS; done += STAGING_SIZE) {
        BufferRange part = part_of(to, done);
        BufferRange staging = {gles3->upload_staging, 0, part.size};
        status = copy_mapped(driver, staging, NULL, from + done, error);
        gles3_copy(&driver->base, part, staging);
    }
    return status;
}

cl_int gles3_write(GpuDriver *driver, BufferRange to, const void *from, DeviceError *error)
{
    Gles3 *gles3 = (Gles3 *)driver;
    const Gl *gl = &gles3->driver.gl;
    cl_int status = CL_SUCCESS;
    if (to.size < SMALLEST_STAGED_WRITE || driver->identity.is_software) {
        gl->BindBuffer(GL_COPY_WRITE_BUFFER, (GLuint)to.buffer);
        gl->BufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)to.offset, (GLsizeiptr)to.size, from);
    } else {
        status = write_staged(gles3, to, from, error);
    }
    return status == CL_SUCCESS ? gl_check(&gles3->driver, "writing a buffer", error) : status;
}

cl_int gles3_read(GpuDriver *driver, void *to, BufferRange from, DeviceError *error)
{
    Gles3 *gles3 = (Gles3 *)driver;
    cl_int status = create_staging(&gles3->driver, &gles3->download_staging, GL_STREAM_READ, error);
    for (size_t done = 0; done < from.size && status == CL_SUCCESS; done += STAGING_SIZE) {
        BufferRange part = part_of(from, done);
        BufferRange staging = {gles3->download_staging, 0, part.size};
        gles3_copy(driver, staging, part);
        status = copy_mapped(&gles3->driver, staging, (uint8_t *)to + done, NULL, error);
    }
    return status;
}
