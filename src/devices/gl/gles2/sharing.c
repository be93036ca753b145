// Exchanges a shared texture's pixels on the GPU. A buffer's texture has rows of another length, so
// a draw puts each pixel in its place. Sampling the application's texture would depend on its
// filters, so the draw goes by way of a copy of it.
#include "devices/gl/gles2/sharing.h"

#include "devices/gl/gles2/proof.h"
#include "devices/gl/gles2/texture_storage.h"

// words[0]: the source's width and height, and the output's width.
static const char reshaper_code[] =
    "uniform sampler2D memory0;\n"
    "uniform vec4 words[1];\n"
    "void main() {\n"
    "    float index = floor(position.y) * words[0].z + floor(position.x);\n"
    "    float row = floor(index / words[0].x);\n"
    "    float column = index - max(row * words[0].x, opaque.y);\n"
    "    float carry = floor((column + 0.5) / words[0].x); // the division may be one off\n"
    "    vec2 place = vec2(column - carry * words[0].x, row + carry);\n"
    "    gl_FragColor = to_colour(to_bytes(texture2D(memory0, (place + 0.5) / words[0].xy)));\n"
    "}\n";

static bool takes(const GlObject *object)
{
    const ImageLayout *image = &object->image;
    return object->kind == CL_GL_OBJECT_TEXTURE2D && object->level == 0 &&
           image->format.image_channel_order == CL_RGBA &&
           image->format.image_channel_data_type == CL_UNORM_INT8;
}

static cl_int reshape(Canvas *canvas, const Surface *to, const Surface *from, size_t texels,
                      DeviceError *error)
{
    const float words[4] = {(float)from->width, (float)from->height, (float)to->width};
    canvas_use_brush(canvas, &canvas->reshaper, words, 1);
    canvas_bind_texture(canvas, 0, from);
    cl_int status = prove_brush(canvas, &canvas->reshaper, 1, (Rectangle){0, 0, 1, 1}, error);
    if (status == CL_SUCCESS) {
        canvas_draw(canvas, &canvas->reshaper, &to, 1, span_of(to, 0, texels));
    }
    return status;
}

// The surface borrows the texture. GL sees another context's changes only in what it attaches anew.
static Surface borrow(Canvas *canvas, const GlObject *object)
{
    const size_t *extent = object->image.extent;
    Surface surface = {object->name, 0, (uint32_t)extent[0], (uint32_t)extent[1]};
    canvas->gl->GenFramebuffers(1, &surface.framebuffer);
    canvas->gl->BindFramebuffer(GL_FRAMEBUFFER, surface.framebuffer);
    canvas->framebuffer = surface.framebuffer;
    gl_object_attach(canvas->gl, object, 0);
    return surface;
}

static void give_back(Canvas *canvas, const Surface *borrowed)
{
    canvas->framebuffer *= canvas->framebuffer != borrowed->framebuffer;
    canvas->gl->DeleteFramebuffers(1, &borrowed->framebuffer);
}

static cl_int import(Canvas *canvas, DeviceStorage *to, const Surface *from, DeviceError *error)
{
    size_t texels = (size_t)from->width * from->height;
    Surface *copy = &canvas->imported;
    cl_int status = CL_SUCCESS;
    if (!copy->texture || copy->width != from->width || copy->height != from->height) {
        surface_destroy(canvas, copy);
        status = surface_create(canvas, copy, from->width, from->height, error);
    }
    if (status != CL_SUCCESS) {
        return status;
    }
    surface_copy(canvas, copy, from, span_of(from, 0, texels));
    texture_mark_changed(canvas, to);
    return reshape(canvas, &to->bytes, copy, texels, error);
}

static cl_int exchange(Canvas *canvas, const GlObject *object, DeviceStorage *storage,
                       GlDirection direction, DeviceError *error)
{
    cl_int status = gl_object_check(canvas->gl, object, error);
    if (status == CL_SUCCESS && !canvas->reshaper.program) {
        status = brush_create_from_code(canvas, &canvas->reshaper, reshaper_code, 1, error);
    }
    if (status != CL_SUCCESS) {
        return status;
    }
    Surface shared = borrow(canvas, object);
    status = direction == TO_GL ? reshape(canvas, &shared, &storage->bytes,
                                          (size_t)shared.width * shared.height, error)
                                : import(canvas, storage, &shared, error);
    give_back(canvas, &shared);
    return status == CL_SUCCESS ? gl_check(canvas->driver, "copying a shared texture", error)
                                : status;
}

const GlSharingOps gles2_sharing_ops = {.takes = takes, .exchange = exchange};
