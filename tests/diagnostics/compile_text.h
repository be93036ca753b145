// Compiles a text as the driver does, for the tests of this folder.
#pragma once

#include "compiler/compile.h"

typedef struct Outcome {
    ArenaStatus status;
    bool is_accepted;
    const char *log;
} Outcome;

// A line `// options: TEXT` gives build options, and `// target: small` asks for a device with
// 32-bit pointers and neither doubles nor images.
Outcome compile_text(Arena *arena, const char *text);

const char *read_text_file(Arena *arena, const char *path);
