// A pipeline is a GL program. It is saved as the driver's format, followed by its binary.
#include <string.h>

#include "compiler/shader/glsl/glsl.h"
#include "devices/gl/gles3/ops.h"
#include "devices/gl/shader.h"
#include "support/heap.h"

struct DriverPipeline {
    GLuint program;
    GLuint shader;
    uint32_t used_bindings;
    uint32_t word_count;
    bool has_words;   // GL has those below
    uint32_t words[]; // whole vectors of four
};

PipelineCode gles3_print(Arena *arena, const Shader *shader)
{
    const char *text = print_glsl(arena, shader);
    return (PipelineCode){.bytes = text, .size = strlen(text)};
}

static bool load_binary(const Gl *gl, GLuint program, const uint8_t *saved, size_t size)
{
    GLenum format = 0;
    if (size <= sizeof format) {
        return false;
    }
    memcpy(&format, saved, sizeof format);
    gl->ProgramBinary(program, format, saved + sizeof format, (GLsizei)(size - sizeof format));
    return gl->GetError() == GL_NO_ERROR && gl_is_linked(gl, program);
}

cl_int gles3_create_pipeline(GpuDriver *driver, const PipelineRequest *request,
                             DriverPipeline **pipeline, DeviceError *error)
{
    const Gl *gl = &((GlDriver *)driver)->gl;
    const ShaderInterface *interface = request->interface;
    PipelineCode code = request->code;
    DriverPipeline *made =
        heap_alloc(sizeof *made + align_up(interface->word_count, 4) * sizeof(uint32_t));
    if (!made) {
        return fail_on_host(error);
    }
    made->program = gl->CreateProgram();
    made->used_bindings = interface->used_bindings;
    made->word_count = interface->word_count;
    if (!code.is_saved) {
        gl->ProgramParameteri(made->program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
        made->shader = gl_begin_link(gl, made->program, GL_COMPUTE_SHADER, code.bytes);
    } else if (!load_binary(gl, made->program, code.bytes, code.size)) {
        gles3_destroy_pipeline(driver, made);
        return CL_INVALID_BINARY;
    }
    *pipeline = made;
    return CL_SUCCESS;
}

bool gles3_is_compiling(GpuDriver *driver, const DriverPipeline *pipeline)
{
    GLint is_complete = GL_TRUE;
    ((GlDriver *)driver)
        ->gl.GetProgramiv(pipeline->program, GL_COMPLETION_STATUS_KHR, &is_complete);
    return !is_complete;
}

cl_int gles3_complete_pipeline(GpuDriver *driver, DriverPipeline *pipeline, DeviceError *error)
{
    return gl_end_link((GlDriver *)driver, pipeline->program, pipeline->shader, error);
}

void *gles3_save_pipeline(GpuDriver *driver, const DriverPipeline *pipeline, size_t *size)
{
    const Gl *gl = &((GlDriver *)driver)->gl;
    GLint length = 0;
    gl->GetProgramiv(pipeline->program, GL_PROGRAM_BINARY_LENGTH, &length);
    GLenum *saved = length > 0 ? heap_alloc(sizeof *saved + (size_t)length) : NULL;
    if (!saved) {
        return NULL;
    }
    gl->GetProgramBinary(pipeline->program, length, &length, saved, saved + 1);
    if (gl->GetError() != GL_NO_ERROR) {
        heap_free(saved);
        return NULL;
    }
    *size = sizeof *saved + (size_t)length;
    return saved;
}

void gles3_destroy_pipeline(GpuDriver *driver, DriverPipeline *pipeline)
{
    Gles3 *gles3 = (Gles3 *)driver;
    if (gles3->pipeline == pipeline) {
        gles3->pipeline = NULL;
        gles3->driver.gl.UseProgram(0);
    }
    gles3->driver.gl.DeleteProgram(pipeline->program);
    heap_free(pipeline);
}

static void bind_range(Gles3 *gles3, unsigned binding, BufferRange range)
{
    BufferRange *bound = &gles3->bound[binding];
    if (bound->buffer != range.buffer || bound->offset != range.offset ||
        bound->size != range.size) {
        *bound = range;
        gles3->driver.gl.BindBufferRange(GL_SHADER_STORAGE_BUFFER, binding, (GLuint)range.buffer,
                                         (GLintptr)range.offset, (GLsizeiptr)range.size);
    }
}

static void send_words(const Gl *gl, DriverPipeline *pipeline, const uint32_t *words)
{
    size_t size = pipeline->word_count * sizeof *words;
    if (size > 0 && (!pipeline->has_words || memcmp(pipeline->words, words, size) != 0)) {
        memcpy(pipeline->words, words, size);
        pipeline->has_words = true;
        gl->Uniform4uiv(0, (GLsizei)divide_up(pipeline->word_count, 4), pipeline->words);
    }
}

void gles3_dispatch(GpuDriver *driver, DriverPipeline *pipeline, const BufferRange *ranges,
                    const uint32_t *words, const uint64_t group_count[3])
{
    Gles3 *gles3 = (Gles3 *)driver;
    const Gl *gl = &gles3->driver.gl;
    if (gles3->pipeline != pipeline) {
        gles3->pipeline = pipeline;
        gl->UseProgram(pipeline->program);
    }
    for (uint32_t left = pipeline->used_bindings; left; left &= left - 1) {
        unsigned binding = (unsigned)__builtin_ctz(left);
        bind_range(gles3, binding, ranges[binding]);
    }
    send_words(gl, pipeline, words);
    gl->DispatchCompute((GLuint)group_count[0], (GLuint)group_count[1], (GLuint)group_count[2]);
}

void gles3_barrier(GpuDriver *driver, BarrierScope scope)
{
    const GlDriver *gl_driver = (GlDriver *)driver;
    GLbitfield transfers = scope == BARRIER_FOR_ALL ? GL_BUFFER_UPDATE_BARRIER_BIT : 0;
    GLbitfield textures = ((Gles3 *)driver)->has_textures
                              ? GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT
                              : 0;
    gl_driver->gl.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | transfers | textures);
    if (gl_driver->quirks.flags & GL_QUIRK_FLUSH_AFTER_BARRIER) {
        gl_driver->gl.Flush();
    }
}
