// The passes that reduce a kernel to what a shader has: the target's types, and arrays instead of
// pointers. They are listed in the order in which they run.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/passes/pipeline.h"
#include "compiler/shader/target.h"
#include "compiler/shader/textures.h"

// What a lowered kernel reads of its launch, as `argument`s after the argument block.
typedef struct LaunchWords {
    uint64_t global_offset[3];
    uint64_t global_size[3];
    uint64_t group_count[3];
    uint64_t first_group[3]; // of this dispatch, where a launch takes several
    uint64_t dimensions;
    uint64_t zero;              // one that the driver's optimiser cannot see
    uint64_t is_dry_run;        // see pass_add_dry_run
    uint64_t reachable_address; // on the device, of an array of ReachableBuffer, aligned to 16
    uint64_t reachable_count;
    uint64_t first_invocation[3]; // of this dispatch: its first group, times the group's size
} LaunchWords;

// Memory that a launch BY_ADDRESS may reach through a stored pointer although it is no argument,
// such as shared virtual memory. They are sorted by `start`, and do not overlap.
typedef struct ReachableBuffer {
    uint64_t start; // in host memory
    uint64_t size;
    uint64_t device_address;
    uint64_t padding;
} ReachableBuffer;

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
    BUFFER_ADDRESS_ALIGNMENT =
        16, // or the `base_alignment` of a buffer BY_ADDRESS, if that is less
};

static inline uint32_t buffer_address_offset(const IrKernel *kernel, size_t argument)
{
    return launch_words_offset(kernel) +
           (uint32_t)(sizeof(LaunchWords) + argument * sizeof(BufferAddress));
}

// Moves an `if` without effects into an earlier one that has the same condition.
bool pass_merge_ifs(IrFunction *function);

// What becomes of a global id.
typedef enum IdForm {
    // It stays a `global_id`, without the global offset. That is cheaper, and keeps its range. The
    // ids must be narrow, and items may be merged only with MERGE_ADJACENT.
    IDS_GLOBAL,
    IDS_BY_GROUP, // it is computed from the group's id and the local id
    IDS_FLAT,     // likewise, and the group becomes one row
} IdForm;

// Leaves no id or size but the i32 `local_id` and `group_id` of one dispatch, and what the form
// keeps. `launch` must know the local size, and is updated if that changes.
void pass_lower_launch(IrFunction *function, const IrKernel *kernel, LaunchFacts *launch,
                       IdForm form);

// After so many items were merged along the dimension: shows the range analysis that the ids of
// the items, which are multiples of the `global_id`, still fit 31 bits.
void pass_bound_global_ids(IrFunction *function, unsigned dimension, uint32_t factor);

// Makes each `global_id` count from the start of one dispatch, and drops those bounds.
void pass_offset_global_ids(IrFunction *function, const IrKernel *kernel, const uint32_t merged[3]);

// Lengthens a one-row group to `size` with items that do nothing. They reach no barrier either, so
// merge the result with MERGE_STRIDED, which gives every new item a real one.
void pass_pad_group(IrFunction *function, LaunchFacts *launch, uint32_t size);

// Lets the last groups reach past the global size, in a kernel without barriers. Each item stands
// for `merged[d]` adjacent ones, a number that divides the global size.
void pass_guard_range(IrFunction *function, const IrKernel *kernel, const LaunchFacts *launch,
                      IdForm form, const uint32_t merged[3]);

enum {
    SERVICE_BINDING = 0, // holds a ShaderStatus, the constants, and spilled variables
    // The pointer's slot holds the address on the device. Either all buffers of a launch are placed
    // so, or none. They may then be of any number and size, and need no narrow offsets.
    BY_ADDRESS = 0xfffe,
    NO_BINDING = 0xffff, // a null pointer
};

// A shader sets these to 1.
typedef struct ShaderFaults {
    uint32_t met_loop_cap;
    uint32_t met_stray_pointer; // into none of the launch's buffers; the access was left out
} ShaderFaults;

typedef struct ShaderStatus {
    uint32_t completed_groups; // first, which saves most shaders an addition
    ShaderFaults faults;
} ShaderStatus;

