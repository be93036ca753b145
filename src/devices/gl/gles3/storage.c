// Slabs, and transfers. A slab is never mapped, which would make some drivers move it to the host's
// memory for good: downloads and large uploads go through staging buffers.
#include "devices/gl/gles3/storage.h"

#include <stdlib.h>
#include <string.h>

#include "support/heap.h"

enum {
    SLAB_SIZE = 16 << 20,
    LARGEST_SHARING_PIECE = SLAB_SIZE / 4,
    STAGING_SIZE = 8 << 20,
    SMALLEST_STAGED_UPLOAD = 1 << 20,
};

static void issue_barrier(Gpu *gpu, GLbitfield bits)
{
    gpu->gl.MemoryBarrier(bits);
    if (gpu->quirks.flags & GL_QUIRK_FLUSH_AFTER_BARRIER) {
        gpu->gl.Flush();
    }
    gpu->epoch++;
}

void order_dispatches(Gpu *gpu)
{
    issue_barrier(gpu, GL_SHADER_STORAGE_BARRIER_BIT);
}

static void prepare_transfer(Gpu *gpu)
{
    if (gpu->has_unseen_launches) {
        issue_barrier(gpu, GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
        gpu->has_unseen_launches = false;
    }
}

static cl_int create_slab(Gpu *gpu, size_t size, Slab **created, DeviceError *error)
{
    Gl *gl = &gpu->gl;
    Slab *slab = heap_alloc(sizeof *slab);
    if (!slab) {
        return gl_fail_on_host(error);
    }
    gl->GenBuffers(1, &slab->buffer);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, slab->buffer);
    if (gpu->facts.has_buffer_storage) {
        gl->BufferStorageEXT(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL,
                             GL_DYNAMIC_STORAGE_BIT_EXT);
    } else {
        gl->BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL, GL_DYNAMIC_COPY);
    }
    cl_int status = gl_check(gl, "making a buffer", error);
    if (status != CL_SUCCESS) {
        gl->DeleteBuffers(1, &slab->buffer);
        heap_free(slab);
        return status;
    }
    slab->size = size;
    slab->next = gpu->slabs;
    gpu->slabs = *created = slab;
    return CL_SUCCESS;
}

static void destroy_slab(Gpu *gpu, Slab *slab)
{
    Slab **link = &gpu->slabs;
    while (*link != slab) {
        link = &(*link)->next;
    }
    *link = slab->next;
    gpu->gl.DeleteBuffers(1, &slab->buffer);
    memset(gpu->bound, 0, sizeof gpu->bound); // GL may give its name to another
    heap_free(slab);
}

static size_t end_of(const DeviceStorage *piece)
{
    return piece ? piece->offset + piece->size : 0;
}

// Takes the last gap that is large enough, which is usually the slab's end.
static bool place_in(Slab *slab, DeviceStorage *piece)
{
    if (slab->size - slab->used < piece->size) {
        return false;
    }
    DeviceStorage *previous = slab->last;
    DeviceStorage *next = NULL;
    while ((next ? next->offset : slab->size) - end_of(previous) < piece->size) {
        if (!previous) {
            return false;
        }
        next = previous;
        previous = previous->previous;
    }
    piece->slab = slab;
    piece->offset = end_of(previous);
    piece->previous = previous;
    piece->next = next;
    *(previous ? &previous->next : &slab->first) = piece;
    *(next ? &next->previous : &slab->last) = piece;
    slab->used += piece->size;
    return true;
}

// The last ordinary slab is kept when it empties, for programs that make and free one buffer.
static void take_out(Gpu *gpu, DeviceStorage *piece)
{
    Slab *slab = piece->slab;
    *(piece->previous ? &piece->previous->next : &slab->first) = piece->next;
    *(piece->next ? &piece->next->previous : &slab->last) = piece->previous;
    slab->used -= piece->size;
    if (slab->used == 0 && (slab->size != SLAB_SIZE || gpu->slabs->next)) {
        destroy_slab(gpu, slab);
    }
}

