// A run of bytes is whole texels with perhaps part of one at each end. Those parts are written
// through a colour mask, so that nothing is read back.
#include "devices/gl/gles2/texture_storage.h"

#include <string.h>

#include "devices/gl/gles2/proof.h"
#include "support/heap.h"

// Bytes of texels `first` up to `end`, of each only those in the mask.
typedef struct Piece {
    size_t first;
    size_t end;
    unsigned mask;
    size_t size;
} Piece;

static const Rectangle first_texel = {0, 0, 1, 1};

// words[0]: the source's inverse width and height, the output's width, and the distance in texels.
// words[1].x: the rest of the distance, in bytes.
static const char copier_code[] =
    "uniform sampler2D memory0;\n"
    "uniform vec4 words[2];\n"
    "vec4 fetch(float index) {\n"
    "    float rows = index * words[0].x;\n"
    "    vec2 place = vec2(fract(rows) + 0.5 * words[0].x, (floor(rows) + 0.5) * words[0].y);\n"
    "    return to_bytes(texture2D(memory0, place));\n"
    "}\n"
    "void main() {\n"
    "    float own = floor(position.y) * words[0].z + floor(position.x);\n"
    "    float index = max(own, opaque.y) + words[0].w;\n"
    "    vec4 a = fetch(index);\n"
    "    vec4 b = fetch(max(index, -1.0) + 1.0);\n"
    "    float skip = words[1].x;\n"
    "    gl_FragColor = to_colour(skip < 0.5 ? a : skip < 1.5 ? vec4(a.yzw, b.x) :\n"
    "                             skip < 2.5 ? vec4(a.zw, b.xy) : vec4(a.w, b.xyz));\n"
    "}\n";

static const char decoder_code[] =
    "uniform sampler2D memory0;\n"
    "uniform vec4 words[1];\n"
    "void main() {\n"
    "    vec2 place = (floor(position) + 0.5) * words[0].xy;\n"
    "    gl_FragColor = vec4(decode(to_bytes(texture2D(memory0, place))));\n"
    "}\n";

cl_int texture_allocate(Canvas *canvas, size_t size, DeviceStorage **storage, DeviceError *error)
{
    uint32_t width = 0;
    uint32_t height = 0;
    uint64_t side = canvas->facts.largest_side;
    if (size > 4 * side * side) {
        return device_fail(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                           "%zu bytes are more than a texture holds", size);
    }
    DeviceStorage *made = heap_alloc(sizeof *made);
    if (!made) {
        return fail_on_host(error);
    }
    fragment_texture_shape(size, &width, &height);
    cl_int status = surface_create(canvas, &made->bytes, width, height, error);
    if (status != CL_SUCCESS) {
        heap_free(made);
        return status;
    }
    made->words = fragment_binding_words(size);
    texture_mark_changed(canvas, made);
    *storage = made;
    return CL_SUCCESS;
}

void texture_release(Canvas *canvas, DeviceStorage *storage)
{
    if (storage) {
        surface_destroy(canvas, &storage->bytes);
        surface_destroy(canvas, &storage->spare);
        surface_destroy(canvas, &storage->floats);
        heap_free(storage);
    }
}

Span texture_span(const DeviceStorage *storage, size_t first, size_t end)
{
    bool reaches_end = first < end && 4 * end >= storage->words.size;
    return span_of(&storage->bytes, first, reaches_end ? align_up(end, storage->bytes.width) : end);
}

void texture_mark_changed(Canvas *canvas, DeviceStorage *storage)
{
    storage->version = ++canvas->last_version;
}

cl_int texture_need_spare(Canvas *canvas, DeviceStorage *storage, DeviceError *error)
{
    const Surface *bytes = &storage->bytes;
    return storage->spare.texture
               ? CL_SUCCESS
               : surface_create(canvas, &storage->spare, bytes->width, bytes->height, error);
}

