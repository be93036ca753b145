// Buffers as textures that hold their exact bytes, four to a texel.
#pragma once

#include "devices/gl/gles2/canvas.h"

struct DeviceStorage {
    BindingWords words;
    uint64_t version; // no other contents of any storage have had it
    Surface bytes;
    Surface spare;  // drawn into by a launch that also reads the bytes
    Surface floats; // the bytes decoded, for loops to read
    uint64_t floats_version;
};

cl_int texture_allocate(Canvas *canvas, size_t size, DeviceStorage **storage, DeviceError *error);
void texture_release(Canvas *canvas, DeviceStorage *storage);
cl_int texture_upload(Canvas *canvas, DeviceStorage *to, size_t offset, const void *from,
                      size_t size, DeviceError *error);
cl_int texture_download(Canvas *canvas, void *to, DeviceStorage *from, size_t offset, size_t size,
                        DeviceError *error);
cl_int texture_copy(Canvas *canvas, DeviceStorage *to, size_t to_offset, DeviceStorage *from,
                    size_t from_offset, size_t size, DeviceError *error);

// Texels `first` up to `end`. At the buffer's end it goes on to that of the row, to save a draw.
Span texture_span(const DeviceStorage *storage, size_t first, size_t end);
void texture_mark_changed(Canvas *canvas, DeviceStorage *storage);
cl_int texture_need_spare(Canvas *canvas, DeviceStorage *storage, DeviceError *error);
// Brings the floats up to date.
cl_int texture_need_floats(Canvas *canvas, DeviceStorage *storage, DeviceError *error);
