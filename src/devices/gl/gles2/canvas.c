// All the device's GL calls. Bindings are remembered, so that a launch repeats none.
#include "devices/gl/gles2/canvas.h"

#include <stdio.h>
#include <string.h>

#include "compiler/fragment/library.h"

enum {
    CORNER_ATTRIBUTE = 0,
};

void canvas_begin(Canvas *canvas, const GpuKind *kind, GpuDriver *driver)
{
    (void)kind;
    canvas->driver = (GlDriver *)driver;
    canvas->slicer = slicer_create(driver);
    const Gl *gl = canvas->gl = &canvas->driver->gl;
    const char *text = essl_vertex_shader;
    canvas->vertex_shader = gl->CreateShader(GL_VERTEX_SHADER);
    gl->ShaderSource(canvas->vertex_shader, 1, &text, NULL);
    gl->CompileShader(canvas->vertex_shader);

    static const GLfloat corners[] = {0, 0, 1, 0, 0, 1, 1, 1};
    gl->GenBuffers(1, &canvas->corners);
    gl->BindBuffer(GL_ARRAY_BUFFER, canvas->corners);
    gl->BufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    gl->VertexAttribPointer(CORNER_ATTRIBUTE, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    gl->EnableVertexAttribArray(CORNER_ATTRIBUTE);
    gl->GenFramebuffers(1, &canvas->several_outputs);
    gl->Disable(GL_DITHER);
}

void canvas_end(Canvas *canvas)
{
    brush_destroy(canvas, &canvas->copier);
    brush_destroy(canvas, &canvas->decoder);
    brush_destroy(canvas, &canvas->reshaper);
    surface_destroy(canvas, &canvas->imported);
    brush_destroy(canvas, &canvas->proofs.inspector);
    surface_destroy(canvas, &canvas->proofs.ledger);
    for (unsigned k = 0; k < FRAGMENT_OUTPUT_LIMIT; k++) {
        surface_destroy(canvas, &canvas->proofs.scratch[k]);
    }
    canvas->gl->DeleteFramebuffers(1, &canvas->several_outputs);
    canvas->gl->DeleteBuffers(1, &canvas->corners);
    canvas->gl->DeleteShader(canvas->vertex_shader);
}

static void bind_framebuffer(Canvas *canvas, GLuint framebuffer)
{
    if (canvas->framebuffer != framebuffer) {
        canvas->framebuffer = framebuffer;
        canvas->gl->BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    }
}

// Unit 0 is active between calls.
void canvas_bind_texture(Canvas *canvas, unsigned unit, const Surface *surface)
{
    const Gl *gl = canvas->gl;
    if (canvas->textures[unit] != surface->texture) {
        canvas->textures[unit] = surface->texture;
        gl->ActiveTexture(GL_TEXTURE0 + unit);
        gl->BindTexture(GL_TEXTURE_2D, surface->texture);
        gl->ActiveTexture(GL_TEXTURE0);
    }
}

static cl_int create(Canvas *canvas, Surface *surface, GLint internal_format, GLenum format,
                     GLenum type, DeviceError *error)
{
    const Gl *gl = canvas->gl;
    gl->GenTextures(1, &surface->texture);
    canvas_bind_texture(canvas, 0, surface);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    gl->TexImage2D(GL_TEXTURE_2D, 0, internal_format, (GLsizei)surface->width,
                   (GLsizei)surface->height, 0, format, type, NULL);
    gl->GenFramebuffers(1, &surface->framebuffer);
    bind_framebuffer(canvas, surface->framebuffer);
    gl->FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, surface->texture,
                             0);
    cl_int status = gl_check_results(canvas->driver, "making a texture", error);
    if (status == CL_SUCCESS &&
        gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        status = device_fail(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                             "the GL driver cannot draw into a texture of %u by %u", surface->width,
                             surface->height);
    }
    if (status != CL_SUCCESS) {
        surface_destroy(canvas, surface);
    }
    return status;
}

cl_int surface_create(Canvas *canvas, Surface *surface, uint32_t width, uint32_t height,
                      DeviceError *error)
{
    *surface = (Surface){.width = width, .height = height};
    return create(canvas, surface, GL_RGBA, GL_RGBA, GL_UNSIGNED_BYTE, error);
}

cl_int surface_create_float(Canvas *canvas, Surface *surface, uint32_t width, uint32_t height,
                            DeviceError *error)
{
    *surface = (Surface){.width = width, .height = height};
    return create(canvas, surface, (GLint)canvas->facts.float_internal_format,
                  canvas->facts.float_format, GL_FLOAT, error);
}

