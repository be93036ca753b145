// A linked shader, from the disk cache or from the compiler.
#pragma once

#include "devices/gl/gles3/storage.h"
#include "devices/gl/shader.h"

typedef struct Program {
    GLuint name;
    ShaderInterface interface;
    uint32_t *word_offsets;
    uint32_t *words; // the uniform's value
    bool has_words;  // GL has that value
    DeviceStorage *service;
    size_t spill_groups; // the most that one dispatch may have
    struct Build *build; // NULL once the program is complete
} Program;

// `key` covers all that the request says. The driver may go on compiling in the background.
cl_int program_create(Gpu *gpu, const ShaderRequest *request, Hash128 key, Program **program,
                      DeviceError *error);
bool program_is_pending(const Gpu *gpu, const Program *program);

// Waits for the driver. If this fails, the program can only be destroyed.
cl_int program_complete(Gpu *gpu, Program *program, DeviceError *error);
void program_destroy(Gpu *gpu, Program *program);