static cl_int find_room(Gpu *gpu, DeviceStorage *piece, DeviceError *error)
{
    bool shares = piece->size <= LARGEST_SHARING_PIECE;
    for (Slab *slab = gpu->slabs; slab && shares; slab = slab->next) {
        if (place_in(slab, piece)) {
            return CL_SUCCESS;
        }
    }
    Slab *slab = NULL;
    cl_int status = create_slab(gpu, shares ? SLAB_SIZE : piece->size, &slab, error);
    if (slab) {
        place_in(slab, piece);
    }
    return status;
}

cl_int storage_allocate(Gpu *gpu, size_t size, DeviceStorage **storage, DeviceError *error)
{
    if (size > gpu->facts.max_binding_size) {
        return gl_fail(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                       "a buffer of %zu bytes is more than the GL driver can bind", size);
    }
    DeviceStorage *piece = heap_alloc(sizeof *piece);
    if (!piece) {
        return gl_fail_on_host(error);
    }
    piece->size = align_up(MAX(size, 1), gpu->facts.binding_alignment);
    piece->write_epoch = gpu->epoch; // a shader may still be using the bytes for their last owner
    cl_int status = find_room(gpu, piece, error);
    if (status != CL_SUCCESS) {
        heap_free(piece);
        return status;
    }
    *storage = piece;
    return CL_SUCCESS;
}

void storage_release(Gpu *gpu, DeviceStorage *storage)
{
    if (storage) {
        take_out(gpu, storage);
        heap_free(storage);
    }
}

void storage_release_all(Gpu *gpu)
{
    while (gpu->slabs) {
        for (DeviceStorage *piece = gpu->slabs->first, *next; piece; piece = next) {
            next = piece->next;
            heap_free(piece);
        }
        destroy_slab(gpu, gpu->slabs);
    }
    gpu->gl.DeleteBuffers(1, &gpu->upload_staging);
    gpu->gl.DeleteBuffers(1, &gpu->download_staging);
}

static void copy_bytes(Gpu *gpu, GLuint to, size_t to_offset, GLuint from, size_t from_offset,
                       size_t size)
{
    Gl *gl = &gpu->gl;
    prepare_transfer(gpu);
    gl->BindBuffer(GL_COPY_READ_BUFFER, from);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, to);
    gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)from_offset,
                          (GLintptr)to_offset, (GLsizeiptr)size);
}

static void move_piece(Gpu *gpu, DeviceStorage *piece, Slab *slab)
{
    copy_bytes(gpu, slab->buffer, slab->used, piece->slab->buffer, piece->offset, piece->size);
    take_out(gpu, piece);
    place_in(slab, piece);
}

typedef struct Packing {
    DeviceStorage *piece;
    size_t bin;
} Packing;

static int larger_first(const void *a, const void *b)
{
    size_t first = ((const Packing *)a)->piece->size;
    size_t second = ((const Packing *)b)->piece->size;
    return (first < second) - (first > second);
}

// First fit, in decreasing order of size.
static bool pack(Packing *packings, size_t count, size_t *bins, size_t bin_count, size_t bin_size)
{
    qsort(packings, count, sizeof *packings, larger_first);
    for (Packing *packing = packings; packing < packings + count; packing++) {
        while (packing->bin < bin_count && bin_size - bins[packing->bin] < packing->piece->size) {
            packing->bin++;
        }
        if (packing->bin == bin_count) {
            return false;
        }
        bins[packing->bin] += packing->piece->size;
    }
    return true;
}

cl_int storage_gather(Gpu *gpu, DeviceStorage *const *pieces, size_t count, size_t slab_limit,
                      DeviceError *error)
{
    Packing *packings = heap_alloc(count * sizeof *packings);
    if (!packings) {
        return gl_fail_on_host(error);
    }
    for (size_t i = 0; i < count; i++) {
        packings[i].piece = pieces[i];
    }
    size_t bins[SHADER_BINDING_LIMIT] = {0};
    cl_int status = CL_SUCCESS;
    if (!pack(packings, count, bins, slab_limit, gpu->facts.max_binding_size)) {
        status = gl_fail(error, CL_OUT_OF_RESOURCES,
                         "its buffers do not fit the GL driver's %zu bindings of %u MiB",
                         slab_limit, (unsigned)(gpu->facts.max_binding_size >> 20));
    }
    for (size_t bin = 0; bin < slab_limit && bins[bin] > 0 && status == CL_SUCCESS; bin++) {
        Slab *slab = NULL;
        status = create_slab(gpu, bins[bin], &slab, error);
        for (size_t i = 0; i < count && slab; i++) {
            if (packings[i].bin == bin) {
                move_piece(gpu, packings[i].piece, slab);
            }
        }
    }
    heap_free(packings);
    return status == CL_SUCCESS ? gl_check(&gpu->gl, "moving buffers", error) : status;
}

