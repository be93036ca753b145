// A GL context set up to draw rectangles of texels into textures, and what is known of its driver.
#pragma once

#include "compiler/fragment/fragment.h"
#include "devices/gl/shader.h"
#include "devices/gpu/device.h"
#include "devices/gpu/slicer.h"

enum {
    LARGEST_SIDE = 4096, // a texel's index must fit one float
    ALL_BYTES = 15,      // of a texel, as a mask
};

// It has no padding, and is cached as bytes.
typedef struct CanvasFacts {
    FragmentTarget target;
    uint32_t largest_side; // of a texture; a power of two
    uint32_t has_infinity_and_nan;
    uint32_t float_internal_format; // where the target reads floats
    uint32_t float_format;
} CanvasFacts;

// A texture that can be drawn into.
typedef struct Surface {
    GLuint texture; // 0 if there is none yet
    GLuint framebuffer;
    uint32_t width;
    uint32_t height;
} Surface;

typedef struct Rectangle {
    GLint x;
    GLint y;
    GLsizei width;
    GLsizei height;
} Rectangle;

// Consecutive texels: the end of a row, whole rows, and the start of another.
typedef struct Span {
    unsigned count;
    Rectangle parts[3];
} Span;

// A linked program. Its samplers read texture units 0, 1, ... in the order that they were named.
typedef struct Brush {
    GLuint program; // 0 if there is none yet
    GLint area;
    GLint words;
    Rectangle last_area;
    bool is_proven; // the driver has been seen to draw with it
} Brush;

// See proof.h. Each part is made when it is first needed.
typedef struct Proofs {
    uint64_t random_count;
    Surface scratch[FRAGMENT_OUTPUT_LIMIT]; // of one texel
    Brush inspector;
    Surface ledger;
    uint32_t used_rows;
    uint32_t seal; // the verdict on a tile that was drawn
    uint32_t poison;
} Proofs;

struct GpuEngine {
    CanvasFacts facts;
    GlDriver *driver;
    const Gl *gl;
    Slicer slicer;
    GLuint vertex_shader;
    GLuint corners;
    GLuint several_outputs; // a framebuffer
    Brush copier;
    Brush decoder;
    Brush reshaper;
    Surface imported; // the latest texture of the application's; see sharing.c
    Proofs proofs;
    uint64_t last_version; // of any storage

    // What GL has bound.
    GLuint program;
    GLuint framebuffer;
    GLuint textures[FRAGMENT_SAMPLER_LIMIT];
    Rectangle viewport;
};

typedef GpuEngine Canvas;

// As in EngineOps.
void canvas_begin(Canvas *canvas, const GpuKind *kind, GpuDriver *driver);
void canvas_end(Canvas *canvas);

// Of RGBA8, or of floats in the format that the facts name. The contents are undefined.
cl_int surface_create(Canvas *canvas, Surface *surface, uint32_t width, uint32_t height,
                      DeviceError *error);
cl_int surface_create_float(Canvas *canvas, Surface *surface, uint32_t width, uint32_t height,
                            DeviceError *error);
void surface_destroy(Canvas *canvas, Surface *surface);

// Texels `first` up to `end`, which may be none.
Span span_of(const Surface *surface, size_t first, size_t end);
void surface_write(Canvas *canvas, const Surface *to, Span span, const void *texels);
void surface_read(Canvas *canvas, void *texels, const Surface *from, Span span);
void surface_copy(Canvas *canvas, const Surface *to, const Surface *from, Span span);
// Changes only the bytes of each texel that are in the mask.
void surface_fill(Canvas *canvas, const Surface *to, Rectangle part, const uint8_t bytes[4],
                  unsigned mask);
void canvas_mask_bytes(const Canvas *canvas, unsigned mask);

// `samplers` are the numbers N of the text's `memoryN`.
cl_int brush_create(Canvas *canvas, Brush *brush, const char *text, const uint32_t *samplers,
                    size_t sampler_count, DeviceError *error);
// For `code` as essl_write_shader takes it, which may sample `memory0`.
cl_int brush_create_from_code(Canvas *canvas, Brush *brush, const char *code, unsigned output_count,
                              DeviceError *error);
void brush_destroy(Canvas *canvas, Brush *brush);

// `words` has four floats for each vector, and may be NULL if they have not changed.
void canvas_use_brush(Canvas *canvas, const Brush *brush, const float *words, size_t vector_count);
void canvas_bind_texture(Canvas *canvas, unsigned unit, const Surface *surface);
// With the brush in use, into surfaces of one shape.
void canvas_draw(Canvas *canvas, Brush *brush, const Surface *const *outputs, unsigned output_count,
                 Span span);
// Draws what belongs to one texel, but into the first of each output.
void canvas_draw_elsewhere(Canvas *canvas, Brush *brush, const Surface *const *outputs,
                           unsigned output_count, Rectangle texel);
