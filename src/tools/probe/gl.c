// Describes the machine's OpenGL ES driver, whichever OpenCL device is measured. It draws single
// pixels to see what precision shaders have, and which float formats hold what is drawn into them.
#include <math.h>
#include <stdio.h>

#include "support/gl_context.h"
#include "tools/probe/experiments.h"

enum {
    MOST_BITS = 30,
    SOURCE_SIZE = 512,
};

typedef struct Limit {
    const char *name;
    GLenum id;
    unsigned version;
} Limit;

#define LIMIT(name, version)                                                                       \
    {                                                                                              \
#name, name, version                                                                       \
    }

static const Limit limits[] = {
    LIMIT(GL_MAX_TEXTURE_SIZE, 20),
    LIMIT(GL_MAX_RENDERBUFFER_SIZE, 20),
    LIMIT(GL_MAX_TEXTURE_IMAGE_UNITS, 20),
    LIMIT(GL_MAX_FRAGMENT_UNIFORM_VECTORS, 20),
    LIMIT(GL_MAX_VARYING_VECTORS, 20),
    LIMIT(GL_MAX_3D_TEXTURE_SIZE, 30),
    LIMIT(GL_MAX_DRAW_BUFFERS, 30),
    LIMIT(GL_MAX_UNIFORM_BLOCK_SIZE, 30),
    LIMIT(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, 31),
    LIMIT(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE, 31),
    LIMIT(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, 31),
    LIMIT(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, 31),
};

typedef struct Target {
    const char *name;
    GLint internal_format;
    GLenum format;
    GLenum type;
    GLenum old_type; // in ES 2.0, where the format is the internal one too; 0 if it has none
} Target;

static const Target targets[] = {
    {"RGBA32F", GL_RGBA32F, GL_RGBA, GL_FLOAT, GL_FLOAT},
    {"RGB32F", GL_RGB32F, GL_RGB, GL_FLOAT, GL_FLOAT},
    {"RG32F", GL_RG32F, GL_RG, GL_FLOAT, GL_FLOAT},
    {"R32F", GL_R32F, GL_RED, GL_FLOAT, GL_FLOAT},
    {"RGBA16F", GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT, GL_HALF_FLOAT_OES},
    {"RGB16F", GL_RGB16F, GL_RGB, GL_HALF_FLOAT, GL_HALF_FLOAT_OES},
    {"RG16F", GL_RG16F, GL_RG, GL_HALF_FLOAT, GL_HALF_FLOAT_OES},
    {"R16F", GL_R16F, GL_RED, GL_HALF_FLOAT, GL_HALF_FLOAT_OES},
    {"R11F_G11F_B10F", GL_R11F_G11F_B10F, GL_RGB, GL_HALF_FLOAT, 0},
};

static void record_limits(Lab *lab, const Gl *gl)
{
    json_t *values = json_object();
    for (const Limit *limit = limits; limit < limits + COUNT_OF(limits); limit++) {
        if (limit->version <= gl->identity.version) {
            GLint64 value = gl_integer(gl, limit->id);
            if (gl->identity.version >= 30) {
                gl->GetInteger64v(limit->id, &value);
            }
            json_object_set_new(values, limit->name, json_integer(value));
        }
    }
    lab_record(lab, "claimed", "gl_limits", values);
}

static void attach_shader(const Gl *gl, GLuint program, GLenum stage, const char *text)
{
    GLuint shader = gl->CreateShader(stage);
    gl->ShaderSource(shader, 1, &text, NULL);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
}

// Makes current a program that draws `colour`, from the uniform `u` and the texture `t`.
static GLuint use_program(const Gl *gl, const char *precision, const char *colour)
{
    char text[SOURCE_SIZE];
    snprintf(text, sizeof text,
             "precision %s float; uniform vec4 u; uniform %s sampler2D t;\n"
             "void main() { gl_FragColor = vec4(%s); }\n",
             precision, precision, colour);
    GLuint program = gl->CreateProgram();
    attach_shader(gl, program, GL_VERTEX_SHADER,
                  "attribute vec4 p; void main() { gl_Position = p; }");
    attach_shader(gl, program, GL_FRAGMENT_SHADER, text);
    gl->BindAttribLocation(program, 0, "p");
    gl->LinkProgram(program);
    GLint is_linked = GL_FALSE;
    gl->GetProgramiv(program, GL_LINK_STATUS, &is_linked);
    gl->UseProgram(is_linked ? program : 0);
    return is_linked ? program : 0;
}

