// The ANYCL_ variables of the environment, read once, and what the application chose before that.
#pragma once

#include <stdbool.h>

typedef enum JitMode {
    JIT_BACKGROUND,
    JIT_OFF,
    JIT_SYNC,
    JIT_ONLY, // as JIT_SYNC, but a launch fails if it has no native code
} JitMode;

typedef enum PerfMode {
    PERF_OFF,
    PERF_MAP,
    PERF_JITDUMP,
} PerfMode;

typedef enum StandIn {
    STAND_IN_IF_ALONE, // unless an ICD loader has loaded the driver
    STAND_IN_ON,
    STAND_IN_OFF,
} StandIn;

// The most that native code may use of an x86-64 processor.
typedef enum InstructionLimit {
    UP_TO_AVX512,
    UP_TO_AVX2,
    UP_TO_SSE2,
} InstructionLimit;

// When a GPU keeps images in textures.
typedef enum TextureMode {
    TEXTURES_IF_THEY_PAY,
    TEXTURES_ALWAYS,
    TEXTURES_NEVER,
} TextureMode;

// As cl_gl_source_anycl in anycl/embed.h. All NULL if the application gave none.
typedef struct GlSource {
    void *(*acquire)(unsigned version, void *user_data);
    void (*release)(void *context, void *user_data);
    void *(*get_proc_address)(const char *name, void *user_data);
    void *user_data;
} GlSource;

typedef struct Settings {
    const char *devices; // NULL for the default
    JitMode jit;
    PerfMode perf;
    InstructionLimit instruction_limit;
    bool fallback;
    StandIn cpu_as_gpu;
    const char *trace_path;   // NULL unless there is a trace; see trace.h
    unsigned threads;         // at least 1
    const char *cache_folder; // NULL if the cache is off
    GlSource gl_source;
    void (*vulkan_loader)(void); // the application's vkGetInstanceProcAddr, or NULL
    bool minimum_gles_limits;
    bool minimum_vulkan_limits;
    TextureMode textures;
    bool random_gles_tactics; // to test the ways of running a kernel that timing seldom picks
    bool random_cpu_tactics;  // likewise, for the vectoriser
} Settings;

const Settings *settings(void);

// False once the settings have been read. A folder is shorter than PATH_MAX, or NULL for no cache.
bool settings_choose_cache_folder(const char *folder);
bool settings_choose_gl_source(const GlSource *source);
bool settings_choose_vulkan_loader(void (*loader)(void));
