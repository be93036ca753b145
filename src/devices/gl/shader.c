#include "devices/gl/shader.h"

enum {
    DRIVER_LOG_SIZE = 200,
};

cl_int run_in_arena(Arena **arena, void (*work)(Arena *arena, void *context), void *context,
                    DeviceError *error)
{
    *arena = arena_create();
    ArenaStatus status = *arena ? arena_guard(*arena, work, context) : ARENA_OUT_OF_MEMORY;
    if (status == ARENA_LIMIT) {
        return gl_fail(error, CL_OUT_OF_RESOURCES, "%s", arena_failure_reason(*arena));
    }
    if (status == ARENA_OUT_OF_MEMORY) {
        return gl_fail(error, CL_OUT_OF_HOST_MEMORY, "out of host memory while making a shader");
    }
    return CL_SUCCESS;
}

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

cl_int gl_end_link(Gl *gl, GLuint program, GLuint shader, DeviceError *error)
{
    cl_int status = gl_check_results(gl, "compiling a shader", error);
    if (status == CL_SUCCESS && !gl_is_linked(gl, program)) {
        char log[DRIVER_LOG_SIZE] = "";
        GLint compiled = GL_FALSE;
        gl->GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
        if (compiled) {
            gl->GetProgramInfoLog(program, sizeof log, NULL, log);
        } else {
            gl->GetShaderInfoLog(shader, sizeof log, NULL, log);
        }
        status = gl_fail(error, CL_OUT_OF_RESOURCES, "the GL driver refused the shader: %s", log);
    }
    return status;
}

cl_int gl_link(Gl *gl, GLuint program, GLenum stage, const char *text, DeviceError *error)
{
    return gl_end_link(gl, program, gl_begin_link(gl, program, stage, text), error);
}
