// Exchanges a shared object's bytes on the GPU. For an image, the storage serves as a pixel buffer.
#include "devices/gl/gles3/ops.h"
#include "devices/gpu/textures.h"

static cl_int exchange(Gpu *gpu, const GlObject *object, DeviceStorage *storage,
                       GlDirection direction, DeviceError *error)
{
    GlDriver *driver = (GlDriver *)gpu->driver;
    const Gl *gl = &driver->gl;
    BufferRange own = storage_range(storage, 0, object->size);
    cl_int status = gl_check(driver, "running kernels", error);
    status = status == CL_SUCCESS ? gl_object_check(gl, object, error) : status;
    if (status == CL_SUCCESS) {
        status = direction == TO_GL
                     ? storage_will_be_read(gpu, storage, error)
                     : storage_will_be_replaced(gpu, storage, 0, object->size, error);
    }
    if (status != CL_SUCCESS) {
        return status;
    }
    gl->MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT | GL_PIXEL_BUFFER_BARRIER_BIT);
    if (object->kind == CL_GL_OBJECT_BUFFER) {
        BufferRange shared = {object->name, 0, object->size};
        gles3_copy(gpu->driver, direction == TO_GL ? shared : own,
                   direction == TO_GL ? own : shared);
        gl->BindBuffer(direction == TO_GL ? GL_COPY_WRITE_BUFFER : GL_COPY_READ_BUFFER, 0);
        return gl_check(driver, "copying a shared buffer", error);
    }
    GLenum binding = direction == TO_GL ? GL_PIXEL_UNPACK_BUFFER : GL_PIXEL_PACK_BUFFER;
    void *offset = (void *)(uintptr_t)own.offset;
    gl->BindBuffer(binding, (GLuint)own.buffer);
    status = direction == TO_GL ? gl_object_write(gl, object, offset, error)
                                : gl_object_read(gl, object, offset, error);
    gl->BindBuffer(binding, 0);
    return status;
}

const GlSharingOps gles3_sharing_ops = {.takes = gl_object_reads_as_it_is, .exchange = exchange};
