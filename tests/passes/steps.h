// What a file in steps/ needs to make passes available to the cases. README.md describes those.
#pragma once

#include "compiler/passes/variant.h"

typedef struct PassCase {
    Arena *arena;
    IrFunction *function; // a step may put another in its place
    IrKernel *kernel;     // has the arguments of the `; arguments:` line
    Variant variant;
    void *facts; // whatever else the steps of one file share
    Text report; // if any step writes here, the case expects this text and not a function

    // Of the step at hand: what follows its `=`, split at commas. Those left out are "" and 0.
    const char *words[8];
    uint32_t numbers[8];
} PassCase;

// A step that runs `pass_NAME` is called NAME. Others set facts, or report on the function.
typedef struct PassStep {
    const char *name;
    void (*run)(PassCase *test);
    struct PassStep *next;
} PassStep;

void register_step(PassStep *step);

// Starts the definition of a step, whose body has `PassCase *test`.
#define STEP(name)                                                                                 \
    static void run_##name(PassCase *test);                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        static PassStep step = {#name, run_##name, NULL};                                          \
        register_step(&step);                                                                      \
    }                                                                                              \
    static void run_##name(PassCase *test)