static cl_int upload_directly(Gpu *gpu, DeviceStorage *to, size_t offset, const void *from,
                              size_t size, DeviceError *error)
{
    Gl *gl = &gpu->gl;
    prepare_transfer(gpu);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, to->slab->buffer);
    gl->BufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)(to->offset + offset), (GLsizeiptr)size,
                      from);
    return gl_check(gl, "writing a buffer", error);
}

static cl_int create_staging(Gpu *gpu, GLuint *staging, GLenum usage, DeviceError *error)
{
    if (*staging) {
        return CL_SUCCESS;
    }
    Gl *gl = &gpu->gl;
    gl->GenBuffers(1, staging);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, *staging);
    gl->BufferData(GL_COPY_WRITE_BUFFER, STAGING_SIZE, NULL, usage);
    cl_int status = gl_check(gl, "making a staging buffer", error);
    if (status != CL_SUCCESS) {
        gl->DeleteBuffers(1, staging);
        *staging = 0;
    }
    return status;
}

// Copies from the staging buffer to `to`, or, if that is NULL, from `from` to the staging buffer.
static cl_int copy_mapped(Gl *gl, GLuint staging, void *to, const void *from, size_t size,
                          DeviceError *error)
{
    GLbitfield access = to ? GL_MAP_READ_BIT : GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT;
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, staging);
    void *bytes = gl->MapBufferRange(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)size, access);
    if (bytes) {
        memcpy(to ? to : bytes, to ? bytes : from, size);
    }
    bool is_intact = bytes && gl->UnmapBuffer(GL_COPY_WRITE_BUFFER);
    cl_int status = gl_check_results(gl, "transferring a buffer", error);
    if (status == CL_SUCCESS && !is_intact) {
        return gl_fail(error, CL_OUT_OF_RESOURCES, "the GL driver lost a buffer's contents");
    }
    return status;
}

cl_int storage_upload(Gpu *gpu, DeviceStorage *to, size_t offset, const void *from, size_t size,
                      DeviceError *error)
{
    if (size < SMALLEST_STAGED_UPLOAD || gpu->facts.identity.is_software) {
        return upload_directly(gpu, to, offset, from, size, error);
    }
    cl_int status = create_staging(gpu, &gpu->upload_staging, GL_STREAM_DRAW, error);
    for (size_t done = 0; done < size && status == CL_SUCCESS; done += STAGING_SIZE) {
        size_t part = MIN(size - done, STAGING_SIZE);
        status = copy_mapped(&gpu->gl, gpu->upload_staging, NULL, (const uint8_t *)from + done,
                             part, error);
        copy_bytes(gpu, to->slab->buffer, to->offset + offset + done, gpu->upload_staging, 0, part);
    }
    return status == CL_SUCCESS ? gl_check(&gpu->gl, "writing a buffer", error) : status;
}

cl_int storage_download(Gpu *gpu, void *to, DeviceStorage *from, size_t offset, size_t size,
                        DeviceError *error)
{
    cl_int status = create_staging(gpu, &gpu->download_staging, GL_STREAM_READ, error);
    for (size_t done = 0; done < size && status == CL_SUCCESS; done += STAGING_SIZE) {
        size_t part = MIN(size - done, STAGING_SIZE);
        copy_bytes(gpu, gpu->download_staging, 0, from->slab->buffer, from->offset + offset + done,
                   part);
        status =
            copy_mapped(&gpu->gl, gpu->download_staging, (uint8_t *)to + done, NULL, part, error);
    }
    return status;
}

cl_int storage_copy(Gpu *gpu, DeviceStorage *to, size_t to_offset, DeviceStorage *from,
                    size_t from_offset, size_t size, DeviceError *error)
{
    copy_bytes(gpu, to->slab->buffer, to->offset + to_offset, from->slab->buffer,
               from->offset + from_offset, size);
    return gl_check(&gpu->gl, "copying a buffer", error);
}
