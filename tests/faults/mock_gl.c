#include "mock_gl.h"

#include <string.h>

#include "support/gl_context.h"

#include <EGL/eglext.h>

// The linker gives these names.
void *__real_dlsym(void *library, const char *name);
void *__wrap_dlsym(void *library, const char *name);
uint64_t __real_monotonic_nanoseconds(void);
uint64_t __wrap_monotonic_nanoseconds(void);

MockGl mock_gl;

static Gl real;
static __typeof__(eglGetProcAddress) *real_get_proc_address;
static __typeof__(eglCreateContext) *real_create_context;
static _Atomic uint64_t clock_now;

// A thread has one context.
static _Thread_local struct {
    GLenum error;
    GLenum reset_status;
    bool is_lost;
    uint64_t unflushed;
    GLint viewport[4];
    GLuint program;
    GLuint skipped_program;
} context;

// Whether the call is to have its effect.
static bool passes(void)
{
    if (mock_gl.calls_to_fault > 0 && --mock_gl.calls_to_fault == 0) {
        mock_gl.has_faulted = true;
        if (mock_gl.fault == GL_FAULT_MEMORY) {
            context.error = GL_OUT_OF_MEMORY;
            return false;
        }
        context.is_lost = true;
        context.reset_status = GL_GUILTY_CONTEXT_RESET_KHR;
    }
    if (context.is_lost && mock_gl.fault == GL_FAULT_RESET) {
        context.error = GL_CONTEXT_LOST_KHR;
    }
    return !context.is_lost;
}

static bool runs(uint64_t cells)
{
    context.unflushed += cells * mock_gl.nanoseconds_a_cell;
    mock_gl.job_count++;
    return passes() && context.program != context.skipped_program;
}

static void end_job(void)
{
    mock_gl.longest_job = MAX(mock_gl.longest_job, context.unflushed);
    clock_now += context.unflushed;
    context.unflushed = 0;
}

// FUNCTION(name, condition for passing it on, parameters, arguments)
#define GUARDED_FUNCTIONS(FUNCTION)                                                                \
    FUNCTION(BufferData, passes(), (GLenum a, GLsizeiptr b, const void *c, GLenum d),              \
             (a, b, c, d))                                                                         \
    FUNCTION(BufferStorageEXT, passes(), (GLenum a, GLsizeiptr b, const void *c, GLbitfield d),    \
             (a, b, c, d))                                                                         \
    FUNCTION(BufferSubData, passes(), (GLenum a, GLintptr b, GLsizeiptr c, const void *d),         \
             (a, b, c, d))                                                                         \
    FUNCTION(CopyBufferSubData, passes(),                                                          \
             (GLenum a, GLenum b, GLintptr c, GLintptr d, GLsizeiptr e), (a, b, c, d, e))          \
    FUNCTION(TexImage2D, passes(),                                                                 \
             (GLenum a, GLint b, GLint c, GLsizei d, GLsizei e, GLint f, GLenum g, GLenum h,       \
              const void *i),                                                                      \
             (a, b, c, d, e, f, g, h, i))                                                          \
    FUNCTION(TexSubImage2D, passes(),                                                              \
             (GLenum a, GLint b, GLint c, GLint d, GLsizei e, GLsizei f, GLenum g, GLenum h,       \
              const void *i),                                                                      \
             (a, b, c, d, e, f, g, h, i))                                                          \
    FUNCTION(CopyTexSubImage2D, passes(),                                                          \
             (GLenum a, GLint b, GLint c, GLint d, GLint e, GLint f, GLsizei g, GLsizei h),        \
             (a, b, c, d, e, f, g, h))                                                             \
    FUNCTION(ReadPixels, passes(),                                                                 \
             (GLint a, GLint b, GLsizei c, GLsizei d, GLenum e, GLenum f, void *g),                \
             (a, b, c, d, e, f, g))

#define DEFINE(name, condition, parameters, arguments)                                             \
    static void mock_##name parameters                                                             \
    {                                                                                              \
        if (condition) {                                                                           \
            real.name arguments;                                                                   \
        }                                                                                          \
    }
GUARDED_FUNCTIONS(DEFINE)

static void *map_buffer_range(GLenum target, GLintptr offset, GLsizeiptr size, GLbitfield access)
{
    return passes() ? real.MapBufferRange(target, offset, size, access) : NULL;
}

