// Pixels move between a texture and a buffer that serves as a pixel buffer. GL promises to read
// only a few formats as they are, and the self-test finds which others this driver does.
#include "devices/gl/gles3/ops.h"
#include "runtime/settings.h"

static const struct {
    GLenum type;
    GLenum formats[CHANNEL_SET_COUNT];
} channels[CHANNEL_FORMAT_COUNT] = {
    [CHANNEL_UNORM8] = {GL_UNSIGNED_BYTE, {GL_R8, GL_RG8, GL_RGBA8}},
    [CHANNEL_UNORM16] = {GL_UNSIGNED_SHORT, {GL_R16_EXT, GL_RG16_EXT, GL_RGBA16_EXT}},
    [CHANNEL_SNORM8] = {GL_BYTE, {GL_R8_SNORM, GL_RG8_SNORM, GL_RGBA8_SNORM}},
    [CHANNEL_SNORM16] = {GL_SHORT, {GL_R16_SNORM_EXT, GL_RG16_SNORM_EXT, GL_RGBA16_SNORM_EXT}},
    [CHANNEL_HALF] = {GL_HALF_FLOAT, {GL_R16F, GL_RG16F, GL_RGBA16F}},
    [CHANNEL_FLOAT] = {GL_FLOAT, {GL_R32F, GL_RG32F, GL_RGBA32F}},
    [CHANNEL_SINT8] = {GL_BYTE, {GL_R8I, GL_RG8I, GL_RGBA8I}},
    [CHANNEL_SINT16] = {GL_SHORT, {GL_R16I, GL_RG16I, GL_RGBA16I}},
    [CHANNEL_SINT32] = {GL_INT, {GL_R32I, GL_RG32I, GL_RGBA32I}},
    [CHANNEL_UINT8] = {GL_UNSIGNED_BYTE, {GL_R8UI, GL_RG8UI, GL_RGBA8UI}},
    [CHANNEL_UINT16] = {GL_UNSIGNED_SHORT, {GL_R16UI, GL_RG16UI, GL_RGBA16UI}},
    [CHANNEL_UINT32] = {GL_UNSIGNED_INT, {GL_R32UI, GL_RG32UI, GL_RGBA32UI}},
};

static const GLenum targets[TEXTURE_KIND_COUNT] = {[TEXTURE_2D] = GL_TEXTURE_2D,
                                                   [TEXTURE_ARRAY] = GL_TEXTURE_2D_ARRAY,
                                                   [TEXTURE_3D] = GL_TEXTURE_3D};

static const GLint wrap_modes[TEXTURE_WRAP_COUNT] = {
    [WRAP_TO_EDGE] = GL_CLAMP_TO_EDGE,
    [WRAP_TO_BORDER] = GL_CLAMP_TO_BORDER_EXT,
    [WRAP_REPEAT] = GL_REPEAT,
};

static const Gl *gl_of(const GpuDriver *driver)
{
    return &((const GlDriver *)driver)->gl;
}

// On a unit that no shader uses.
static void select_texture(const Gl *gl, GLenum target, GLuint name)
{
    gl->ActiveTexture(GL_TEXTURE0 + FIRST_STORE_UNIT);
    gl->BindTexture(target, name);
}

static GLenum internal_format(TextureFormat format)
{
    return channels[format.type].formats[format.channels];
}

static GLenum transfer_format(TextureFormat format)
{
    static const GLenum floats[CHANNEL_SET_COUNT] = {GL_RED, GL_RG, GL_RGBA};
    static const GLenum integers[CHANNEL_SET_COUNT] = {GL_RED_INTEGER, GL_RG_INTEGER,
                                                       GL_RGBA_INTEGER};
    return (texel_of(format) == IR_TEXEL_FLOAT ? floats : integers)[format.channels];
}

static uint32_t limit(const Gl *gl, GLenum name, uint32_t minimum)
{
    return settings()->minimum_gles_limits ? minimum : (uint32_t)gl_integer(gl, name);
}

