// Reads what vir_print writes. Values may have any names, and a `;` starts a comment.
#pragma once

#include "compiler/codegen/ir/vector_ir.h"

// Pointers have 64 bits. Fails the arena on text that it cannot read; it does not validate.
VirFunction *parse_function(Arena *arena, const char *text);