static GLuint create_pixel(const Gl *gl, GLint internal_format, GLenum format, GLenum type)
{
    GLuint texture = 0;
    gl->GenTextures(1, &texture);
    gl->BindTexture(GL_TEXTURE_2D, texture);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->TexImage2D(GL_TEXTURE_2D, 0, internal_format, 1, 1, 0, format, type, NULL);
    gl->BindTexture(GL_TEXTURE_2D, 0);
    return texture;
}

static bool draw(const Gl *gl, GLuint program, GLuint texture, const GLfloat uniform[4])
{
    gl->FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    bool can_draw =
        program && gl->CheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
    if (can_draw) {
        gl->Uniform4fv(gl->GetUniformLocation(program, "u"), 1, uniform);
        gl->Clear(GL_COLOR_BUFFER_BIT);
        gl->DrawArrays(GL_TRIANGLES, 0, 3);
    }
    return can_draw;
}

// The program draws a condition.
static bool holds(const Gl *gl, GLuint program, GLuint screen, const GLfloat uniform[4])
{
    GLubyte pixel[4] = {0};
    if (draw(gl, program, screen, uniform)) {
        gl->ReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    }
    return pixel[0] > 127;
}

static void try_precision(Lab *lab, const Gl *gl, GLuint screen, const char *precision, GLenum id,
                          const char *key)
{
    GLint range[2] = {0};
    GLint claimed = 0;
    gl->GetShaderPrecisionFormat(GL_FRAGMENT_SHADER, id, range, &claimed);
    lab_record(lab, "claimed", key, json_integer(claimed));
    GLuint program = use_program(gl, precision, "u.x + u.y > u.z");
    int bits = 0;
    while (bits < MOST_BITS &&
           holds(gl, program, screen, (const GLfloat[]){1, ldexpf(1, -bits - 1), 1, 0})) {
        bits++;
    }
    lab_measure(lab, key, json_integer(bits), OBSERVED, "%s", "");
}

// A value above 1 with a fraction survives neither clamping nor integers.
static bool can_render_to(const Gl *gl, GLuint screen, const Target *target)
{
    static const GLfloat value[] = {20.5F, 20.5F, 20.5F, 20.5F};
    bool is_old = gl->identity.version < 30;
    GLuint texture = create_pixel(gl, is_old ? (GLint)target->format : target->internal_format,
                                  target->format, is_old ? target->old_type : target->type);
    bool is_drawn = draw(gl, use_program(gl, "mediump", "u"), texture, value);
    gl->BindTexture(GL_TEXTURE_2D, texture);
    GLuint reader = use_program(gl, "mediump", "texture2D(t, vec2(0.5)).x == u.x");
    return is_drawn && holds(gl, reader, screen, value);
}

static GLuint prepare_drawing(const Gl *gl)
{
    static const GLfloat corners[] = {-1, -1, 3, -1, -1, 3};
    GLuint name = 0;
    gl->GenBuffers(1, &name);
    gl->BindBuffer(GL_ARRAY_BUFFER, name);
    gl->BufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    gl->VertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    gl->EnableVertexAttribArray(0);
    gl->GenFramebuffers(1, &name);
    gl->BindFramebuffer(GL_FRAMEBUFFER, name);
    gl->Viewport(0, 0, 1, 1);
    return create_pixel(gl, GL_RGBA, GL_RGBA, GL_UNSIGNED_BYTE);
}

void try_gl(Lab *lab)
{
    Gl gl;
    if (!gl_open(&gl, 30) && !gl_open(&gl, 20)) {
        lab_unknown(lab, "gl_version", "%s", gl.failure);
        return;
    }
    lab_record(lab, "claimed", "gl_renderer", json_from_driver(gl.identity.renderer));
    lab_record(lab, "claimed", "gl_version", json_from_driver(gl.identity.version_text));
    record_limits(lab, &gl);
    GLuint screen = prepare_drawing(&gl);
    if (lab_step(lab, "the precision of shaders")) {
        try_precision(lab, &gl, screen, "mediump", GL_MEDIUM_FLOAT, "gl_mediump_bits");
        try_precision(lab, &gl, screen, "highp", GL_HIGH_FLOAT, "gl_highp_bits");
    }
    for (const Target *target = targets; target < targets + COUNT_OF(targets); target++) {
        if (lab_has_time(lab, 0)) {
            bool works = lab_step(lab, "rendering to %s", target->name) &&
                         can_render_to(&gl, screen, target);
            lab_measure(lab, "gl_float_targets", json_pack("{sb}", target->name, works), OBSERVED,
                        "%s", "");
        }
    }
}
