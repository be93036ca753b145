// The passes that fit an optimised function to a driver. No optimisation follows them, because it
// would undo their work. They are listed in the order in which they run.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/shader/shader.h"

typedef struct ShaderContext {
    const ShaderTarget *target;
    const LaunchFacts *launch;
    uint32_t zero_offset; // of an i32 argument that holds 0, which the driver cannot know
    bool relaxed_math;    // see ShaderRequest
} ShaderContext;

static inline bool is_guaranteed(const ShaderContext *context, ShaderGuarantee guarantee)
{
    return (context->target->guarantees & guarantee) != 0;
}

static inline bool needs_workaround(const ShaderContext *context, ShaderWorkaround workaround)
{
    return (context->target->workarounds & workaround) != 0;
}

// Whether the driver honours the float control that keeps this type's signed zeros, infinities and
// NaN, so that its optimiser need not be kept from seeing them.
static inline bool keeps_specials(const ShaderContext *context, IrType type)
{
    return context->target->float_controls.keeps_specials & ir_type_bits(type) &&
           is_guaranteed(context, SHADER_PLAIN_TESTS);
}

// Makes each access to a buffer with extra bindings choose among them.
void pass_span_bindings(IrFunction *function, const ShaderContext *context,
                        const ShaderRequest *request);

// Makes an atomic of each load from local memory that stands in a loop with a barrier, but whose
// value is wanted only after the loop.
void pass_pin_shared_loads(IrFunction *function);

// Unless its loops are provably short, makes the function set ShaderFaults.met_loop_cap if
// it met the target's loop cap. Returns whether it added that check.
bool pass_check_loop_cap(IrFunction *function, const ShaderContext *context);

// Makes each group add 1 to ShaderStatus.completed_groups, once all its invocations are done.
void pass_prove_completion(IrFunction *function, const ShaderContext *context);

// Starts a loop with an exit that is never taken, if it reads memory before its own first exit.
void pass_add_idle_exits(IrFunction *function, const ShaderContext *context);

// Makes two `if`s without an `else` of each one in a loop that has both arms.
void pass_split_arms(IrFunction *function);

// Turns accesses to neighbouring words of a binding into `load_vector` and `store_vector`. Of a
// local variable, it turns all or none.
void pass_vectorize_accesses(IrFunction *function, const ShaderContext *context);

// In loops, moves loads from bindings above the stores that they do not depend on. The loads of
// several unrolled iterations then wait for memory together.
void pass_lift_loads(IrFunction *function, const ShaderContext *context);

// Makes one `fetch_texel` or `sample_texel` of the channels that a block reads of a texel.
void pass_gather_texels(IrFunction *function);

// Makes an atomic of each volatile load from a binding, and of any load from these bindings.
void pass_make_loads_atomic(IrFunction *function, uint32_t bindings);

// Gives each barrier the fences that the driver needs, and adds those that accesses need.
void pass_place_fences(IrFunction *function, const ShaderContext *context);

// If there are fences, removes them, and makes all loads and stores that items share volatile.
void pass_omit_fences(IrFunction *function);

// How to see that a driver runs the shader: one group of it changes a word of scratch memory.
typedef struct DryRun {
    const uint8_t *block; // the bytes that the shader's word offsets point into
    bool needs_flag;      // the function cannot do that as it is, and needs pass_add_dry_run
} DryRun;

DryRun plan_dry_run(const IrFunction *function, const ShaderContext *context,
                    const IrKernel *kernel);

// Unless the i32 argument at this offset is 0, the function does nothing but set the first word of
// a binding to 1. One that writes nothing is left as it is.
void pass_add_dry_run(IrFunction *function, uint32_t flag_offset);

// Makes the address of every access an `element` of its binding or variable.
void pass_index_elements(IrFunction *function, const ShaderContext *context);

// Makes `sdot`, `udot` and `sudot` of the sums that are such.
void pass_find_dot_products(IrFunction *function);

// Does the arithmetic of neighbouring halves with the `pair` ops.
void pass_pair_halves(IrFunction *function, const ShaderContext *context);

// Leaves `clz`, `popcount` and high products only of i32, and no f16 in a division, a root,
// `floor`, `ceil` or a conversion to or from anything but f32.
void pass_resize_ops(IrFunction *function, const ShaderContext *context);

// Replaces the denormal constants in float arithmetic with zeros.
void pass_flush_constants(IrFunction *function);

// Turns `fmin` and `fmax` into tests, unless the driver's own give the right result.
void pass_expand_extremes(IrFunction *function, const ShaderContext *context);

// Hides the operands that would let a driver apply a rule which it gets wrong.
void pass_hide_operands(IrFunction *function, const ShaderContext *context);

// Hides the results of float tests, which a driver would negate as if there were no NaN.
void pass_hide_tests(IrFunction *function, const ShaderContext *context);

// Keeps divisors from zero, shift counts below the width, and shuffles and ballots within the
// kernel's own sub-groups. No signed division or remainder is left.
void pass_guard_integers(IrFunction *function, const ShaderContext *context);

// Spells out the edge cases of float ops that the target does not guarantee.
void pass_guard_floats(IrFunction *function, const ShaderContext *context);

// Hides special constants and, without SHADER_PRECISE, the result of all float arithmetic. Under
// relaxed maths, it then hides only what could cancel in a sum.
void pass_hide_floats(IrFunction *function, const ShaderContext *context);

// Makes each `argument` that is no pointer an i32, and renumbers them to leave no gaps. Returns the
// offset that each word had before.
typedef ARRAY(uint32_t) WordOffsets;
WordOffsets pass_pack_arguments(IrFunction *function);

// How each array must be declared; see Shader.arrays. It fills in the interface's bindings too.
ShaderArray *describe_arrays(const IrFunction *function, const ShaderContext *context,
                             ShaderInterface *interface);

// Whether it is a float constant other than zero, infinity, NaN, a denormal or the reciprocal of
// one.
bool is_ordinary_float(const IrInstr *value);
