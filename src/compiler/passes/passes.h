// The general passes. Each is one file, and returns whether it changed the function.
#pragma once

#include "compiler/passes/pipeline.h"

// Inlines every call. The callees may belong to any module, and are only read.
bool pass_inline(IrFunction *function, const Variant *variant);

// These two replace what a target may lack by the built-in library's code, which they inline.
// The first leaves no image op, and the second no f16. The function must have no parameters.
bool pass_lower_images(IrFunction *function, const Variant *variant);
bool pass_lower_half(IrFunction *function, const Variant *variant);

// Answers each `trait`, and decides how `fmad` rounds.
bool pass_specialize_target(IrFunction *function, const TargetTraits *target);

// Puts in what is known of sizes, ids and arguments.
bool pass_specialize_launch(IrFunction *function, const LaunchFacts *launch);

// Makes arguments of `printf_buffer` and `range_rest`. The kernel must have those that are used.
bool pass_bind_hidden_arguments(IrFunction *function, const IrKernel *kernel);

// Turns the addresses of the program's variables into offsets from their hidden argument.
bool pass_bind_program_variables(IrFunction *function, const IrKernel *kernel);

// Turns private variables that are accessed only at constant offsets into values.
bool pass_promote_variables(IrFunction *function);

// The same, where a variable holds what `make` gives until it is stored, instead of zero. That
// value must be in scope throughout the function.
typedef struct UnsetValues {
    IrInstr *(*make)(void *context, const IrVariable *variable, IrType type);
    void *context;
} UnsetValues;

bool pass_promote_unset_variables(IrFunction *function, const UnsetValues *unset);

// Folds constants and branches, applies algebra, and reuses equal values.
bool pass_simplify(IrFunction *function, const LaunchFacts *launch);

// Reuses what was loaded or stored before, where nothing between can have changed it.
bool pass_forward_loads(IrFunction *function, const LaunchFacts *launch);

// Removes what has no effect and no user, unused variables included.
bool pass_remove_dead_code(IrFunction *function);

// The same, where some memory is divided into cells that only plain loads and stores reach. `cells`
// has the number of each one's cell by id, and else 0. A store counts only if a load of it does.
bool remove_dead_cells(IrFunction *function, const uint32_t *cells, size_t cell_count);

// Turns small ifs without effects into selects.
bool pass_flatten_ifs(IrFunction *function);

// Moves what does not change in a loop out of it.
bool pass_hoist_invariants(IrFunction *function, const LaunchFacts *launch);

// Makes a loop that tests last test first, where its first iteration is known to pass the test.
bool pass_unrotate_loops(IrFunction *function);

// Unrolls loops whose number of iterations is constant and small.
bool pass_unroll_loops(IrFunction *function, const PipelineOptions *options);

// Gives a generic access, or a `space_of`, the space that its pointer is seen to be in.
bool pass_infer_spaces(IrFunction *function, const IrKernel *kernel);

// Makes those that are left branch on where the pointer lies.
bool pass_split_spaces(IrFunction *function, const IrKernel *kernel);

// Makes every pointer offset an i32.
bool pass_narrow_offsets(IrFunction *function);

// Puts constants back into the sums that a hash rotates or mixes. Simplifying would undo it.
bool pass_regroup_sums(IrFunction *function);

// Turns division by a constant into multiplication.
bool pass_reduce_divisions(IrFunction *function, const LaunchFacts *launch);

// Takes so many iterations of each small counted loop at once, while that many are left.
bool pass_unroll_partly(IrFunction *function, unsigned iterations);
// The same for some loops, marked by id; NULL marks all.
bool pass_unroll_chosen_loops(IrFunction *function, unsigned iterations, const bool *is_chosen);

// Prepares loops that items leave at different iterations, so that pass_merge_items along these
// ShapeDimensions runs the items side by side until the first of them is done.
bool pass_join_loops(IrFunction *function, unsigned dimensions);

typedef enum MergeLayout {
    MERGE_ADJACENT, // new item i does the work of items i * factor + k
    MERGE_STRIDED,  // of items i + k * (local size / factor)
} MergeLayout;

// Makes each work-item do the work of `factor` items of its group along one dimension, sharing what
// they have in common: loads, loops and barriers. Launch the result with the local size, global
// size and global offset of that dimension divided by `factor`, which must divide the local size
// and, for MERGE_ADJACENT, the offset; MERGE_STRIDED needs a zero offset. Optimise afterwards.
// `launch` describes the launch before merging, and is updated to describe the new one.
bool pass_merge_items(IrFunction *function, LaunchFacts *launch, unsigned dimension,
                      unsigned factor, MergeLayout layout);
