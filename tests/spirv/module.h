// Makes modules with the scripts of this folder, and runs them.
#pragma once

#include "fixture.h"
#include "support/text.h"

// What these return lasts until the tests end.
Arena *test_arena(void);
Text assemble_text(const char *text);
Text compile_with_clang(const char *source, const char *options);

cl_program program_from_module(const Fixture *fixture, Text module); // not built
const char *build_log(const Fixture *fixture, cl_program program);

// Runs the kernel `k` of a built program on one buffer, with an item for each word.
void run_on_words(const Fixture *fixture, cl_program program, uint32_t *words, size_t count);