static void viewport(GLint x, GLint y, GLsizei width, GLsizei height)
{
    memcpy(context.viewport, (GLint[]){x, y, width, height}, sizeof context.viewport);
    real.Viewport(x, y, width, height);
}

static void link_program(GLuint program)
{
    if (atomic_exchange(&mock_gl.skips_next_program, false)) {
        context.skipped_program = program;
    } else if (program == context.skipped_program) {
        context.skipped_program = 0; // its name has passed to another
    }
    if (passes()) {
        real.LinkProgram(program);
    }
}

static void use_program(GLuint program)
{
    context.program = program;
    real.UseProgram(program);
}

static void dispatch_compute(GLuint x, GLuint y, GLuint z)
{
    if (runs((uint64_t)x * y * z)) {
        real.DispatchCompute(atomic_exchange(&mock_gl.cuts_next_job, false) ? x / 2 : x, y, z);
    }
}

static void draw_arrays(GLenum mode, GLint first, GLsizei count)
{
    const GLint *box = context.viewport;
    if (!runs((uint64_t)box[2] * (uint64_t)box[3])) {
        return;
    }
    bool is_cut = atomic_exchange(&mock_gl.cuts_next_job, false);
    real.Viewport(box[0], box[1], is_cut ? box[2] / 2 : box[2], box[3]);
    real.DrawArrays(mode, first, count);
    real.Viewport(box[0], box[1], box[2], box[3]);
}

static void flush(void)
{
    end_job();
    real.Flush();
}

static void finish(void)
{
    mock_gl.wait_count++;
    end_job();
    real.Finish();
}

static GLenum get_error(void)
{
    GLenum error = context.error;
    context.error = GL_NO_ERROR;
    if (error != GL_NO_ERROR) {
        return error;
    }
    error = real.GetError();
    return context.is_lost ? GL_NO_ERROR : error;
}

// A reset is told of once.
static GLenum get_reset_status(void)
{
    GLenum status = context.reset_status;
    context.reset_status = GL_NO_ERROR;
    return status;
}

typedef void (*Function)(void);

#define ENTRY(name, ...) {"gl" #name, (Function)mock_##name, &real.name},

static const struct {
    const char *name;
    Function mock;
    void *real;
} entries[] = {{"glMapBufferRange", (Function)map_buffer_range, &real.MapBufferRange},
               {"glViewport", (Function)viewport, &real.Viewport},
               {"glLinkProgram", (Function)link_program, &real.LinkProgram},
               {"glUseProgram", (Function)use_program, &real.UseProgram},
               {"glDispatchCompute", (Function)dispatch_compute, &real.DispatchCompute},
               {"glDrawArrays", (Function)draw_arrays, &real.DrawArrays},
               {"glFlush", flush, &real.Flush},
               {"glFinish", finish, &real.Finish},
               {"glGetError", (Function)get_error, &real.GetError},
               GUARDED_FUNCTIONS(ENTRY)};

static Function get_proc_address(const char *name)
{
    Function found = real_get_proc_address(name);
    for (size_t i = 0; found && i < COUNT_OF(entries); i++) {
        if (strcmp(name, entries[i].name) == 0) {
            memcpy(entries[i].real, &found, sizeof found);
            return entries[i].mock;
        }
    }
    return strstr(name, "glGetGraphicsResetStatus") ? (Function)get_reset_status : found;
}

static EGLContext create_context(EGLDisplay display, EGLConfig config, EGLContext shared,
                                 const EGLint *attributes)
{
    for (const EGLint *pair = attributes; *pair != EGL_NONE; pair += 2) {
        if (pair[1] == EGL_LOSE_CONTEXT_ON_RESET_EXT) {
            mock_gl.was_asked_to_tell_of_resets = true;
            if (mock_gl.refuses_to_tell_of_resets) {
                return EGL_NO_CONTEXT;
            }
        }
    }
    memset(&context, 0, sizeof context);
    return real_create_context(display, config, shared, attributes);
}

void *__wrap_dlsym(void *library, const char *name)
{
    void *found = __real_dlsym(library, name);
    if (found && strcmp(name, "eglGetProcAddress") == 0) {
        real_get_proc_address = found;
        return get_proc_address;
    }
    if (found && strcmp(name, "eglCreateContext") == 0) {
        real_create_context = found;
        return create_context;
    }
    return found;
}

uint64_t __wrap_monotonic_nanoseconds(void)
{
    return mock_gl.nanoseconds_a_cell ? clock_now : __real_monotonic_nanoseconds();
}
