// Has binutils disassemble code, and compares the result with what a test expects.
#pragma once

#include "compiler/codegen/machine/assembler.h"

typedef ARRAY(const char *) Lines;

// One line for each instruction, with single spaces. x86-64 has Intel's syntax.
Lines disassemble_x86_64(const Text *code);
Lines disassemble_aarch64(const Text *code);
Text assemble_aarch64(const Text *source);
Text text_section_of_aarch64(const Text *object);

void patch_labels(const Assembler *assembler);

// Fails the arena, after it has printed some of the lines that differ.
void require_equal_lines(Arena *arena, const Lines *actual, const Lines *expected);

// An instruction as the allocator leaves it. The operands' locations are followed by the
// temporary's.
VirInstr *located(Arena *arena, VirInstr model, const Location locations[6]);

// Returns the exit status.
int run_guarded(void (*test)(Arena *arena, void *unused));
