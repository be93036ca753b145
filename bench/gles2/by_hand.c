// The codec is the usual short one. It is exact for normal numbers and zero where exp2 is exact for
// whole numbers, and it does not handle infinities or NaN.
#include "by_hand.h"

#include <stdio.h>

static const char vertex_text[] = "attribute vec2 corner;\n"
                                  "varying vec2 at;\n"
                                  "void main() {\n"
                                  "    at = 0.5 * corner + 0.5;\n"
                                  "    gl_Position = vec4(corner, 0.0, 1.0);\n"
                                  "}\n";

static const char codec_text[] =
    "precision highp float;\n"
    "uniform highp sampler2D a, b;\n"
    "varying vec2 at;\n"
    "float get(highp sampler2D matrix, vec2 place) {\n"
    "    vec4 v = floor(texture2D(matrix, place) * 255.0 + 0.5);\n"
    "    float negative = step(128.0, v.w), odd = step(128.0, v.z);\n"
    "    float e = 2.0 * (v.w - 128.0 * negative) + odd;\n"
    "    float m = ((v.z + 128.0 - 128.0 * odd) * 256.0 + v.y) * 256.0 + v.x;\n"
    "    return e == 0.0 ? 0.0 : (1.0 - 2.0 * negative) * (m / 8388608.0) * exp2(e - 127.0);\n"
    "}\n"
    "vec4 pack(float x) {\n"
    "    float e = floor(log2(abs(x)));\n"
    "    float m = abs(x) * exp2(-e);\n"
    "    e += m < 1.0 ? -1.0 : m < 2.0 ? 0.0 : 1.0;\n"
    "    m = (m * (m < 1.0 ? 2.0 : m < 2.0 ? 1.0 : 0.5) - 1.0) * 8388608.0;\n"
    "    vec3 up = floor(vec3(m / 256.0, m / 65536.0, (e + 127.0) / 2.0));\n"
    "    vec4 v = vec4(m - 256.0 * up.x, up.x - 256.0 * up.y,\n"
    "                  up.y + 128.0 * (e + 127.0 - 2.0 * up.z), up.z + (x < 0.0 ? 128.0 : 0.0));\n"
    "    return x == 0.0 ? vec4(0.0) : v / 255.0;\n"
    "}\n";

static void make_texture(const HandJob *job, unsigned unit, const float *values)
{
    const Gl *gl = job->gl;
    gl->ActiveTexture(GL_TEXTURE0 + unit);
    gl->BindTexture(GL_TEXTURE_2D, job->textures[unit]);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, job->side, job->side, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                   values);
}

static bool make_program(HandJob *job, const char *body, DeviceError *error)
{
    const Gl *gl = job->gl;
    char text[4096];
    snprintf(text, sizeof text,
             "#define SIDE %d\n%s%svoid main() { gl_FragColor = pack(compute()); }\n", job->side,
             codec_text, body);
    GLuint vertex = gl->CreateShader(GL_VERTEX_SHADER);
    gl->ShaderSource(vertex, 1, &(const char *){vertex_text}, NULL);
    gl->CompileShader(vertex);
    job->program = gl->CreateProgram();
    gl->AttachShader(job->program, vertex);
    gl->DeleteShader(vertex);
    gl->BindAttribLocation(job->program, 0, "corner");
    if (gl_link(job->driver, job->program, GL_FRAGMENT_SHADER, text, error) != CL_SUCCESS) {
        return false;
    }
    gl->UseProgram(job->program);
    gl->Uniform1i(gl->GetUniformLocation(job->program, "b"), 1);
    return true;
}

bool hand_job_create(HandJob *job, GlDriver *driver, const char *body, int side, const float *a,
                     const float *b, DeviceError *error)
{
    static const GLfloat corners[] = {-1, -1, 1, -1, -1, 1, 1, 1};
    const Gl *gl = &driver->gl;
    *job = (HandJob){.driver = driver, .gl = gl, .side = side};
    gl->GenTextures(COUNT_OF(job->textures), job->textures);
    make_texture(job, 0, a);
    make_texture(job, 1, b);
    make_texture(job, 2, NULL);
    gl->GenFramebuffers(1, &job->framebuffer);
    gl->BindFramebuffer(GL_FRAMEBUFFER, job->framebuffer);
    gl->FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, job->textures[2],
                             0);
    gl->Viewport(0, 0, side, side);
    gl->Disable(GL_DITHER);
    gl->VertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, corners);
    gl->EnableVertexAttribArray(0);
    return make_program(job, body, error);
}

void hand_job_run(const HandJob *job)
{
    job->gl->DrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    job->gl->Finish();
}

void hand_job_read(const HandJob *job, float *results)
{
    job->gl->ReadPixels(0, 0, job->side, job->side, GL_RGBA, GL_UNSIGNED_BYTE, results);
}

void hand_job_destroy(HandJob *job)
{
    job->gl->DeleteFramebuffers(1, &job->framebuffer);
    job->gl->DeleteTextures(COUNT_OF(job->textures), job->textures);
    job->gl->DeleteProgram(job->program);
}