// Where the memory behind an argument is. It has no padding, so it can be hashed as bytes.
typedef struct ArgumentPlace {
    uint32_t local_size; // of a local argument
    uint16_t binding;    // of any other pointer
    // 0 if the memory starts where its binding does. Otherwise the pointer's slot holds the
    // distance or the address, which is a multiple of this.
    uint8_t base_alignment;
    uint8_t extra_bindings; // that the memory goes on in, after the first
    TexturePlace texture;   // an image that has one has no binding
} ArgumentPlace;

// Runs before the kernel is prepared, on the result of expose_images. It leaves the ops of images
// that have no texture.
void pass_lower_textures(IrFunction *function, const IrKernel *kernel, const ArgumentPlace *places,
                         const Variant *variant);

typedef struct MemoryPlan {
    const IrKernel *kernel;
    const ArgumentPlace *places; // by argument index
    uint32_t local_limit;        // bytes; what is beyond these is spilled
    uint32_t private_limit;
    bool is_by_address; // no argument has a binding, and the target has real pointers
} MemoryPlan;

// The service binding: `contents`, then `group_size` bytes for each group of a dispatch.
typedef struct ServiceLayout {
    const uint8_t *contents;
    uint32_t size;
    uint32_t group_size;
} ServiceLayout;

// Where two work-items may store different values to one byte, one of them by a small store.
typedef struct StoreRaces {
    uint32_t bindings; // a mask
    bool in_local_memory;
} StoreRaces;

// Leaves no `libm`, no high product of i64 for a target that has that type, and no op on f16 or f64
// that the target would round less well than ops.def asks.
void pass_lower_missing_ops(IrFunction *function, const Variant *variant,
                            const ShaderTarget *target);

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
// `address`, or from a pointer `argument` whose index is a binding, or else to an `int_to_pointer`
// of an address on the device. Returns whether the function may set ShaderFaults.met_stray_pointer.
bool pass_lower_pointers(IrFunction *function, const MemoryPlan *plan);

// Gives each `int_to_pointer` an operand that is a multiple of 16, and an i32 offset for the rest.
void pass_align_addresses(IrFunction *function);

// Gives the constant space to the loads of each binding that is never written, so that no barrier
// or atomic keeps them from being shared or hoisted.
bool pass_mark_constant_loads(IrFunction *function);

// Turns each i64 into two i32.
void pass_split_long_integers(IrFunction *function, const Variant *variant);

// The i32 result of `clz` or `popcount` for the i64 that has these halves.
IrInstr *count_bits_of_halves(IrBuilder *builder, IrOp op, IrInstr *low, IrInstr *high);

// For a target that has i64. The first splits only the 64-bit loads and stores. The second makes an
// i32 of each phi and result whose high half is not used.
void pass_split_long_accesses(IrFunction *function);
void pass_narrow_long_phis(IrFunction *function);

// Leaves no `argument` but pointers and aligned 32-bit values.
void pass_split_arguments(IrFunction *function);

// For a GPU that rounds toward zero: makes `rint` and conversions from integers round to the
// nearest, and sums with a constant from 2^23 to 2^24 too.
void pass_emulate_nearest(IrFunction *function, const LaunchFacts *launch);

// Makes every access one of an aligned i32, unless the ShaderCapability bits allow a smaller
// integer. A variable has accesses of one size only.
// No object keeps both signed and unsigned atomic minima or maxima.
void pass_lower_accesses(IrFunction *function, const LaunchFacts *launch, uint32_t capabilities,
                         StoreRaces races);

// Turns each i8 and i16 that the ShaderCapability bits lack into an i32. One that is loaded or
// stored stays, and is only converted.
void pass_widen_small_integers(IrFunction *function, uint32_t capabilities);

// Takes the words that are never needed out of each element of a local array of vectors.
bool pass_compact_tiles(IrFunction *function, const LaunchFacts *launch);

// Replaces a float minimum or maximum that always gives its constant operand. Returns whether it
// did.
bool pass_fold_crossing_bounds(IrFunction *function);
