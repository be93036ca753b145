// From a kernel to GLSL ES 1.00 fragment shaders. Nothing here calls GL.
//
// A fragment shader cannot choose where it writes, so a launch is turned inside out: each texel of
// an output works out which work-item stores to it, and runs that item. There are three steps.
// A kernel is lowered once; a launch is planned, as passes, for its sizes and integer arguments;
// and a pass is translated for ranges of those, so that one shader can serve many launches.
// Each step fails its arena, naming a source line and the reason, if it cannot be exact.
#pragma once

#include "compiler/analysis/range.h"
#include "compiler/shader/lowering.h"
#include "support/hash.h"

enum {
    FRAGMENT_BINDING_LIMIT = 24,
    FRAGMENT_OUTPUT_LIMIT = 4,
    FRAGMENT_SAMPLER_LIMIT = 16,
    FRAGMENT_TRAITS = 1 << IR_TRAIT_GPU_MATH,
};

typedef struct FragmentTarget {
    uint32_t sampler_count;
    uint32_t uniform_vectors;
    uint32_t output_count;
    uint32_t loop_cap;          // the driver leaves loops after so many rounds in all; 0 if not
    uint32_t reads_floats;      // a binding may have a float texture beside its bytes
    uint32_t rounds_to_nearest; // else toward zero
    uint32_t proves_completion; // so every pass must write all its texels, and discard none
} FragmentTarget;

static inline uint32_t fragment_traits(const FragmentTarget *target)
{
    return FRAGMENT_TRAITS | (target->rounds_to_nearest ? 0 : 1U << IR_TRAIT_TRUNCATES);
}

// What ES 2.0 guarantees.
extern const FragmentTarget minimum_fragment_target;

// All that a shader knows of its launch is in 32-bit words: the argument block, a RangeWords, a
// BindingWords for each binding, and then the words of its pass.
typedef struct RangeWords {
    uint32_t global_offset[3];
    uint32_t global_size[3];
    uint32_t local_size[3];
    uint32_t dimensions;
} RangeWords;

// A binding is an RGBA8 texture whose width is a power of two. Its rows hold the bytes in order.
typedef struct BindingWords {
    uint32_t size;
    uint32_t width;
    float inverse_width;
    float inverse_height;
} BindingWords;

// The texture for so many bytes, which is at most as tall as it is wide.
void fragment_texture_shape(size_t size, uint32_t *width, uint32_t *height);
BindingWords fragment_binding_words(size_t size);

typedef enum WordUse {
    WORD_UNUSED,
    WORD_FLOAT, // plans and shaders do not depend on its value
    WORD_INTEGER,
} WordUse;

typedef struct FragmentKernel {
    const IrModule *module;
    const IrKernel *kernel;
    const IrFunction *function;
    uint32_t range_word; // where the RangeWords start
    uint32_t binding_word;
    uint32_t word_count;
    uint8_t *word_uses;
    uint32_t read_bindings; // masks
    uint32_t written_bindings;
    uint32_t looped_float_bindings; // that a loop reads floats from
    ServiceLayout constants;        // the bytes of SERVICE_BINDING
} FragmentKernel;

// The index of the word at this offset in a binding's BindingWords.
static inline uint32_t binding_word(const FragmentKernel *kernel, uint32_t binding, size_t field)
{
    return kernel->binding_word + (uint32_t)(binding * sizeof(BindingWords) + field) / 4;
}

typedef struct FragmentRequest {
    const IrModule *module;
    const IrKernel *kernel;
    const Variant *variant;      // with narrow ids and offsets, and fragment_traits
    const ArgumentPlace *places; // arguments that may overlap share a binding
    uint32_t binding_count;
} FragmentRequest;

FragmentKernel *lower_fragment_kernel(Arena *arena, const FragmentRequest *request);

// One draw. The passes of a launch write different texels, and read what was there before it.
typedef struct FragmentPass {
    uint32_t output_count; // several have textures of one shape
    uint32_t outputs[FRAGMENT_OUTPUT_LIMIT];
    uint32_t first_texel;
    uint32_t last_texel;
    const uint32_t *words;
    uint32_t word_count;
    Hash128 key; // passes with equal keys differ only in their words
    struct PassShape *shape;
} FragmentPass;

typedef struct LaunchPlan {
    ARRAY(FragmentPass) passes;
} LaunchPlan;

// `words` are the kernel's word_count. The plan holds while its WORD_INTEGER ones stay the same.
LaunchPlan plan_fragment_launch(Arena *arena, const FragmentKernel *kernel, const uint32_t *words,
                                const FragmentTarget *target);

// How a float of `uniform vec4 words[]` comes from a word.
typedef enum UniformForm {
    UNIFORM_FLOAT,
    UNIFORM_WHOLE, // signed
    UNIFORM_LOW_HALF,
    UNIFORM_HIGH_HALF,
    UNIFORM_MINUS_ZERO,  // these two take no word
    UNIFORM_IS_CHECKING, // while it is set, no texel is discarded
    UNIFORM_FORM_COUNT,
} UniformForm;

typedef struct FragmentUniform {
    UniformForm form;
    uint32_t word;
    bool decides_loops;
} FragmentUniform;

// `uniform sampler2D memoryN`, for N = 2 * binding + is_float.
typedef struct FragmentSampler {
    uint32_t binding;
    bool is_float;
    bool decides_loops;
} FragmentSampler;

typedef struct FragmentShader {
    const char *text;
    ARRAY(FragmentUniform) uniforms;
    ARRAY(FragmentSampler) samplers;
    // Its loops may reach the driver's cap. With UNIFORM_IS_CHECKING set it writes 255 in each
    // texel where one was cut short, and 0 in the others, which depends only on the uniforms and
    // samplers that decide loops.
    bool checks_loops;
    uint32_t step_count;     // its length in scalar instructions, roughly
    IrLocation longest_loop; // for a message
} FragmentShader;

// `ranges` has one for each word of the pass, read as signed. A shader that samples one of its own
// outputs writes every texel of the pass; any other may discard some.
FragmentShader translate_fragment_pass(Arena *arena, const FragmentKernel *kernel,
                                       const FragmentPass *pass, const Range *ranges,
                                       const FragmentTarget *target);

// The ranges that hold for just this launch.
Range *exact_word_ranges(Arena *arena, const FragmentKernel *kernel, const uint32_t *words,
                         uint32_t count);

float fragment_uniform_value(FragmentUniform uniform, uint32_t word, bool is_checking);

// "file:line", or the kernel's name if the instruction has no line.
void fragment_describe_location(const FragmentKernel *kernel, IrLocation location, char *text,
                                size_t size);

// One of the two is NULL.
typedef struct FragmentSample {
    const char *text; // the shaders of a made-up launch, each after a comment that describes it
    const char *refusal;
} FragmentSample;

FragmentSample sample_fragment_shaders(Arena *arena, const IrModule *module, const IrKernel *kernel,
                                       const FragmentTarget *target);
