// An image is inspected and read as a framebuffer's attachment, which works alike in OpenGL and in
// every version of GLES. So only formats that can be drawn into are shared.
#include "devices/gl/shared_object.h"

#include <string.h>

#include "runtime/image_format.h"
#include "support/heap.h"

enum {
    LARGEST_SIDE_SOUGHT = 1 << 16,
    PENDING_ERROR_LIMIT = 8,
};

typedef struct ChannelType {
    GLenum component;
    GLint bits;
    cl_channel_type name;
    GLenum type;
    GLenum wide_type; // that GLES can always read
} ChannelType;

static const ChannelType channel_types[] = {
    {GL_UNSIGNED_NORMALIZED, 8, CL_UNORM_INT8, GL_UNSIGNED_BYTE, GL_UNSIGNED_BYTE},
    {GL_UNSIGNED_NORMALIZED, 16, CL_UNORM_INT16, GL_UNSIGNED_SHORT, GL_UNSIGNED_SHORT},
    {GL_SIGNED_NORMALIZED, 8, CL_SNORM_INT8, GL_BYTE, GL_BYTE},
    {GL_SIGNED_NORMALIZED, 16, CL_SNORM_INT16, GL_SHORT, GL_SHORT},
    {GL_FLOAT, 16, CL_HALF_FLOAT, GL_HALF_FLOAT, GL_FLOAT},
    {GL_FLOAT, 32, CL_FLOAT, GL_FLOAT, GL_FLOAT},
    {GL_INT, 8, CL_SIGNED_INT8, GL_BYTE, GL_INT},
    {GL_INT, 16, CL_SIGNED_INT16, GL_SHORT, GL_INT},
    {GL_INT, 32, CL_SIGNED_INT32, GL_INT, GL_INT},
    {GL_UNSIGNED_INT, 8, CL_UNSIGNED_INT8, GL_UNSIGNED_BYTE, GL_UNSIGNED_INT},
    {GL_UNSIGNED_INT, 16, CL_UNSIGNED_INT16, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT},
    {GL_UNSIGNED_INT, 32, CL_UNSIGNED_INT32, GL_UNSIGNED_INT, GL_UNSIGNED_INT},
};

// By the number of channels.
static const struct {
    cl_channel_order order;
    GLenum format;
    GLenum integer_format;
} channel_orders[] = {
    [1] = {CL_R, GL_RED, GL_RED_INTEGER},
    [2] = {CL_RG, GL_RG, GL_RG_INTEGER},
    [4] = {CL_RGBA, GL_RGBA, GL_RGBA_INTEGER},
};

static bool is_desktop(const Gl *gl)
{
    return gl->identity.version == 0;
}

static bool has_version(const Gl *gl, unsigned version)
{
    return is_desktop(gl) || gl->identity.version >= version;
}

// Whether the calls since the last time all worked.
static bool worked(const Gl *gl)
{
    unsigned count = 0;
    while (count < PENDING_ERROR_LIMIT && gl->GetError() != GL_NO_ERROR) {
        count++;
    }
    return count == 0;
}

static bool has_layers(const GlObject *object)
{
    return object->kind == CL_GL_OBJECT_TEXTURE3D || object->kind == CL_GL_OBJECT_TEXTURE2D_ARRAY;
}

// `name` is the object's, or 0 to let go of it.
static void bind(const Gl *gl, const GlObject *object, GLuint name)
{
    bool is_face = object->target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X &&
                   object->target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;
    if (object->kind == CL_GL_OBJECT_BUFFER) {
        gl->BindBuffer(GL_ARRAY_BUFFER, name);
    } else if (object->kind == CL_GL_OBJECT_RENDERBUFFER) {
        gl->BindRenderbuffer(GL_RENDERBUFFER, name);
    } else {
        gl->BindTexture(is_face ? GL_TEXTURE_CUBE_MAP : object->target, name);
    }
}

cl_int gl_object_check(const Gl *gl, const GlObject *object, DeviceError *error)
{
    bool exists = object->kind == CL_GL_OBJECT_BUFFER         ? gl->IsBuffer(object->name)
                  : object->kind == CL_GL_OBJECT_RENDERBUFFER ? gl->IsRenderbuffer(object->name)
                                                              : gl->IsTexture(object->name);
    return exists ? CL_SUCCESS
                  : device_fail(error, CL_INVALID_GL_OBJECT, "GL has no such object as %u",
                                object->name);
}

void gl_object_attach(const Gl *gl, const GlObject *object, size_t layer)
{
    if (object->kind == CL_GL_OBJECT_RENDERBUFFER) {
        gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                    object->name);
    } else if (has_layers(object)) {
        gl->FramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, object->name,
                                    object->level, (GLint)layer);
    } else {
        gl->FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, object->target, object->name,
                                 object->level);
    }
}

