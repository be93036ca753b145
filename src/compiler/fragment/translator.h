// What the parts of the translation from a pixel function to a graph share.
#pragma once

#include "compiler/fragment/integers.h"
#include "compiler/fragment/launch_range.h"
#include "compiler/fragment/pass_shape.h"

// A float is a number, and perhaps also the bytes that it was copied from, which keep what a number
// cannot: denormals and the payloads of NaNs. A part is NULL where it does not matter.
enum {
    REAL_NUMBER,
    REAL_IS_COPY,
    REAL_COMPUTED, // the number where it is not a copy; this is all that must be encoded
    REAL_BYTES,    // where it is
    REAL_PART_COUNT = REAL_BYTES + 4,
};

// The nodes of an IR value: a bool's one, an integer's columns or a float's parts. Choices and phis
// treat all alike.
typedef Integer ShaderValue;

typedef struct Translator {
    Graph *graph;
    const FragmentKernel *kernel;
    const FragmentTarget *target;
    const Range *words;
    uint32_t float_bindings; // to read through float textures
    uint32_t output;         // the binding, or the first of them
    Node *texel;             // the index of the one being drawn
    bool is_clamped;         // so it may not be this pixel's
    LaunchRanges ranges;
    RangeAnalysis *alignments;
    ShaderValue *values; // by id
} Translator;

static inline uint32_t uniform_code(UniformForm form, uint32_t word)
{
    return word * UNIFORM_FORM_COUNT + form;
}

ShaderValue nodes_of(Translator *translator, const IrInstr *value);

// reals.c
ShaderValue real_constant(Graph *graph, uint32_t bits);
ShaderValue real_computed(Graph *graph, Node *number);
ShaderValue real_copied(Graph *graph, Node *number, Integer bytes); // `number` may be NULL
Integer real_bytes(Graph *graph, ShaderValue real);
// For an op whose first operand is a float.
ShaderValue translate_float_op(Translator *translator, const IrInstr *instr);

// memory.c
Integer read_integer_word(Translator *translator, uint32_t word);
ShaderValue read_float_word(Translator *translator, uint32_t word);
ShaderValue translate_load(Translator *translator, const IrInstr *load);

// print.c
typedef struct Results {
    unsigned output_count;
    Node *bytes[FRAGMENT_OUTPUT_LIMIT][4];
    Node *is_written;
} Results;

FragmentShader print_fragment_shader(Graph *graph, const Results *results, uint32_t loop_cap);
