// Prints a lowered function as GLSL ES: statements.c the shader, values.c its pure ops, and
// arrays.c its memory. Integers are all `uint`.
#pragma once

#include "compiler/analysis/runs.h"
#include "compiler/shader/glsl/compute_shader.h"

// A binding or a variable.
typedef struct ShaderArray {
    const char *name; // NULL if it is not used
    const IrVariable *variable;
    bool is_read;
    bool is_written;
    bool has_stored; // in the text so far, and with no barrier since
    bool is_volatile;
    bool is_swapped;    // by a compare-and-exchange
    bool is_signed;     // its atomics need `int`
    bool has_words;     // some access goes to a single word
    unsigned wide_size; // bytes in its wide accesses, which use a second view; 0 without any
} ShaderArray;

typedef struct Printer {
    Arena *arena;
    const IrFunction *function;
    const ShaderRequest *request;
    RangeAnalysis *ranges;
    Text body;
    unsigned depth;
    uint32_t helpers; // a bit for each helper function in use
    ARRAY(uint32_t) word_offsets;
    Map word_numbers;    // from an offset to its place in word_offsets
    ShaderArray *arrays; // the bindings, then the variables
    size_t array_count;
    Run **runs[2];      // for 8 and 16 bytes
    bool *is_negated;   // by id: some user may take the opposite of this bool
    bool orders_memory; // the kernel has a barrier, a fence or an atomic
} Printer;

static inline bool has_feature(const Printer *printer, ShaderFeature feature)
{
    return (printer->request->target->features & feature) != 0;
}

// statements.c

Shader print_compute_shader(IrFunction *function, const LaunchFacts *launch,
                            const ShaderRequest *request);
void print_line(Printer *printer, const char *format, ...) PRINTF_LIKE(2, 3);

// values.c

const char *glsl_type(IrType type);
const char *glsl_value(Printer *printer, const IrInstr *value);
void find_negations(Printer *printer);
void print_pure_op(Printer *printer, const IrInstr *instr);
void print_helpers(Printer *printer, Text *out);

// arrays.c

void find_arrays(Printer *printer);
ShaderArray *use_binding(Printer *printer, uint32_t binding);
void print_access(Printer *printer, const IrInstr *access);
void print_array_declarations(const Printer *printer, Text *out);