// Storage blocks and the images that are written share one limit.
static TextureLimits read_limits(GpuDriver *driver, const ShaderTarget *target)
{
    const Gl *gl = gl_of(driver);
    uint32_t outputs = limit(gl, GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES, 4);
    uint32_t images =
        MIN(limit(gl, GL_MAX_COMPUTE_IMAGE_UNIFORMS, 4), limit(gl, GL_MAX_IMAGE_UNITS, 4));
    uint32_t side = limit(gl, GL_MAX_TEXTURE_SIZE, 2048);
    uint32_t edge = limit(gl, GL_MAX_3D_TEXTURE_SIZE, 256);
    return (TextureLimits){
        .read_units = limit(gl, GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS, 16),
        .store_units = MIN(images, outputs - MIN(outputs, target->block_count)),
        .extents = {[TEXTURE_2D] = {side, side, 1},
                    [TEXTURE_ARRAY] = {side, side, limit(gl, GL_MAX_ARRAY_TEXTURE_LAYERS, 256)},
                    [TEXTURE_3D] = {edge, edge, edge}}};
}

static bool has_extension(const Gl *gl, const char *name)
{
    return !settings()->minimum_gles_limits && gl_has_extension(gl, name);
}

static bool has_borders(const Gl *gl)
{
    return (gl->identity.version >= 32 && !settings()->minimum_gles_limits) ||
           has_extension(gl, "GL_EXT_texture_border_clamp") ||
           has_extension(gl, "GL_OES_texture_border_clamp");
}

static bool claims(GpuDriver *driver, TexturePlace use)
{
    const Gl *gl = gl_of(driver);
    ChannelFormat type = use.format.type;
    bool exists = (type != CHANNEL_UNORM16 && type != CHANNEL_SNORM16) ||
                  has_extension(gl, "GL_EXT_texture_norm16");
    bool filters = type != CHANNEL_FLOAT || has_extension(gl, "GL_OES_texture_float_linear");
    bool stores = is_always_storable(use.format) || has_extension(gl, "GL_NV_image_formats");
    return exists && (filters || !is_filter_access(use.access)) &&
           (stores || !is_store_access(use.access)) && (has_borders(gl) || !has_border(use.access));
}

static void destroy(GpuDriver *driver, DriverTexture texture)
{
    gl_of(driver)->DeleteTextures(1, &(GLuint){(GLuint)texture});
}

// Without a filter that needs no other levels, it could not be bound as an image.
static cl_int create(GpuDriver *driver, const TextureShape *shape, DriverTexture *texture,
                     DeviceError *error)
{
    const Gl *gl = gl_of(driver);
    GLenum target = targets[shape->kind];
    GLsizei width = (GLsizei)shape->extent[0];
    GLsizei height = (GLsizei)shape->extent[1];
    GLuint name = 0;
    gl->GenTextures(1, &name);
    select_texture(gl, target, name);
    if (shape->kind == TEXTURE_2D) {
        gl->TexStorage2D(target, 1, internal_format(shape->format), width, height);
    } else {
        gl->TexStorage3D(target, 1, internal_format(shape->format), width, height,
                         (GLsizei)shape->extent[2]);
    }
    gl->TexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    cl_int status = gl_check((GlDriver *)driver, "making a texture", error);
    if (status != CL_SUCCESS) {
        destroy(driver, name);
    }
    ((Gles3 *)driver)->has_textures = true;
    *texture = name;
    return status;
}

static void *at_offset(size_t offset)
{
    return (void *)(uintptr_t)offset;
}

