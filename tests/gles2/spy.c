// Errors are injected by macros, put in after a shader's declarations of precision.
#include "spy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Spy spy;
static Gl real;

static void save(const char *text)
{
    char path[512];
    snprintf(path, sizeof path, "%s/%u.frag", spy.folder, spy.shader_count);
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) {
        abort();
    }
}

static void GL_APIENTRY shader_source(GLuint shader, GLsizei count, const GLchar *const *texts,
                                      const GLint *lengths)
{
    const char *body = strstr(texts[0], "uniform vec4 opaque");
    if (count != 1 || lengths || !body) {
        abort();
    }
    if (spy.folder) {
        save(texts[0]);
    }
    spy.shader_count++;
    Sloppiness flaws = spy.sloppiness;
    char macros[512];
    snprintf(macros, sizeof macros,
             "%s#define ERROR (%d.0 / 8388608.0)\n"
             "#define exp2(x) (exp2(x) * (1.0 + ERROR))\n"
             "#define log2(x) (log2(x) * (1.0 + ERROR) + ERROR)\n"
             "#define texture2D(s, p) (texture2D(s, p) + %d.0 / 2550.0)\n"
             "#define main true_main\n",
             flaws.has_half_floats ? "precision mediump float;\n" : "", flaws.ulps,
             flaws.sample_tenths);
    const char *parts[] = {texts[0], macros, body, "#undef main\nvoid main() { true_main();\n",
                           flaws.truncates ? "gl_FragColor = floor(gl_FragColor * 255.0) / 255.0; }"
                                           : "}"};
    const GLint sizes[] = {(GLint)(body - texts[0]), -1, -1, -1, -1};
    bool is_sloppy = flaws.ulps || flaws.sample_tenths || flaws.truncates || flaws.has_half_floats;
    real.ShaderSource(shader, is_sloppy ? COUNT_OF(parts) : 1, parts, is_sloppy ? sizes : NULL);
}

static void GL_APIENTRY read_pixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                                    GLenum type, void *pixels)
{
    spy.read_count++;
    real.ReadPixels(x, y, width, height, format, type, pixels);
}

static void GL_APIENTRY draw_arrays(GLenum mode, GLint first, GLsizei count)
{
    spy.draw_count++;
    real.DrawArrays(mode, first, count);
}

void spy_on(Canvas *canvas)
{
    real = *canvas->gl;
    canvas->driver->gl.ShaderSource = shader_source;
    canvas->driver->gl.ReadPixels = read_pixels;
    canvas->driver->gl.DrawArrays = draw_arrays;
}
