// What is kept of a kernel between launches, so that a launch like an earlier one only draws.
#pragma once

#include "devices/gl/gles2/texture_storage.h"

enum {
    REMEMBERED_CHECKS = 8,
};

// A shader for all launches of one pass whose words are within its ranges.
typedef struct PassShader {
    struct PassShader *next;
    Hash128 key;
    Range *ranges;
    Brush brush;
    FragmentUniform *uniforms;
    size_t uniform_count;
    float *values; // what GL has of them, in whole vectors
    FragmentSampler samplers[FRAGMENT_SAMPLER_LIMIT];
    size_t sampler_count;
    uint32_t step_count;
    Paces paces;
    bool checks_loops;
    IrLocation longest_loop;
    Hash128 passed_checks[REMEMBERED_CHECKS]; // inputs with which no loop is cut short
    unsigned check_count;
} PassShader;

// For launches with the same sizes and integer arguments.
typedef struct PreparedLaunch {
    struct PreparedLaunch *next;
    Arena *arena;
    uint32_t *words;
    DeviceError refusal; // if cpu_may_run_it is set
    LaunchPlan plan;
    PassShader **shaders; // for each pass
} PreparedLaunch;

// For launches with one variant, and the same arguments sharing buffers.
typedef struct PreparedKernel {
    struct PreparedKernel *next;
    Hash128 key;
    Arena *arena;
    DeviceError refusal;
    FragmentKernel *kernel;
    WorkModel work;
    DeviceStorage *constants; // NULL if it reads none
    uint32_t *words;          // of the launch in hand
    PreparedLaunch *launches; // the most recent first, as are the shaders
    PassShader *shaders;
} PreparedKernel;

// Each finds or makes one, and puts it first in its list. A refusal sets cpu_may_run_it. `list`
// starts as NULL.
cl_int prepare_fragment_kernel(Canvas *canvas, PreparedKernel **list,
                               const FragmentRequest *request, Hash128 key, DeviceError *error);
// For `kernel->words`.
cl_int prepare_fragment_launch(Canvas *canvas, PreparedKernel *kernel, DeviceError *error);

void forget_prepared_kernels(Canvas *canvas, PreparedKernel *list);
