// From a kernel to a compute shader that is ready to print in any shading language. Every choice is
// made here, by passes on the IR. docs/internals/shaders.md describes the form of the result.
#pragma once

#include "compiler/shader/accesses.h"
#include "compiler/shader/lowering.h"
#include "compiler/shader/target.h"

// How a group's work-items are dealt to invocations. A group that still has too many of them for
// the target is merged further. It has no padding, so it can be hashed and compared as bytes.
typedef struct GroupShape {
    uint32_t merge[3];  // items an invocation; each divides the local size
    uint32_t unroll;    // iterations of a counted loop that are taken at once
    uint32_t fused;     // groups along x that run as one; see pass_fuse_groups
    uint16_t is_draft;  // small code matters more than quick code
    uint8_t is_strided; // they are a share of the group apart along x, not adjacent
    uint8_t is_ragged;  // the last groups may reach past the global size
} GroupShape;

typedef struct ShaderRequest {
    const IrKernel *kernel;
    const Variant *variant; // with a local size and the target's traits; see BY_ADDRESS
    const ShaderTarget *target;
    const ArgumentPlace *places;
    GroupShape shape;
    bool relaxed_math; // the program does without infinities, NaN and signed zeros
} ShaderRequest;

// What a device must know to launch a shader. Bindings and units are given as bit masks.
typedef struct ShaderInterface {
    uint32_t used_bindings;
    uint32_t written_bindings;
    uint32_t texture_units;
    uint32_t word_count; // of its uniforms; may be 0
    uint32_t service_size;
    uint32_t spill_size;   // for each group, after those bytes of the service binding
    uint32_t checks_loops; // these two say which of the ShaderFaults it may set
    uint32_t checks_pointers;
    uint32_t stores_by_address; // it may write any buffer that is placed BY_ADDRESS
    uint32_t uses_sub_groups;   // the driver's own, which must have the target's size
} ShaderInterface;

// How a shader declares a binding or a variable.
typedef struct ShaderArray {
    uint8_t element_sizes; // the sum of those that it is accessed by; 0 if it is not used
    bool is_signed;        // its words have signed atomic minima or maxima, and no unsigned ones
    bool is_restrict;      // no two of its views see each other's stores
    bool is_coherent;      // invocations pass values through it
    bool is_volatile;
    bool is_readonly;
} ShaderArray;

enum {
    DRY_RUN_BINDING_SIZE = 4096, // the bytes of scratch memory that each binding needs
};

typedef struct Shader {
    ShaderInterface interface;
    const uint32_t *word_offsets; // of each uniform word, in the argument block and LaunchWords
    const uint8_t *service;       // the first bytes of the service binding
    const uint8_t *dry_run_block; // the arguments for a dry run, if the target needs one

    // The rest is for printers.
    const ShaderTarget *target;
    const IrFunction *function;
    uint32_t group_size[3];
    const ShaderArray *arrays; // SHADER_BINDING_LIMIT bindings, then the variables by id
    TexturePlace textures[TEXTURE_UNIT_LIMIT];
} Shader;

// Whether it is a loop's result that is the same phi at every exit. It is printed as that phi, so
// that it has a value even if the driver cuts the loop short.
bool outlives_loop(const IrInstr *result);

// Fails the arena, with the reason, if the target cannot run the kernel.
Shader lower_shader(Arena *arena, const ShaderRequest *request);

// The shader for a plain launch, whatever its arguments' values: the required group size or one
// row of 64, and each buffer in a binding of its own while they last.
Shader lower_sample_shader(Arena *arena, const IrKernel *kernel, const ShaderTarget *target);