// Binds the object, and for an image a new framebuffer, which it returns.
static GLuint begin_use(const Gl *gl, const GlObject *object)
{
    GLuint framebuffer = 0;
    bind(gl, object, object->name);
    if (object->kind != CL_GL_OBJECT_BUFFER) {
        gl->PixelStorei(GL_PACK_ALIGNMENT, 1);
        gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
        gl->GenFramebuffers(1, &framebuffer);
        gl->BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    }
    return framebuffer;
}

// Passes the status on, unless GL has an error to add.
static cl_int end_use(const Gl *gl, const GlObject *object, GLuint framebuffer, cl_int status,
                      DeviceError *error)
{
    bind(gl, object, 0);
    gl->DeleteFramebuffers(1, &framebuffer);
    if (!worked(gl) && status == CL_SUCCESS) {
        return device_fail(error, CL_OUT_OF_RESOURCES,
                           "GL refuses to transfer object %u; it may be mapped, or redefined",
                           object->name);
    }
    return status;
}

// Writes a box of the bound texture.
static void write_box(const Gl *gl, const GlObject *object, const GLint origin[3],
                      const size_t extent[3], const void *bytes)
{
    GlPixelType pixel = object->pixel;
    if (has_layers(object)) {
        gl->TexSubImage3D(object->target, object->level, origin[0], origin[1], origin[2],
                          (GLsizei)extent[0], (GLsizei)extent[1], (GLsizei)extent[2], pixel.format,
                          pixel.type, bytes);
    } else {
        gl->TexSubImage2D(object->target, object->level, origin[0], origin[1], (GLsizei)extent[0],
                          (GLsizei)extent[1], pixel.format, pixel.type, bytes);
    }
}

// ---- Inspecting

static bool takes_empty_box_at(const Gl *gl, const GlObject *object, unsigned axis, GLint place)
{
    static const uint8_t unread[PIXEL_SIZE_LIMIT];
    GLint origin[3] = {0};
    origin[axis] = place;
    write_box(gl, object, origin, (size_t[3]){0}, unread);
    return worked(gl);
}

// Before GLES 3.1 there is no query. But writing an empty box is an error just if it lies outside.
static size_t texture_extent(const Gl *gl, const GlObject *object, unsigned axis)
{
    static const GLenum queries[] = {GL_TEXTURE_WIDTH, GL_TEXTURE_HEIGHT, GL_TEXTURE_DEPTH};
    GLint extent = 0;
    if (has_version(gl, 31)) {
        gl->GetTexLevelParameteriv(object->target, object->level, queries[axis], &extent);
        return (size_t)extent;
    }
    for (GLint step = LARGEST_SIDE_SOUGHT; step > 0; step /= 2) {
        extent += takes_empty_box_at(gl, object, axis, extent + step) ? step : 0;
    }
    return extent <= LARGEST_SIDE_SOUGHT ? (size_t)extent : 0;
}

static GLint renderbuffer_parameter(const Gl *gl, GLenum name)
{
    GLint value = 0;
    gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, name, &value);
    return value;
}

static void measure_image(const Gl *gl, GlObject *object)
{
    size_t *extent = object->image.extent;
    if (object->kind == CL_GL_OBJECT_RENDERBUFFER) {
        extent[0] = (size_t)renderbuffer_parameter(gl, GL_RENDERBUFFER_WIDTH);
        extent[1] = (size_t)renderbuffer_parameter(gl, GL_RENDERBUFFER_HEIGHT);
    } else {
        extent[0] = texture_extent(gl, object, 0);
        extent[1] = texture_extent(gl, object, 1);
    }
    extent[2] = has_layers(object) ? texture_extent(gl, object, 2) : 1;
}

static GLint attachment_parameter(const Gl *gl, GLenum name)
{
    GLint value = 0;
    gl->GetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, name, &value);
    return value;
}

// Of the attached image. NULL unless its one, two or four channels are all alike.
static const ChannelType *find_channels(const Gl *gl, unsigned *count)
{
    GLint bits[4];
    for (GLenum i = 0; i < 4; i++) { // each list is in the order red, green, blue, alpha
        bits[i] = has_version(gl, 30)
                      ? attachment_parameter(gl, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE + i)
                      : gl_integer(gl, GL_RED_BITS + i);
    }
    *count = bits[2] || bits[3] ? 4 : bits[1] ? 2 : 1;
    for (unsigned i = 1; i < *count; i++) {
        if (bits[i] != bits[0]) {
            return NULL;
        }
    }
    GLenum component = GL_UNSIGNED_NORMALIZED;
    if (has_version(gl, 30)) {
        component = (GLenum)attachment_parameter(gl, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE);
    }
    for (size_t i = 0; i < COUNT_OF(channel_types); i++) {
        if (channel_types[i].component == component && channel_types[i].bits == bits[0]) {
            return &channel_types[i];
        }
    }
    return NULL;
}

