// The parts of the printer: statements.c has the shader and its control flow, expressions.c its
// pure ops, arrays.c its memory, and textures.c its textures. Integers are all `uint`.
#pragma once

#include "compiler/shader/glsl/glsl.h"
#include "support/text.h"

typedef struct Printer {
    Arena *arena;
    const Shader *shader;
    Text text;
    unsigned depth;
} Printer;

// statements.c

void print_line(Printer *printer, const char *format, ...) PRINTF_LIKE(2, 3);

// expressions.c

const char *glsl_type(Printer *printer, IrType type);
const char *glsl_value(Printer *printer, const IrInstr *value);
void print_expression(Printer *printer, const IrInstr *instr);

// arrays.c

void print_array_declarations(Printer *printer);
void print_access(Printer *printer, const IrInstr *access);

// textures.c

void print_texture_extensions(Printer *printer);
void print_texture_declarations(Printer *printer);
void print_texture_op(Printer *printer, const IrInstr *instr);