cl_int texture_need_floats(Canvas *canvas, DeviceStorage *storage, DeviceError *error)
{
    const Surface *bytes = &storage->bytes;
    cl_int status = CL_SUCCESS;
    if (!canvas->decoder.program) {
        status = brush_create_from_code(canvas, &canvas->decoder, decoder_code, 1, error);
    }
    if (status == CL_SUCCESS && !storage->floats.texture) {
        status = surface_create_float(canvas, &storage->floats, bytes->width, bytes->height, error);
    }
    if (status != CL_SUCCESS || storage->floats_version == storage->version) {
        return status;
    }
    const float words[4] = {storage->words.inverse_width, storage->words.inverse_height};
    canvas_use_brush(canvas, &canvas->decoder, words, 1);
    canvas_bind_texture(canvas, 0, bytes);
    status = prove_brush(canvas, &canvas->decoder, 1, first_texel, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    canvas_draw(canvas, &canvas->decoder, &(const Surface *){&storage->floats}, 1,
                span_of(bytes, 0, (size_t)bytes->width * bytes->height));
    status = gl_check(canvas->driver, "decoding a buffer", error);
    storage->floats_version = status == CL_SUCCESS ? storage->version : 0;
    return status;
}

// The first piece of a run that is not empty.
static Piece first_piece(size_t offset, size_t size)
{
    size_t skipped = offset % 4;
    if (skipped == 0 && size >= 4) {
        return (Piece){offset / 4, (offset + size) / 4, ALL_BYTES, size / 4 * 4};
    }
    size = MIN(size, 4 - skipped);
    return (Piece){offset / 4, offset / 4 + 1, ((1U << size) - 1) << skipped, size};
}

cl_int texture_upload(Canvas *canvas, DeviceStorage *to, size_t offset, const void *from,
                      size_t size, DeviceError *error)
{
    for (size_t done = 0; done < size;) {
        Piece piece = first_piece(offset + done, size - done);
        const uint8_t *source = (const uint8_t *)from + done;
        if (piece.mask == ALL_BYTES) {
            surface_write(canvas, &to->bytes, span_of(&to->bytes, piece.first, piece.end), source);
        } else {
            uint8_t texel[4] = {0};
            memcpy(texel + (offset + done) % 4, source, piece.size);
            surface_fill(canvas, &to->bytes, span_of(&to->bytes, piece.first, piece.end).parts[0],
                         texel, piece.mask);
        }
        done += piece.size;
    }
    texture_mark_changed(canvas, to);
    return gl_check(canvas->driver, "writing a buffer", error);
}

cl_int texture_download(Canvas *canvas, void *to, DeviceStorage *from, size_t offset, size_t size,
                        DeviceError *error)
{
    for (size_t done = 0; done < size;) {
        Piece piece = first_piece(offset + done, size - done);
        Span span = span_of(&from->bytes, piece.first, piece.end);
        uint8_t *target = (uint8_t *)to + done;
        if (piece.mask == ALL_BYTES) {
            surface_read(canvas, target, &from->bytes, span);
        } else {
            uint8_t texel[4] = {0};
            surface_read(canvas, texel, &from->bytes, span);
            memcpy(target, texel + (offset + done) % 4, piece.size);
        }
        done += piece.size;
    }
    return gl_check_results(canvas->driver, "reading a buffer", error);
}

cl_int texture_copy(Canvas *canvas, DeviceStorage *to, size_t to_offset, DeviceStorage *from,
                    size_t from_offset, size_t size, DeviceError *error)
{
    cl_int status = CL_SUCCESS;
    if (!canvas->copier.program) {
        status = brush_create_from_code(canvas, &canvas->copier, copier_code, 1, error);
    }
    if (status == CL_SUCCESS && to == from) {
        status = texture_need_spare(canvas, from, error);
    }
    if (status != CL_SUCCESS) {
        return status;
    }
    if (to == from) { // a texture cannot be read while it is drawn into
        surface_copy(canvas, &from->spare, &from->bytes,
                     span_of(&from->bytes, from_offset / 4, divide_up(from_offset + size, 4)));
    }
    int64_t distance = (int64_t)from_offset - (int64_t)to_offset;
    const float words[8] = {from->words.inverse_width, from->words.inverse_height,
                            (float)to->words.width, (float)(distance >> 2), (float)(distance & 3)};
    canvas_use_brush(canvas, &canvas->copier, words, 2);
    canvas_bind_texture(canvas, 0, to == from ? &from->spare : &from->bytes);
    status = prove_brush(canvas, &canvas->copier, 1, first_texel, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    for (size_t done = 0; done < size;) {
        Piece piece = first_piece(to_offset + done, size - done);
        canvas_mask_bytes(canvas, piece.mask);
        canvas_draw(canvas, &canvas->copier, &(const Surface *){&to->bytes}, 1,
                    span_of(&to->bytes, piece.first, piece.end));
        done += piece.size;
    }
    canvas_mask_bytes(canvas, ALL_BYTES);
    texture_mark_changed(canvas, to);
    return gl_check(canvas->driver, "copying a buffer", error);
}