// GL unbinds what is deleted, and may use its name again.
void surface_destroy(Canvas *canvas, Surface *surface)
{
    if (surface->texture == 0) {
        return;
    }
    for (unsigned unit = 0; unit < FRAGMENT_SAMPLER_LIMIT; unit++) {
        canvas->textures[unit] *= canvas->textures[unit] != surface->texture;
    }
    canvas->framebuffer *= canvas->framebuffer != surface->framebuffer;
    canvas->gl->DeleteFramebuffers(1, &surface->framebuffer);
    canvas->gl->DeleteTextures(1, &surface->texture);
    *surface = (Surface){0};
}

Span span_of(const Surface *surface, size_t first, size_t end)
{
    Span span = {0};
    size_t width = surface->width;
    while (first < end) {
        size_t column = first % width;
        size_t rows = column == 0 ? (end - first) / width : 0;
        size_t length = rows > 0 ? width : MIN(width - column, end - first);
        rows = MAX(rows, 1);
        span.parts[span.count++] =
            (Rectangle){(GLint)column, (GLint)(first / width), (GLsizei)length, (GLsizei)rows};
        first += rows * length;
    }
    return span;
}

static size_t size_of(Rectangle part)
{
    return 4 * (size_t)part.width * (size_t)part.height;
}

void surface_write(Canvas *canvas, const Surface *to, Span span, const void *texels)
{
    canvas_bind_texture(canvas, 0, to);
    for (unsigned i = 0; i < span.count; i++) {
        Rectangle part = span.parts[i];
        canvas->gl->TexSubImage2D(GL_TEXTURE_2D, 0, part.x, part.y, part.width, part.height,
                                  GL_RGBA, GL_UNSIGNED_BYTE, texels);
        texels = (const uint8_t *)texels + size_of(part);
    }
}

void surface_read(Canvas *canvas, void *texels, const Surface *from, Span span)
{
    bind_framebuffer(canvas, from->framebuffer);
    for (unsigned i = 0; i < span.count; i++) {
        Rectangle part = span.parts[i];
        canvas->gl->ReadPixels(part.x, part.y, part.width, part.height, GL_RGBA, GL_UNSIGNED_BYTE,
                               texels);
        texels = (uint8_t *)texels + size_of(part);
    }
}

void surface_copy(Canvas *canvas, const Surface *to, const Surface *from, Span span)
{
    for (unsigned i = 0; i < span.count; i++) {
        Rectangle part = span.parts[i];
        bind_framebuffer(canvas, from->framebuffer);
        canvas_bind_texture(canvas, 0, to);
        canvas->gl->CopyTexSubImage2D(GL_TEXTURE_2D, 0, part.x, part.y, part.x, part.y, part.width,
                                      part.height);
    }
}

void canvas_mask_bytes(const Canvas *canvas, unsigned mask)
{
    canvas->gl->ColorMask(mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3 & 1);
}

void surface_fill(Canvas *canvas, const Surface *to, Rectangle part, const uint8_t bytes[4],
                  unsigned mask)
{
    const Gl *gl = canvas->gl;
    GLfloat colour[4];
    for (int k = 0; k < 4; k++) {
        colour[k] = ((float)bytes[k] + 0.25F) / 255;
    }
    bind_framebuffer(canvas, to->framebuffer);
    gl->Enable(GL_SCISSOR_TEST);
    gl->Scissor(part.x, part.y, part.width, part.height);
    canvas_mask_bytes(canvas, mask);
    gl->ClearColor(colour[0], colour[1], colour[2], colour[3]);
    gl->Clear(GL_COLOR_BUFFER_BIT);
    canvas_mask_bytes(canvas, ALL_BYTES);
    gl->Disable(GL_SCISSOR_TEST);
}

cl_int brush_create(Canvas *canvas, Brush *brush, const char *text, const uint32_t *samplers,
                    size_t sampler_count, DeviceError *error)
{
    const Gl *gl = canvas->gl;
    *brush = (Brush){.program = gl->CreateProgram()};
    gl->AttachShader(brush->program, canvas->vertex_shader);
    gl->BindAttribLocation(brush->program, CORNER_ATTRIBUTE, "corner");
    cl_int status = gl_link(canvas->driver, brush->program, GL_FRAGMENT_SHADER, text, error);
    if (status != CL_SUCCESS) {
        brush_destroy(canvas, brush);
        return status;
    }
    brush->area = gl->GetUniformLocation(brush->program, "area");
    brush->words = gl->GetUniformLocation(brush->program, "words[0]");
    canvas_use_brush(canvas, brush, NULL, 0);
    GLfloat opaque[4];
    memcpy(opaque, essl_opaque_bits, sizeof opaque);
    gl->Uniform4fv(gl->GetUniformLocation(brush->program, "opaque"), 1, opaque);
    for (size_t unit = 0; unit < sampler_count; unit++) {
        char name[24];
        snprintf(name, sizeof name, "memory%u", samplers[unit]);
        gl->Uniform1i(gl->GetUniformLocation(brush->program, name), (GLint)unit);
    }
    return CL_SUCCESS;
}

