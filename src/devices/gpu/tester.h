// Runs the engine's own kernels, through the same compiler as any other. Each takes one buffer of
// 16 words, whose first word carries its input and its result.
#pragma once

#include "devices/gpu/storage.h"

enum {
    PASSED_MARK = 1 << 15, // tells a clean result from a shader that did not run
};

typedef struct Tester {
    Gpu *gpu;
    const char *source;
    DeviceError *error;
    bool wants_real_pointers;

    Arena *arena;
    const IrModule *module;
    DeviceStorage *storage;
} Tester;

// Compiles the source. The tester must be ended even if this fails.
bool tester_begin(Tester *tester);
void tester_end(Tester *tester);

// The caller forgets it with kernel_forget, if it has been launched.
DeviceKernel tester_kernel(const Tester *tester, const char *name);

// Runs one group, or one work-item.
bool run_group(Tester *tester, const char *name, size_t items, uint32_t *word);
bool run_kernel(Tester *tester, const char *name, uint32_t *word);