static void write_texture(GpuDriver *driver, DriverTexture to, const TextureShape *shape,
                          BufferRange from)
{
    const Gl *gl = gl_of(driver);
    GLenum target = targets[shape->kind];
    GLenum format = transfer_format(shape->format);
    GLenum type = channels[shape->format.type].type;
    GLsizei width = (GLsizei)shape->extent[0];
    GLsizei height = (GLsizei)shape->extent[1];
    gl->MemoryBarrier(GL_PIXEL_BUFFER_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT);
    select_texture(gl, target, (GLuint)to);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, (GLuint)from.buffer);
    gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, (GLint)shape->row_length);
    if (shape->kind == TEXTURE_2D) {
        gl->TexSubImage2D(target, 0, 0, 0, width, height, format, type, at_offset(from.offset));
    } else {
        gl->PixelStorei(GL_UNPACK_IMAGE_HEIGHT, (GLint)shape->slice_height);
        gl->TexSubImage3D(target, 0, 0, 0, 0, width, height, (GLsizei)shape->extent[2], format,
                          type, at_offset(from.offset));
        gl->PixelStorei(GL_UNPACK_IMAGE_HEIGHT, 0);
    }
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

static void read_texture(GpuDriver *driver, BufferRange to, DriverTexture from,
                         const TextureShape *shape)
{
    const Gl *gl = gl_of(driver);
    size_t slice_pitch = texel_size(shape->format) * shape->row_length * shape->slice_height;
    GLuint framebuffer = 0;
    gl->MemoryBarrier(GL_PIXEL_BUFFER_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT);
    gl->GenFramebuffers(1, &framebuffer);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, (GLuint)to.buffer);
    gl->PixelStorei(GL_PACK_ALIGNMENT, 1);
    gl->PixelStorei(GL_PACK_ROW_LENGTH, (GLint)shape->row_length);
    for (uint32_t z = 0; z < shape->extent[2]; z++) {
        if (shape->kind == TEXTURE_2D) {
            gl->FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                                     (GLuint)from, 0);
        } else {
            gl->FramebufferTextureLayer(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, (GLuint)from, 0,
                                        (GLint)z);
        }
        gl->ReadPixels(0, 0, (GLsizei)shape->extent[0], (GLsizei)shape->extent[1],
                       transfer_format(shape->format), channels[shape->format.type].type,
                       at_offset(to.offset + z * slice_pitch));
    }
    gl->PixelStorei(GL_PACK_ROW_LENGTH, 0);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    gl->DeleteFramebuffers(1, &framebuffer);
}

// A new sampler's border is zeros.
static GLuint sampler_for(Gles3 *gles3, TextureAccess access)
{
    const Gl *gl = &gles3->driver.gl;
    GLuint *sampler = &gles3->samplers[access];
    if (*sampler) {
        return *sampler;
    }
    GLint filter = is_filter_access(access) ? GL_LINEAR : GL_NEAREST;
    GLint mode = wrap_modes[wrap_of(access)];
    gl->GenSamplers(1, sampler);
    gl->SamplerParameteri(*sampler, GL_TEXTURE_MIN_FILTER, filter);
    gl->SamplerParameteri(*sampler, GL_TEXTURE_MAG_FILTER, filter);
    gl->SamplerParameteri(*sampler, GL_TEXTURE_WRAP_S, mode);
    gl->SamplerParameteri(*sampler, GL_TEXTURE_WRAP_T, mode);
    gl->SamplerParameteri(*sampler, GL_TEXTURE_WRAP_R, mode);
    return *sampler;
}

static void bind(GpuDriver *driver, const TextureBinding *bindings, size_t count)
{
    const Gl *gl = gl_of(driver);
    for (size_t i = 0; i < count; i++) {
        TexturePlace place = bindings[i].place;
        GLuint name = (GLuint)bindings[i].texture;
        if (is_store_access(place.access)) {
            gl->BindImageTexture(place.unit - FIRST_STORE_UNIT, name, 0, place.kind != TEXTURE_2D,
                                 0, GL_WRITE_ONLY, internal_format(place.format));
        } else {
            gl->ActiveTexture(GL_TEXTURE0 + place.unit);
            gl->BindTexture(targets[place.kind], name);
            gl->BindSampler(place.unit, sampler_for((Gles3 *)driver, place.access));
        }
    }
}

const TextureOps gles3_texture_ops = {
    .read_limits = read_limits,
    .claims = claims,
    .create = create,
    .destroy = destroy,
    .write = write_texture,
    .read = read_texture,
    .bind = bind,
};