static bool can_read_as(const Gl *gl, GlPixelType pixel)
{
    uint8_t first_pixel[PIXEL_SIZE_LIMIT];
    gl->ReadPixels(0, 0, 1, 1, pixel.format, pixel.type, first_pixel);
    return worked(gl);
}

static bool find_format(const Gl *gl, GlObject *object)
{
    gl_object_attach(gl, object, 0);
    bool is_complete = gl->CheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
    unsigned count = 0;
    const ChannelType *channel = worked(gl) && is_complete ? find_channels(gl, &count) : NULL;
    if (!channel) {
        return false;
    }
    bool is_integer = channel->component == GL_INT || channel->component == GL_UNSIGNED_INT;
    bool is_srgb = has_version(gl, 30) &&
                   attachment_parameter(gl, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB;
    ImageLayout *image = &object->image;
    image->format =
        (cl_image_format){is_srgb ? CL_sRGBA : channel_orders[count].order, channel->name};
    image->pixel_size = count * (size_t)channel->bits / 8;
    object->pixel = (GlPixelType){is_integer ? channel_orders[count].integer_format
                                             : channel_orders[count].format,
                                  channel->type};
    object->read_as = object->pixel;
    if (!can_read_as(gl, object->read_as)) {
        object->read_as = (GlPixelType){is_integer ? GL_RGBA_INTEGER : GL_RGBA, channel->wide_type};
    }
    return image_format_pixel_size(image->format) == image->pixel_size &&
           can_read_as(gl, object->read_as) &&
           (object->kind == CL_GL_OBJECT_RENDERBUFFER || takes_empty_box_at(gl, object, 0, 0));
}

static cl_int inspect_image(const Gl *gl, GlObject *object, DeviceError *error)
{
    bool is_renderbuffer = object->kind == CL_GL_OBJECT_RENDERBUFFER;
    if ((is_renderbuffer || has_layers(object)) && !has_version(gl, 30)) {
        return device_fail(error, CL_INVALID_OPERATION, "sharing such an image needs OpenGL ES 3");
    }
    if (!worked(gl)) {
        return device_fail(error, CL_INVALID_GL_OBJECT, "texture %u is not of the target 0x%x",
                           object->name, object->target);
    }
    if (is_renderbuffer && renderbuffer_parameter(gl, GL_RENDERBUFFER_SAMPLES) > 0) {
        return device_fail(error, CL_INVALID_OPERATION, "the renderbuffer is multisampled");
    }
    bool has_format = find_format(gl, object);
    measure_image(gl, object);
    ImageLayout *image = &object->image;
    if (!worked(gl) || !image->extent[0] || !image->extent[1] || !image->extent[2]) {
        return device_fail(error, object->level > 0 ? CL_INVALID_MIP_LEVEL : CL_INVALID_GL_OBJECT,
                           "level %d of object %u has no pixels%s", object->level, object->name,
                           has_version(gl, 31) ? "" : " of a format that can be shared");
    }
    if (!has_format) {
        return device_fail(error, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                           "only images of one, two or four equal channels are shared, and only if "
                           "GL can draw into them");
    }
    image->row_pitch = image->extent[0] * image->pixel_size;
    image->slice_pitch = image->row_pitch * image->extent[1];
    object->size = (size_t)MIN((uint64_t)image->slice_pitch * image->extent[2], SIZE_MAX);
    return CL_SUCCESS;
}

static cl_int inspect_buffer(const Gl *gl, GlObject *object, DeviceError *error)
{
    if (!has_version(gl, 30) && !gl_has_extension(gl, "GL_EXT_map_buffer_range")) {
        return device_fail(error, CL_INVALID_OPERATION, "this GL driver cannot read a buffer");
    }
    GLint64 size = 0;
    if (has_version(gl, 30)) {
        gl->GetBufferParameteri64v(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &size);
    } else {
        GLint narrow_size = 0;
        gl->GetBufferParameteriv(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &narrow_size);
        size = narrow_size;
    }
    object->size = (size_t)size;
    return size > 0 ? CL_SUCCESS
                    : device_fail(error, CL_INVALID_GL_OBJECT, "buffer %u is empty", object->name);
}

cl_int gl_object_inspect(const Gl *gl, GlObject *object, DeviceError *error)
{
    cl_int status = gl_object_check(gl, object, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    GLuint framebuffer = begin_use(gl, object);
    status = object->kind == CL_GL_OBJECT_BUFFER ? inspect_buffer(gl, object, error)
                                                 : inspect_image(gl, object, error);
    return end_use(gl, object, framebuffer, status, error);
}

// ---- Reading and writing

bool gl_object_reads_as_it_is(const GlObject *object)
{
    return memcmp(&object->pixel, &object->read_as, sizeof object->pixel) == 0;
}

static void read_buffer(const Gl *gl, const GlObject *object, void *bytes)
{
    bool is_core = has_version(gl, 30);
    const void *mapped = (is_core ? gl->MapBufferRange : gl->MapBufferRangeEXT)(
        GL_ARRAY_BUFFER, 0, (GLsizeiptr)object->size, GL_MAP_READ_BIT);
    if (mapped) {
        memcpy(bytes, mapped, object->size);
        (is_core ? gl->UnmapBuffer : gl->UnmapBufferOES)(GL_ARRAY_BUFFER);
    }
}

static void read_layer(const Gl *gl, const GlObject *object, size_t layer, void *bytes)
{
    const size_t *extent = object->image.extent;
    gl_object_attach(gl, object, layer);
    gl->ReadPixels(0, 0, (GLsizei)extent[0], (GLsizei)extent[1], object->read_as.format,
                   object->read_as.type, bytes);
}

static cl_int read_and_narrow(const Gl *gl, const GlObject *object, uint8_t *bytes,
                              DeviceError *error)
{
    const ImageLayout *image = &object->image;
    cl_image_format wide = {CL_RGBA, image->format.image_channel_data_type};
    bool has_wider_channels = object->read_as.type != object->pixel.type;
    size_t wide_size = has_wider_channels ? PIXEL_SIZE_LIMIT : image_format_pixel_size(wide);
    size_t count = image->extent[0] * image->extent[1];
    uint8_t *pixels = count <= SIZE_MAX / wide_size ? heap_alloc(count * wide_size) : NULL;
    if (!pixels) {
        return fail_on_host(error);
    }
    for (size_t layer = 0; layer < image->extent[2]; layer++) {
        read_layer(gl, object, layer, pixels);
        for (size_t i = 0; i < count; i++, bytes += image->pixel_size) {
            if (has_wider_channels) {
                image_format_pack(image->format, pixels + i * wide_size, bytes);
            } else {
                memcpy(bytes, pixels + i * wide_size, image->pixel_size);
            }
        }
    }
    heap_free(pixels);
    return CL_SUCCESS;
}

cl_int gl_object_read(const Gl *gl, const GlObject *object, void *bytes, DeviceError *error)
{
    cl_int status = gl_object_check(gl, object, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    GLuint framebuffer = begin_use(gl, object);
    if (object->kind == CL_GL_OBJECT_BUFFER) {
        read_buffer(gl, object, bytes);
    } else if (gl_object_reads_as_it_is(object)) {
        for (size_t layer = 0; layer < object->image.extent[2]; layer++) {
            read_layer(gl, object, layer,
                       (void *)((uintptr_t)bytes + layer * object->image.slice_pitch));
        }
    } else {
        status = read_and_narrow(gl, object, bytes, error);
    }
    return end_use(gl, object, framebuffer, status, error);
}

// A renderbuffer takes no pixels, but can be copied to from a texture.
static void write_renderbuffer(const Gl *gl, const GlObject *object, const void *bytes)
{
    GLsizei width = (GLsizei)object->image.extent[0];
    GLsizei height = (GLsizei)object->image.extent[1];
    GLuint texture = 0;
    GLuint source = 0;
    gl_object_attach(gl, object, 0);
    gl->GenTextures(1, &texture);
    gl->BindTexture(GL_TEXTURE_2D, texture);
    gl->TexImage2D(GL_TEXTURE_2D, 0, renderbuffer_parameter(gl, GL_RENDERBUFFER_INTERNAL_FORMAT),
                   width, height, 0, object->pixel.format, object->pixel.type, bytes);
    gl->GenFramebuffers(1, &source);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, source);
    gl->FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    gl->BlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    gl->DeleteFramebuffers(1, &source);
    gl->DeleteTextures(1, &texture);
}

cl_int gl_object_write(const Gl *gl, const GlObject *object, const void *bytes, DeviceError *error)
{
    cl_int status = gl_object_check(gl, object, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    GLuint framebuffer = begin_use(gl, object);
    if (object->kind == CL_GL_OBJECT_BUFFER) {
        gl->BufferSubData(GL_ARRAY_BUFFER, 0, (GLsizeiptr)object->size, bytes);
    } else if (object->kind == CL_GL_OBJECT_RENDERBUFFER) {
        write_renderbuffer(gl, object, bytes);
    } else {
        write_box(gl, object, (GLint[3]){0}, object->image.extent, bytes);
    }
    return end_use(gl, object, framebuffer, CL_SUCCESS, error);
}
