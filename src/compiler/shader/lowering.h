// The passes that reduce a kernel to what a shader has: the target's types, and arrays instead of
// pointers. They are listed in the order in which they run.
#pragma once

#include "compiler/passes/pipeline.h"
#include "compiler/shader/target.h"

// What a lowered kernel reads of its launch, as `argument`s after the argument block.
typedef struct LaunchWords {
    uint64_t global_offset[3];
    uint64_t global_size[3];
    uint64_t group_count[3];
    uint64_t first_group[3]; // of this dispatch, where a launch takes several
    uint64_t dimensions;
    uint64_t zero;       // one that the driver's optimiser cannot see
    uint64_t is_dry_run; // see pass_add_dry_run
} LaunchWords;

static inline uint32_t launch_words_offset(const IrKernel *kernel)
{
    return (uint32_t)align_up(kernel->argument_block_size, sizeof(uint64_t));
}

// Where a buffer is in host memory. One for each argument follows the LaunchWords, for a kernel
// whose pointers may outlive its launch.
typedef struct BufferAddress {
    uint64_t start;
    uint64_t size;
} BufferAddress;

enum {
    BUFFER_ADDRESS_ALIGNMENT = 16,
};

static inline uint32_t buffer_address_offset(const IrKernel *kernel, size_t argument)
{
    return launch_words_offset(kernel) +
           (uint32_t)(sizeof(LaunchWords) + argument * sizeof(BufferAddress));
}

// Leaves only the i32 `local_id` and `group_id` of one dispatch. `launch` must know the local
// size. If `flatten` is set, the group becomes one row, and `launch` is updated to say so.
void pass_lower_launch(IrFunction *function, const IrKernel *kernel, LaunchFacts *launch,
                       bool flatten);

// Lengthens a one-row group to `size` with items that do nothing. They reach no barrier either, so
// merge the result with MERGE_STRIDED, which gives every new item a real one.
void pass_pad_group(IrFunction *function, LaunchFacts *launch, uint32_t size);

// Lets the last groups reach past the global size, in a kernel without barriers. Each item stands
// for `merged[d]` adjacent ones, a number that divides the global size.
void pass_guard_range(IrFunction *function, const IrKernel *kernel, const LaunchFacts *launch,
                      const uint32_t merged[3]);

enum {
    SERVICE_BINDING = 0, // holds a ShaderStatus, the constants, and spilled variables
    NO_BINDING = 0xffff, // a null pointer
};

// A shader sets these to 1.
typedef struct ShaderFaults {
    uint32_t met_loop_cap;
    uint32_t met_stray_pointer; // into none of the launch's buffers; the access was left out
} ShaderFaults;

typedef struct ShaderStatus {
    ShaderFaults faults;
    uint32_t completed_groups;
} ShaderStatus;

// Where the memory behind an argument is. It has no padding, so it can be hashed as bytes.
typedef struct ArgumentPlace {
    uint32_t local_size; // of a local argument
    uint16_t binding;    // of any other pointer
    // 0 if the memory starts where its binding does. Otherwise the pointer's slot holds the
    // distance, which is a multiple of this.
    uint8_t base_alignment;
    uint8_t extra_bindings; // that the memory goes on in, after the first
} ArgumentPlace;

typedef struct MemoryPlan {
    const IrKernel *kernel;
    const ArgumentPlace *places; // by argument index
    uint32_t local_limit;        // bytes; what is beyond these is spilled
    uint32_t private_limit;
} MemoryPlan;

// The service binding: `contents`, then `group_size` bytes for each group of a dispatch.
typedef struct ServiceLayout {
    const uint8_t *contents;
    uint32_t size;
    uint32_t group_size;
} ServiceLayout;

// Makes a variable of each local argument.
void pass_fix_local_arguments(IrFunction *function, const MemoryPlan *plan);

// Makes one group of `count` neighbours along x. The local size along z must be 1, and all groups
// must take the same way to every barrier. LaunchWords go on counting the original groups.
void pass_fuse_groups(IrFunction *function, LaunchFacts *launch, uint32_t count);

// Moves constants and spills to the service binding, whose pointer is the `argument` at
// launch_words_offset. Where pointers into a space are open, its variables become one.
ServiceLayout pass_place_variables(IrFunction *function, const LaunchFacts *launch,
                                   const MemoryPlan *plan);

// With 32-bit pointers, the bindings must share their bits.
enum {
    NARROW_BINDING_BITS = 27,
    NARROW_BINDING_LIMIT = (1 << (32 - NARROW_BINDING_BITS)) - 1,
};

// The integer that a pointer to the start of a binding becomes. With 64 bits, it is above any
// address of the host's, which pointers that outlive a launch have.
static inline uint64_t binding_address(IrType pointer_int, uint32_t binding)
{
    return pointer_int == IR_I32 ? (uint64_t)(binding + 1) << NARROW_BINDING_BITS
                                 : ((uint64_t)1 << 56) + ((uint64_t)binding << 32);
}

// Turns pointers into integers. Afterwards every access goes to an i32 offset from a variable's
// `address`, or from a pointer `argument` whose index is a binding. Returns whether the
// function may set ShaderFaults.met_stray_pointer.
bool pass_lower_pointers(IrFunction *function, const MemoryPlan *plan);

// Turns each i64 into two i32.
void pass_split_long_integers(IrFunction *function, const Variant *variant);

// For a target that has i64: splits only the 64-bit loads and stores.
void pass_split_long_accesses(IrFunction *function);

// Leaves no `argument` but pointers and aligned 32-bit values.
void pass_split_arguments(IrFunction *function);

// Makes every access one of an aligned i32, unless the ShaderCapability bits allow a smaller one.
// No object keeps both signed and unsigned atomic minima or maxima.
void pass_lower_accesses(IrFunction *function, const LaunchFacts *launch, uint32_t capabilities);

// Turns each i8 and i16 that the ShaderCapability bits lack into an i32. One that is loaded or
// stored stays, and is only converted.
void pass_widen_small_integers(IrFunction *function, uint32_t capabilities);

// Replaces a float minimum or maximum that always gives its constant operand. Returns whether it
// did.
bool pass_fold_crossing_bounds(IrFunction *function);
