// The ANYCL_ variables of the environment, read once.
#pragma once

#include <stdbool.h>

typedef enum JitMode {
    JIT_BACKGROUND,
    JIT_OFF,
    JIT_SYNC,
} JitMode;

typedef struct Settings {
    const char *devices; // NULL for the default
    JitMode jit;
    bool fallback;
    unsigned threads;         // at least 1
    const char *cache_folder; // NULL if the cache is off
    bool minimum_gles_limits;
    bool random_gles_tactics; // to test the ways of running a kernel that timing seldom picks
    bool random_cpu_tactics;  // likewise, for the vectoriser
} Settings;

const Settings *settings(void);