typedef struct Writing {
    const char *code;
    unsigned output_count;
    Text text;
} Writing;

static void write_text(Arena *arena, void *context)
{
    Writing *writing = context;
    writing->text.arena = arena;
    essl_write_shader(&writing->text, writing->code, writing->output_count);
}

cl_int brush_create_from_code(Canvas *canvas, Brush *brush, const char *code, unsigned output_count,
                              DeviceError *error)
{
    Arena *arena = NULL;
    Writing writing = {.code = code, .output_count = output_count};
    cl_int status = run_in_arena(&arena, write_text, &writing, error);
    if (status == CL_SUCCESS) {
        status = brush_create(canvas, brush, text_string(&writing.text), &(uint32_t){0}, 1, error);
    }
    arena_destroy(arena);
    return status;
}

void brush_destroy(Canvas *canvas, Brush *brush)
{
    if (canvas->program == brush->program) {
        canvas_use_brush(canvas, &(Brush){0}, NULL, 0);
    }
    canvas->gl->DeleteProgram(brush->program);
    *brush = (Brush){0};
}

void canvas_use_brush(Canvas *canvas, const Brush *brush, const float *words, size_t vector_count)
{
    if (canvas->program != brush->program) {
        canvas->program = brush->program;
        canvas->gl->UseProgram(brush->program);
    }
    if (words && vector_count > 0) {
        canvas->gl->Uniform4fv(brush->words, (GLsizei)vector_count, words);
    }
}

// `outputs` may be NULL, so that the framebuffer keeps no texture alive.
static void attach_outputs(Canvas *canvas, const Surface *const *outputs, unsigned count)
{
    GLenum buffers[FRAGMENT_OUTPUT_LIMIT];
    bind_framebuffer(canvas, canvas->several_outputs);
    for (unsigned k = 0; k < count; k++) {
        buffers[k] = GL_COLOR_ATTACHMENT0 + k;
        canvas->gl->FramebufferTexture2D(GL_FRAMEBUFFER, buffers[k], GL_TEXTURE_2D,
                                         outputs ? outputs[k]->texture : 0, 0);
    }
    if (outputs) {
        canvas->gl->DrawBuffersEXT((GLsizei)count, buffers);
    }
}

static void begin_drawing(Canvas *canvas, const Surface *const *outputs, unsigned output_count)
{
    if (output_count > 1) {
        attach_outputs(canvas, outputs, output_count);
    } else {
        bind_framebuffer(canvas, outputs[0]->framebuffer);
    }
}

static void end_drawing(Canvas *canvas, unsigned output_count)
{
    if (output_count > 1) {
        attach_outputs(canvas, NULL, output_count);
    }
}

// The shader is told that it draws `area`.
static void draw_rectangle(Canvas *canvas, Brush *brush, Rectangle viewport, Rectangle area)
{
    const Gl *gl = canvas->gl;
    if (memcmp(&canvas->viewport, &viewport, sizeof viewport) != 0) {
        canvas->viewport = viewport;
        gl->Viewport(viewport.x, viewport.y, viewport.width, viewport.height);
    }
    if (memcmp(&brush->last_area, &area, sizeof area) != 0) {
        brush->last_area = area;
        const GLfloat floats[] = {(float)area.x, (float)area.y, (float)area.width,
                                  (float)area.height};
        gl->Uniform4fv(brush->area, 1, floats);
    }
    gl->DrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void canvas_draw(Canvas *canvas, Brush *brush, const Surface *const *outputs, unsigned output_count,
                 Span span)
{
    begin_drawing(canvas, outputs, output_count);
    for (unsigned i = 0; i < span.count; i++) {
        draw_rectangle(canvas, brush, span.parts[i], span.parts[i]);
    }
    end_drawing(canvas, output_count);
}

void canvas_draw_elsewhere(Canvas *canvas, Brush *brush, const Surface *const *outputs,
                           unsigned output_count, Rectangle texel)
{
    begin_drawing(canvas, outputs, output_count);
    draw_rectangle(canvas, brush, (Rectangle){0, 0, 1, 1}, texel);
    end_drawing(canvas, output_count);
}
