// A cache entry is a Header, the word offsets, the service bytes, and the driver's binary.
#include "devices/gl/gles3/program.h"

#include <string.h>

#include "compiler/shader/glsl/glsl.h"
#include "runtime/cache.h"
#include "runtime/settings.h"
#include "support/heap.h"
#include "support/log.h"

enum {
    SPILL_ROOM = 32 << 20,
    SPILL_GROUP_LIMIT = 512,
};

typedef struct Header {
    ShaderInterface interface;
    GLenum binary_format;
} Header;

// It lives in its arena.
typedef struct Build {
    Arena *arena;
    Shader shader;
    const char *text;
    GLuint shader_name;
    Hash128 key;
} Build;

typedef struct Translation {
    const ShaderRequest *request;
    Build *build;
} Translation;

static void translate(Arena *arena, void *context)
{
    Translation *translation = context;
    Build build = {.arena = arena, .shader = lower_shader(arena, translation->request)};
    build.text = print_glsl(arena, &build.shader);
    translation->build = arena_copy(arena, &build, sizeof build);
}

static cl_int adopt(Gpu *gpu, Program *program, const Shader *shader, DeviceError *error)
{
    const ShaderInterface *interface = &shader->interface;
    program->interface = *interface;
    size_t room = align_up(interface->word_count + 1, 4) * sizeof(uint32_t);
    program->word_offsets = heap_alloc(room);
    program->words = heap_alloc(room);
    if (!program->word_offsets || !program->words) {
        return gl_fail_on_host(error);
    }
    for (uint32_t i = 0; i < interface->word_count; i++) {
        program->word_offsets[i] = shader->word_offsets[i];
    }
    program->spill_groups = SIZE_MAX;
    if (!(interface->used_bindings & 1U << SERVICE_BINDING)) {
        return CL_SUCCESS;
    }
    size_t size = interface->service_size;
    if (interface->spill_size > 0) {
        program->spill_groups = MIN(MAX(SPILL_ROOM / interface->spill_size, 1), SPILL_GROUP_LIMIT);
        size += program->spill_groups * interface->spill_size;
    }
    cl_int status = storage_allocate(gpu, size, &program->service, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    return storage_upload(gpu, program->service, 0, shader->service, interface->service_size,
                          error);
}

static size_t binary_offset(const ShaderInterface *interface)
{
    return sizeof(Header) + interface->word_count * sizeof(uint32_t) + interface->service_size;
}

static void store_in_cache(const Gl *gl, const Program *program, const Shader *shader, Hash128 key)
{
    GLint length = 0;
    if (settings()->cache_folder) {
        gl->GetProgramiv(program->name, GL_PROGRAM_BINARY_LENGTH, &length);
    }
    size_t start = binary_offset(&shader->interface);
    uint8_t *entry = length > 0 ? heap_alloc(start + (size_t)length) : NULL;
    if (!entry) {
        return;
    }
    Header header = {.interface = shader->interface};
    gl->GetProgramBinary(program->name, length, &length, &header.binary_format, entry + start);
    size_t service_size = header.interface.service_size;
    memcpy(entry, &header, sizeof header);
    memcpy(entry + sizeof header, program->word_offsets, start - service_size - sizeof header);
    memcpy(entry + start - service_size, shader->service, service_size);
    if (gl->GetError() == GL_NO_ERROR) {
        cache_store(key, entry, start + (size_t)length);
    }
    heap_free(entry);
}

// Points `shader` into the entry, if the driver takes its binary.
static bool load_entry(const Gl *gl, GLuint program, const uint8_t *entry, size_t size,
                       Shader *shader)
{
    const Header *header = (const Header *)entry;
    if (!entry || size < sizeof *header || size <= binary_offset(&header->interface)) {
        return false;
    }
    size_t start = binary_offset(&header->interface);
    gl->ProgramBinary(program, header->binary_format, entry + start, (GLsizei)(size - start));
    *shader = (Shader){.interface = header->interface,
                       .word_offsets = (const uint32_t *)(header + 1),
                       .service = entry + start - header->interface.service_size};
    return gl->GetError() == GL_NO_ERROR && gl_is_linked(gl, program);
}

static cl_int begin_build(Gpu *gpu, Program *program, const ShaderRequest *request, Hash128 key,
                          DeviceError *error)
{
    const Gl *gl = &gpu->gl;
    Arena *arena = NULL;
    Translation translation = {.request = request};
    cl_int status = run_in_arena(&arena, translate, &translation, error);
    if (status != CL_SUCCESS) {
        arena_destroy(arena);
        return status;
    }
    Build *build = program->build = translation.build;
    build->key = key;
    gl->ProgramParameteri(program->name, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
    build->shader_name = gl_begin_link(gl, program->name, GL_COMPUTE_SHADER, build->text);
    return CL_SUCCESS;
}

static void end_build(Program *program)
{
    if (program->build) {
        arena_destroy(program->build->arena);
        program->build = NULL;
    }
}

bool program_is_pending(const Gpu *gpu, const Program *program)
{
    GLint is_complete = GL_TRUE;
    if (program->build && gpu->facts.compiles_in_background) {
        gpu->gl.GetProgramiv(program->name, GL_COMPLETION_STATUS_KHR, &is_complete);
    }
    return !is_complete;
}

cl_int program_complete(Gpu *gpu, Program *program, DeviceError *error)
{
    const Build *build = program->build;
    if (!build) {
        return CL_SUCCESS;
    }
    cl_int status = gl_end_link(&gpu->gl, program->name, build->shader_name, error);
    if (status == CL_SUCCESS) {
        status = adopt(gpu, program, &build->shader, error);
    }
    if (status == CL_SUCCESS) {
        store_in_cache(&gpu->gl, program, &build->shader, build->key);
    }
    end_build(program);
    return status;
}

cl_int program_create(Gpu *gpu, const ShaderRequest *request, Hash128 key, Program **program,
                      DeviceError *error)
{
    Program *made = heap_alloc(sizeof *made);
    if (!made) {
        return gl_fail_on_host(error);
    }
    made->name = gpu->gl.CreateProgram();
    key = hash_extend(key, &gpu->facts.identity, sizeof gpu->facts.identity);
    size_t size = 0;
    uint8_t *entry = cache_load(key, &size);
    Shader shader;
    bool is_cached = load_entry(&gpu->gl, made->name, entry, size, &shader);
    cl_int status =
        is_cached ? adopt(gpu, made, &shader, error) : begin_build(gpu, made, request, key, error);
    heap_free(entry);
    if (status != CL_SUCCESS) {
        program_destroy(gpu, made);
        return status;
    }
    log_message(LOG_DEBUG, "gles3: %s a shader for '%s'", is_cached ? "loaded" : "made",
                request->kernel->name);
    *program = made;
    return CL_SUCCESS;
}

void program_destroy(Gpu *gpu, Program *program)
{
    if (gpu->current_program == program) {
        gpu->current_program = NULL;
        gpu->gl.UseProgram(0);
    }
    end_build(program);
    gpu->gl.DeleteProgram(program->name);
    storage_release(gpu, program->service);
    heap_free(program->word_offsets);
    heap_free(program->words);
    heap_free(program);
}
