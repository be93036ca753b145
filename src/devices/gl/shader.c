#include "devices/gl/shader.h"

enum {
    DRIVER_LOG_SIZE = 200,
};

bool gl_is_linked(const Gl *gl, GLuint program)
{
    GLint linked = GL_FALSE;
    gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    return linked;
}

GLuint gl_begin_link(const Gl *gl, GLuint program, GLenum stage, const char *text)
{
    GLuint shader = gl->CreateShader(stage);
    gl->ShaderSource(shader, 1, &text, NULL);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
    gl->LinkProgram(program);
    gl->DeleteShader(shader); // it lasts as long as the program
    return shader;
}

cl_int gl_end_link(GlDriver *driver, GLuint program, GLuint shader, DeviceError *error)
{
    const Gl *gl = &driver->gl;
    cl_int status = gl_check_results(driver, "compiling a shader", error);
    if (status == CL_SUCCESS && !gl_is_linked(gl, program)) {
        char log[DRIVER_LOG_SIZE] = "";
        GLint compiled = GL_FALSE;
        gl->GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
        if (compiled) {
            gl->GetProgramInfoLog(program, sizeof log, NULL, log);
        } else {
            gl->GetShaderInfoLog(shader, sizeof log, NULL, log);
        }
        status =
            device_fail(error, CL_OUT_OF_RESOURCES, "the GL driver refused the shader: %s", log);
    }
    return status;
}

cl_int gl_link(GlDriver *driver, GLuint program, GLenum stage, const char *text, DeviceError *error)
{
    return gl_end_link(driver, program, gl_begin_link(&driver->gl, program, stage, text), error);
}
